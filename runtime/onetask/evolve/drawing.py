"""Cases drawn from past runs: each is one step, on the files that it reads, written as a suite for a person to edit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from onetask.errors import BadInput
from onetask.evals.bundles import Bundle, File
from onetask.evals.standard import FROM_BRIEF, scripts_in
from onetask.evals.suite import CHALLENGE, REGRESSION, TARGET, TRIGGER
from onetask.evolve.ledger import Change
from onetask.evolve.pressure import Piece, past_work
from onetask.evolve.slicing import shares
from onetask.evolve.targets import Target, slug
from onetask.project import limits
from onetask.project.files import FORMAT, digest, read_text, write_atomic
from onetask.project.layout import BRIEF
from onetask.project.paths import is_within
from onetask.project.source import Source, dump_file
from onetask.record import keep_version
from onetask.task import Session
from onetask.tools import grant_of
from onetask.tools.servers import SETTINGS_FILE
from onetask.tools.skills import skills_of

FILE = "cases.yaml"
_PREAMBLE = (
    "# Drawn from past runs. Until the contract is confirmed, you may remove cases and change their assertions.\n"
)
_JUDGES_WEIGHT = 3  # beside 1 for the step's own checks


def case_name(piece: Piece) -> str:
    return f"{slug(piece.name)[:48].rstrip('-')}-{digest(piece.name)[:4]}"


def pieces_for(session: Session, change: Change) -> list[Piece]:
    """All past work that the target had a part in, or would have."""
    target = Target(session.library, change.place)

    def has_a_part(piece: Piece) -> bool:
        agent, library = piece.unit.entry.agent, session.library
        if not target.is_skill:
            return any(part.source.name == target.place for part in agent.parts)
        if (
            steps := [change.opening["step"]]
            if change.is_draft
            else getattr(library.skills.by_name.get(target.name), "steps", ())
        ):
            return piece.step in steps
        return target.name in skills_of(agent, grant_of(agent), library, session.warn)

    return list(filter(has_a_part, past_work(session)))


def draw(change: Change, pieces: Sequence[Piece]) -> None:
    """It only adds. A case that a person has removed still has its folder, and so is not drawn again."""
    path, name, folder = change.folder / FILE, f"{change.address}/{FILE}", change.folder / "cases"
    usable = _distinct(change, [one for one in pieces if _can_run_alone(one)])
    suite = Source(name, read_text(path, name)).load() if path.is_file() else _empty_suite(change, usable)
    if not (isinstance(suite, dict) and isinstance(suite.get("cases"), dict)):
        return  # reading it as a suite says what is wrong
    own = [one for one in usable if one.state.workflow.name == suite.get("workflow")]
    new = [one for one in own if not (path.is_file() and (folder / case_name(one)).exists())]
    room = limits.DRAWN_CASES - (0 if change.all("confirmed") else len(own) - len(new))
    troubled = [one.name for one in new if one.incidents][: limits.DRAWN_CASES // 2]
    new = sorted(new, key=lambda one: (one.name not in troubled, bool(one.incidents)))[: max(room, 0)]
    for piece, kind in _sliced(new, has_triggers=not (suite["cases"] or change.is_draft)):
        _inputs(piece).lay_out(folder / case_name(piece))
        suite["cases"][case_name(piece)] = _case(piece) | ({"slice": kind} if kind else {})
    if new:
        if path.is_file():
            keep_version(change.ledger.project, name, path.read_bytes())
        write_atomic(path, _PREAMBLE + dump_file(suite))


def _distinct(change: Change, pieces: Sequence[Piece]) -> list[Piece]:
    """One of any that had the same inputs, and none that a drafter has read."""
    seen, found = change.opening.get("seen", ()), dict[str, Piece]()

    def precedence(one: Piece) -> tuple[bool, bool, bool, str]:
        is_drawn = (change.folder / "cases" / case_name(one)).exists()
        return one.name not in seen, not is_drawn, not one.incidents, digest(one.name)

    for piece in sorted(pieces, key=precedence):
        unit = piece.unit
        found.setdefault(digest([_inputs(piece).digests(), unit.task, piece.state.settings.options, unit.key]), piece)
    if pieces and all(one.name in seen for one in found.values()):
        raise BadInput("Its drafter has read all past work of that step. Run more briefs first, or give --cases FILE.")
    return [one for one in found.values() if one.name not in seen]


def _can_run_alone(piece: Piece) -> bool:
    """An app is scored by starting it, which a suite of whole builds does."""
    unit, workflow = piece.unit, piece.state.workflow
    is_code = any(workflow.holds_code(f"{one}x" if one.endswith("/") else one) for one in unit.writes)
    has_clone = workflow.repository and workflow.repository.clone
    brief = piece.state.files.get(BRIEF)
    return unit.is_whole and not is_code and not has_clone and bool(brief and brief.raw.strip())


def _empty_suite(change: Change, pieces: Sequence[Piece]) -> dict[str, Any]:
    if not pieces:
        raise BadInput(
            f"No past run has a step that uses {change.place} and can be run alone, so no cases can be drawn. "
            "Name a suite with --cases FILE; a gate's prompt and a step that builds an app always need one."
        )
    [(name, _)] = Counter(one.state.workflow.name for one in pieces).most_common(1)
    own = [one for one in pieces if one.state.workflow.name == name]
    [(model, _)] = Counter(one.state.settings.model for one in own).most_common(1)
    scripts = sorted({path for one in own for path in _scripts(one)})
    more = {"model": model if model != "tiny" else None, "project_files": scripts}
    said = {"format": FORMAT, "workflow": name, **{key: value for key, value in more.items() if value}}
    return said | {"repair": False, "repeats": 2, "judge": {"passes": 1}, "cases": {}}


def _scripts(piece: Piece) -> Iterator[str]:
    """What the step needs of the project, beyond its prompts."""
    entry, root = piece.unit.entry, piece.state.workspace.project.root
    named = [path for check in entry.get("checks", ()) for path in scripts_in(str(check.get("run", "")))]
    named += [SETTINGS_FILE] * bool(grant_of(entry.agent).servers)
    named += [part.source.name for part in entry.agent.parts if not part.source.name.startswith(("prompts/", "/"))]
    return (path for path in named if ".." not in path and (root / path).exists())


def _sliced(pieces: Sequence[Piece], has_triggers: bool) -> Iterator[tuple[Piece, str | None]]:
    """The worst are triggering cases. With a smooth history, they are left to be found by running them."""
    worst = sorted((one for one in pieces if one.incidents), key=lambda one: -one.pressure)
    triggers = {one.name: one.step for one in worst[: shares(len(pieces))[0] if has_triggers else 0]}
    for piece in pieces:
        is_new_ground = triggers and piece.step not in triggers.values()
        kind = (CHALLENGE if is_new_ground else TARGET) if piece.incidents else REGRESSION
        yield piece, TRIGGER if piece.name in triggers else kind if worst or not has_triggers else None


def _case(piece: Piece) -> dict[str, Any]:
    unit, options = piece.unit, piece.state.settings.options
    with_options = {"options": dict(options)} if options else {}
    checks = {"name": "the step's checks", "workflow": piece.state.workflow.name, "only": unit.key, **with_options}
    return {
        "files": f"cases/{case_name(piece)}",
        "only": unit.key,
        **with_options,
        **({"task": unit.task} if unit.task.strip() else {}),
        "reads": list(dict.fromkeys([BRIEF, *(one.content.path for one in unit.reads)])),
        "delivers": [one for one in unit.writes if one != unit.notes],
        "assertions": [checks, {"rubric": FROM_BRIEF, "weight": _JUDGES_WEIGHT}],
    }


def _inputs(piece: Piece) -> Bundle:
    """The files that lead to the step, as they stand now, and those that no step writes. Never its own."""
    state, survey, units = piece.state, piece.survey, [piece.unit]
    paths = {one for one in state.files.names() if not survey.writer_of(one) and one not in state.record.left_behind}
    for unit in units:  # it grows
        needed = {*unit.needs, *unit.lists, *(one.content.path for one in unit.reads)}
        paths |= needed
        writers = {row.key: row.unit for path in needed if (row := survey.writer_of(path))}
        units += [one for key, one in writers.items() if all(key != known.key for known in units)]
    reports = [place.partition("NNN")[0] for one in state.workflow.entries for place in one.get("reports", {}).values()]
    wanted = (
        one
        for one in paths
        if not one.startswith(tuple(reports)) and not any(is_within(one, own) for own in piece.unit.writes)
    )
    contents = [one for one in map(state.files.get, wanted) if one]
    return Bundle.of(File.at(state.files.root / one.path, one.path, one.raw) for one in contents)
