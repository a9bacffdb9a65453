"""Random trees and flags: the files that a source sees are those that the compiler opens."""

import json
import os
import random
import re
import shlex
import shutil
import subprocess

import pytest

from xrefd.config.command_lines import split_response_file, split_shell, split_windows
from xrefd.cpp.binding.includes import IncludeGraph
from xrefd.workspace.workspace import Workspace

SEEDS = range(int(os.environ.get("XREFD_SEEDS", "6")))
IN_TREE = ("tree/src", "tree/inc", "tree/inc/deep", "tree/a b", "tree/it's", "tree/build")
ROOTED = ("root/opt", "root/usr/local/include")
LAST_RESORT = "root/usr/include"  # it has every header, so that each command compiles
FOLDERS = (*IN_TREE, *ROOTED)
GCC_FLAGS = ("-I", "-I", "-iquote", "-isystem", "-idirafter", "--include-directory=")
CL_FLAGS = ("/I", "-I", "-imsvc", "/imsvc", "-external:I", "/external:I")


class Project:
    """Two sources with flags of their own. Each has its headers, with copies in many folders."""

    def __init__(self, top, seed, compiler):
        self.top, self.random, self.compiler = top, random.Random(seed), compiler
        self.is_cl = "--driver-mode=cl" in compiler
        for folder in (*FOLDERS, LAST_RESORT):
            (top / folder).mkdir(parents=True, exist_ok=True)
        (top / "alias").symlink_to("tree")
        (top / "tree/build/short").symlink_to("../inc/deep")
        self.entries = [self._entry(unit) for unit in "ab"]
        (top / "tree/compile_commands.json").write_text(json.dumps(self.entries))

    def _entry(self, unit):
        pick = self.random.choice
        (self.top / f"tree/src/{unit}.c").write_text(self._includes(unit, 3))
        forced = []
        if pick((0, 1)):
            self._header(f"{unit}_first.h", 1)
            forced = self._with_value("/FI" if self.is_cl else "-include", f"{unit}_first.h")
        flags = [self._flag() for _ in range(self.random.randint(1, 7))] + [forced]
        if self.is_cl:
            flags.append(["/X", "-imsvc", f"{self.top}/{LAST_RESORT}"])
        else:
            both = ["--sysroot=/nowhere", "-isysroot"]
            if self.compiler != ["gcc"]:
                both = ["-isysroot/nowhere", "--sysroot"]
            rooting = pick((["--sysroot"], both))
            flags.append([*rooting, f"{self.top}/root"])
        for depth in range(pick((0, 0, 1, 2))):
            start = self.random.randrange(len(flags))
            flags[start : start + 3] = [self._response(f"{unit}{depth}", flags[start : start + 3])]
        file = self._spelled("tree/src") + f"/{unit}.c"
        report = ["/Zs", "/showIncludes", "--"] if self.is_cl else ["-M"]
        arguments = [*self.compiler, *(each for flag in flags for each in flag), *report, file]
        command = pick(({"arguments": arguments}, {"command": shlex.join(arguments)}))
        return {"directory": f"{self.top}/{pick(('tree', 'alias'))}/build", "file": file} | command

    def _includes(self, stem, depth):
        text = ""
        for number in range(2 * bool(depth)):
            name = f"{self.random.choice(('', '', 'part/'))}{stem}{number}.h"
            self._header(name, depth - 1)
            text += "#include " + self.random.choice((f'"{name}"\n', f"<{name}>\n"))
        return text

    def _header(self, name, depth):
        text = self._includes(name.removeprefix("part/").removesuffix(".h"), depth)
        copies = self.random.sample(FOLDERS, self.random.randint(2, 5))
        for folder in (*copies, LAST_RESORT):
            (path := self.top / folder / name).parent.mkdir(exist_ok=True)
            path.write_text(f"// {folder}\n{text}")

    def _flag(self):
        folder = self.random.choice(FOLDERS)
        flag = self.random.choice(CL_FLAGS if self.is_cl else GCC_FLAGS)
        if folder in ROOTED and self.compiler == ["gcc"] and self.random.random() < 0.5:
            return self._with_value(flag, self.random.choice(("=", "$SYSROOT")) + folder[4:])
        return self._with_value(flag, self._spelled(folder))

    def _with_value(self, flag, value):
        return [flag + value] if flag[-1] == "=" or self.random.random() < 0.5 else [flag, value]

    def _spelled(self, folder):
        ways = [f"{self.top}/{folder}", f"../../{folder}/"]
        ways.append(f"{self.top}/{folder.replace('tree', 'alias')}")
        ways += {"tree/inc/deep": ["short"], "tree/inc": ["short/.."]}.get(folder, [])
        return self.random.choice(ways)

    def _response(self, name, flags):
        arguments = [each for flag in flags for each in flag]
        escaped = "\n".join(re.sub(r"([ '])", r"\\\1", each) for each in arguments)
        text = subprocess.list2cmdline(arguments) if self.is_cl else escaped
        (self.top / f"tree/build/{name}.rsp").write_text(text)
        return [f"@{name}.rsp"]

    def opened_by_compiler(self, entry):
        command, directory = entry.get("arguments") or entry["command"], entry["directory"]
        ran = subprocess.run(
            command, shell="command" in entry, cwd=directory, capture_output=True, text=True
        )
        assert ran.returncode == 0, ran.stderr
        if self.is_cl:
            names = re.findall(r"Note: including file: +(.*)", ran.stdout)
        else:
            names = [n.replace("\\ ", " ") for n in re.findall(r"(?:\\ |\S)+\.h\b", ran.stdout)]
        return {os.path.realpath(os.path.join(directory, name)) for name in names}


def installed(*programs):
    found = next(filter(shutil.which, programs), None)
    if not found and os.environ.get("CI") != "true":
        pytest.skip(f"needs {programs[0]}")
    return found


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["gcc", "clang", "clang-cl"])
def test_the_search_is_the_compilers(tmp_path, driver):
    compiler = [installed("gcc") if driver == "gcc" else installed("clang-19", "clang")]
    compiler += ["--driver-mode=cl"] * (driver == "clang-cl")
    for seed in SEEDS:
        project = Project(tmp_path.resolve() / str(seed), seed, compiler)
        workspace = Workspace(f"{project.top}/tree")
        graph = IncludeGraph(workspace, workspace.profile)
        for unit, entry in zip("ab", project.entries, strict=True):
            seen = set(graph.headers_in(graph.view(f"{workspace.root}/src/{unit}.c").headers))
            assert seen == project.opened_by_compiler(entry), (seed, entry)
            assert len(seen) >= 14


def test_splitting_undoes_quoting():
    rng = random.Random(0)
    for _ in range(500):
        words = ["".join(rng.choices("ab \\\"'$\t", k=rng.randint(0, 6))) for _ in range(3)]
        assert split_shell(shlex.join(words)) == words
        assert split_windows(subprocess.list2cmdline(words)) == words
        quoted = ('"' + re.sub(r'([\\"])', r"\\\1", word) + '"' for word in words)
        assert split_response_file(" ".join(quoted)) == words
