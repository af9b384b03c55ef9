"""Where a workspace stands, in words: for the end of a run, a dry run and `status`."""

from __future__ import annotations

from collections.abc import Sequence

from onetask.api import Move, Row, Snapshot, Status, describe_changes
from onetask.cli.shared import Shared, say
from onetask.reports.gates import GateReports, comment_command, keep_command, remedies, run_command
from onetask.reports.progress import Readiness, caveats_of, describe_row, score_of
from onetask.store.record import RecentWork
from onetask.words import count, some
from onetask.workflow.spec import Gate

_MOST_PROBLEMS = 5


def say_rows(rows: Sequence[Row]) -> None:
    width, milestone = max((len(row.key) for row in rows), default=0), None
    for row in rows:
        if row.unit.entry.milestone != milestone:
            milestone = row.unit.entry.milestone
            say(f"  {milestone}")
        word, reason = describe_row(row)
        score = "" if (total := score_of(row)) is None else f"{total:.3g} of 10"
        say(
            f"    {row.key:<{width}}  {word:<12}  {', '.join(filter(None, (score, reason.split(chr(10))[0])))}".rstrip()
        )


def say_made(state: Snapshot, survey: Status, work: RecentWork) -> None:
    files, same, verdicts = work.files, work.unchanged, work.verdicts
    if files:
        say(f"Made {count(len(files), 'file')} in {state.workspace.file_name('')}")
        for path in files:
            say(f"  {path}")
    if verdicts:
        say(f"Verdicts, in comments/gates/{state.workspace.name}/")
        width = max(map(len, verdicts))
        for key, line in verdicts.items():
            score = "" if line.score is None else f", {line.score:.3g} of 10"
            caveats = f", {caveats}" if (caveats := caveats_of(survey.rows.get(key))) else ""
            say(f"  {key:<{width}}  {line.verdict}{score}, round {line.round}{caveats}")
    if same:
        say(f"The comment changed nothing in {some(same)}: the writer gave back the same text.")
    if not files and not verdicts:
        say("Made nothing new.")


def say_kept(shared: Shared, state: Snapshot, rows: Sequence[Row]) -> None:
    for row in (row for row in rows if row.kept and not row.waits_for):
        say(
            f"Kept {some(row.kept)}: it is a person's or approved, though {describe_changes(row.changed, row.misread)}."
        )
        say(f"  To have it revised: {shared.command(comment_command(state, row.kept[0]))}")
        say(f"  If it is still right: {shared.command(keep_command(state, [row]))}")


def say_open(shared: Shared, state: Snapshot, survey: Status, rows: Sequence[Row]) -> None:
    """What is kept though stale, what a draft leaves open, and what waits for a person."""
    say_kept(shared, state, rows)
    if left_open := [row for row in rows if row.move is Move.OPEN and not row.waits_for]:
        say(f"Open, since {'a draft revises nothing' if survey.options.draft else '--only revises nothing else'}:")
        for row in left_open:
            why = row.reason.removesuffix(", and this is a draft")
            where = f"; see comments/{state.workspace.file_name(row.unit.writes[0])}" if row.problems else ""
            say(f"  {row.key}: {why}{where}")
    say_waiting(shared, state, survey, rows)


def say_waiting(shared: Shared, state: Snapshot, survey: Status, rows: Sequence[Row]) -> None:
    for row in (row for row in rows if row.needs_a_person):
        say(f"{'Failed' if row.move is Move.FAIL else 'Waiting for you'} at {row.key}: {row.reason.rstrip('.')}.")
        for problem in row.problems[:_MOST_PROBLEMS]:
            say(f"  {problem}")
        for point in Readiness(survey).before_signing(row):
            say(f"  {point}")
        if row.verdict and isinstance(gate := row.unit.entry, Gate):
            copy = GateReports(state, gate).copy_of(row.verdict.iteration)  # it has no long list of digests
            say(f"  Read {state.workspace.file_name(copy) if copy else row.verdict.name}")
        for index, command in enumerate(remedies(survey, row)):
            say(f"  {'  or' if index else 'Type'}: {shared.command(command)}")


def say_next(shared: Shared, state: Snapshot, survey: Status, target: str | None, more: str = "") -> None:
    """`target` is the milestone that was asked for, if one was."""
    milestones = state.workflow.up_to(target)
    rows, budget, spent = survey.within(milestones), state.settings.budget, state.spending.total.known_usd
    is_short = budget is not None and (
        spent >= budget or bool(state.record.stop and state.record.stop.reason == "budget")
    )
    if is_short and any(row.job for row in survey.rows.values()):
        more = f" --budget {max(round(2 * max(spent, budget or 0), 2), 1):g}{more}"
    if not all(row.closed and row.move in (Move.DONE, Move.PASSED, Move.APPROVED) for row in rows):
        lead = "Then" if any(row.needs_a_person for row in rows) else "Next"
        say(f"{lead}: {shared.command(run_command(state, target))}{more}")
    elif later := [row.unit.entry.milestone for row in survey.rows.values() if not row.closed]:
        say(f"Next: {shared.command(run_command(state, later[0]))}{more}")
    else:
        say(f"Every milestone is closed. To look it over: {shared.command(f'status {state.workspace.name}')}")
