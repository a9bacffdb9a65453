import re
import shlex
from pathlib import Path

import pytest

from marked import write_tree
from xrefd.cli.app import run
from xrefd.workspace.configuration import Configuration

MANUAL = (Path(__file__).parents[2] / "docs/profiles.md").read_text(encoding="utf-8")
BLOCKS = dict(re.findall(r"(?ms)^```(\w+)\n(.*?)^```", MANUAL))
EVENTS = '[[generators]]\nname = "events"\nroots = ["Events.td"]\n'
RULE = '{ of = "Event", scope = "trace", names = ["EK_{def}"] }'


@pytest.fixture
def xrefd(tmp_path, monkeypatch, capsys):
    """Runs in the manual's example."""
    for name, block in ("Events.td", "tablegen"), ("log.cpp", "cpp"), ("events.toml", "toml"):
        (tmp_path / name).write_text(BLOCKS[block])
    (tmp_path / ".xrefd.toml").touch()
    monkeypatch.chdir(tmp_path)
    return lambda line: (run(shlex.split(line)), *capsys.readouterr())


def test_the_manuals_example_runs(xrefd):
    session = re.findall(r"(?m)^\$ xrefd (.*)\n((?:[^$].*\n)+)", BLOCKS["console"])
    assert len(session) == 2
    for command, printed in session:
        assert xrefd(command) == (0, printed, "")
        assert xrefd(command.replace("events.toml", "llvm"))[0] == 1


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_the_key_names_a_file_and_the_flag_overrules_it(xrefd, tmp_path, codec):
    (tmp_path / "events.toml").write_text(BLOCKS["toml"], codec, newline="\r\n")
    (tmp_path / ".xrefd.toml").write_text('profile = "events.toml"')
    assert f"{tmp_path}/events.toml, which extends llvm" in xrefd("status")[1]
    assert xrefd("def trace::EK_Spill")[0] == 0
    assert xrefd("--profile none def trace::EK_Spill")[0] == 1


def test_a_changed_rule_outdates_what_was_stored(xrefd, tmp_path):
    assert xrefd("def trace::EK_Spill --profile events.toml")[0] == 0
    (tmp_path / "events.toml").write_text(BLOCKS["toml"].replace("EK_", "Kind"))
    assert xrefd("def trace::KindSpill --profile events.toml")[0] == 0
    assert xrefd("def trace::EK_Spill --profile events.toml")[0] == 1


def test_a_generator_with_a_built_in_name_adds_to_it(xrefd, tmp_path):
    write_tree(
        tmp_path,
        """
        --- clang/Basic/Diagnostic.td
        class Diagnostic; def err_lost : Diagnostic;
        --- events.toml
        [[generators]]
        name = "diagnostics"
        rules = [{ of = "Diagnostic", scope = "docs", names = ["{def}_url"], kind = "global" }]
        """,
    )
    for name in ("docs::err_lost_url", "diag::err_lost"):
        assert "Diagnostic.td:1:23" in xrefd(f"def {name} --profile events.toml -f vimgrep")[1]


def test_conventions_add_to_those_of_the_detected_profile(tmp_path):
    write_tree(
        tmp_path,
        """
        --- a.cpp
        #include "llvm/Pass.h"
        --- my.toml
        casts = ["as"]
        macros.loop = ["each_*"]
        bases.ToyGenInstrInfo = "ToyBase"
        headers."all.def" = ["ops/*.def"]
        """,
    )
    profile = Configuration(str(tmp_path), profile="my.toml").profile
    assert {"as", "dyn_cast"} <= set(profile.casts) and profile.macros.loop == ("each_*",)
    assert list(profile.bases)[:2] == ["ToyGenInstrInfo", "*GenInstrInfo"]
    assert profile.headers == {"all.def": ("ops/*.def",)}


def rules(*written):
    return EVENTS + "rules = [\n" + "".join(f"  {rule},\n" for rule in written) + "]\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nrun = 'x'", "2: unknown key 'run' (use extends, casts, macros, bases, passive_recor"),
        ("\nextends = 'my.toml'", "2: extends: 'my.toml' is unknown (use gcc, llvm, none)"),
        ("casts = []\ncasts = [", "2: "),
        ("[headers]\n'a.h' = []\n'b.h' = 'c.h'", "3: headers: expected array, got string"),
        ("[headers]\n'a.h' = ['*a*b*c*']", "2: headers.a.h: '*a*b*c*' holds more than 3 stars"),
        ("[macros]\n\nloop = ['a b']", "3: macros.loop: 'a b' is no macro's name"),
        (rules(RULE, RULE.replace("of", "off")), "6: unknown key 'generators.rules.off' (use of,"),
        (rules(RULE, '{ of = "A", names = [] }'), "6: generators.rules: lacks the key scope"),
        (
            rules(RULE[:-1] + ', kind = "x" }', RULE),
            "5: generators.rules.kind: 'x' is unknown (use",
        ),
        (rules(RULE, RULE.replace("f}", "f|up}")), "6: generators.rules.names: the filter 'up' is"),
        (rules(RULE.replace("{def}", "{def")), "5: generators.rules.names: 'EK_{def' has a brace"),
        (rules(RULE.replace("{def}", "{a}" * 5)), "5: generators.rules.names: 'EK_{a}{a}{a}{a}{a}"),
        (rules(RULE.replace("def", "class")), "5: generators.rules.names: {class} needs a class"),
        (rules() + "scopes = '(a'", "6: generators.scopes: the regular expression is malformed"),
        (rules() + "scopes = '(a{999}){999}'", "6: generators.scopes: the regular expression rep"),
        (rules() + "blueprints.a = '@for x in y'", "6: generators.blueprints.a: an `@end` is miss"),
        (rules(RULE[:-1] + ', blueprint = "b" }'), "5: generators.rules.blueprint: no blueprint"),
        (rules(RULE[:-1] + ', holds = "b" }'), "5: generators.rules.holds: only a built-in rule"),
        (rules() + rules(), "7: generators.name: two generators have this name"),
        (rules().replace("events", "target"), "3: generators.roots: 'target' is built in"),
        ("[[generators]]\nname = 'a'\nrules = []", "2: generators.name: give roots or holds"),
        ("[[generators]]\nname = 'a'\nholds = 'b'\nrules = []", "3: generators.holds: needs reach"),
        (
            "[[code]]\nof = []\nfields = []\ncontext = []\nprefix = '{x}'",
            "5: code.prefix: 'x' is unknown",
        ),
    ],
    ids=lambda value: value[:30].replace("\n", " "),
)
def test_a_mistake_is_named_with_its_file_line_and_key(xrefd, tmp_path, text, message):
    (tmp_path / "events.toml").write_text(text)
    code, _, error = xrefd("status --profile events.toml")
    assert code == 2 and f"{tmp_path}/events.toml:{message}" in error


@pytest.mark.parametrize(("text", "cause"), [(None, ": there is no such"), ("x = 1", ":1: unkn")])
def test_a_wrong_file_in_the_key_is_left_out_with_a_note(xrefd, tmp_path, text, cause):
    (tmp_path / ".xrefd.toml").write_text('profile = "other.toml"')
    if text:
        (tmp_path / "other.toml").write_text(text)
    code, *printed = xrefd("refs cost")
    assert code == 0 and f"other.toml{cause}" in "".join(printed)


def test_a_regular_expression_that_stalls_is_stopped_and_named(xrefd, tmp_path):
    (tmp_path / "Events.td").write_text(BLOCKS["tablegen"] + "// " + "a" * 80 + "!")
    stalling = "holds = '(a|aa)+(?=\\1$)'\nreach = 'words'"
    (tmp_path / "events.toml").write_text(rules(RULE).replace('roots = ["Events.td"]', stalling))
    code, _, error = xrefd("def trace::EK_Spill --profile events.toml")
    assert code == 2 and "events.toml:3: generators.holds: the regular expression takes" in error
