"""The machine modes that genmodes makes from machmode.def and a target's modes file."""

from collections.abc import Iterator, Sequence
from typing import Final

from msgspec import Struct

from xrefd.cpp.macros.conditions import evaluate
from xrefd.cpp.macros.definitions import closing_parenthesis
from xrefd.cpp.macros.expander import LimitReached
from xrefd.cpp.macros.preprocessor import Preprocessor
from xrefd.cpp.macros.sites import trace
from xrefd.gcc.expansion.definitions import Definition
from xrefd.gcc.syntax.records import Family
from xrefd.model.symbols import Kind, Place

MAX_MODES: Final = 5000  # of one target; GCC 12 has at most 250
# For each statement that names its mode: the class, and which arguments are the name and the size.
_NAMED: Final = {
    "RANDOM_MODE": ("RANDOM", 0, None),
    "CC_MODE": ("CC", 0, None),
    "BOOL_MODE": ("BOOL", 0, 2),
    "INT_MODE": ("INT", 0, 1),
    "FRACTIONAL_INT_MODE": ("INT", 0, 2),
    "PARTIAL_INT_MODE": ("PARTIAL_INT", 2, None),
    "FLOAT_MODE": ("FLOAT", 0, 1),
    "FRACTIONAL_FLOAT_MODE": ("FLOAT", 0, 2),
    "DECIMAL_FLOAT_MODE": ("DECIMAL_FLOAT", 0, 1),
    "FRACTIONAL_DECIMAL_FLOAT_MODE": ("DECIMAL_FLOAT", 0, 2),
    "FRACT_MODE": ("FRACT", 0, 1),
    "UFRACT_MODE": ("UFRACT", 0, 1),
    "ACCUM_MODE": ("ACCUM", 0, 1),
    "UACCUM_MODE": ("UACCUM", 0, 1),
    "OPAQUE_MODE": ("OPAQUE", 0, 1),
    "VECTOR_BOOL_MODE": ("VECTOR_BOOL", 0, None),
}


class _Statement(Struct):
    keyword: str
    place: Place
    arguments: list[list[bytes]]
    places: list[Place]  # of the arguments

    def name(self, index: int) -> str:
        return b"".join(b"".join(each) for each in self.arguments[index : index + 1]).decode(
            errors="replace"
        )

    def number(self, index: int) -> int:
        return (evaluate(self.arguments[index]) or 0) if index < len(self.arguments) else 0


class _Mode(Struct):
    mode_class: str
    size: int
    place: Place


class _OneFile:
    """A `MacroHost` that knows no other file."""

    def __init__(self, text: bytes) -> None:
        self._text = text

    def text(self, path: str) -> bytes:
        return self._text

    def resolve_include(self, spelling: str, angled: bool, from_path: str) -> Sequence[str]:
        return ()

    def find_macro(self, name: str, from_path: str) -> None:
        return None


class Modes:
    def __init__(self, common: tuple[str, bytes], extra: Sequence[tuple[str, bytes]]) -> None:
        """Takes the path and text of machmode.def, and of the files that a target adds."""
        self.cuts: list[str] = []
        self._modes: dict[str, _Mode] = {}
        statements = list(self._statements(*common))
        include = common[1].rfind(b"EXTRA_MODES_FILE") % (len(common[1]) + 1)
        for statement in (
            *(each for each in statements if each.place.offset < include),
            *(each for path, text in extra for each in self._statements(path, text)),
            *(each for each in statements if each.place.offset >= include),
        ):
            if len(self._modes) > MAX_MODES:
                self.cuts.append(f"{statement.place.path}: more than {MAX_MODES:,} modes")
                break
            self._run(statement)

    def definitions(self) -> list[Definition]:
        return [
            Definition(
                Family.MODE,
                f"{name}mode",
                Kind.ENUMERATOR,
                mode.place.path,
                mode.place.offset,
                mode.place.length,
                (f"{name}mode", f"E_{name}mode", f"HAVE_{name}mode"),
                "machine_mode",
            )
            for name, mode in self._modes.items()
        ]

    def _statements(self, path: str, text: bytes) -> Iterator[_Statement]:
        preprocessor = Preprocessor(_OneFile(text), path, 0)
        try:
            preprocessor.expand_file()
        except LimitReached as limit:
            self.cuts.append(f"{path}: {limit}")
        tokens, calls = preprocessor.output.tokens, preprocessor.output.calls
        at = 0
        while at + 1 < len(tokens):
            if tokens[at].is_name and tokens[at + 1].text == b"(":
                close = closing_parenthesis(tokens, at + 1)
                commas = [index for index in range(at + 2, close) if tokens[index].text == b","]
                spans = [
                    (a + 1, b)
                    for a, b in zip([at + 1, *commas], [*commas, close], strict=True)
                    if a + 1 < b
                ]
                yield _Statement(
                    tokens[at].text.decode(errors="replace"),
                    trace(tokens[at], calls[at])[0],
                    [[token.text for token in tokens[start:end]] for start, end in spans],
                    [trace(tokens[start], calls[start])[0] for start, _ in spans],
                )
                at = close
            at += 1

    def _run(self, statement: _Statement) -> None:
        keyword, modes = statement.keyword, self._modes
        has_prefix = int(keyword.endswith("_WITH_PREFIX"))
        prefix = statement.name(0) if has_prefix else "V"
        mode_class = statement.name(has_prefix)
        if keyword in _NAMED:
            mode_class, name_index, size_index = _NAMED[keyword]
            if name_index < len(statement.places):
                size = statement.number(size_index) if size_index else 0
                mode = _Mode(mode_class, size, statement.places[name_index])
                modes.setdefault(statement.name(name_index), mode)
        elif keyword in ("VECTOR_MODE", "VECTOR_MODE_WITH_PREFIX"):
            name = f"{prefix}{statement.number(has_prefix + 2)}{statement.name(has_prefix + 1)}"
            modes.setdefault(name, _Mode("VECTOR", 0, statement.place))
        elif keyword in ("VECTOR_MODES", "VECTOR_MODES_WITH_PREFIX"):
            width = statement.number(has_prefix + 1)
            smallest = 2 if mode_class == "FLOAT" else 1
            for name, mode in self._of_class(mode_class):
                if mode.size >= smallest and width % mode.size == 0 and width > mode.size:
                    vector = _Mode("VECTOR", width, statement.place)
                    modes.setdefault(f"{prefix}{width // mode.size}{name}", vector)
        elif keyword == "COMPLEX_MODES":
            for name, _ in self._of_class(mode_class):
                is_float = mode_class == "FLOAT" and "F" in name
                name = name.replace("F", "C", 1) if is_float else f"C{name}"
                modes.setdefault(name, _Mode("COMPLEX", 0, statement.place))

    def _of_class(self, mode_class: str) -> list[tuple[str, _Mode]]:
        return [item for item in self._modes.items() if item[1].mode_class == mode_class]
