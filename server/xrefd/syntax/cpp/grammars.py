"""The two tree-sitter grammars."""

import threading
from collections.abc import Iterator
from functools import cache

from tree_sitter import Language, Node, Parser


class Grammar:
    def __init__(self, is_c: bool) -> None:
        self.is_c = is_c
        if is_c:
            import tree_sitter_c

            self.language = Language(tree_sitter_c.language())
        else:
            import tree_sitter_cpp

            self.language = Language(tree_sitter_cpp.language())
        self._parsers = threading.local()

    def parse(self, text: bytes | bytearray) -> Node:
        parser: Parser | None = getattr(self._parsers, "parser", None)
        if parser is None:
            parser = self._parsers.parser = Parser(self.language)
        return parser.parse(bytes(text)).root_node


@cache
def grammar_for(is_c: bool) -> Grammar:
    return Grammar(is_c)


def errors_in(root: Node) -> Iterator[Node]:
    """The outermost error nodes and the missing tokens, in order."""
    pending = [root]
    while pending:
        node = pending.pop()
        faulty = [] if node.is_error else [child for child in node.children if child.has_error]
        if faulty:
            pending.extend(reversed(faulty))
        elif node.has_error:
            yield node
