"""Writes what gates leave for people to read, and words the commands that end each pause.

A command here is the arguments after the word `agents`. Nothing that this module writes is ever read back.
"""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from onetask.engine.rules import Move, Rule
from onetask.engine.snapshot import Snapshot
from onetask.engine.status import Row, Status, describe_changes
from onetask.errors import Remedy
from onetask.events import Notice
from onetask.project.files import delete_file, digest, now, write_atomic
from onetask.reports.progress import Readiness, carried_line, score_of
from onetask.store.comments import as_text
from onetask.store.record import save_version
from onetask.words import shell_line, shell_word, some
from onetask.workflow.spec import ITERATION_NUMBER, Gate, flag_of

_GATE_STATES = {Move.PASSED: "passed", Move.APPROVED: "approved", Move.PAUSE: "paused", Move.FAIL: "paused"}
_MAX_ROUNDS_OFFERED = 100
_MAX_PROBLEMS_LISTED = 5


def run_command(snapshot: Snapshot, milestone: str | None) -> str:
    """Return the command that runs the workspace, up to a milestone if one is given."""
    words = ["run", snapshot.workflow.name]
    if snapshot.workspace.name != snapshot.workflow.name:
        words += ["--workspace", snapshot.workspace.name]
    if milestone:
        words += ["--milestone", milestone]
    return shell_line(words)


def comment_command(snapshot: Snapshot, path: str) -> str:
    """Return the command that asks a file's writer for a change."""
    return f'comment {shell_word(snapshot.workspace.file_name(path))} -m "what to change"'


def waive_command(snapshot: Snapshot, path: str) -> str:
    """Return the command that lets a file stand despite its checks."""
    return f'approve {shell_word(snapshot.workspace.file_name(path))} --waive -m "why it may stand"'


def dismiss_command(snapshot: Snapshot, finding_ids: Sequence[str]) -> str:
    """Return the command that lets these findings stand."""
    return f'{shell_line(["dismiss", snapshot.workspace.name, *finding_ids])} -m "why it may stand"'


def keep_command(snapshot: Snapshot, steps: Sequence[Row]) -> str:
    """Return the command that takes just these steps' files as still right."""
    return " ".join([run_command(snapshot, None), *(f"--only {shell_word(row.key)}" for row in steps), "--keep"])


def remedies(status: Status, row: Row) -> list[str]:
    """List the commands of which any one moves a paused row on."""
    snapshot = status.snapshot
    if row.is_broken:
        return []
    if row.has_outdated_source:
        redo = " ".join([run_command(snapshot, None), *(f"--redo {shell_word(step.key)}" for step in row.outdated)])
        return [keep_command(snapshot, row.outdated), comment_command(snapshot, row.blamed[0]), redo]
    if isinstance(row.unit.entry, Gate):
        return _gate_remedies(status, row, row.unit.entry)
    path, contents = row.unit.writes[0], snapshot.outputs(row.unit)
    can_waive = contents and not any(map(row.unit.bad_ids, contents))
    return [comment_command(snapshot, path), *([waive_command(snapshot, path)] if can_waive else [])]


def _gate_remedies(status: Status, row: Row, gate: Gate) -> list[str]:
    snapshot, writers = status.snapshot, status.writers_under(row.unit)
    if any(writer.problems for writer in writers):
        return []
    address, commands = shell_word(snapshot.workspace.address(row.key)), []
    if row.verdict and row.rule in (Rule.FAILED, Rule.USED_UP) and (flag := gate.flags.get("rounds")):
        commands.append(f"{run_command(snapshot, None)} {flag} {min(2 * gate.rounds + 1, _MAX_ROUNDS_OFFERED)}")
    commands += [comment_command(snapshot, path) for path in row.blamed if status.writer_of(path)]
    commands.append(f"approve {address}")
    if writers:
        # A rejection goes to every writer, so if some belong to earlier milestones, it is offered for one file.
        own = [writer.unit.writes[0] for writer in writers if writer.unit.entry.milestone == gate.milestone]
        is_for_one = 0 < len(own) < len(writers) and own[0] in row.unit.will_judge
        only = f" --file {shell_word(own[0])}" if is_for_one else ""
        commands.append(f'reject {address}{only} -m "what to change"')
    if row.verdict and row.verdict.strict and row.verdict.blocking:
        commands.append(dismiss_command(snapshot, [finding.id for finding in row.verdict.blocking]))
    if row.judge_needs_comment:
        commands.append(f'comment {address} -m "a word to the judge, who then tries again"')
    return commands


def kept_lines(status: Status, rows: Sequence[Row], program: str) -> Iterator[str]:
    """Yield the lines that say which stale files are kept. `program` is how the reader starts `agents`."""
    kept = [row for row in rows if row.stale_files and not (row.waits_for or row.move is Move.TRIAGE)]
    for row in kept:
        changes = describe_changes(row.changed, row.misread)
        yield f"Kept {some(row.stale_files)}: it is a person's or approved, though {changes}."
        yield f"  To have it revised: {program} {comment_command(status.snapshot, row.stale_files[0])}"
        yield f"  If it is still right: {program} {keep_command(status.snapshot, [row])}"
    if kept and not status.snapshot.workflow.uses_apps:
        command = shell_line(["revise", status.snapshot.workspace.name])
        yield f"To have edits proposed for all that is out of date, to accept or decline: {program} {command}"


def open_lines(status: Status, rows: Sequence[Row], program: str) -> Iterator[str]:
    """Yield the lines that say what is kept though stale, what was not revised, and what waits for a person."""
    yield from kept_lines(status, rows, program)
    if left_open := [row for row in rows if row.move is Move.OPEN and not row.waits_for]:
        yield f"Open, since {'a draft revises nothing' if status.options.draft else '--only revises nothing else'}:"
    for row in left_open:
        where = f"; see comments/{status.snapshot.workspace.file_name(row.unit.writes[0])}" if row.problems else ""
        yield f"  {row.key}: {row.reason.removesuffix(', and this is a draft')}{where}"
    yield from waiting_lines(status, rows, program)


def waiting_lines(status: Status, rows: Sequence[Row], program: str) -> Iterator[str]:
    """Yield the lines that say what waits for a person, what to read, and what to type."""
    snapshot = status.snapshot
    for row in (row for row in rows if row.needs_a_person):
        yield f"{'Failed' if row.move is Move.FAIL else 'Waiting for you'} at {row.key}: {row.reason.rstrip('.')}."
        yield from (f"  {problem}" for problem in row.problems[:_MAX_PROBLEMS_LISTED])
        yield from (f"  {point}" for point in Readiness(status).before_signing(row, with_findings=True))
        if row.verdict and isinstance(gate := row.unit.entry, Gate):
            copy = GateReports(snapshot, gate).copy_of(row.verdict.iteration)  # It has no long list of digests.
            yield f"  Read {snapshot.workspace.file_name(copy) if copy else row.verdict.name}"
        for index, command in enumerate(remedies(status, row)):
            yield f"  {'  or' if index else 'Type'}: {program} {command}"


def next_line(status: Status, milestone: str | None, program: str, flags: str = "") -> str:
    """Return the line with the command to type next. `milestone` is the one that was asked for, if any."""
    snapshot = status.snapshot
    budget, spent, stop = snapshot.settings.budget, snapshot.spending.total.known_usd, snapshot.record.stop
    has_work = any(row.job for row in status.rows.values())
    if budget is not None and has_work and (spent >= budget or (stop and stop.reason == "budget")):
        flags = f" --budget {max(round(2 * max(spent, budget), 2), 1):g}{flags}"
    rows = status.within(snapshot.workflow.up_to(milestone))
    if not all(row.closed and row.move in (Move.DONE, Move.PASSED, Move.APPROVED) for row in rows):
        lead = "Then" if any(row.needs_a_person for row in rows) else "Next"
        return f"{lead}: {program} {run_command(snapshot, milestone)}{flags}"
    if later := [row.unit.entry.milestone for row in status.rows.values() if not row.closed]:
        return f"Next: {program} {run_command(snapshot, later[0])}{flags}"
    return f"Every milestone is closed. To look it over: {program} status {snapshot.workspace.name}"


def revision_line(workspace: str, program: str) -> str:
    return f"A revision is under way, which this leaves out: {program} revise {shell_word(workspace)} --show"


def publish(status: Status) -> None:
    """Bring the gate files and the linter's comments up to date."""
    if status.options.only:  # such a status does not know where the other entries stand
        return
    snapshot = status.snapshot
    conditional = {entry.name for entry in snapshot.workflow.entries if isinstance(entry.get("when"), str)}
    for key in (status.gate_files & conditional) - status.rows.keys():  # Its `when` has become false.
        delete_file(snapshot.workspace.project.root / snapshot.workspace.gate_name(key))
    for row in status.rows.values():
        was_reached = row.key in status.gate_files or snapshot.gate_comments.get(row.key)
        if isinstance(row.unit.entry, Gate) and was_reached:
            _write_gate_file(status, row, row.unit.entry)
        elif row.problems and row.move in (Move.PAUSE, Move.OPEN) and not row.waits_for:
            _write_linter_comment(snapshot, row)


def _write_gate_file(status: Status, row: Row, gate: Gate) -> None:
    snapshot, workspace = status.snapshot, status.snapshot.workspace
    state, reason = _gate_state(status, row)
    digests: dict[str, object] = {"judged": {shown.label: shown.digest for shown in row.unit.judged}}
    body = [f"# {workspace.address(row.key)}: {state}", f"{reason[0].upper()}{as_text(reason)[1:]}."]
    if row.verdict:
        digests |= {"read": row.verdict.read, "prompt": row.verdict.prompt}
        scores = "" if (score := score_of(row)) is None else f", which scores {score:.3g} of 10"
        body.append(f"The verdict is `{row.verdict.name}`{scores}.")
    if gate.human == "always" and (points := Readiness(status).before_signing(row, with_findings=True)):
        body += ["Whoever signs should know:", "\n".join(f"- {as_text(point)}" for point in points)]
    if state == "paused":
        body.append("Read the files, and edit them or type one of these:")
        body.append("\n".join(f"    agents {command}" for command in remedies(status, row)))
    if state in ("paused", "revising"):
        body += ["To go on:", f"    agents {run_command(snapshot, gate.milestone)}"]
    else:
        body.append("Nothing is needed. The gate opens again if its files change.")
    header = {"status": state, "reason": reason, "digests": digests}
    if edited := snapshot.gate_files.write(row.key, header, "\n\n".join(body)):
        name = workspace.gate_name(row.key)
        copy = save_version(workspace.project, name, edited)
        remedy = Remedy("decide", "Approve or reject the gate instead.", "To decide, use `agents approve` or `reject`.")
        snapshot.session.sink(Notice(f"{name} only reports. Your edit is kept in {copy}.", remedy))


def _gate_state(status: Status, row: Row) -> tuple[str, str]:
    """Return the `status` and the `reason` of a gate's file."""
    writers, state = status.writers_under(row.unit), _GATE_STATES.get(row.move, "revising")
    if row.is_broken or (state != "approved" and any(writer.move is Move.WRITE for writer in writers)):
        return "revising", "its files are being written"
    if any(writer.problems for writer in writers):
        return "revising", "its files fail their checks"
    if row.carried is not None and state != "approved":
        return "carried" if state == "passed" else state, f"{row.reason}; it was {carried_line(row).rstrip('.')}"
    return state, row.reason


def _write_linter_comment(snapshot: Snapshot, row: Row) -> None:
    """Leave a step's failed checks as a comment on its first file, unless they are there already."""
    path = row.unit.writes[0]
    files = {content.path: content.digest for content in snapshot.outputs(row.unit)}
    failure = digest([files, list(map(str, row.problems))])
    if not any(comment.header.get("of") == failure for comment in snapshot.comments_on(path)):
        body = "\n".join(["# The checks fail", "", *(f"- {as_text(str(problem))}" for problem in row.problems)])
        snapshot.comments.add(snapshot.workspace.file_name(path.rstrip("/")), "linter", body, of=failure, files=files)


@dataclass(frozen=True)
class GateReports:
    """The files in the workspace that a gate's `reports` key asks for."""

    snapshot: Snapshot
    gate: Gate

    def place(self, kind: str) -> str | None:
        """Return the path of the `log`, `feedback`, `screenshots` or `summary`, if the gate has that report."""
        return self.gate.get("reports", {}).get(kind) or None

    def open(self) -> None:
        """Make the reports' folders, and log the start of a run with its options."""
        workflow, settings = self.snapshot.workflow, self.snapshot.settings
        for place in self.gate.get("reports").values():
            self._path(posixpath.dirname(place)).mkdir(parents=True, exist_ok=True)
        options = {**workflow.options, **settings.options, "model": settings.model, "budget": settings.budget}
        flags = " ".join(_as_flag(name, value) for name, value in options.items() if value not in (None, ""))
        started = f"Started {workflow.name}: {flags or 'no options'}"
        self.log(started)
        self.snapshot.session.sink(Notice(started))

    def log(self, text: str) -> None:
        if place := self.place("log"):
            with self._path(place).open("a", encoding="utf-8", newline="\n") as file:
                file.write(f"- {now()} {as_text(text)}\n")

    def copy_of(self, iteration: int) -> str | None:
        """Return the path to which that iteration's verdict is copied, if it is."""
        place = self.place("feedback")
        return place.replace(ITERATION_NUMBER, f"{iteration:03}") if place and iteration else None

    def copy_verdicts(self) -> None:
        """Copy the text of each verdict that has no copy yet."""
        for comment in self.snapshot.comments.on(self.snapshot.workspace.gate_name(self.gate.name)):
            place = self.copy_of(comment.header.get("iteration", 0)) if comment.kind == "verdict" else None
            if place and not self._path(place).exists():
                write_atomic(self._path(place), comment.text + "\n", synced=False)

    def save_screenshot(self, iteration: int, name: str, picture: bytes) -> None:
        if place := self.place("screenshots"):
            write_atomic(self._path(f"{place}{iteration:03}-{name}.png"), picture, synced=False)

    def save_summary(self, text: str) -> bool:
        """Save the summary, and return whether it changed. The old one goes to history: a person may have edited it."""
        if not (place := self.place("summary")):
            return False
        path, workspace = self._path(place), self.snapshot.workspace
        old = path.read_bytes() if path.is_file() else None
        if old == text.encode():
            return False
        if old:
            save_version(workspace.project, workspace.file_name(place), old)
        write_atomic(path, text)
        return True

    def _path(self, place: str) -> Path:
        self.snapshot.files.require_inside(place)
        return self.snapshot.files.root / place


def gate_reports(snapshot: Snapshot) -> list[GateReports]:
    """List the reports of each gate that has any."""
    gates = (entry for entry in snapshot.workflow.entries if isinstance(entry, Gate))
    return [GateReports(snapshot, gate) for gate in gates if gate.get("reports")]


def _as_flag(option: str, value: object) -> str:
    if isinstance(value, bool):
        return flag_of(option if value else f"no_{option}")
    return f"{flag_of(option)} {shell_word(str(value))}"
