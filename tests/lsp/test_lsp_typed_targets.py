"""The search box takes flags, messages, dotted names and inherited members."""

import pytest
from fake_editor import Refused

TREE = """
    --- llvm/IR/Intrinsics.td
    class Intrinsic { string LLVMName = ""; }
    def int_ctpop : Intrinsic;
    --- clang/Basic/Diagnostic.td
    class Diagnostic<string t> { string Text = t; }
    def warn_idle : Diagnostic<"idle variable %0">;
    --- pass.cpp
    struct Base { int size; }; struct Load : Base {};
    cl::opt<bool> Fast("go-fast"); // like llvm.ctpop
"""


def test_search(editor, tmp_path):
    editor.add_tree(tmp_path, TREE)

    def titles(query):
        return [r["title"] for r in editor.request("xrefd/search", {"query": query})["results"]]

    assert titles("Load::size") == ["Base::size"]
    assert titles("a.c:1:2: warning: idle variable 'x'") == ["clang::diag::warn_idle"]
    # What is an OpenGrok query too is still answered as one.
    assert titles("llvm.ctpop") == ["llvm::Intrinsic::ctpop", "llvm.ctpop"]
    assert titles("idle variable path:pass") == ["idle variable path:pass"]
    assert titles("-nothing") == ["-nothing"]
    [result] = editor.request("xrefd/search", {"query": "--go-fast"})["results"]
    [face] = result["faces"]
    assert (result["title"], face["name"], result["guess"]) == ("Fast", "-go-fast", False)
    assert face["location"]["range"]["start"] == {"line": 1, "character": 20}
    with pytest.raises(Refused, match="did you mean -go-fast"):
        titles("-go-fsat")


def test_workspace_symbols_are_named_as_typed(editor, tmp_path):
    editor.add_tree(tmp_path, TREE)
    for query, owner in ("-go-fast", "Fast"), ("Load::size", "Base"):
        [found] = editor.request("workspace/symbol", {"query": query})
        assert (found["name"], found["containerName"]) == (query, owner)
