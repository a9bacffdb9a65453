"""Linking small trees, and comparing what the table answers with what binding does."""

from msgspec.structs import replace

from marked import indexed
from xrefd.features.groups import grouped
from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.semantics import Depth, link
from xrefd.workspace.workspace import Workspace


def link_tree(root, on_progress=lambda done, total: None):
    """Returns how many files were bound."""
    return link(indexed(Project(Workspace(str(root)))).workspace, on_progress, 1)


def whole_answer(project, symbol):
    answer = find_references(project, symbol, depth=Depth.LABELLED)
    rows = [
        (use.path, row.line, row.column, row.end_column, replace(use, line=-1, column=-1))
        for file in grouped(project.workspace, answer.occurrences, "utf-16")
        for group in file.groups
        for row in group.rows
        if (use := row.occurrence)
    ]
    return symbol, rows, answer.related, answer.notes


def answers(project, names):
    named = project.semantics.symbols_named
    return [whole_answer(project, symbol) for name in names for symbol in named(name)]


def unlinked(project):
    """A new project on the same files and buffers, which never opens the table."""
    plain = Project(Workspace(project.workspace.root), uses_table=False)
    for path in project.workspace.open_paths():
        plain.workspace.set_buffer(path, project.workspace.text(path))
    return plain
