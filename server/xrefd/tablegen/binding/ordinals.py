"""Numbers that tell a file's namesakes apart. Unlike offsets, they outlast an edit above them."""

from collections import Counter
from collections.abc import Iterator

from xrefd.tablegen.binding.symbols import outermost_container, written_name
from xrefd.tablegen.expansion.units import Files
from xrefd.tablegen.syntax import tree
from xrefd.text import word_offsets


def def_ordinals(files: Files, path: str) -> dict[int, int]:
    """By each def's start: how many before it are written alike, in the same multiclass."""
    document, text = files.document(path), files.sources.text(path)
    seen, ordinals = Counter[tuple[str, str]](), {}
    for multiclass, statement in _defs(document.statements, ""):
        key = multiclass, written_name(statement, text)
        ordinals[statement.start] = seen[key]
        seen[key] += 1
    return ordinals


def _defs(body: tuple[tree.Statement, ...], multiclass: str) -> Iterator[tuple[str, tree.Def]]:
    for statement in tree.flatten(body):
        if isinstance(statement, tree.Def):
            yield multiclass, statement
        elif isinstance(statement, tree.Multiclass):
            yield from _defs(statement.body, multiclass or statement.name.text)


def local_offsets(files: Files, path: str, name: str) -> dict[str, list[int]]:
    """Where locals of this name are declared, in order, by the name of what encloses them."""
    document, text = files.document(path), files.sources.text(path)
    found: dict[str, list[int]] = {}
    declared: dict[int, set[int]] = {}  # by the start of a statement
    for offset in word_offsets(text, name.encode()):
        if not (around := tree.enclosing(document.statements, offset)):
            continue
        if (start := around[-1].start) not in declared:
            declared[start] = {each.offset for each in _locals_of(around[-1])}
        if offset in declared[start]:
            container = outermost_container(around, text)
            found.setdefault(container.name if container else "", []).append(offset)
    return found


def _locals_of(statement: tree.Statement) -> Iterator[tree.Name]:
    if isinstance(statement, tree.Foreach | tree.Defvar):
        yield statement.name
    elif isinstance(statement, tree.Class | tree.Def):
        yield from (item.name for item in statement.body if isinstance(item, tree.Defvar))
    pending = list(tree.own_values(statement))
    while pending:
        pending += tree.operands(value := pending.pop())
        if isinstance(value, tree.Operation):
            yield from (name for name, _, _ in tree.variables_of(value))
