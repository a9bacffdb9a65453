"""The commands that look after the index and the shell."""

import time
from typing import TYPE_CHECKING

import click

from xrefd.cli.options import format_option, root_option
from xrefd.cli.terminal import inert, megabytes, show, warn
from xrefd.text import counted

if TYPE_CHECKING:
    from xrefd.workspace.status import Status
    from xrefd.workspace.workspace import Workspace

COMPLETION_VARIABLE = "_XREFD_COMPLETE"
_ATTEMPTS_AT_LINKING = 3  # each goes on from the last
_STAGES = {
    "none": "none (`xrefd index` makes answers faster)",
    "ready": "words only (`xrefd index` adds declarations)",
    "done": "complete",
}


@click.command(short_help="Build or update the index, which makes answers faster.")
@click.option("--quick", is_flag=True, help="Stop once no query has to scan the tree.")
@click.option("--no-link", is_flag=True, help="Stop before the uses of every file are bound.")
@click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    metavar="N",
    help="The most workers at a time (default: one for each core, 12 at most).",
)
@root_option
def index(quick: bool, no_link: bool, jobs: int | None) -> None:
    """Build or update the tree's index. Answers are the same without it, only slower.

    The last stage, linking, takes longest, and makes common names as quick as rare ones. An
    interrupted run goes on where it stopped. The index is kept in the user's cache folder, or in
    XREFD_CACHE_DIR.

    \b
    Examples:
      xrefd index
      xrefd index --no-link --jobs 2
      xrefd index --quick --root ~/src/llvm-project
    """
    from xrefd.cli.progress import index_with_bars
    from xrefd.cli.trees import open_workspace
    from xrefd.store.turns import SECONDS_INDEXING_WAITS

    started, workspace = time.monotonic(), open_workspace()
    workspace.store.patience = SECONDS_INDEXING_WAITS
    for problem in workspace.check_settings():
        warn(f"{problem} (this is left out)")
    outcome = index_with_bars(workspace, quick=quick, workers=jobs or 0)
    work = f"{outcome.scanned:,} scanned, {outcome.parsed:,} parsed"
    if not (quick or no_link or outcome.trouble):
        work += f", {_link(workspace, jobs or 0):,} linked"
    took = f"{time.monotonic() - started:.1f} s"
    show(
        [inert(f"Indexed {counted(outcome.files, 'file')} of {workspace.root} in {took} ({work})")]
    )
    if skipped := workspace.skipped():
        warn(f"{counted(len(skipped), 'file')} skipped: `xrefd doctor` says why")
    if outcome.trouble:
        raise click.ClickException(f"the index was not saved: {outcome.trouble}")


def _link(workspace: "Workspace", workers: int) -> int:
    """The index is saved by now, so whatever stops linking is only a warning."""
    from xrefd.cli.progress import index_with_bars, link_with_bar

    for _ in range(_ATTEMPTS_AT_LINKING):
        if (linked := link_with_bar(workspace, workers)) is not None:
            return linked
        if workspace.store.trouble:
            break
        workspace.refresh()
        index_with_bars(workspace, workers=workers)
    warn(f"linking was not finished: {workspace.store.trouble or 'the files keep changing'}")
    return 0


@click.command(short_help="Show the root and the state of its index.")
@format_option("json")
@root_option
def status(format: str) -> None:
    """Show the root, its profile and libraries, how much is indexed, and the cache's size."""
    import json

    from xrefd.cli.trees import open_workspace
    from xrefd.semantics import Semantics
    from xrefd.workspace.status import status as status_of

    now = status_of(workspace := open_workspace())
    linked = Semantics(workspace).share_linked() if now.stage == "done" else 0.0
    if format == "json":
        cache = {"path": now.cache_path, "bytes": now.cache_bytes, "limit": now.cache_limit}
        names = "root", "profile", "stage", "files", "changed", "skipped", "problems"
        show(
            [
                json.dumps(
                    {name: getattr(now, name) for name in (*names, "profile_file")}
                    | {"linked": linked, "libraries": libraries_json(now), "cache": cache}
                )
            ]
        )
        return
    rows = [
        ("Root", now.root),
        ("Profile", profile_in_words(now)),
        *(("Library", words) for words in libraries_in_words(now)),
        ("Files", f"{now.files:,}"),
        ("Index", state_of_index(now)),
        ("Linked", f"{int(100 * linked)}%" + " (`xrefd index` links the rest)" * (linked < 1)),
        (
            "Cache",
            f"{now.cache_path}: {megabytes(now.cache_bytes)} of {megabytes(now.cache_limit)}",
        ),
        *[("Skipped", f"{len(now.skipped):,} (`xrefd doctor` says why)")] * bool(now.skipped),
        *(("Problem", problem) for problem in now.problems),
    ]
    show(inert(f"{name:9}{value}") for name, value in rows)


def profile_in_words(now: "Status") -> str:
    return f"{now.profile_file}, which extends {now.profile}" if now.profile_file else now.profile


def libraries_in_words(now: "Status") -> list[str]:
    folders: dict[tuple[str, str], list[str]] = {}
    for library in now.libraries:
        folders.setdefault((library.name, library.why), []).append(library.folder)
    return [
        f"{name + ': ' if name else ''}{', '.join(found)} ({why})"
        for (name, why), found in folders.items()
    ] or ["none"]


def libraries_json(now: "Status") -> list[dict[str, str]]:
    return [{"name": each.name, "folder": each.folder, "why": each.why} for each in now.libraries]


def state_of_index(now: "Status") -> str:
    is_behind = now.changed and now.stage != "none"
    return _STAGES[now.stage] + (
        f"; {counted(now.changed, 'file')} changed since" if is_behind else ""
    )


@click.command(short_help="Remove the indexes of all trees.")
def clean() -> None:
    """Remove the cache. It holds the indexes of all trees, since they share what is the same."""
    from xrefd.workspace.status import clean as remove_cache

    show([f"Freed {megabytes(remove_cache())}"])


@click.command(short_help="Print a shell's completion script.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> int:
    """Print the script that completes commands, options and files.

    \b
    Examples:
      eval "$(xrefd completion bash)"      in ~/.bashrc
      eval "$(xrefd completion zsh)"       in ~/.zshrc
      xrefd completion fish | source       in ~/.config/fish/config.fish
    """
    from click.shell_completion import shell_complete

    command = click.get_current_context().find_root().command
    return shell_complete(command, {}, "xrefd", COMPLETION_VARIABLE, f"{shell}_source")


COMMANDS = (index, status, clean, completion)
