"""What `explain` and `doctor` print."""

from collections.abc import Iterator, Sequence

from msgspec.structs import asdict

from xrefd.cli.formats import Json, Printout, as_json
from xrefd.cli.session import Position, Session
from xrefd.cli.terminal import Paint, Style, inert
from xrefd.cli.upkeep import libraries_in_words, libraries_json, profile_in_words, state_of_index
from xrefd.features.doctor import USES_A_FILE, Checkup, Cost, examine
from xrefd.features.labels import title_of
from xrefd.model.symbols import Certainty
from xrefd.semantics import Step
from xrefd.text import counted
from xrefd.workspace.status import Status, status

_SYMBOLS_SHOWN = 10  # a `defm` stands for hundreds
_ERRORS_SHOWN = 5


def explanation(session: Session, position: Position, paint: Paint) -> Printout:
    place = session.place(position)
    found = session.project.semantics.explain(place.path, place.offset)
    assert found, "`place` refuses a position on no name"
    asked, stop = found.steps[-1], found.stopped_at
    verdict = ", ".join(one.label for one in (asked.certainty, found.role) if one is not None)
    lines = [f"{paint('title', asked.written)} at {paint('path', session.where(place))}: {verdict}"]
    if found.is_cut:
        lines += ["", paint("faint", f"Only the last {len(found.steps)} steps are shown.")]
    for number, step in enumerate(found.steps, 1):
        where = f"  {paint('faint', session.where(step.place))}" if step.place else ""
        lines += ["", f"{number}. {paint('group', step.written)}{where}"]
        lines += [
            f"   {line}" for line in _step(session, step, paint, needs_type=step is not asked)
        ]
        if step is stop:
            lines.append(f"   {paint('match', 'Inference stopped here.')}")
    return Printout(lines)


def _step(session: Session, step: Step, paint: Paint, *, needs_type: bool) -> Iterator[str]:
    style: Style = "number" if step.certainty is Certainty.BOUND else "label"
    yield f"{paint(style, step.certainty.label)}: {inert(step.how)}"
    for symbol in step.symbols[:_SYMBOLS_SHOWN]:
        origins = ", from ".join(map(session.where, symbol.origins))
        yield f"{inert(title_of(symbol))}  {paint('path', origins)}".rstrip()
    if len(step.symbols) > _SYMBOLS_SHOWN:
        yield f"and {len(step.symbols) - _SYMBOLS_SHOWN:,} more"
    if step.type or needs_type:
        yield inert(f"type: {step.type or 'not known'}")


def checkup(
    session: Session, paths: Sequence[str], size: int, seed: int, paint: Paint | None
) -> Printout:
    """With no paint, as JSON."""
    found = examine(
        session.project,
        size=size,
        seed=seed,
        paths=session.files_under(paths) if paths else None,
        on_file=lambda done, total: session.bars.show("examining files", done, total),
    )
    now = status(session.workspace)
    if paint is None:
        return Printout([as_json(_checkup_json(session, now, found, seed))])
    lines = [inert(f"{name:9}{value}") for name, value in _summary(now, found, seed, bool(paths))]
    for heading, rows in _sections(session, now, found):
        if rows:
            lines += ["", paint("title", heading), *(f"  {inert(row)}" for row in rows)]
    return Printout(lines)


def _summary(now: Status, found: Checkup, seed: int, has_paths: bool) -> Iterator[tuple[str, str]]:
    yield "Root", now.root
    yield "Profile", profile_in_words(now)
    yield from (("Library", words) for words in libraries_in_words(now))
    yield "Files", f"{now.files:,}, of which {len(now.skipped):,} are known to be skipped"
    yield "Index", state_of_index(now)
    yield "Settings", counted(len(now.problems), "problem") if now.problems else "no problems"
    where = "in those paths" if has_paths else "outside test suites"
    yield (
        "Sample",
        f"{found.sampled:,} of the {found.population:,} C and C++ files {where}, seed {seed}",
    )
    if found.sampled:
        yield (
            "Parsed",
            f"{found.clean / found.sampled:.1%} cleanly ({counted(found.clean, 'file')})",
        )
    if total := found.uses.total:
        shares = (f"{count / total:.1%} {name}" for name, count in asdict(found.uses).items())
        yield "Uses", f"{', '.join(shares)} (of {total:,}: up to {USES_A_FILE} a file)"


def _sections(session: Session, now: Status, found: Checkup) -> Iterator[tuple[str, list[str]]]:
    def table(costs: list[Cost], noun: str) -> list[str]:
        cells = [(c.name, f"{counted(c.count, noun)} in {counted(c.files, 'file')}") for c in costs]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        return [
            f"{name:{widths[0]}}  {size:{widths[1]}}  {session.where(cost.example)}"
            for (name, size), cost in zip(cells, costs, strict=True)
        ]

    yield "Problems in settings (these are left out)", now.problems
    errors = [session.where(place) for place in found.errors[:_ERRORS_SHOWN]]
    if len(found.errors) > _ERRORS_SHOWN:
        errors.append(f"and {len(found.errors) - _ERRORS_SHOWN:,} more in `--format json`")
    yield "First parse error of each file", errors
    advice = "name them under [macros] in .xrefd.toml"
    yield f"Macros at parse errors ({advice})", table(found.macros, "error")
    advice = "if they exist, name their folder with --library or in include_folders"
    yield f"Missing includes ({advice})", table(found.missing_includes, "undecided use")
    yield "Undecided names (`xrefd explain` says why)", table(found.undecided_names, "use")
    yield "Skipped files", [f"{session.shown(path)}: {why}" for path, why in now.skipped.items()]


def _checkup_json(session: Session, now: Status, found: Checkup, seed: int) -> Json:
    def costs(listed: list[Cost]) -> list[Json]:
        return [asdict(c) | {"example": session.position_of(c.example)._asdict()} for c in listed]

    return {
        "root": now.root,
        "profile": now.profile,
        "profile_file": now.profile_file,
        "libraries": libraries_json(now),
        "sample": {
            "seed": seed,
            "of": found.population,
            "files": found.sampled,
            "clean": found.clean,
        },
        "uses": asdict(found.uses),
        "errors": [session.position_of(place)._asdict() for place in found.errors],
        "macros": costs(found.macros),
        "missingIncludes": costs(found.missing_includes),
        "undecidedNames": costs(found.undecided_names),
        "skipped": {session.shown(path): why for path, why in now.skipped.items()},
        "problems": now.problems,
    }
