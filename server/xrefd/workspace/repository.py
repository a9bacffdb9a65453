"""What git knows of a checkout: its settings for ignoring, and which files it tracks.

Git itself is asked. It reads LLVM's index in a tenth of the time that pygit2 takes and a thirtieth
of dulwich's, and it knows every form of the index.
"""

import os
from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

from xrefd.config.files import MAX_CONFIG_BYTES, Unreadable, read_regular
from xrefd.model.paths import resolved, spelled

_SECONDS_FOR_GIT = 20
# A checkout's own config may name programs. Reading the index runs the file system monitor, and
# fetches what a partial clone lacks. Nothing else that is asked here starts one.
_RUN_NOTHING = "--no-pager", "-c", "core.fsmonitor="
_FETCH_NOTHING = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
_FALSE = (b"", b"false", b"no", b"off", b"0")


class GitFailed(Exception):
    """The message says why."""


class IgnoreSettings(NamedTuple):
    exclude_files: list[str]  # a later one overrules an earlier one
    ignore_case: bool
    config_files: list[str]  # those that were read, or would be if they were there


class Repository:
    """Nothing is read until it is needed."""

    def __init__(self, top: str) -> None:
        self.top = top

    @cached_property
    def git_folder(self) -> str:
        """A submodule or a linked worktree has a file that names it."""
        dot_git = os.path.join(self.top, ".git")
        return _named_in(dot_git, b"gitdir: ") or dot_git

    @property
    def head_file(self) -> str:
        """Without it, this is no repository."""
        return os.path.join(self.git_folder, "HEAD")

    @property
    def index_file(self) -> str:
        return os.path.join(self.git_folder, "index")

    def exists(self) -> bool:
        return os.path.lexists(self.head_file)

    @cached_property
    def settings(self) -> IgnoreSettings:
        shared = _named_in(os.path.join(self.git_folder, "commondir")) or self.git_folder
        config_files = [*user_config_files(), os.path.join(shared, "config")]
        config_files.append(os.path.join(self.git_folder, "config.worktree"))
        try:
            fields = self._ask("config", "--list", "--show-origin", "-z").split(b"\0")
        except GitFailed:  # the defaults hold; if they hide anything, `tracked` tells of the fault
            fields = []
        values = {}
        for origin, entry in zip(fields[::2], fields[1::2], strict=False):
            key, has_value, value = entry.partition(b"\n")
            values[key] = value if has_value else b"true"
            if origin.startswith(b"file:"):
                config_files.append(self._path(origin.removeprefix(b"file:")))
        own = values.get(b"core.excludesfile", os.fsencode(_in_config_home("ignore")))
        return IgnoreSettings(
            [*([self._path(own)] if own else []), os.path.join(shared, "info", "exclude")],
            values.get(b"core.ignorecase", b"").lower() not in _FALSE,
            list(dict.fromkeys(config_files)),
        )

    def tracked(self, path: str) -> str | None:
        """The path, from the top, if git tracks it; else a tracked path below it; else None.
        Raises `GitFailed`."""
        if isinstance(paths := self._tracked, GitFailed):
            raise GitFailed(*paths.args)
        wanted = os.fsencode(spelled(path))
        at, below = bisect_left(paths, wanted), bisect_left(paths, wanted + b"/")
        if at < len(paths) and paths[at] == wanted:
            return path
        is_below = below < len(paths) and paths[below].startswith(wanted + b"/")
        return os.fsdecode(paths[below]) if is_below else None

    @cached_property
    def _tracked(self) -> list[bytes] | GitFailed:
        """Sorted, as the index is."""
        if not os.path.lexists(self.index_file):
            return []
        try:
            return self._ask("ls-files", "--cached", "-z").split(b"\0")[:-1]
        except GitFailed as failure:
            return failure

    def _path(self, value: bytes) -> str:
        return os.path.join(self.top, os.path.expanduser(os.fsdecode(value)))

    def _ask(self, *arguments: str) -> bytes:
        import subprocess

        place = "-C", self.top, "--git-dir", self.git_folder, "--work-tree", self.top
        # In a hook, the other variables of git speak of the hook's repository.
        environment = {
            name: value
            for name, value in os.environ.items()
            if name.startswith("GIT_CONFIG_") or not name.startswith("GIT_")
        }
        try:
            done = subprocess.run(
                ["git", *place, *_RUN_NOTHING, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=environment | _FETCH_NOTHING,
                timeout=_SECONDS_FOR_GIT,
            )
        except OSError as error:
            raise GitFailed(f"git cannot be run: {error.strerror}") from None
        except subprocess.TimeoutExpired:
            raise GitFailed("git does not answer") from None
        if done.returncode:
            why = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise GitFailed(f"git failed: {why}")
        return done.stdout


def user_config_files() -> list[str]:
    if path := os.environ.get("GIT_CONFIG_GLOBAL"):
        return [path]
    return [_in_config_home("config"), os.path.expanduser("~/.gitconfig")]


def read_bytes(path: str, limit: int = MAX_CONFIG_BYTES) -> bytes:
    """Empty if it cannot be read."""
    try:
        found = read_regular(path, limit)
    except Unreadable:
        return b""
    return found[0] if found else b""


def _in_config_home(name: str) -> str:
    home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(home, "git", name)


def _named_in(file: str, prefix: bytes = b"") -> str | None:
    text = read_bytes(file).rstrip(b"\r\n")
    if not text or not text.startswith(prefix) or b"\0" in text:
        return None
    named = os.fsdecode(text.removeprefix(prefix))
    return resolved(os.path.join(os.path.dirname(file), named))
