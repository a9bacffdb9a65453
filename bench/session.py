"""Every measurement of one tree."""

import os
import shutil
import sys
import time
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

from bench import peers
from bench.checkout import change_files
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
_MANY_REFERENCES = 10_000
_FILES_OF_A_CHECKOUT = 200
_GIGABYTE = Yardstick("1 GB", 1e9, True)
_BATCH = 100  # questions between two times of the yardstick
_SETTLING_SECONDS = 2.5  # xrefd trusts no younger time stamp, and a user's files are older


def say(step: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {step}", file=sys.stderr, flush=True)


class Session:
    """Call the methods in the order in which they stand: later ones use the index."""

    def __init__(self, tree: Tree, questions: list[Question], scratch: Path) -> None:
        self._tree, self._scratch, self.cache = tree, scratch, scratch / "xrefd"
        self._questions = questions
        self._rare = self._first_of(RARE)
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
        (self._first, _), _ = rounds[-1]
        self._firsts = [Pair(first.seconds, gtags) for (first, _), gtags in rounds]
        self._readies = [Pair(ready.seconds, gtags) for (_, ready), gtags in rounds]

    def measure_indexing(self) -> None:
        tree = self._tree

        def parse() -> float:
            tree.warm()
            return peers.bare_parse(tree, tree.cpp_files)

        say("indexing and linking")
        stages = [partial(_index, tree, self.cache, *flags) for flags in (["--no-link"], [])]
        (done, before), (self._linking, after) = beside(parse, stages)
        self._linked = _sum(done, self._linking)
        parsing = (done.seconds * before + self._linking.seconds * after) / self._linked.seconds
        self._index_bytes = bytes_under(self.cache)
        self.points.append(_point(self._source_bytes, self._gtags_run, done, self._linked))
        self.peers.append(Peer("a bare parse", Cost(parsing, 0, b""), None, None))
        gtags_index = Yardstick("that of `gtags`", self._gtags_run.index_bytes or 0, True)
        self.rows += [
            _row("No index to done", Pair(done.seconds, before), "a bare parse", 4),
            _row("No index to linked", Pair(self._linked.seconds, parsing), "a bare parse", 18),
            Row("Memory at the peak of indexing", done.peak_bytes, _GIGABYTE, 1),
            Row("Memory at the peak of linking", self._linking.peak_bytes, _GIGABYTE, 1),
            Row("Index on disk, linked", self._index_bytes, gtags_index, 2),
        ]

    def measure_commands(self) -> None:
        say("command line")
        quick = xrefd("index", "--quick", "--root", self._tree.root)
        restarts = beside(self._gtags, [partial(self._indexed, quick, 5)])
        answers = beside(self._rg, [partial(self._indexed, self._refs_of(self._rare), 1)] * 7)
        common = self._first_of(COMMON)
        long = beside(self._rg, [partial(self._indexed, self._refs_of(common), 1)] * _ROUNDS)
        output, name = answers[0][0].output, self._rare.name
        empty = "" if output else "no references"
        wrong = empty or ("" if self._first.output == output else "not the indexed answer")
        self.peers.insert(
            0, Peer("xrefd", self._linked, self._index_bytes, _median(answers).seconds)
        )
        self.rows[:0] = [
            _row(
                f"No index: first answer for `{name}`", percentile(self._firsts), _GTAGS, 0.3, wrong
            ),
            _row("No index to ready", percentile(self._readies), _GTAGS, 0.5),
        ]
        self.rows += [
            _row("Restart with nothing changed, to ready", _median(restarts), _GTAGS, 0.1),
            _row(f"Command line: `{name}`", _median(answers), _RG, 2, empty),
            _row(f"Command line: `{common.name}`", _median(long), _RG, 3),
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
        what = f"Server: {len(sample):,} questions"
        self.rows += [
            _row(f"{what}, median", percentile(pairs), _RG, 0.05),
            _row(f"{what}, 95th percentile", percentile(pairs, 0.95), _RG, 0.1),
            Row("Server: memory after the questions", sizes[-1], Yardstick("400 MB", 4e8, True), 1),
        ]

    def measure_large_answers(self) -> None:
        say("large answers")
        for question in self._questions:
            if question.kind not in (POPULAR, COMMON):
                continue
            answers = beside(self._rg, [partial(self._ask_new_server, question)] * _ROUNDS)
            rows = min(answer.rows for answer, _ in answers)
            what = f"Server: `{question.name}`, {rows:,} references"
            whole = percentile(Pair(answer.seconds, rg) for answer, rg in answers)
            target = 0.5 if rows < _MANY_REFERENCES else 2
            self.rows.append(_row(what, whole, _RG, target, "" if rows else "no references"))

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
        edited = self._first_of(POPULAR)
        for asked in (edited, self._first_of(COMMON)):
            server = self._idle_server(asked)
            rows = server.references(asked).rows
            for what, target, type_and_ask in keystrokes(server, self._tree, edited, asked):
                rounds = [partial(type_and_ask, number) for number in range(_EDITS)]
                answers = beside(self._rg_unwatched, rounds)
                fault = (
                    "" if all(answer.rows == rows for answer, _ in answers) else "a wrong answer"
                )
                pair = percentile(Pair(answer.seconds, rg) for answer, rg in answers)
                what = f"Server: `{asked.name}` again, after {what}"
                self.rows.append(_row(what, pair, _RG, target if asked is edited else 1, fault))
            server.close()

    def measure_whole_files(self) -> None:
        say("whole files")
        tree, files = self._tree, some_sources(self._tree, _WHOLE_FILES)
        command: Command = [sys.executable, "-m", "bench.whole_files", tree.root, *files]
        binding = partial(run, command, Path(__file__).parent.parent, cache_in(self.cache))
        [(cost, parsing)] = beside(partial(peers.parse_in_turn, tree, files), [binding])
        uses, seconds = map(float, cost.output.split())
        what = f"Binding {len(files)} whole files, {seconds / uses * 1e6:.0f} µs for each use"
        self.rows.append(Row(what, seconds, Yardstick("a bare parse on one core", parsing), None))

    def measure_worktree(self) -> None:
        say("a second worktree, and a checkout in it")
        copy = self._copy

        def index() -> Cost:
            copy.warm()
            return _index(copy, self.cache)

        pair = _median(beside(self._gtags, [index]))
        self.rows.append(_row("Second worktree, to linked", pair, _GTAGS, 2))
        changed = change_files(copy, _FILES_OF_A_CHECKOUT)
        time.sleep(_SETTLING_SECONDS)
        again = index()
        shutil.rmtree(copy.root)
        linked = again.output.decode().rpartition(", ")[2].split()[0]
        what = f"{changed} files changed, to linked again ({linked} files)"
        self.rows.append(_row(what, Pair(again.seconds, self._linked.seconds), "the first", 0.1))

    def measure_growth(self, shares: list[float]) -> None:
        for share in sorted(shares, reverse=True):
            say(f"{share:.0%} of the tree")
            scratch = self._scratch / f"part{share}"
            part = self._tree.part(scratch / "tree", share)
            time.sleep(_SETTLING_SECONDS)
            size, gtags = part.warm(), peers.gtags(part, scratch, self._rare.name)
            cache = scratch / "xrefd"
            done = _index(part, cache, "--no-link")
            self.points.insert(0, _point(size, gtags, done, _sum(done, _index(part, cache))))
            shutil.rmtree(scratch)

    def _first_of(self, kind: str) -> Question:
        return next(question for question in self._questions if question.kind == kind)

    def _refs_of(self, question: Question) -> Command:
        return xrefd("refs", question.spelled(), "--root", self._tree.root, "--format", "vimgrep")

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
        first = run(self._refs_of(self._rare), root, cache_in(cache))
        shutil.rmtree(cache, ignore_errors=True)
        return first, _ready(self._tree, cache)

    def _indexed(self, command: Command, times: int) -> Cost:
        return median_of(times, command, self._tree.root, cache_in(self.cache))

    def _ask_new_server(self, question: Question) -> Answer:
        server = self._idle_server(question)
        answer = server.references(question)
        server.close()
        return answer

    def _idle_server(self, first: Question) -> Server:
        self._tree.warm()
        server = Server(self._tree.root, self.cache)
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


def _sum(first: Cost, second: Cost) -> Cost:
    return Cost(first.seconds + second.seconds, max(first.peak_bytes, second.peak_bytes), b"")


def _point(size: int, gtags: Peer, done: Cost, linked: Cost) -> Point:
    assert gtags.indexing
    costs = {"xrefd, linked": linked, "xrefd, done": done, "gtags": gtags.indexing}
    seconds = {tool: cost.seconds for tool, cost in costs.items()}
    return Point(size, seconds, {tool: cost.peak_bytes for tool, cost in costs.items()})
