"""Records what a person decides: approvals, waivers, rejections and comments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from onetask.engine import prepare
from onetask.engine.snapshot import Snapshot, note_id
from onetask.engine.status import CheckJob, Row, Status, StepStatus, missing_outputs
from onetask.engine.step import run_checks
from onetask.errors import BadInput, suggest
from onetask.project import Project
from onetask.reports.gates import publish, run_command
from onetask.workflow.spec import Gate, Step


@dataclass(frozen=True)
class Target:
    """What a person named: a gate's key or a file's path, within a workspace."""

    workspace: str
    name: str
    is_file: bool

    @classmethod
    def named(cls, project: Project, given: str) -> Target:
        """An address, a gate's file, or a workspace's file by its path from here, the project or its workspace."""
        here = (Path.cwd() / given).resolve()
        for path in (*([here] if here.exists() else []), (project.root / given).resolve()):
            match path.relative_to(project.root).parts if path.is_relative_to(project.root) else ():
                case ("gates", workspace, *rest) | ("comments", "gates", workspace, *rest) if rest:
                    return cls(workspace, "/".join(rest).removesuffix(".md"), is_file=False)
                case ("workspaces", workspace, *rest) if rest:
                    return cls(workspace, "/".join(rest), is_file=True)
        names = project.workspace_names()
        first, _, rest_of_it = given.strip("/").partition("/")
        holders = [name for name in names if (project.workspace(name).folder / given).is_file()]
        if first in names and rest_of_it:
            return cls(first, rest_of_it, (project.workspace(first).folder / rest_of_it).is_file())
        if len(holders) == 1:
            return cls(holders[0], given, is_file=True)
        hint = (
            "Name a gate as WORKSPACE/GATE[/ITEM], or a file as workspaces/WORKSPACE/PATH; `agents status` lists them."
        )
        raise BadInput(f"'{given}' names no gate and no file of a workspace. {hint}")


class Decisions:
    """A decision returns the row that it was about."""

    def __init__(self, state: Snapshot, author: str, survey: Status | None = None) -> None:
        self._state, self._author = state, author
        self._survey = survey or Status(state)

    async def approve(self, target: Target, note: str) -> Row:
        row = self._gate(target)
        writers = list(self._survey.writers_under(row.unit))
        for writer in writers:
            await self._require_clean(writer, target)
        files = {shown.label: shown.digest for shown in row.unit.judged}
        if stale := [writer for writer in writers if writer.changed and self._is_settled_by(writer, row)]:
            self.keep(stale)  # the person approves them for their inputs as those are now
        return self._say(row, self._state.workspace.gate_name(row.key), "approval", note, files)

    def reject(self, target: Target, note: str, only: Sequence[str]) -> Row:
        row = self._gate(target)
        judged = {shown.label: shown.digest for shown in row.unit.judged}
        chosen = [path.removeprefix(self._state.workspace.file_name("")) for path in only]
        for path in (path for path in chosen if path not in judged):
            raise BadInput(f"This gate does not judge '{path}'. {suggest(path, judged)}")
        files = {path: judged[path] for path in chosen or judged if self._survey.writer_of(path)}
        if not files:
            raise BadInput(
                f"No step writes {', '.join(chosen or judged)}, so no writer can take the note. Edit it yourself."
            )
        return self._say(row, self._state.workspace.gate_name(row.key), "rejection", note, files)

    def waive(self, target: Target, note: str) -> Row:
        if not target.is_file:
            raise BadInput("--waive is for a file that fails its checks. Name the file, or leave out --waive.")
        row = self._writer(target)
        contents = self._state.outputs(row.unit)
        files = {content.path: content.digest for content in contents}
        if missing := missing_outputs(row.unit, files):
            raise BadInput(
                f"{missing[0]} does not exist, so there is nothing to let stand. Write it, or comment on it."
            )
        if bad_ids := [problem for content in contents for problem in row.unit.bad_ids(content)]:
            raise BadInput("These ids name files, so their checks cannot be waived:", *bad_ids)
        return self._say(row, self._state.workspace.file_name(row.unit.writes[0].rstrip("/")), "waiver", note, files)

    def comment(self, target: Target, note: str) -> Row:
        workspace = self._state.workspace
        if target.is_file:
            return self._say(self._writer(target), workspace.file_name(target.name), "note", note, None)
        return self._say(self._gate(target), workspace.gate_name(target.name), "note", note, None)

    def keep(self, rows: Sequence[Row]) -> None:
        """Take these steps' out-of-date files as still right, and leave all other stale work to be redone."""
        kept = prepare.keepable(self._state, self._survey, rows, set())
        self._state.record.add("kept", steps=kept.steps, gates={})

    def settle(self, path: str, keys: Sequence[str]) -> None:
        """These comments no longer call for the file's writer."""
        if notes := [note_id(path, one) for one in self._state.unanswered(path) if one.key in keys]:
            self._state.record.add("settled", notes=notes)

    def _is_settled_by(self, writer: Row, gate: Row) -> bool:
        """Return whether approving a gate takes a step's stale work as right.

        The gate must judge all of that work. The final sign-off settles nothing, so that exports still list it.
        """
        judged = {writer.unit.notes, *(shown.label for shown in gate.unit.judged)}
        is_sign_off = gate.unit.entry is self._state.workflow.entries[-1]
        return not is_sign_off and all(one.path in judged for one in self._state.outputs(writer.unit))

    def _say(self, row: Row, on: str, kind: str, note: str, files: dict[str, str] | None) -> Row:
        if kind != "approval" and not note.strip():
            raise BadInput('The note is empty. Say it with -m "...".')
        name = self._state.comments.add(on, kind, note, self._author, **({} if files is None else {"files": files}))
        approved = list(files or ()) if kind == "approval" else []
        self._state.record.add("decided", who=row.key, comment=name, approved=approved)  # for a writer at work to hear
        self._state.refresh()
        publish(self._state, Status(self._state))
        return row

    def _gate(self, target: Target) -> Row:
        workspace = self._state.workspace
        gates = {key: row for key, row in self._survey.rows.items() if isinstance(row.unit.entry, Gate)}
        known = [workspace.address(key) for key, row in gates.items() if not row.unit.is_list]
        if target.is_file:
            over = [workspace.address(key) for key, row in gates.items() if target.name in row.unit.will_judge]
            hint = f"Name its gate: {' or '.join(over)}." if over else "No gate judges it."
            raise BadInput(f"{target.name} is a file. {hint} To let it stand despite its checks, add --waive.")
        address = workspace.address(target.name)
        if address not in known:
            items = [one for one in known if one.startswith(f"{address}/")]
            raise BadInput(
                f"There is no gate '{address}'. {f'Name its item: {items[0]}' if items else suggest(address, known)}"
            )
        if not (row := gates[target.name]).unit.is_whole:
            go_on = run_command(self._state, row.unit.entry.milestone)
            raise BadInput(f"{address} has nothing to decide on yet: {row.reason}. Go on first: agents {go_on}")
        return row

    def _writer(self, target: Target) -> Row:
        row = self._survey.writer_of(target.name) or self._survey.writer_of(f"{target.name}/")
        if row and ({target.name, f"{target.name}/"} & {*row.unit.writes} or self._state.files.get(target.name)):
            return row
        if self._state.files.get(target.name):
            raise BadInput(f"No step writes {target.name}, so no writer can take this. Edit the file yourself.")
        known = [path for row in self._survey.rows.values() for path in row.unit.writes]
        raise BadInput(f"The workspace '{target.workspace}' has no file '{target.name}'. {suggest(target.name, known)}")

    async def _require_clean(self, writer: Row, target: Target) -> None:
        state, unit = self._state, writer.unit
        if not unit.is_whole:
            raise BadInput(f"{unit.writes[0]} cannot be checked, so it cannot be approved: {writer.reason}")
        assert isinstance(unit.entry, Step)
        step = StepStatus(state, unit, unit.entry)
        if step.stored != []:
            await run_checks(state, self._survey, unit, CheckJob(step.checked_of, step.contents))
        if problems := [*step.bad_ids, *([] if step.is_waived() else state.record.checked[unit.key][1])]:
            name = state.workspace.file_name(unit.writes[0])
            hint = f'Mend it, or let it stand first: agents approve {name} --waive -m "why"'
            raise BadInput(f"{target.name} cannot be approved while its files fail their checks:", *problems, hint)
