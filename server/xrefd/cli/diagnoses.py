"""The commands that say why an answer is as it is."""

import click

from xrefd.cli.options import color_option, format_option, paths_argument, root_option
from xrefd.cli.terminal import Paint
from xrefd.model.errors import UserError


@click.command(short_help="Show how a name was bound, or where inference stopped.")
@click.argument("position", type=click.Path(readable=False))
@color_option
@root_option
def explain(position: str, color: str) -> int:
    """Show how the name at FILE:LINE:COLUMN or FILE:LINE:NAME was bound, step by step.

    \b
    Example:
      xrefd explain lib/Pass.cpp:120:9
    """
    from xrefd.cli.findings import explanation
    from xrefd.cli.session import Session, parse_target

    asked = parse_target(position)
    if isinstance(asked, str):
        raise UserError(f"explain needs a place, FILE:LINE:COLUMN, not the name {asked}")
    session = Session(asked)
    return session.settled(lambda: explanation(session, asked, Paint(color))).print()


@click.command(short_help="Measure how well the tree is understood.")
@paths_argument
@click.option(
    "--sample",
    type=click.IntRange(min=1),
    default=100,
    metavar="N",
    help="How many files to examine. Default: 100.",
)
@click.option("--seed", type=int, default=0, help="Picks the sample. Default: 0.")
@click.option("--no-index", is_flag=True, help="Leave the index as it is. Slow on a large tree.")
@format_option("json")
@color_option
@root_option
def doctor(
    paths: tuple[str, ...], sample: int, seed: int, no_index: bool, format: str, color: str
) -> int:
    """Show the root and the profile, how much of a sample of files parses and binds, the macros
    and missing includes that cost most, the files that were skipped, and mistakes in settings.

    The sample is drawn from the PATHs, or from the tree without its test suites. The index is
    brought up to date first: only it knows every file that was skipped.

    \b
    Examples:
      xrefd doctor
      xrefd doctor lib/Target/ARM --sample 40 --seed 7
    """
    from xrefd.cli.findings import checkup
    from xrefd.cli.progress import index_with_bars
    from xrefd.cli.session import Session

    session = Session(*paths)
    if not no_index:
        index_with_bars(session.workspace)
    paint = None if format == "json" else Paint(color)
    return session.settled(
        lambda: checkup(session, paths, sample, seed, paint), warns=False
    ).print()


COMMANDS = (explain, doctor)
