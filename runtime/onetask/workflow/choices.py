"""A person's choice of what a run does: `--only`, `--redo` and `--keep`. The record stores it at its `confirm`."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from onetask.errors import BadInput, suggest
from onetask.events import Notice
from onetask.workflow.report import run_command
from onetask.workflow.routing import Move
from onetask.workflow.rows import Row
from onetask.workflow.spec import Step
from onetask.workflow.state import State
from onetask.workflow.survey import Survey
from onetask.workflow.survey_step import StepSurvey


def named(state: State, survey: Survey, flag: str, given: Sequence[str], milestones: Sequence[str]) -> set[str]:
    """The entries and units that these words name, each as ENTRY, ENTRY/ITEM, a gate's address or a step's file."""
    workspace, entries, names = state.workspace, {entry.name: entry for entry in state.workflow.entries}, set()
    for word in given:
        name = word.strip("/")
        path = name.removeprefix(workspace.file_name(""))
        if name not in entries and name not in survey.rows:
            writer = survey.writer_of(path) or survey.writer_of(f"{path}/")
            name = writer.key if writer else name.removeprefix(workspace.address(""))
        if (entry := entries.get(name.partition("/")[0])) is None:
            hint = suggest(name.partition("/")[0], entries)
            raise BadInput(f"{flag}: the workflow '{state.workflow.name}' has no step or gate '{word}'. {hint}")
        name = entry.name if name == f"{entry.name}/*" else name
        if name not in entries and name not in survey.rows:
            items = [key for key, row in survey.rows.items() if row.unit.entry is entry and not row.unit.is_list]
            hint = suggest(name, items) or f"Its items are not known yet: agents {run_command(state, entry.milestone)}"
            raise BadInput(f"{flag}: there is no '{name}'. {hint}")
        if entry.milestone not in milestones:
            message = f"{flag}: '{name}' belongs to {entry.milestone}, and this run stops at {milestones[-1]}."
            raise BadInput(f"{message} Change --milestone, or leave it out.")
        names.add(name)
    return names


def require_ready(state: State, survey: Survey) -> None:
    """Under `--only`, nothing else will make a file that is missing."""
    for row in survey.within(state.workflow.milestones):
        writer = survey.writer_of(row.unit.lacks) if row.unit.lacks else None
        if row.unit.lacks and not (writer and writer.unit.is_among(state.only)):
            go_on = run_command(state, (writer or row).unit.entry.milestone)
            name = row.key.removesuffix("/*")
            raise BadInput(f"--only: {name} cannot run yet, since {row.reason}. Go on first: agents {go_on}")


def redo(state: State, survey: Survey, names: set[str]) -> None:
    """The same command after a crash or a stop goes on: what it asked for then is not asked for again."""
    record, tell = state.record, state.session.sink
    if sorted(names) == record.redo_under_way:
        tell(Notice("Going on with the same --redo, which did not come to its end; what it has made is not made again"))
        return
    steps, gates = {}, []
    for row in (row for row in survey.rows.values() if row.unit.is_among(names) and not row.unit.is_list):
        if isinstance(row.unit.entry, Step):
            steps[row.key] = {content.path: content.digest for content in state.outputs(row.unit)}
        elif row.move is Move.APPROVED:
            tell(Notice(f"{row.key} is not judged again, since a person approved it. `agents reject` reopens it"))
        else:
            gates.append(row.key)
    record.suppose("redo", id=f"redo-{secrets.token_hex(6)}", names=sorted(names), steps=steps, gates=gates)


@dataclass(frozen=True)
class Keepable:
    steps: dict[str, object]
    gates: dict[str, object]

    @property
    def keys(self) -> list[str]:
        return [*self.steps, *self.gates]

    def keep(self, state: State) -> None:
        state.record.suppose("kept", steps=self.steps, gates=self.gates)


def keepable(state: State, survey: Survey, rows: Sequence[Row], but: set[str]) -> Keepable:
    """The stale ones of these rows, and those with a `--redo` left over.

    What a run with `--keep` made stale before it was cut short is left out, since that run would have redone it.
    """
    found, written = Keepable({}, {}), state.record.written_since_keep or set()
    for row in (row for row in rows if row.done_before and row.unit.is_whole and not row.unit.is_among(but)):
        if written & row.unit.needs and not row.kept:
            continue
        if isinstance(row.unit.entry, Step):
            step = StepSurvey(state, row.unit, row.unit.entry)
            if (row.kept or step.redo or (step.changed and row.rule != "unchecked")) and row.rule != "resume":
                found.steps[row.key] = {"inputs": step.inputs, "files": list(step.digests)}
        elif row.move is not Move.APPROVED and (upheld := survey.of_gate(row.unit).to_uphold()):
            found.gates[row.key] = upheld
    return found
