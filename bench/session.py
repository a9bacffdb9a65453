"""Every measurement of one tree."""

import shutil
import statistics
import sys
import time
from pathlib import Path

from bench import peers
from bench.client import Server
from bench.peers import Peer
from bench.processes import Cost, bytes_under, cache_in, median_of, resident_bytes, run, xrefd
from bench.questions import COMMON, MEMBER, POPULAR, RARE, Question, local_in_long_file
from bench.report import Point, Row, Yardstick
from bench.trees import Tree

_EDITS = 5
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
        self._rg = Yardstick("`rg -w`", peers.ripgrep(tree, word))
        self._gtags_run = gtags = peers.gtags(tree, self._scratch, word)
        assert gtags.indexing and gtags.index_bytes
        self._gtags = Yardstick("`gtags`", gtags.indexing.seconds)
        self._gtags_index = Yardstick("that of `gtags`", gtags.index_bytes, is_bytes=True)
        self._parse = Yardstick("a bare parse", peers.bare_parse(tree, tree.cpp_files))
        parsed = tree.parsed_files()
        self._narrow_parse = Yardstick(
            f"a bare parse of the {len(parsed):,} files that xrefd parses",
            peers.bare_parse(tree, parsed),
        )
        self.peers += [
            gtags,
            peers.ctags(tree, self._scratch),
            peers.cscope(tree, self._scratch, word),
            Peer("rg -w", None, None, self._rg.value),
            Peer("a bare parse", Cost(self._parse.value, 0, b""), None, None),
        ]

    def measure_commands(self) -> None:
        say("no index")
        tree, root, cache = self._tree, self._tree.root, cache_in(self._cache)
        tree.warm()
        firsts = [run(self._refs, root, cache_in(self._scratch / f"empty{n}")) for n in range(3)]
        say("indexing")
        ready, done = _index(tree, self._cache)
        index_bytes = bytes_under(self._cache)
        self.points.append(_point(self._source_bytes, self._gtags_run, ready, done))
        say("command line")
        tree.warm()
        indexed = median_of(7, self._refs, root, cache)
        restart = median_of(5, xrefd("index", "--quick", "--root", root), root, cache)
        empty = "" if indexed.output else "no references"
        differs = "" if firsts[0].output == indexed.output else "not the indexed answer"
        first = statistics.median(cost.seconds for cost in firsts)
        name = self._rare.name
        self.peers.insert(0, Peer("xrefd", done, index_bytes, indexed.seconds))
        self.rows += [
            Row(f"No index: first answer for `{name}`", first, self._gtags, 0.3, empty or differs),
            Row("No index to ready", ready.seconds, self._gtags, 0.5),
            Row("Every stage done", done.seconds, self._parse, 4),
            Row("The same", done.seconds, self._narrow_parse, 4),
            Row(f"Command line, indexed: `{name}`", indexed.seconds, self._rg, 2, empty),
            Row("Restart with nothing changed, to ready", restart.seconds, self._gtags, 0.1),
            Row("Memory at the peak of indexing", done.peak_bytes, Yardstick("1 GB", 1e9, True), 1),
            Row("Index on disk", index_bytes, self._gtags_index, 1.5),
        ]

    def measure_sample(self) -> None:
        say("the sample of questions")
        sample = [q for q in self._questions if q.kind not in (RARE, POPULAR, COMMON)]
        sample.sort(key=lambda question: question[1:])
        server = self._idle_server(sample[0])
        times = [server.references(question).seconds for question in sample]
        memory = resident_bytes(server.process.pid)
        server.close()
        members = [t for t, question in zip(times, sample, strict=True) if question.kind == MEMBER]
        what = f"Server: {len(sample):,} questions"
        self.rows += [
            Row(f"{what}, median", statistics.median(times), self._rg, 0.05),
            Row(f"{what}, 95th percentile", _percentile_95(times), self._rg, 4),
            Row("Server: members alone, 95th percentile", _percentile_95(members), self._rg, 1),
            Row("Server: memory after the questions", memory, Yardstick("500 MB", 5e8, True), 1),
        ]

    def measure_large_answers(self) -> None:
        """Each is the first question to a new server. The target grows with a name's count."""
        say("large answers")
        popular = next(question for question in self._questions if question.kind == POPULAR)
        popular_count = peers.word_count(self._tree, popular.name)
        for question in self._questions:
            if question.kind not in (POPULAR, COMMON):
                continue
            server = self._idle_server(question)
            answer = server.references(question, streamed=question.kind == COMMON)
            server.close()
            what = f"Server: `{question.name}`, {answer.rows:,} references"
            fault = "" if answer.rows else "no references"
            target = round(4 * peers.word_count(self._tree, question.name) / popular_count, 1)
            self.rows.append(Row(what, answer.seconds, self._rg, target, fault))
            if question.kind == COMMON:
                first = answer.first_rows_seconds
                self.rows.append(Row(f"{what}, first rows", first, self._rg, 1, fault))

    def measure_edit(self) -> None:
        """Each edit adds a use of the local, which the next answer must hold."""
        say("edits")
        question = local_in_long_file(self._tree)
        server = self._idle_server(question)
        before, times, fault = server.references(question).rows, [], ""
        for edit in range(1, _EDITS + 1):
            began = time.perf_counter()
            server.insert_line(question.line + 1, f"  (void) {question.name};", version=edit + 1)
            if server.references(question).rows != before + edit:
                fault = "a wrong answer"
            times.append(time.perf_counter() - began)
        server.close()
        what = f"Server: an edit in `{question.file.name}`, to an answer about a local"
        self.rows.append(Row(what, statistics.median(times), self._rg, 1, fault))

    def measure_worktree(self) -> None:
        say("a second worktree")
        copy = self._tree.worktree(self._scratch / "worktree")
        copy.warm()
        cost = run(xrefd("index", "--root", copy.root), copy.root, cache_in(self._cache))
        shutil.rmtree(copy.root)
        self.rows.append(Row("Second worktree, every stage done", cost.seconds, self._gtags, 1))

    def measure_growth(self, shares: list[float]) -> None:
        for share in sorted(shares, reverse=True):
            say(f"{share:.0%} of the tree")
            scratch = self._scratch / f"part{share}"
            part = self._tree.part(scratch / "tree", share)
            time.sleep(_SETTLING_SECONDS)
            size, gtags = part.warm(), peers.gtags(part, scratch, self._rare.name)
            self.points.insert(0, _point(size, gtags, *_index(part, scratch / "xrefd")))
            shutil.rmtree(scratch)

    def _idle_server(self, first: Question) -> Server:
        self._tree.warm()
        server = Server(self._tree.root, self._cache)
        server.open(first.file)
        server.wait_until_idle()
        return server


def _index(tree: Tree, cache: Path) -> tuple[Cost, Cost]:
    """To ready, and to done. Each starts from an empty cache."""
    command = xrefd("index", "--root", tree.root)
    ready = run([*command, "--quick"], tree.root, cache_in(cache))
    shutil.rmtree(cache)
    return ready, run(command, tree.root, cache_in(cache))


def _point(size: int, gtags: Peer, ready: Cost, done: Cost) -> Point:
    assert gtags.indexing
    costs = {"xrefd, done": done, "xrefd, ready": ready, "gtags": gtags.indexing}
    seconds = {tool: cost.seconds for tool, cost in costs.items()}
    return Point(size, seconds, {tool: cost.peak_bytes for tool, cost in costs.items()})


def _percentile_95(times: list[float]) -> float:
    return sorted(times)[int(0.95 * len(times))]
