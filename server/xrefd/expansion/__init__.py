"""Declarations that macros, lists and the compilers' own languages generate."""
