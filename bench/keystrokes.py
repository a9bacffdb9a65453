"""Ask a question again after each kind of edit that should leave its answer as it was."""

import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bench.client import Answer, Server
from bench.questions import Question, lines_of
from bench.trees import Tree

_OPENS_A_BODY = re.compile(r" *(?!if|for|while|switch)\w[^;=]*\)(?: const)? \{|\{")


class Keystroke(NamedTuple):
    what: str
    target: float  # times `rg -w`
    type_and_ask: Callable[[int], Answer]  # given the number of the round


def keystrokes(
    server: Server, tree: Tree, question: Question, asked: Question
) -> Iterator[Keystroke]:
    """In the file of the question, and in the header that declares its name. After each, the other
    is asked."""
    server.open(question.file, alone=False)
    header, declared_at = server.declaration(question)
    added: dict[Path, list[int]] = {question.file: [], header: []}

    def now_at(file: Path, line: int) -> int:
        return line + sum(earlier <= line for earlier in added.get(file, ()))

    def type_and_ask(file: Path, before: int, text: str, round_: int) -> Answer:
        server.open(file, alone=False)
        began = time.perf_counter()
        server.insert_line(file, now_at(file, before), text.format(round_))
        added[file].append(before)
        answer = server.references(asked._replace(line=now_at(asked.file, asked.line)))
        return answer._replace(seconds=time.perf_counter() - began)

    for file in added:
        lines = lines_of(tree, file)
        body = next((n + 1 for n, line in enumerate(lines) if _OPENS_A_BODY.fullmatch(line)), None)
        yield Keystroke(f"a comment in `{file.name}`", 0.5, partial(type_and_ask, file, 0, "// {}"))
        if body is not None:
            typing = partial(type_and_ask, file, body, "int local{} = 0;")
            yield Keystroke(f"a statement in `{file.name}`", 0.5, typing)
    typing = partial(type_and_ask, header, declared_at, "int unrelated{};")
    yield Keystroke(f"a new member in `{header.name}`", 1, typing)
