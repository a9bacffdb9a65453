"""xrefd: references in compiler sources, with no build.

The public surface is the command line, the LSP methods and the settings that docs/ names.
Every module of this package is private and may change in any release.
"""

__all__ = ["__version__"]
__version__ = "0.1.0"
