"""The one compiled module: the TableGen parser. Everything else is in pyproject.toml."""

from setuptools import Extension, setup

GRAMMAR = "grammars/tablegen"

setup(
    ext_modules=[
        Extension(
            "xrefd.tablegen.syntax._grammar",
            [f"{GRAMMAR}/binding.c", f"{GRAMMAR}/src/parser.c", f"{GRAMMAR}/src/scanner.c"],
            include_dirs=[f"{GRAMMAR}/src"],
            define_macros=[("Py_LIMITED_API", "0x030B0000"), ("TREE_SITTER_HIDE_SYMBOLS", None)],
            py_limited_api=True,
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
