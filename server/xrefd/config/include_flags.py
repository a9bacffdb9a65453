"""What the flags of GCC, Clang and MSVC say of the search for includes."""

import glob
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal

from xrefd.model.paths import name_in, prefix_of, with_slashes
from xrefd.model.search_path import SearchPath

Driver = Literal["gcc", "clang", "cl"]
Flags = tuple[tuple[str, str], ...]  # each is a meaning and its value

# By meaning, the flags that take a value, which is joined on or comes next.
_OF_GCC = {
    "quoted": "-iquote",
    "angled": "-I /I --include-directory --include-directory=",
    "system": "-isystem -cxx-isystem",
    "after": "-idirafter --include-directory-after --include-directory-after=",
    "prefix": "-iprefix --include-prefix --include-prefix=",
    "prefixed angled": "-iwithprefixbefore",
    "prefixed system": "-iwithprefix",
    "rooted system": "-iwithsysroot",
    "sysroot": "--sysroot --sysroot=",
    "header sysroot": "-isysroot",
    "forced": "-include --include --include= -imacros --imacros --imacros=",
    "": "-include-pch -isystem-after -o -MF -MT -MQ -D -U -x -Xlinker -Xassembler -mllvm",
}
_OF_CL = {
    "angled": "-I /I",
    "system": "-external:I /external:I",
    "msvc": "-imsvc /imsvc",
    "forced": "-FI /FI",
    "gcc": "-Xclang -clang: /clang:",
    "": "-D /D",
}
_GCC_MEANINGS = {flag: meaning for meaning, flags in _OF_GCC.items() for flag in flags.split()}
_CL_MEANINGS = {flag: meaning for meaning, flags in _OF_CL.items() for flag in flags.split()}
_GCC_FLAG, _CL_FLAG = (
    re.compile("|".join(sorted(meanings, key=len, reverse=True)))
    for meanings in (_GCC_MEANINGS, _CL_MEANINGS)
)
_NO_OWN_FOLDERS = frozenset({"-nostdinc", "-nostdlibinc", "--no-standard-includes"})
_CL = re.compile(r"(?i)(?:\w+-)?(?:clang-|icx-|i)?cl(?:-\d+)?(?:\.exe)?")
_LAUNCHERS = 3  # such as ccache, which stand before the compiler
_STANDARD = ("/usr/local/include", "/usr/include")


def driver_of(arguments: Sequence[str]) -> Driver:
    programs = [name_in(each) for each in islice(arguments, _LAUNCHERS) if each[:1] != "-"]
    if "--driver-mode=cl" in arguments or any(map(_CL.fullmatch, programs)):
        return "cl"
    return "clang" if any("clang" in program for program in programs) else "gcc"


def flags_in(arguments: Iterable[str], driver: Driver) -> Flags:
    """Those that bear on includes. Most commands of a build have the same."""
    if driver != "cl":
        return tuple(_gcc_flags(_unwrapped(arguments)))
    own = list(_cl_flags(iter(arguments)))
    passed_on = [value for meaning, value in own if meaning == "gcc"]
    return (*own, *_gcc_flags(iter(passed_on)))


def _unwrapped(arguments: Iterable[str]) -> Iterator[str]:
    for argument in arguments:
        if argument.startswith("-Wp,"):
            yield from argument.split(",")[1:]
        elif argument not in ("-Xclang", "-Xpreprocessor"):
            yield argument


def _gcc_flags(arguments: Iterator[str]) -> Iterator[tuple[str, str]]:
    for argument in arguments:
        if argument == "--":
            return
        if argument in _NO_OWN_FOLDERS:
            yield "no own folders", ""
        elif flag := _GCC_FLAG.match(argument):
            value = argument[flag.end() :] or ("" if flag[0][-1] == "=" else next(arguments, ""))
            if meaning := _GCC_MEANINGS[flag[0]]:
                yield meaning, value


def _cl_flags(arguments: Iterator[str]) -> Iterator[tuple[str, str]]:
    for argument in arguments:
        if argument in ("--", "/link", "-link"):
            return
        if flag := _CL_FLAG.match(argument):
            value = argument[flag.end() :] or next(arguments, "")
            if meaning := _CL_MEANINGS[flag[0]]:
                yield meaning, with_slashes(value)


def search_path(
    flags: Flags, driver: Driver, is_whole: bool, place: Callable[[str], str]
) -> SearchPath:
    """`place` gives the one path of the folder that a flag names."""
    named: dict[str, list[str]] = defaultdict(list)
    beside: Literal["file", "open files", "none"] = "open files" if driver == "cl" else "file"
    last = dict(flags)
    root = last.get("header sysroot", last.get("sysroot", ""))
    prefix = ""
    for meaning, value in flags:
        if (meaning, value) == ("angled", "-"):
            named["quoted"], beside = named.pop("angled", []) + named["quoted"], "none"
        elif meaning == "prefix":
            prefix = value
        elif meaning.startswith(("prefixed ", "rooted ")):
            start, kind = meaning.split()
            named[kind].append((prefix if start == "prefixed" else prefix_of(root)) + value)
        elif root and meaning != "forced" and value.startswith(("=", "$SYSROOT")):
            named[meaning].append(root + value.removeprefix("=" if value[0] == "=" else "$SYSROOT"))
        elif value:
            named[meaning].append(value)

    def folders(*spellings: str, unless: Sequence[str] = ()) -> tuple[str, ...]:
        places = dict.fromkeys(place(each) for each in spellings if "\0" not in each)
        return tuple(folder for folder in places if folder not in unless)

    has_own = driver != "cl" and "no own folders" not in last
    top = last.get("sysroot", root) if driver == "clang" else root
    standard = _standard_folders(place(top)) if top and has_own and "\0" not in top else ()
    system = folders(*named["system"], *named["msvc"], *standard)
    after = folders(*named["after"], unless=system)
    # A folder that is also the system's keeps that later place. Only GCC does so for quotes too.
    later = system + after + (_STANDARD if has_own and not root else ())
    return SearchPath(
        directory=place("."),
        quoted=folders(*named["quoted"], unless=later if driver == "gcc" else ()),
        angled=folders(*named["angled"], unless=later) + system,
        after=after,
        forced=tuple(each for each in named["forced"] if "\0" not in each),
        beside=beside,
        has_machines_own=has_own and not root,
        is_whole=is_whole,
    )


def _standard_folders(root: str) -> list[str]:
    """Only the compiler knows its target, so that one's folder is taken if there is no other."""
    local, main = (root + folder for folder in _STANDARD)
    targets = glob.glob(f"{glob.escape(main)}/*-linux-*/")
    return [local, *(targets if len(targets) == 1 else ()), main]
