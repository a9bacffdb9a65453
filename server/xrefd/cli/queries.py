"""The commands that ask about the code."""

from typing import Any

import click

from xrefd.cli.options import Look, listing_options, paths_argument, target_argument

ROLES = ("declaration", "definition", "read", "write", "call", "address")


@click.command(short_help="List a symbol's references, by file and function.")
@target_argument
@paths_argument
@click.option(
    "-r",
    "--role",
    "roles",
    type=click.Choice(ROLES),
    multiple=True,
    metavar="ROLE",
    help=f"Only uses of this role: {', '.join(ROLES)}. May be repeated.",
)
@listing_options
def refs(target: str, paths: tuple[str, ...], roles: tuple[str, ...], **look: Any) -> int:
    """List the references of a symbol, by file and function.

    TARGET is FILE:LINE:COLUMN (both from 1, the column in bytes), FILE:LINE:NAME, or a name.
    A name that fits several symbols shows each. PATHs narrow the search to files and folders.

    \b
    Examples:
      xrefd refs lib/Pass.cpp:120:9
      xrefd refs lib/Pass.cpp:120:BBInfo -C 2
      xrefd refs CHRScope::RegInfos --role write
      xrefd refs getParent lib/Target/ARM --count
      vim -q <(xrefd refs Block::Size --format vimgrep)
    """
    from xrefd.cli import answers, formats
    from xrefd.cli.session import Session, parse_target

    asked = parse_target(target)
    session = Session.on(asked, paths)
    return session.settled(
        lambda: formats.listing(
            session, answers.references(session, asked, paths, roles), Look(**look)
        )
    ).print()


@click.command("def", short_help="Show where a symbol is defined.")
@target_argument
@listing_options
def definition(target: str, **look: Any) -> int:
    """Show where a symbol is defined, or else declared. TARGET is as for `refs`.

    \b
    Examples:
      xrefd def lib/Pass.cpp:120:9
      xrefd def MachineInstr::getParent -C 3
    """
    from xrefd.cli import answers, formats
    from xrefd.cli.session import Session, parse_target

    asked = parse_target(target)
    session = Session.on(asked)
    return session.settled(
        lambda: formats.listing(session, answers.definitions(session, asked), Look(**look))
    ).print()


COMMANDS = (refs, definition)
