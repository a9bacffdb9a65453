"""The `xrefd` command, and how every failure becomes one line and an exit code."""

import os
import sys
from collections.abc import Sequence

import click

from xrefd import __version__
from xrefd.cli import diagnoses, program, queries, upkeep
from xrefd.cli.options import FAILED, NOTHING_FOUND, NothingFound, root_option
from xrefd.cli.serve import serve
from xrefd.cli.terminal import warn
from xrefd.model.errors import UserError

_INTERRUPTED = 130  # as a shell reports SIGINT
_PIPE_CLOSED = 141  # and SIGPIPE


@click.group(
    commands=[*queries.COMMANDS, *program.COMMANDS, *diagnoses.COMMANDS, *upkeep.COMMANDS, serve],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, "-V", "--version", message="xrefd %(version)s")
@root_option
def xrefd() -> None:
    """Find references in C, C++ and compilers' own languages, with no build.

    \b
    Examples:
      xrefd refs lib/Pass.cpp:120:9           the uses of the name at that place
      xrefd refs Block::Size --role write     who changes a member
      xrefd search 'refs:BBInfo path:ARM'     by name, as OpenGrok does
      xrefd index                             make later answers faster

    The exit code is 0 when something was found, 1 when nothing was, and 2 on an error.
    """


def run(arguments: Sequence[str]) -> int:
    try:
        code = _dispatch(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        _abandon_output()
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except NothingFound as error:
        warn(str(error))
        return NOTHING_FOUND
    except UserError as error:
        warn(str(error))
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f" (see `{context.command_path} --help`)" if context else ""
        warn(" ".join(error.format_message().split()) + hint)
    except OSError as error:
        _abandon_output()
        warn(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
    except Exception as error:
        if isinstance(error.__context__, KeyboardInterrupt):  # it broke some clean-up
            return _INTERRUPTED
        if os.environ.get("XREFD_DEBUG"):
            raise
        warn(f"internal error: {error!r} (XREFD_DEBUG=1 shows where)")
    else:
        return code
    return FAILED


def _dispatch(arguments: Sequence[str]) -> int:
    """Click's own `main` would exit with 1, which means "nothing found", on a closed pipe."""
    if instruction := os.environ.get(upkeep.COMPLETION_VARIABLE):
        from click.shell_completion import shell_complete

        return shell_complete(xrefd, {}, "xrefd", upkeep.COMPLETION_VARIABLE, instruction)
    try:
        with xrefd.make_context("xrefd", list(arguments) or ["--help"]) as context:
            return int(xrefd.invoke(context) or 0)
    except click.exceptions.Exit as leaving:
        return leaving.exit_code


def _abandon_output() -> None:
    """If what is still buffered cannot be written, keep Python from saying so at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
