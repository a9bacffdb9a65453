"""LLVM's TableGen."""

from xrefd.model.file_kinds import FileKind

FILE_KINDS = (FileKind(".td", ("tablegen", "td"), "tablegen"),)
