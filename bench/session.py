"""Every measurement of one tree."""

import os
import shutil
import sys
import time
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

from bench import peers
from bench.client import Answer, Server
from bench.keystrokes import keystrokes
from bench.pairs import Pair, beside, percentile
from bench.peers import Peer
from bench.processes import (
    Command,
    Cost,
    bytes_under,
    cache_in,
    median_of,
    resident_bytes,
    run,
    xrefd,
)
from bench.questions import (
    COMMON,
    MEMBER,
    POPULAR,
    RARE,
    Question,
    local_in_long_file,
    some_sources,
)
from bench.report import Point, Row, Yardstick
from bench.trees import Tree

_GTAGS, _RG = "`gtags`", "`rg -w`"
_ROUNDS = 3
_EDITS = 5
_WHOLE_FILES = 100
_BATCH = 100  # questions between two times of the yardstick
_SETTLING_SECONDS = 2.5  # xrefd trusts no younger time stamp, and a user's files are older


def say(step: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {step}", file=sys.stderr, flush=True)


class Session:
    """Call the methods in the order in which they stand: later ones use the index."""

    def __init__(self, tree: Tree, questions: list[Question], scratch: Path) -> None:
        self._tree, self._scratch, self._cache = tree, scratch, scratch / "xrefd"
        self._questions = questions
        self._rare = next(question for question in questions if question.kind == RARE)
        self._refs = xrefd("refs", self._rare.spelled(), "--root", tree.root, "--format", "vimgrep")
        self.rows: list[Row] = []
        self.peers: list[Peer] = []
        self.points: list[Point] = []

    def measure_peers(self) -> None:
        say("peers")
        tree, word = self._tree, self._rare.name
        self._source_bytes = tree.warm()
        self._gtags_run = peers.gtags(tree, self._scratch, word)
        self.peers += [
            self._gtags_run,
            peers.ctags(tree, self._scratch),
            peers.cscope(tree, self._scratch, word),
            Peer("rg -w", None, None, peers.ripgrep(tree, word, 9)),
        ]

    def measure_empty_cache(self) -> None:
        say("no index")
        rounds = beside(self._gtags, [self._first_answer_and_ready] * _ROUNDS)
        (self._first, self._ready), _ = rounds[-1]
        self._firsts = [Pair(first.seconds, gtags) for (first, _), gtags in rounds]
        self._readies = [Pair(ready.seconds, gtags) for (_, ready), gtags in rounds]

    def measure_commands(self) -> None:
        say("indexing")
        tree, parsed = self._tree, self._tree.parsed_files()
        tree.warm()
        whole, narrow = peers.bare_parse(tree, tree.cpp_files), peers.bare_parse(tree, parsed)
        done = _index(tree, self._cache)
        tree.warm()
        narrow = (narrow + peers.bare_parse(tree, parsed)) / 2
        whole = (whole + peers.bare_parse(tree, tree.cpp_files)) / 2
        index_bytes = bytes_under(self._cache)
        self.points.append(_point(self._source_bytes, self._gtags_run, self._ready, done))
        say("command line")
        quick = xrefd("index", "--quick", "--root", tree.root)
        restarts = beside(self._gtags, [partial(self._indexed, quick, 5)])
        answers = beside(self._rg, [partial(self._indexed, self._refs, 1)] * 7)
        indexed = _median(answers)
        output, name = answers[0][0].output, self._rare.name
        empty = "" if output else "no references"
        wrong = empty or ("" if self._first.output == output else "not the indexed answer")
        self.peers.insert(0, Peer("xrefd", done, index_bytes, indexed.seconds))
        self.peers.append(Peer("a bare parse", Cost(whole, 0, b""), None, None))
        fewer = f"a bare parse of the {len(parsed):,} files that xrefd parses"
        gtags_index = Yardstick("that of `gtags`", self._gtags_run.index_bytes or 0, True)
        self.rows += [
            _row(
                f"No index: first answer for `{name}`", percentile(self._firsts), _GTAGS, 0.3, wrong
            ),
            _row("No index to ready", percentile(self._readies), _GTAGS, 0.5),
            _row("Every stage done", Pair(done.seconds, whole), "a bare parse", 4),
            _row("The same", Pair(done.seconds, narrow), fewer, 4),
            _row(f"Command line, indexed: `{name}`", indexed, _RG, 2, empty),
            _row("Restart with nothing changed, to ready", _median(restarts), _GTAGS, 0.1),
            Row("Memory at the peak of indexing", done.peak_bytes, Yardstick("1 GB", 1e9, True), 1),
            Row("Index on disk", index_bytes, gtags_index, 1.5),
        ]

    def measure_sample(self) -> None:
        say("the sample of questions")
        sample = [q for q in self._questions if q.kind not in (RARE, POPULAR, COMMON)]
        sample.sort(key=lambda question: question[1:])
        server = self._idle_server(sample[0])
        sizes = []  # taken before `rg` runs, since an idle server gives memory back

        def ask(start: int) -> list[float]:
            times = [server.references(q).seconds for q in sample[start : start + _BATCH]]
            sizes.append(resident_bytes(server.process.pid))
            return times

        batches = beside(
            self._rg_unwatched, [partial(ask, n) for n in range(0, len(sample), _BATCH)]
        )
        server.close()
        pairs = [Pair(seconds, rg) for times, rg in batches for seconds in times]
        members = [pair for pair, q in zip(pairs, sample, strict=True) if q.kind == MEMBER]
        what = f"Server: {len(sample):,} questions"
        self.rows += [
            _row(f"{what}, median", percentile(pairs), _RG, 0.05),
            _row(f"{what}, 95th percentile", percentile(pairs, 0.95), _RG, 4),
            _row("Server: members alone, 95th percentile", percentile(members, 0.95), _RG, 1),
            Row("Server: memory after the questions", sizes[-1], Yardstick("500 MB", 5e8, True), 1),
        ]

    def measure_large_answers(self) -> None:
        """The target grows with a name's count."""
        say("large answers")
        popular = next(question for question in self._questions if question.kind == POPULAR)
        popular_count = peers.word_count(self._tree, popular.name)
        for question in self._questions:
            if question.kind not in (POPULAR, COMMON):
                continue
            answers = beside(self._rg, [partial(self._ask_new_server, question)] * _ROUNDS)
            rows = min(answer.rows for answer, _ in answers)
            what = f"Server: `{question.name}`, {rows:,} references"
            fault = "" if rows else "no references"
            target = round(4 * peers.word_count(self._tree, question.name) / popular_count, 1)
            whole = percentile(Pair(answer.seconds, rg) for answer, rg in answers)
            self.rows.append(_row(what, whole, _RG, target, fault))
            if question.kind == COMMON:
                first = percentile(Pair(answer.first_rows_seconds, rg) for answer, rg in answers)
                self.rows.append(_row(f"{what}, first rows", first, _RG, 1, fault))

    def measure_edit(self) -> None:
        """Each edit adds a use of the local, which the next answer must hold."""
        say("edits")
        question = local_in_long_file(self._tree)
        server = self._idle_server(question)
        counts = [server.references(question).rows]

        def edit() -> float:
            began = time.perf_counter()
            server.insert_line(question.file, question.line + 1, f"  (void) {question.name};")
            counts.append(server.references(question).rows)
            return time.perf_counter() - began

        edits = beside(self._rg_unwatched, [edit] * _EDITS)
        server.close()
        fault = "" if all(new == old + 1 for old, new in pairwise(counts)) else "a wrong answer"
        what = f"Server: an edit in `{question.file.name}`, to an answer about a local"
        self.rows.append(_row(what, percentile(Pair(*each) for each in edits), _RG, 1, fault))

    def measure_keystrokes(self) -> None:
        say("keystrokes")
        question = next(question for question in self._questions if question.kind == POPULAR)
        server = self._idle_server(question)
        rows = server.references(question).rows
        for what, target, type_and_ask in keystrokes(server, self._tree, question):
            answers = beside(self._rg_unwatched, [partial(type_and_ask, n) for n in range(_EDITS)])
            fault = "" if all(answer.rows == rows for answer, _ in answers) else "a wrong answer"
            pair = percentile(Pair(answer.seconds, rg) for answer, rg in answers)
            what = f"Server: `{question.name}` again, after {what}"
            self.rows.append(_row(what, pair, _RG, target, fault))
        server.close()

    def measure_whole_files(self) -> None:
        say("whole files")
        tree, files = self._tree, some_sources(self._tree, _WHOLE_FILES)
        command: Command = [sys.executable, "-m", "bench.whole_files", tree.root, *files]
        binding = partial(run, command, Path(__file__).parent.parent, cache_in(self._cache))
        binding()  # it stores the expansions that these files need
        [(cost, parsing)] = beside(partial(peers.parse_in_turn, tree, files), [binding])
        uses, seconds = map(float, cost.output.split())
        what = f"Binding {len(files)} whole files, {seconds / uses * 1e6:.0f} µs for each use"
        self.rows.append(Row(what, seconds, Yardstick("a bare parse on one core", parsing), None))

    def measure_worktree(self) -> None:
        say("a second worktree")
        copy = self._copy

        def index() -> Cost:
            copy.warm()
            return _index(copy, self._cache)

        pair = _median(beside(self._gtags, [index]))
        shutil.rmtree(copy.root)
        self.rows.append(_row("Second worktree, every stage done", pair, _GTAGS, 1))

    def measure_growth(self, shares: list[float]) -> None:
        for share in sorted(shares, reverse=True):
            say(f"{share:.0%} of the tree")
            scratch = self._scratch / f"part{share}"
            part = self._tree.part(scratch / "tree", share)
            time.sleep(_SETTLING_SECONDS)
            size, gtags = part.warm(), peers.gtags(part, scratch, self._rare.name)
            cache = scratch / "xrefd"
            ready, done = _ready(part, cache), _index(part, cache)
            self.points.insert(0, _point(size, gtags, ready, done))
            shutil.rmtree(scratch)

    def _rg(self) -> float:
        return peers.ripgrep(self._tree, self._rare.name, 3)

    def _rg_unwatched(self) -> float:
        """A running server's watcher hears of each file that `rg` opens, and slows it by half."""
        return peers.ripgrep(self._copy, self._rare.name, 3)

    @cached_property
    def _copy(self) -> Tree:
        copy = self._tree.worktree(self._scratch / "worktree")
        os.sync()  # or it is written out while a yardstick is timed
        return copy

    def _gtags(self) -> float:
        self._tree.warm()
        indexing = peers.gtags(self._tree, self._scratch, self._rare.name).indexing
        assert indexing
        return indexing.seconds

    def _first_answer_and_ready(self) -> tuple[Cost, Cost]:
        root, cache = self._tree.root, self._scratch / "empty"
        first = run(self._refs, root, cache_in(cache))
        shutil.rmtree(cache, ignore_errors=True)
        return first, _ready(self._tree, cache)

    def _indexed(self, command: Command, times: int) -> Cost:
        return median_of(times, command, self._tree.root, cache_in(self._cache))

    def _ask_new_server(self, question: Question) -> Answer:
        server = self._idle_server(question)
        answer = server.references(question, streamed=question.kind == COMMON)
        server.close()
        return answer

    def _idle_server(self, first: Question) -> Server:
        self._tree.warm()
        server = Server(self._tree.root, self._cache)
        server.open(first.file)
        server.wait_until_idle()
        return server


def _index(tree: Tree, cache: Path, *flags: str) -> Cost:
    return run(xrefd("index", *flags, "--root", tree.root), tree.root, cache_in(cache))


def _ready(tree: Tree, cache: Path) -> Cost:
    """It finds the cache empty, and leaves it so."""
    cost = _index(tree, cache, "--quick")
    shutil.rmtree(cache)
    return cost


def _median(costs: list[tuple[Cost, float]]) -> Pair:
    return percentile(Pair(cost.seconds, yardstick) for cost, yardstick in costs)


def _row(what: str, pair: Pair, yardstick: str, target: float, fault: str = "") -> Row:
    return Row(what, pair.seconds, Yardstick(yardstick, pair.yardstick_seconds), target, fault)


def _point(size: int, gtags: Peer, ready: Cost, done: Cost) -> Point:
    assert gtags.indexing
    costs = {"xrefd, done": done, "xrefd, ready": ready, "gtags": gtags.indexing}
    seconds = {tool: cost.seconds for tool, cost in costs.items()}
    return Point(size, seconds, {tool: cost.peak_bytes for tool, cost in costs.items()})
