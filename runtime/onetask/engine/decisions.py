"""Records what a person decides: approvals, waivers, rejections, dismissals, comments and withdrawals.

Each decision is one new comment file. So it is safe during a run, and merges with other people's through git.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from onetask.engine.jobs import CheckJob
from onetask.engine.prepare import keepable_work
from onetask.engine.snapshot import note_id
from onetask.engine.status import Row, Status, StepStatus, missing_outputs
from onetask.errors import BadInput, Remedy, suggest
from onetask.project import Project
from onetask.project.paths import with_slashes
from onetask.reports.findings import open_findings
from onetask.reports.gates import publish, run_command, waive_command
from onetask.store import lines
from onetask.store.comments import Comment
from onetask.words import shell_word
from onetask.workflow.spec import Gate


@dataclass(frozen=True)
class Target:
    """What a person named: a gate's key or a file's path, within a workspace."""

    workspace: str
    name: str
    is_file: bool

    @classmethod
    def named(cls, project: Project, given: str) -> Self:
        """Read a gate's address or file, or a file's path from the current folder, the project or its workspace."""
        given = with_slashes(given)
        here = (Path.cwd() / given).resolve()
        for path in (*([here] if here.exists() else []), (project.root / given).resolve()):
            match path.relative_to(project.root).parts if path.is_relative_to(project.root) else ():
                case ("gates", workspace, *rest) | ("comments", "gates", workspace, *rest) if rest:
                    return cls(workspace, "/".join(rest).removesuffix(".md"), is_file=False)
                case ("workspaces", workspace, *rest) | ("comments", "workspaces", workspace, *rest) if rest:
                    return cls(workspace, "/".join(rest), is_file=True)
        workspaces = project.workspace_names()
        first, _, name = given.strip("/").partition("/")
        if first in workspaces and name:
            return cls(first, name, is_file=(project.workspace(first).folder / name).is_file())
        holders = [one for one in workspaces if (project.workspace(one).folder / given).is_file()]
        if len(holders) == 1:
            return cls(holders[0], given, is_file=True)
        advice = "Name a gate as WORKSPACE/GATE[/ITEM], or a file as workspaces/WORKSPACE/PATH"
        remedy = Remedy("name_target", f"{advice}.", f"{advice}; `agents status` lists them.")
        raise BadInput(f"'{given}' names no gate and no file of a workspace.", remedy=remedy)


@dataclass(frozen=True)
class Decision:
    """A decision or comment that has been stored."""

    kind: str  # `approval`, `rejection`, `waiver`, `dismissal`, `note` or `withdrawal`.
    comment: str  # The file that it is stored in.
    files: list[str]  # The paths of the files that it is about.
    row: Row  # The gate or step that it is about, as that stood before.
    status: Status  # Where the work stands now.


class Decisions:
    """Takes one person's decisions on a workspace, as it was at the given status."""

    def __init__(self, status: Status, author: str) -> None:
        self._snapshot, self._workspace = status.snapshot, status.snapshot.workspace
        self._author, self._status = author, status

    async def approve(self, target: Target, note: str) -> Decision:
        """Approve a gate's files exactly as they are. Any checks that have not seen them yet are run first."""
        gate = self._gate(target)
        if conflicts := self._snapshot.files.conflicts():
            raise BadInput(*conflicts)
        writers = self._status.writers_under(gate.unit)
        for writer in writers:
            await self._require_clean(writer, target)
        if stale := [writer for writer in writers if writer.changed and self._is_settled_by(writer, gate)]:
            self.keep(stale)  # the person approves them for their inputs as those are now
        files = {shown.label: shown.digest for shown in gate.unit.judged}
        return self._store("approval", gate, self._workspace.gate_name(gate.key), note, files)

    def reject(self, target: Target, note: str, only: Sequence[str], **header: object) -> Decision:
        """Send a gate's files back to their writers, or just those that `only` names."""
        gate = self._gate(target)
        judged = {shown.label: shown.digest for shown in gate.unit.judged}
        chosen = [path.removeprefix(self._workspace.file_name("")) for path in only] or list(judged)
        for path in chosen:
            if path not in judged:
                raise BadInput(f"This gate does not judge '{path}'. {suggest(path, judged)}")
        files = {path: judged[path] for path in chosen if self._status.writer_of(path)}
        if not files:
            raise BadInput(f"No step writes {', '.join(chosen)}, so no writer can take the note. Edit it yourself.")
        return self._store("rejection", gate, self._workspace.gate_name(gate.key), note, files, **header)

    def waive(self, target: Target, note: str) -> Decision:
        """Let a step's files stand as they are, although they fail their checks."""
        if not target.is_file:
            remedy = Remedy("name_target", "Name the file.", "Name the file, or leave out --waive.")
            raise BadInput("Only a file that fails its checks can be waived.", remedy=remedy)
        step = self._writer(target)
        contents = self._snapshot.outputs(step.unit)
        files = {content.path: content.digest for content in contents}
        if missing := missing_outputs(step.unit, files):
            hint = "Write it, or comment on it."
            raise BadInput(f"{missing[0]} does not exist, so there is nothing to let stand. {hint}")
        if bad_ids := [problem for content in contents for problem in step.unit.bad_ids(content)]:
            raise BadInput("These ids name files, so their checks cannot be waived:", *bad_ids)
        return self._store("waiver", step, self._workspace.file_name(step.unit.writes[0].rstrip("/")), note, files)

    def comment(self, target: Target, note: str) -> Decision:
        """Leave a note for a file's writer, or for a gate's judge."""
        if target.is_file:
            return self._store("note", self._writer(target), self._workspace.file_name(target.name), note, {})
        return self._store("note", self._gate(target), self._workspace.gate_name(target.name), note, {})

    def find_request(self, target: Target) -> Comment:
        """Return the comment whose own file a person named, or else their last one on that file or gate."""
        snapshot, (folder, _, file) = self._snapshot, target.name.rpartition("/")
        if target.is_file:
            beside, on_it = snapshot.comments_on(folder), snapshot.notes_on(target.name)
            on_it = on_it or snapshot.notes_on(f"{target.name}/")
        else:
            beside, on_it = (snapshot.gate_comments.get(key, []) for key in (folder.removesuffix(".md"), target.name))
        named = [one for one in beside if one.is_request and one.name.endswith((f"/{file}", f"/{file}.md"))]
        requests = [one for one in on_it if one.is_request]
        if found := named or [one for one in requests if one.is_by(self._author)]:
            return found[-1]
        others = f" To withdraw another person's, name its file: {requests[-1].name}" if requests else ""
        raise BadInput(f"You have no comment to withdraw on {target.name}.{others}")

    def withdraw(self, comment: Comment, why: str = "") -> Decision:
        """Take back a note or a rejection. Its words stay on record, and no model reads them or `why` from now on."""
        return self._store("withdrawal", self._row_of(comment), comment.target, why, {}, withdraws=comment.key)

    def correct(self, comment: Comment, note: str) -> Decision:
        """Put other words in place of a note or a rejection. It is one file, so a run never sees both or neither."""
        row = self._row_of(comment)
        if comment.kind == "note":
            return self._store("note", row, comment.target, note, {}, withdraws=comment.key)
        paths = [path for path in comment.files if path in row.unit.will_judge] or list(comment.files)
        return self.reject(Target(self._workspace.name, row.key, is_file=False), note, paths, withdraws=comment.key)

    def waiting_rejections(self, target: Target) -> list[Comment]:
        """List a gate's rejections that some writer has not had yet. An approval would withdraw them."""
        comments, unanswered = self._snapshot.gate_comments.get(target.name, []), self._snapshot.unanswered
        return [one for one in comments if one.is_request and any(one in unanswered(path) for path in one.files)]

    def has_reached(self, comment: Comment) -> bool:
        """Return whether a writer has answered a note or a rejection, or a judge has read a note on its gate."""
        from onetask.store import revisions  # on first use: a plain run has no need of it

        if revisions.has_reached(self._workspace, comment):
            return True
        if comment.kind == "note" and comment.target.startswith("gates/"):
            return any(comment.key in one.heard for one in self._snapshot.verdicts(self._row_of(comment).key))
        return any(note.endswith(f"@{comment.key}") for note in self._snapshot.record.answered)

    def dismiss(self, ids: Sequence[str], note: str) -> list[Decision]:
        """End these open findings unmended. There is one decision for each gate that raised any of them."""
        found = open_findings(self._status)
        known = [one.finding.id for one in found]
        for name in (name for name in ids or [""] if name not in known):
            remedy = Remedy(
                "name_target", "", "To list them:", f"status {shell_word(self._workspace.name)} --readiness"
            )
            raise BadInput(f"No open finding has the id '{name}'.", remedy=remedy)
        by_gate: dict[str, list[str]] = {}
        for one in (one for one in found if one.finding.id in ids):
            by_gate.setdefault(one.gate, []).append(one.finding.id)
        return [
            self._store("dismissal", self._status.rows[key], self._workspace.gate_name(key), note, {}, findings=own)
            for key, own in by_gate.items()
        ]

    def keep(self, rows: Sequence[Row]) -> None:
        """Take these steps' out-of-date files as still right, and leave all other stale work to be redone."""
        self._snapshot.record.append(keepable_work(self._status, rows))

    def settle(self, path: str, keys: Sequence[str]) -> None:
        """Take the comments with these keys as answered, so that they no longer call for the file's writer."""
        if notes := [note_id(path, comment) for comment in self._snapshot.unanswered(path) if comment.key in keys]:
            self._snapshot.record.append(lines.Settled(notes=notes))

    def _store(self, kind: str, row: Row, on: str, note: str, files: Mapping[str, str], **header: object) -> Decision:
        if kind not in ("approval", "withdrawal") and not note.strip():
            raise BadInput("The note is empty.", remedy=Remedy("write_note", "Write one.", 'Say it with -m "...".'))
        snapshot = self._snapshot
        name = snapshot.comments.add(on, kind, note, self._author, **({"files": files} if files else {}), **header)
        approved = list(files) if kind == "approval" else []
        # Everybody's commands would change the record, so it is left alone unless something has to hear of this.
        snapshot.record.refresh()
        lock = self._workspace.project.lock(f"runs/{self._workspace.name}")
        may_be_running = self._workspace.run_mark.exists() or lock.has_local_file()
        if may_be_running or (approved and snapshot.record.redo):
            snapshot.record.append(lines.Decided(who=row.key, comment=name, approved=approved))
        snapshot.refresh()
        status = self._status.again()
        publish(status)
        return Decision(kind, name, list(files), row, status)

    def _row_of(self, comment: Comment) -> Row:
        """Return the gate that a comment is on, or the step that writes its file."""
        top, _, name = comment.target.split("/", 2)
        status = self._status
        if top == "gates":
            row = status.rows.get(name.removesuffix(".md"))
        else:
            row = status.writer_of(name) or status.writer_of(f"{name}/")
        if row is None:
            raise BadInput(f"No step writes {name} any more. To be rid of the comment, delete {comment.name}.")
        return row

    def _gate(self, target: Target) -> Row:
        """Return the gate that a person named, if it has something to decide on."""
        address_of = self._workspace.address
        gates = {key: row for key, row in self._status.rows.items() if isinstance(row.unit.entry, Gate)}
        if target.is_file:
            judging = [address_of(key) for key, row in gates.items() if target.name in row.unit.will_judge]
            hint = f"Name its gate: {' or '.join(judging)}." if judging else "No gate judges it."
            remedy = Remedy("waive", terminal="To let it stand despite its checks, add --waive.")
            raise BadInput(f"{target.name} is a file. {hint}", remedy=remedy)
        address = address_of(target.name)
        known = [address_of(key) for key, row in gates.items() if not row.unit.is_list]
        if address not in known:
            items = [one for one in known if one.startswith(f"{address}/")]
            hint = f"Name its item: {items[0]}" if items else suggest(address, known)
            raise BadInput(f"There is no gate '{address}'. {hint}")
        gate = gates[target.name]
        if not gate.unit.is_whole:
            command = run_command(self._snapshot, gate.unit.entry.milestone)
            remedy = Remedy("run", "Let the work go on first.", "Go on first:", command)
            raise BadInput(f"{address} has nothing to decide on yet: {gate.reason}.", remedy=remedy)
        return gate

    def _writer(self, target: Target) -> Row:
        """Return the step that writes the file or folder that a person named."""
        name = target.name
        row = self._status.writer_of(name) or self._status.writer_of(f"{name}/")
        exists = self._snapshot.files.get(name) is not None
        if row and (exists or {name, f"{name}/"} & {*row.unit.writes}):
            return row
        if exists:
            raise BadInput(f"No step writes {name}, so no writer can take this. Edit the file yourself.")
        known = [path for row in self._status.rows.values() for path in row.unit.writes]
        raise BadInput(f"The workspace '{target.workspace}' has no file '{name}'. {suggest(name, known)}")

    def _is_settled_by(self, writer: Row, gate: Row) -> bool:
        """Return whether approving a gate takes a step's stale work as right.

        The gate must judge all of that work. The final sign-off settles nothing, so that exports still list it.
        """
        judged = {writer.unit.notes, *(shown.label for shown in gate.unit.judged)}
        is_sign_off = gate.unit.entry is self._snapshot.workflow.entries[-1]
        return not is_sign_off and all(content.path in judged for content in self._snapshot.outputs(writer.unit))

    async def _require_clean(self, writer: Row, gate: Target) -> None:
        """Refuse an approval while a step's files fail checks that nobody has waived."""
        unit = writer.unit
        if not unit.is_whole:
            raise BadInput(f"{unit.writes[0]} cannot be checked, so it cannot be approved: {writer.reason}")
        step = StepStatus(self._status, unit)
        if step.stored != []:
            from onetask.engine.step import check_files  # on first use: it loads the agents and their tools

            await check_files(self._status, unit, CheckJob(step.checked_of, step.contents))
        failures = [] if step.is_waived() else self._snapshot.record.checked[unit.key].problems
        if problems := [*step.bad_ids, *failures]:
            advice = "Mend it, or let it stand first"
            remedy = Remedy("waive", f"{advice}.", f"{advice}:", waive_command(self._snapshot, unit.writes[0]))
            message = f"{gate.name} cannot be approved while its files fail their checks:"
            raise BadInput(message, *problems, remedy=remedy)
