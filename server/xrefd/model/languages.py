"""The languages beside C++. To add one, write its package and name it here.

A package has `FILE_KINDS`, and its `binding.dialect` module has `DIALECT`, which is called with the
sources and the profile and gives a `Dialect`.
"""

from importlib import import_module

from xrefd.model.file_kinds import FileKind

PACKAGES = ("xrefd.tablegen", "xrefd.gcc")
# It reads some `KEYS` of a user's profile, and its `checked_rules(text)` raises `Mistake`.
PROFILE_RULES = "xrefd.tablegen.expansion.user_rules"

FILE_KINDS: dict[str, FileKind] = {
    kind.suffix: kind for package in PACKAGES for kind in import_module(package).FILE_KINDS
}
