import json

import pytest

from xrefd.config.compile_commands import CompileCommands
from xrefd.config.profile import Macros
from xrefd.config.settings import Settings, load_settings, profile_for
from xrefd.model.errors import UserError
from xrefd.workspace.configuration import Configuration

SETTINGS = """# größe
profile = "llvm"
target = "ARM"
casts = ["as"]

[macros]
loop = ["each_*"]

[bases]
"*Gen" = "Base"
"""


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_settings_add_to_the_profile(tmp_path, codec, line_end):
    (tmp_path / ".xrefd.toml").write_bytes(SETTINGS.replace("\n", line_end).encode(codec))
    profile = profile_for(str(tmp_path), load_settings(str(tmp_path))[0])
    assert (profile.name, profile.target, profile.bases["*Gen"]) == ("llvm", "ARM", "Base")
    assert {"as", "dyn_cast"} <= set(profile.casts)
    assert "each_*" in profile.macros.loop and "LLVM_DEBUG" in profile.macros.statement


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('# exclud = 1\ntarget = "x"\nexclud = []', "3: unknown key 'exclud' (use profile,"),
        ("casts = []\n[macros]\nloop = []\ncasts = []", "4: unknown key 'macros.casts'"),
        ("\n[cache]\nfolder = 'x'", "2: unknown key 'cache'"),
        ('\nexclude = "test"', "2: exclude: expected array, got string"),
        ("[macros]\n\nloop = [1]", "3: macros.loop: expected string, got int"),
        ('[bases]\nA = "B"\nC = 1', "3: bases: expected string, got int"),
        ('\nprofile = "../llvm"', "2: unknown profile '../llvm'"),
        ("\ninclude = ['a\\']", "2: include: 'a\\\\' is not a valid glob"),
        ('\nencoding = "klingon"', "2: encoding: 'klingon' is unknown"),
        ('encoding = "base64"', "1: encoding: 'base64' is unknown"),
        ('encoding = "utf-16"', "1: encoding: 'utf-16' does not extend ASCII"),
        ('target = "a"\ntarget = "b"\n', "2: Cannot overwrite a value"),
        ("\n\ntarget = ARM\n", "3: Invalid value"),
        ("\ncasts = [", "2: "),
        ("\ntarget = " + "9" * 5000, "2: a number is too long"),
        ("casts = " + "[" * 100_000, "1: values are nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, message):
    (tmp_path / ".xrefd.toml").write_text(text)
    [problem] = Configuration(str(tmp_path)).problems
    assert problem.startswith(f"{tmp_path}/.xrefd.toml:{message}")


def test_a_mistake_costs_only_its_own_key(tmp_path):
    (tmp_path / ".xrefd.toml").write_text("""target = ARM
include_folders = [
    "a = b",
    "../ext",
]
exclude = "test"
casts = ["open",
[cache]
profile = "gcc"
[macros]
loop = [1]
attribute = ["API"]
statement = ["TRACE"]
[bases]
"*Gen" = "Base"
""")
    settings, problems = load_settings(str(tmp_path))
    macros = Macros(attribute=("API",), statement=("TRACE",))
    assert settings == Settings(
        include_folders=("a = b", "../ext"), macros=macros, bases={"*Gen": "Base"}
    )
    assert [int(problem.split(":")[1]) for problem in problems] == [1, 6, 7, 8, 11]


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_include_folders_come_from_commands_then_settings(tmp_path, codec):
    command = r"""cc -I../inc -I "/a b" -DX=\"-Ino\" -isystem/c\ d -iquote 'e' $(touch ran) -I"""
    entries = [
        {"directory": f"{tmp_path}/build", "file": "../lib/a.c", "command": command},
        {
            "directory": "/x",
            "file": f"{tmp_path}/b.c",
            "arguments": ["cc", "-I", "y"],
            "output": "",
        },
    ]
    (tmp_path / "build").mkdir()
    (tmp_path / "build/compile_commands.json").write_bytes(json.dumps(entries).encode(codec))
    (tmp_path / ".xrefd.toml").write_text('include_folders = ["own"]')
    folders, own = Configuration(str(tmp_path)).include_folders, f"{tmp_path}/own"
    expected = [f"{tmp_path}/build/e", f"{tmp_path}/inc", "/a b", "/c d", own]
    assert folders(f"{tmp_path}/lib/a.c") == folders(f"{tmp_path}/lib/a.h") == expected
    assert folders(f"{tmp_path}/b.c") == ["/x/y", own]
    assert list(folders(f"{tmp_path}/other/c.c")) == [own]


GOOD = '{"directory": "/", "file": "a.c"}'


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f'[{GOOD},\n{GOOD},\n{{"directory": "/",\n"file": 3}}]', 4),
        (f'[{GOOD},\n{{"file": "b.c"}}]', 2),
        (f"[{GOOD},\n\n oops]", 3),
        (f"[{GOOD},\n{GOOD}", 2),
        ("{}", 1),
        ('[{"other": ' + "[" * 100_000, 1),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_a_mistake_in_the_commands_is_named_with_its_line(tmp_path, text, line):
    path = tmp_path / "compile_commands.json"
    path.write_text(text)
    with pytest.raises(UserError) as caught:
        CompileCommands(str(path), str(tmp_path))
    assert str(caught.value).startswith(f"{path}:{line}: ")
