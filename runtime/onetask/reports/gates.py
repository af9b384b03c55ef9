"""Writes what gates leave for people to read, and words the commands that end each pause."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from onetask.engine.rules import Move
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status
from onetask.events import Notice
from onetask.project.files import digest, now, write_atomic
from onetask.reports.progress import Readiness
from onetask.store.comments import as_text
from onetask.store.record import save_version
from onetask.workflow.spec import ITERATION_NUMBER, Gate, flag_of

_STATUS = {Move.PASSED: "passed", Move.APPROVED: "approved", Move.PAUSE: "paused", Move.FAIL: "paused"}


def remedies(state: Snapshot, survey: Status, row: Row) -> list[str]:
    """The commands, after the word `agents`, of which any one moves a paused row on."""
    workspace = state.workspace
    if row.rule == "broken":
        return []
    if row.rule == "outdated":
        redo = " ".join([run_command(state, None), *(f"--redo {shlex.quote(one.key)}" for one in row.outdated)])
        return [keep_command(state, row.outdated), comment_command(state, row.blamed[0]), redo]
    if not isinstance(row.unit.entry, Gate):
        contents = state.outputs(row.unit)
        can_waive = contents and not any(map(row.unit.bad_ids, contents))
        waive = f'approve {shlex.quote(workspace.file_name(row.unit.writes[0]))} --waive -m "why it may stand"'
        return [comment_command(state, row.unit.writes[0]), *([waive] if can_waive else [])]
    writers = survey.writers_under(row.unit)
    if any(writer.problems for writer in writers):
        return []
    address = shlex.quote(workspace.address(row.key))
    found = [comment_command(state, path) for path in row.blamed if survey.writer_of(path)]
    # A rejection goes to every writer, so where those reach back to earlier milestones, it is offered for one file.
    own = [w.unit.writes[0] for w in writers if w.unit.entry.milestone == row.unit.entry.milestone]
    only = f" --file {shlex.quote(own[0])}" if own and len(own) < len(writers) and own[0] in row.unit.will_judge else ""
    found += [f"approve {address}", *([f'reject {address}{only} -m "what to change"'] if writers else [])]
    if row.rule in ("failed", "spent") and row.verdict and (flag := row.unit.entry.flags.get("rounds")):
        found.insert(0, f"{run_command(state, None)} {flag} {min(2 * row.unit.entry.rounds + 1, 100)}")
    if row.rule in ("error", "escalated"):
        found.append(f'comment {address} -m "a word to the judge, who then tries again"')
    return found


def publish(state: Snapshot, survey: Status) -> None:
    """Bring the gate files and the linter's comments into line with the survey."""
    if state.only:  # such a survey does not know where the other entries stand
        return
    for row in survey.rows.values():
        if isinstance(row.unit.entry, Gate) and (row.key in survey.gate_files or state.gate_comments.get(row.key)):
            _publish_gate(state, survey, row, row.unit.entry)
        elif row.problems and row.move in (Move.PAUSE, Move.OPEN) and not row.waits_for:
            _publish_problems(state, row)


def _publish_gate(state: Snapshot, survey: Status, row: Row, gate: Gate) -> None:
    workspace, verdict = state.workspace, row.verdict
    writers = survey.writers_under(row.unit)
    status, reason = _STATUS.get(row.move, "revising"), row.reason
    if row.rule == "broken" or (status != "approved" and any(writer.move is Move.WRITE for writer in writers)):
        status, reason = "revising", "its files are being written"
    elif any(writer.problems for writer in writers):
        status, reason = "revising", "its files fail their checks"
    judged = {shown.label: shown.digest for shown in row.unit.judged}
    digests = {"judged": judged, **({"read": verdict.read, "prompt": verdict.prompt} if verdict else {})}
    body = [f"# {workspace.address(row.key)}: {status}", f"{reason[0].upper()}{as_text(reason)[1:]}."]
    if verdict:
        score = f", which scores {row.unit.rubric.total(verdict.scores):.3g} of 10" if verdict.passes else ""
        body.append(f"The verdict is `{verdict.name}`{score}.")
    if gate.human == "always" and (points := Readiness(state, survey).before_signing(row)):
        body += ["Whoever signs should know:", "\n".join(f"- {as_text(point)}" for point in points)]
    if status == "paused":
        body.append("Read the files, and edit them or type one of these:")
        body.append("\n".join(f"    agents {command}" for command in remedies(state, survey, row)))
    if status in ("paused", "revising"):
        body += ["To go on:", f"    agents {run_command(state, gate.milestone)}"]
    else:
        body.append("Nothing is needed. The gate opens again if its files change.")
    header = {"status": status, "reason": reason, "digests": digests}
    if edited := state.gate_files.write(row.key, header, "\n\n".join(body)):
        name = workspace.gate_name(row.key)
        copy = save_version(workspace.project, name, edited)
        state.session.sink(
            Notice(f"{name} only reports; use `agents approve` or `reject`. Your edit is kept in {copy}")
        )


def _publish_problems(state: Snapshot, row: Row) -> None:
    path, files = row.unit.writes[0], {content.path: content.digest for content in state.outputs(row.unit)}
    of = digest([files, list(map(str, row.problems))])
    if not any(comment.header.get("of") == of for comment in state.comments_on(path)):
        body = "\n".join(["# The checks fail", "", *(f"- {as_text(str(problem))}" for problem in row.problems)])
        state.comments.add(state.workspace.file_name(path.rstrip("/")), "linter", body, of=of, files=files)


def comment_command(state: Snapshot, path: str) -> str:
    return f'comment {shlex.quote(state.workspace.file_name(path))} -m "what to change"'


def keep_command(state: Snapshot, steps: Sequence[Row]) -> str:
    """Return the command that takes just these steps' files as still right."""
    return " ".join([run_command(state, None), *(f"--only {shlex.quote(row.key)}" for row in steps), "--keep"])


def run_command(state: Snapshot, milestone: str | None) -> str:
    words = ["run", state.workflow.name]
    words += ["--workspace", state.workspace.name] if state.workspace.name != state.workflow.name else []
    return shlex.join([*words, *(["--milestone", milestone] if milestone else [])])


@dataclass(frozen=True)
class GateReports:
    state: Snapshot
    gate: Gate

    def place(self, kind: str) -> str | None:
        return self.gate.get("reports", {}).get(kind) or None

    def open(self) -> None:
        """At the start of a run that has work to do."""
        state = self.state
        for place in self.gate.get("reports").values():
            self._path(posixpath.dirname(place)).mkdir(parents=True, exist_ok=True)
        options = {**state.workflow.options, **state.settings.options}
        options |= {"model": state.settings.model, "budget": state.settings.budget}
        given = " ".join(_as_typed(name, value) for name, value in options.items() if value not in (None, ""))
        self.log(said := f"Started {state.workflow.name}: {given or 'no options'}")
        state.session.sink(Notice(said))

    def log(self, words: str) -> None:
        if place := self.place("log"):
            with self._path(place).open("a", encoding="utf-8") as file:
                file.write(f"- {now()} {as_text(words)}\n")

    def copy_of(self, iteration: int) -> str | None:
        return (
            place.replace(ITERATION_NUMBER, f"{iteration:03}")
            if (place := self.place("feedback")) and iteration
            else None
        )

    def copy_verdicts(self) -> None:
        """Those that have no copy yet."""
        gate = self.state.workspace.gate_name(self.gate.name)
        for comment in self.state.comments.on(gate) if self.place("feedback") else ():
            place = self.copy_of(comment.header.get("iteration", 0)) if comment.kind == "verdict" else None
            if place and not self._path(place).exists():
                write_atomic(self._path(place), comment.text + "\n", synced=False)

    def keep_picture(self, iteration: int, name: str, picture: bytes) -> None:
        if place := self.place("screenshots"):
            write_atomic(self._path(f"{place}{iteration:03}-{name}.png"), picture, synced=False)

    def save_summary(self, text: str) -> bool:
        """Returns whether it is news. The one that it replaces is kept, since a person may have written in it."""
        if not (place := self.place("summary")):
            return False
        path, workspace = self._path(place), self.state.workspace
        if (old := path.read_bytes() if path.is_file() else None) != text.encode():
            if old:
                save_version(workspace.project, workspace.file_name(place), old)
            write_atomic(path, text)
        return old != text.encode()

    def _path(self, place: str) -> Path:
        self.state.files.require_inside(place)
        return self.state.files.root / place


def _as_typed(option: str, value: object) -> str:
    if isinstance(value, bool):
        return flag_of(option if value else f"no_{option}")
    return f"{flag_of(option)} {shlex.quote(str(value))}"


def gate_reports(state: Snapshot) -> list[GateReports]:
    return [GateReports(state, one) for one in state.workflow.entries if isinstance(one, Gate) and one.get("reports")]
