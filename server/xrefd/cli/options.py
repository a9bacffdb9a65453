"""The options and exit codes that commands share."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import click

from xrefd.config import NO_LIBRARIES
from xrefd.model.errors import UserError
from xrefd.model.paths import absolute

FOUND, NOTHING_FOUND, FAILED = 0, 1, 2  # as grep's

ROLES = ("declaration", "definition", "read", "write", "call", "address")

_Command = TypeVar("_Command", bound=Callable[..., Any])
Decorator: TypeAlias = Callable[[Callable[..., int]], Callable[..., int]]


class NothingFound(UserError):
    """The question was sound, but has no answer."""


class Look(NamedTuple):
    """How a listing is shown."""

    format: str = "text"
    context: int = 0
    counts: bool = False
    color: str = "auto"


def _keep_root(context: click.Context, option: click.Parameter, root: str | None) -> None:
    if root is not None:
        context.meta["root"] = root


def given_root() -> str | None:
    """`--root`, which may come before the command's name or after it."""
    return click.get_current_context().meta.get("root")


def _keep_libraries(context: click.Context, option: click.Parameter, named: Sequence[str]) -> None:
    for folder in named:
        if folder != NO_LIBRARIES and not os.path.isdir(folder):
            raise click.BadParameter(f"{folder!r} is not a folder.")
        kept = context.meta.setdefault("libraries", [])
        kept.append(folder if folder == NO_LIBRARIES else absolute(folder))


def given_libraries() -> list[str] | None:
    return click.get_current_context().meta.get("libraries")


def _keep_profile(context: click.Context, option: click.Parameter, named: str | None) -> None:
    if named is None:
        return
    from xrefd.config.profile import built_in_names

    known = built_in_names()
    if named not in known and not os.path.exists(named):
        raise click.BadParameter(f"{named!r} is no file, nor one of {', '.join(known)}.")
    context.meta["profile"] = named if named in known else absolute(named)


def given_profile() -> str:
    return str(click.get_current_context().meta.get("profile", ""))


def root_option(command: _Command) -> _Command:
    """The options that say what is read."""
    return _root_option(_library_option(_profile_option(command)))


_profile_option = click.option(
    "--profile",
    type=click.Path(readable=False),
    metavar="FILE",
    expose_value=False,
    callback=_keep_profile,
    help="A profile of your own, or llvm, gcc or none. By default it is detected.",
)
_library_option = click.option(
    "--library",
    type=click.Path(),
    multiple=True,
    metavar="FOLDER",
    expose_value=False,
    callback=_keep_libraries,
    help="Read headers from here, not from the copy that is found unasked. `none` ends the search.",
)
_root_option = click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False),
    metavar="FOLDER",
    expose_value=False,
    callback=_keep_root,
    help="The top of the source tree. By default it is found from the file or the current folder.",
)
color_option = click.option(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    help="By default, on a terminal unless NO_COLOR is set.",
)
target_argument = click.argument("target", type=click.Path(readable=False))  # completes files
paths_argument = click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path())


def format_option(*others: str) -> Callable[[_Command], _Command]:
    return click.option(
        "-f",
        "--format",
        type=click.Choice(["text", *others]),
        default="text",
        help="Default: text.",
    )


def role_option(meaning: str) -> Callable[[_Command], _Command]:
    return click.option(
        "-r",
        "--role",
        "roles",
        type=click.Choice(ROLES),
        multiple=True,
        metavar="ROLE",
        help=f"{meaning}: {', '.join(ROLES)}. May be repeated.",
    )


def listing_options(command: _Command) -> _Command:
    """The fields of `Look`, and `--root`."""
    options = (
        format_option("json", "vimgrep", "opengrok"),
        click.option(
            "-C",
            "--context",
            type=click.IntRange(min=0),
            default=0,
            metavar="N",
            help="Show N lines around each row, in the text format.",
        ),
        click.option(
            "-c", "--count", "counts", is_flag=True, help="Print only how many each file holds."
        ),
        color_option,
        root_option,
    )
    for option in reversed(options):
        command = option(command)
    return command
