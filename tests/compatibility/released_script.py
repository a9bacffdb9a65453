"""A script that uses the whole public surface of commit 527e7a3.

`released.json` holds what that commit answered. Add nothing here that it did not have. To record
again, run this file with that commit's xrefd: `PYTHONPATH=tests python THIS_FILE`.
"""

import json
import os
import re
import shlex
import tempfile
from contextlib import chdir, redirect_stdout
from pathlib import Path

from lsp.fake_editor import Editor, Refused, at, document, position
from marked import write_tree
from xrefd.cli.app import run

RECORDED = Path(__file__).with_name("released.json")

# Each line of `.xrefd.toml`, and a command whose answer depends on it.
SETTINGS = {
    'profile = "gcc"': "status -f json",
    'target = "two"': "def gen_add -f vimgrep",
    'include = ["gcc/", "src/", "third/"]': "search refs:stray -f vimgrep",
    'exclude = ["src/old/"]': "search refs:retired -f vimgrep",
    'include_folders = ["third/b"]': "def src/settings.cpp:2:depth -f vimgrep",
    'casts = ["checked"]': "def src/settings.cpp:5:size -f vimgrep",
    'macros.attribute = ["my_exp*"]': "outline src/attribute.cpp -f json",
    'macros.loop = ["each_block"]': "def src/loop.cpp:2:count -f vimgrep",
    'macros.statement = ["trace"]': "search refs:trace -f json",
    'bases."*Gen" = "Block"': "def src/settings.cpp:6:size -f vimgrep",
}

TREE = """
    --- src/block.h
    struct «class:Block» {
      int «size:size»;
      virtual int «virtual:grow»(int by);
    };
    struct Other { int size; };
    --- src/block.cpp
    #include "block.h"
    #define SIZE(b) ((Block *)b)->size
    int Block::grow(int by) { return size += by; }
    struct «heir:Wide» : Block { int grow(int by) override; };
    int «caller:twice»(Block *«parameter:one») {
      int *p = &one->size; // size
      return /* é */ one->«call:grow»(SIZE(one));
    }
    template <class T> int any(T t) { return t.size + twice(0); }
    --- src/settings.cpp
    #include "conf.h"
    int deep(Conf c) { return c.depth; }
    #include "block.h"
    template <class To, class From> typename Lost<To, From>::type checked(From);
    int cast(void *p) { return checked<Block>(p)->size; }
    struct Pass : PassGen { int f(Pass p) { return p.size; } };
    --- src/attribute.cpp
    int my_export(1) shown my_export_too, second;
    --- src/loop.cpp
    void loop(int *count) {
      each_block (b) *count = 1;
    }
    --- src/statement.cpp
    void statement(int z) { trace(int y = 1; z = y); }
    --- src/flags.cpp
    #include "conf.h"
    int flagged(Conf c) { return c.depth; }
    --- src/old/old.c
    int retired;
    --- other/stray.c
    int stray;
    --- third/a/conf.h
    struct Conf { int depth; };
    --- third/b/conf.h
    struct Conf { int depth; };
    --- third/c/conf.h
    struct Conf { int depth; };
    --- src/broken/broken.cpp
    #include "absent.h"
    int broken() { return ODD_MACRO @ nowhere; }
    --- gcc/tree.def
    --- gcc/config/one/one.md
    (define_insn "add" [] "" "")
    --- gcc/config/two/two.md
    (define_insn "add" [] "" "")
"""
COMPILE_COMMANDS = [
    {"file": "src/flags.cpp", "command": "c++ -Ithird/c src/flags.cpp"},
    {"file": "src/settings.cpp", "command": "c++ src/settings.cpp"},
]

COMMANDS = [
    *SETTINGS.values(),
    "def src/flags.cpp:2:depth -f vimgrep",
    "refs Block::size src/block.h src/block.cpp --format json",
    "refs src/block.h:2:7 src/block.cpp --format vimgrep",
    "refs ::Block::size src/block.cpp --format opengrok",
    "refs Block::size src/block.cpp -r write --role address -f vimgrep",
    "refs Block::size src/block.cpp -r read -f vimgrep",
    "refs Block::grow -r declaration -r definition -f vimgrep",
    "refs Wide::grow -r call -f json",
    "refs twice::one -f vimgrep",
    "refs Block::size src/block.cpp -c -f json",
    "refs Block::size src/block.cpp --count -f vimgrep",
    "refs twice -C 1 --color always -f text",
    "refs twice --context 1 --color never --root .",
    "--root . def twice --color auto -f json",
    "def Block::size -f opengrok",
    "def twice -c -f json -C 0",
    "search 'full:size path:block -path:h' -f json",
    "search 'path:conf type:cxx' -f json",
    "search defs:grow -f opengrok",
    "search 'refs:(twice OR any) AND NOT type:md' src -f opengrok",
    """search -f vimgrep -- '-path:settings +"return size" || refs:/de+p/ || defs:fl?g*'""",
    "search refs:depth --count -f json",
    "callers Block::grow --depth 2 -f json",
    "callers Block::grow -d 1 --format json --color never",
    "callers twice",
    "outline src/block.h --format json --color never --root .",
    "outline src/block.h",
    "explain src/block.cpp:6:size --color never --root .",
    "index --quick",
    "status --format json --root .",
    "index --root .",
    "status -f json",
    "status",
    "doctor src/broken --sample 1 --seed 7 --no-index --format json --color never",
    "doctor --root .",
    "clean",
    "status -f json",
    *(f"completion {shell}" for shell in ("bash", "zsh", "fish")),
    *("--version", "-V", "--help", "refs -h", "serve --stdio --help"),
    *("refs nothing", "def nothing", "search nothing", "callers nothing"),
    *("refs absent.c:1:1", "search (", "refs twice --role none", "callers twice -d 101", "none"),
]
_STABLE_FORMATS = ("json", "vimgrep", "opengrok")

FEATURES = {
    "references": "textDocument/references",
    "definition": "textDocument/definition",
    "declaration": "textDocument/declaration",
    "typeDefinition": "textDocument/typeDefinition",
    "implementation": "textDocument/implementation",
    "hover": "textDocument/hover",
    "documentHighlight": "textDocument/documentHighlight",
    "documentSymbol": "textDocument/documentSymbol",
    "workspaceSymbol": "workspace/symbol",
    "callHierarchy": "textDocument/prepareCallHierarchy",
    "typeHierarchy": "textDocument/prepareTypeHierarchy",
    "documentLink": "textDocument/documentLink",
    "foldingRange": "textDocument/foldingRange",
    "selectionRange": "textDocument/selectionRange",
    "rename": "textDocument/rename",
    "switchSourceHeader": "textDocument/switchSourceHeader",
}


def write(folder, settings=SETTINGS):
    """The tree goes to `folder/tree`. Returns its marks."""
    root = folder / "tree"
    marks = write_tree(root, TREE)
    (root / ".xrefd.toml").write_text("\n".join(settings))
    commands = [entry | {"directory": str(root)} for entry in COMPILE_COMMANDS]
    (root / "compile_commands.json").write_text(json.dumps(commands))
    return {label: found[0] for label, found in marks.items()}


def environment(folder):
    return {"XREFD_CACHE_DIR": str(folder / "cache"), "XREFD_CACHE_LIMIT_MB": "77"}


def _portable(value, folder):
    text = json.dumps(value).replace(str(folder), "/FOLDER")
    return json.loads(re.sub(r'(?<=/FOLDER/cache/)[^"]+', "FILE", text))  # its name is private


def ask(folder, command):
    """The exit code, and the output if its format is one that scripts may rely on."""
    arguments = shlex.split(command)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        with chdir(folder / "tree"), redirect_stdout(output):
            answer = {"exit": run(arguments)}
        output.seek(0)
        printed = output.read()
    if "json" in arguments:
        answer["json"] = json.loads(printed)
    elif any(name in arguments for name in _STABLE_FORMATS):
        answer["lines"] = printed.splitlines()
    return _portable(answer, folder)


def run_commands(folder):
    return {f"{number} {one}": ask(folder, one) for number, one in enumerate(COMMANDS)}


def run_editor(folder, marks):
    editor = Editor(folder / "cache")
    try:
        return _portable(dict(_replies(editor, folder / "tree", marks)), folder)
    finally:
        editor.end()


def _replies(editor, root, marks):
    def reply(method, params):
        try:
            return editor.request(method, params)
        except Refused as refusal:
            return {"error": refusal.code}

    source, size, call = marks["call"].path, at(marks["size"]), at(marks["call"])
    editor.initialize(root, initializationOptions={"includeUndecided": False})
    yield "initialize", editor.capabilities
    requests = {
        "textDocument/references": size | {"context": {"includeDeclaration": True}},
        "textDocument/definition": call,
        "textDocument/declaration": call,
        "textDocument/typeDefinition": at(marks["parameter"]),
        "textDocument/implementation": at(marks["virtual"]),
        "textDocument/hover": size,
        "textDocument/documentHighlight": at(marks["parameter"]),
        "textDocument/documentSymbol": document(marks["size"].path),
        "textDocument/documentLink": document(source),
        "textDocument/foldingRange": document(source),
        "textDocument/selectionRange": document(source) | {"positions": [position(2, 12)]},
        "textDocument/switchSourceHeader": document(source)["textDocument"],
        "textDocument/prepareRename": at(marks["parameter"]),
        "textDocument/rename": at(marks["parameter"]) | {"newName": "block"},
        "textDocument/prepareCallHierarchy": at(marks["caller"]),
        "textDocument/prepareTypeHierarchy": at(marks["heir"]),
        "workspace/symbol": {"query": "twice"},
        "xrefd/references": at(marks["virtual"]) | {"workDoneToken": 1, "roles": ["call"]},
        "xrefd/search": {"query": "Block::size", "roles": ["read", "write"]},
    }
    for method, params in requests.items():
        yield method, reply(method, params)
    for prepare, mark, methods in (
        ("CallHierarchy", "caller", ["callHierarchy/incomingCalls", "callHierarchy/outgoingCalls"]),
        ("TypeHierarchy", "heir", ["typeHierarchy/supertypes"]),
        ("TypeHierarchy", "class", ["typeHierarchy/subtypes"]),
    ):
        (item,) = editor.request(f"textDocument/prepare{prepare}", at(marks[mark]))
        for method in methods:
            yield method, reply(method, {"item": item})
    yield "a query", reply("xrefd/search", document(source) | {"query": "defs:twice"})
    yield "a bad query", reply("xrefd/search", {"query": "("})
    yield "no name", reply("xrefd/references", document(source) | {"position": position(7, 0)})

    editor.configure(includeUndecided=True)
    yield "includeUndecided", editor.references(size, declarations=False)
    for feature, method in FEATURES.items():
        editor.configure(features={feature: False})
        yield f"features.{feature}", reply(method, requests[method])
    editor.configure()

    editor.open(source)
    editor.edit(source, (0, 0), (0, 0), "\n")
    yield "didChange", reply("workspace/symbol", {"query": "twice"})
    editor.notify("textDocument/didSave", document(source))
    editor.close(source)
    yield "didClose", reply("workspace/symbol", {"query": "twice"})
    (added := root / "src/added.c").write_text("int added;")
    editor.files_changed(added)
    yield "didChangeWatchedFiles", reply("workspace/symbol", {"query": "added"})
    editor.folders(removed=[root])
    yield "didChangeWorkspaceFolders", reply("workspace/symbol", {"query": "added"})
    yield "shutdown", reply("shutdown", None)
    editor.notify("exit", None)
    yield "exit", editor.process.wait()


def record():
    recorded = {}
    for name in "commands", "editor":
        with tempfile.TemporaryDirectory() as scratch:
            marks = write(folder := Path(scratch).resolve())
            os.environ.update(environment(folder))
            answers = run_commands(folder) if name == "commands" else run_editor(folder, marks)
        rows = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in answers.items())
        recorded[name] = f' "{name}": {{\n' + ",\n".join(rows) + "\n }"
    RECORDED.write_text("{\n" + ",\n".join(recorded.values()) + "\n}\n")


if __name__ == "__main__":
    record()
