"""The commands that ask about the code."""

import os
from typing import Any

import click

from xrefd.cli.options import (
    Look,
    color_option,
    format_option,
    listing_options,
    paths_argument,
    role_option,
    root_option,
    target_argument,
)
from xrefd.cli.terminal import Paint


@click.command(short_help="List a symbol's references, by file and function.")
@target_argument
@paths_argument
@role_option("Only uses of this role")
@click.option("--library-uses", is_flag=True, help="List a library's own uses of its symbol too.")
@listing_options
def refs(
    target: str, paths: tuple[str, ...], roles: tuple[str, ...], library_uses: bool, **look: Any
) -> int:
    """List the references of a symbol, by file and function.

    TARGET is FILE:LINE:COLUMN (both from 1, the column in bytes), FILE:LINE:NAME, or a name.
    FILE:LINE means what that line declares, and a header alone lists who includes it.
    It may also be a flag (after `--`), a compiler's message, or a dotted name such as comb.mux.
    One that fits several symbols shows each. PATHs narrow the search to files and folders.

    \b
    Examples:
      xrefd refs lib/Pass.cpp:120:9
      xrefd refs lib/Pass.cpp:120:BBInfo -C 2
      xrefd refs CHRScope::RegInfos --role write
      xrefd refs getParent lib/Target/ARM --count
      xrefd refs -- -Wunused-variable
      xrefd refs "unused variable 'x'"
      vim -q <(xrefd refs Block::Size --format vimgrep)
    """
    from xrefd.cli import answers, formats
    from xrefd.cli.session import Position, Session, parse_target
    from xrefd.model.sources import is_source_name

    is_file = is_source_name(target) and os.path.isfile(target)
    asked = Position(target, 0, 0) if is_file else parse_target(target)
    session = Session.on(asked, paths)

    def ask() -> formats.Printout:
        if is_file:
            results = [answers.includers(session, target, paths, roles)]
        else:
            results = answers.references(session, asked, paths, roles, library_uses)
        return formats.listing(session, results, Look(**look))

    return session.settled(ask).print()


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


@click.command(short_help="Search by name, with OpenGrok's queries.")
@click.argument("query")
@paths_argument
@listing_options
def search(query: str, paths: tuple[str, ...], **options: Any) -> int:
    """Search by name, as OpenGrok does. Nothing is bound: for one symbol's uses, use `refs`.

    \b
    Terms:
      refs:NAME     a name in code           defs:NAME   where it is defined
      full:WORD     any text (the default)   path:PART   a part of the file's path
      type:KIND     c, cxx, tablegen, md, opt or pd
      get*  BB?     wildcards                "a b"  /regex/

    Terms side by side must all match the file. There are also AND, OR, NOT, +, - and parentheses.
    Put `--` before a query that starts with `-`.

    \b
    Examples:
      xrefd search refs:BBInfo lib/Target/ARM
      xrefd search 'defs:get*Offset -path:test'
      xrefd search '"constant island" type:cxx' --count
    """
    from xrefd.cli import answers, formats
    from xrefd.cli.session import Session
    from xrefd.features.search.matching import asks_for_definitions

    look = Look(**options)
    is_page = asks_for_definitions(query) and look.format == "opengrok" and not look.counts
    names_files = len(paths) != 1 or os.path.isdir(paths[0])
    session = Session(*paths)

    def ask() -> formats.Printout:
        result = answers.matches(session, query, paths, is_page=is_page, is_count=look.counts)
        if is_page:
            return formats.plain_pages(session, result, names_files=names_files)
        return formats.listing(session, [result], look, names_files=names_files)

    return session.settled(ask).print()


@click.command(short_help="List what a file declares.")
@click.argument("file", type=click.Path(readable=False))
@format_option("json")
@color_option
@root_option
def outline(file: str, format: str, color: str) -> int:
    """List what a file declares, nested as it is written.

    \b
    Example:
      xrefd outline lib/Pass.cpp
    """
    from xrefd.cli.outline import outline as outline_of
    from xrefd.cli.session import Session

    session, paint = Session(file), None if format == "json" else Paint(color)
    return session.settled(lambda: outline_of(session, file, paint)).print()


@click.command(short_help="Rename a symbol: print a diff, or rewrite the files.")
@target_argument
@click.argument("new_name", metavar="NEW")
@click.option("--write", "writes", is_flag=True, help="Change the files, and print no diff.")
@click.option("--partial", is_flag=True, help="With --write: go on though some uses are doubtful.")
@format_option("json")
@root_option
def rename(target: str, new_name: str, writes: bool, partial: bool, format: str) -> int:
    """Rename a symbol, if that keeps the program's meaning. TARGET is as for `refs`.

    Uses that may be something else are listed on standard error, and are never changed.

    \b
    Examples:
      xrefd rename Block::Size Bytes
      xrefd rename lib/Pass.cpp:120:9 Bytes --write
    """
    from xrefd.cli.rename import rename as run
    from xrefd.cli.session import Session, parse_target

    if partial and not writes:
        raise click.UsageError("--partial needs --write.")
    asked = parse_target(target)
    as_data = format == "json"
    return run(Session.on(asked), asked, new_name, writes=writes, partial=partial, as_data=as_data)


COMMANDS = (refs, definition, search, outline, rename)
