"""Data that teaches xrefd: grammars, profiles and a model of the standard library."""
