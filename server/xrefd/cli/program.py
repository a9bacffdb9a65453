"""The commands that ask about the whole program."""

from typing import Any, BinaryIO

import click

from xrefd.cli.options import (
    FOUND,
    Decorator,
    color_option,
    format_option,
    paths_argument,
    role_option,
    root_option,
    target_argument,
)
from xrefd.cli.terminal import inert, megabytes, show, warn
from xrefd.text import counted

DEEPEST = 100  # each level is nested in the JSON, and its readers have limits
_graph_formats = format_option("json", "dot", "mermaid")
_wide_option = click.option(
    "--wide", "is_wide", is_flag=True, help="Also follow a dispatch that has many functions."
)


def _depth_option(default: int, meaning: str) -> Decorator:
    return click.option(
        "-d",
        "--depth",
        type=click.IntRange(1, DEEPEST),
        default=default,
        metavar="N",
        help=f"{meaning} Default: {default}.",
    )


@click.command(short_help="Show who calls a function or uses a variable, as a tree.")
@target_argument
@paths_argument
@_depth_option(1, "How many levels of callers to show.")
@role_option("Only the target's uses of this role")
@_wide_option
@_graph_formats
@color_option
@root_option
def callers(target: str, paths: tuple[str, ...], **options: Any) -> int:
    """Show the functions that call or use a symbol, and theirs in turn. TARGET is as for `refs`.

    PATHs keep only the callers in these files and folders.

    \b
    Examples:
      xrefd callers ARMBasicBlockUtils::computeBlockSize
      xrefd callers lib/Pass.cpp:120:9 --depth 3
      xrefd callers Block::Offset lib/Target --role write -d 3 -f dot | dot -Tsvg > calls.svg
    """
    from xrefd.cli.calls import print_walk

    return print_walk(target, paths, is_upwards=True, **options)


@click.command(short_help="Show what a function calls, as a tree.")
@target_argument
@paths_argument
@_depth_option(1, "How many levels of callees to show.")
@_wide_option
@_graph_formats
@color_option
@root_option
def callees(target: str, paths: tuple[str, ...], **options: Any) -> int:
    """Show the functions that a function calls, and theirs in turn. TARGET is as for `refs`.

    PATHs keep only the callees that are declared in these files and folders.

    \b
    Examples:
      xrefd callees BranchRelaxer::run
      xrefd callees lib/Pass.cpp:120:9 lib --depth 3 -f mermaid
    """
    from xrefd.cli.calls import print_walk

    return print_walk(target, paths, is_upwards=False, roles=(), **options)


@click.command(short_help="Show the shortest chains of calls from a function to a symbol.")
@click.argument("start", metavar="FROM", type=click.Path(readable=False))
@click.argument("goal", metavar="TO", type=click.Path(readable=False))
@role_option("Only chains that end in a use of this role")
@_depth_option(20, "The most steps in a chain.")
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(1, 1000),
    default=20,
    metavar="N",
    help="The most chains to show. Default: 20.",
)
@_wide_option
@_graph_formats
@color_option
@root_option
def paths(start: str, goal: str, **options: Any) -> int:
    """Show the shortest chains of calls from one function to another, or to a use of a member.

    FROM and TO are targets, as for `refs`. The exit code is 1 where there is no chain.

    \b
    Examples:
      xrefd paths emit Block::end
      xrefd paths Pass::runOnMachineFunction Utils::BBInfo --role write
    """
    from xrefd.cli.calls import print_paths

    return print_paths(start, goal, **options)


@click.command(short_help="List what a diff touches that is not in it.")
@click.argument("diff", type=click.File("rb"), default="-")
@_depth_option(3, "The most calls between a test and a change.")
@format_option("json")
@color_option
@root_option
def impact(diff: BinaryIO, depth: int, format: str, color: str) -> int:
    """List the symbols that a diff adds, removes or changes, with their uses outside it.

    DIFF is a unified diff that the tree already has applied; by default, standard input. Uses
    that the diff breaks come first, and the tests that reach the change last.

    \b
    Examples:
      git diff | xrefd impact
      git show | xrefd impact --format json
    """
    from xrefd.cli.surveys import print_impact

    if diff.isatty():
        raise click.UsageError("give a file, or pipe a diff in: git diff | xrefd impact")
    return print_impact(diff, depth, format, color)


@click.command(short_help="List functions, members, enumerators and records that nothing needs.")
@paths_argument
@format_option("json")
@color_option
@root_option
def unused(paths: tuple[str, ...], format: str, color: str) -> int:
    """List what the PATHs declare and the tree does not use, only writes, or uses only in tests.

    \b
    Example:
      xrefd unused lib/Target/ARM
    """
    from xrefd.cli.surveys import print_unused

    return print_unused(paths, format, color)


@click.command(short_help="Write the tree's references as a SCIP index.")
@click.option("-f", "--format", type=click.Choice(["scip"]), default="scip", expose_value=False)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False),
    default="index.scip",
    metavar="FILE",
    help="Default: index.scip.",
)
@click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="The most workers at a time."
)
@root_option
def export(output: str, jobs: int | None) -> int:
    """Write definitions and references for an engine such as Sourcegraph.

    The file is replaced only once it is whole. It is quickest after `xrefd index`.

    \b
    Example:
      xrefd export --format scip -o index.scip
    """
    import os
    from functools import partial

    from xrefd.cli.progress import ProgressBars, index_with_bars
    from xrefd.cli.trees import open_workspace
    from xrefd.features.program.export import export_scip
    from xrefd.features.project import Project

    workspace = open_workspace()
    if not workspace.is_done():
        index_with_bars(workspace, workers=jobs or 0)
    with ProgressBars() as bars:
        progress = partial(bars.show, "exporting")
        files, notes = export_scip(Project(workspace), output, progress, jobs or 0)
    size = megabytes(os.path.getsize(output))
    show([inert(f"Exported {counted(files, 'file')} to {output} ({size})")])
    for note in notes:
        warn(note)
    return FOUND


COMMANDS = (callers, callees, paths, impact, unused, export)
