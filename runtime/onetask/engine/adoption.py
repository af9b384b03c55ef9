"""Takes in a text that a person has put in place of a step's file, by asking its writer for the frontmatter alone.

No model writes the text back, so it stays as it is, and the file stays the person's.
"""

from dataclasses import replace

from onetask.engine.jobs import WriteJob
from onetask.engine.status import Status
from onetask.engine.step import Question, Writer
from onetask.events import Finished
from onetask.project.content import Content
from onetask.project.files import write_atomic
from onetask.project.source import dump_yaml
from onetask.store import lines
from onetask.tools.scope import ToolError
from onetask.workflow.expand import Unit


class Adopter(Writer):
    """One turn in which a writer describes a person's text in the fields that the step's schema asks for."""

    def __init__(self, status: Status, unit: Unit, job: WriteJob) -> None:
        super().__init__(status.snapshot, unit, job)
        self._status, self._own = status, job.current[0]

    def question(self) -> Question:
        schema = dict(self.unit.reply_schema or {})
        schema["properties"] = {name: rule for name, rule in schema["properties"].items() if name != "body"}
        schema["required"] = [name for name in schema["required"] if name != "body"]
        problems = self._job.problems if self._job.turn.attempt > 1 else []
        request = self.message("adopt", path=self._own.path, problems=problems)
        task = replace(self.task(self._files_to_revise(), [request], ()), schema=schema)
        return Question(replace(self._step.agent, output=None), task, self.environment(self._job.journal))

    async def run(self) -> Finished:
        snapshot, own, turn = self.snapshot, self._own, self._job.turn
        result = await self.ask(self.question())
        if not result.ok:
            return self._missed(result, list(result.problems), turn.files, None)
        fitted = Content(own.path, f"---\n{dump_yaml(result.data)}---\n\n{own.text}".encode())
        found = self._status.static_problems(self.unit, fitted, is_adopted=True)
        in_fields = [str(one) for one in found if (one.line or 0) < fitted.body.first_line]
        if in_fields and turn.attempt < self._step.attempts:
            return self._missed(result, in_fields, turn.files, self._copy_to_history(result.text.encode()))
        snapshot.record.save_edit(own)
        snapshot.record.append(lines.Fitted(path=own.path))
        try:
            write_atomic((snapshot.files.root / own.path).resolve(), fitted.raw, self._require_unchanged)
        except ToolError:
            return self._yielded(self._copy_to_history(result.text.encode()), {}, notes=[])
        snapshot.record.append(lines.Wrote.of(turn, files={}, notes=[], changed=[own.path], kept=[]))
        return Finished(self.unit.key, f"fitted {own.path} to the work, with its text as you wrote it")

    def _require_unchanged(self) -> None:
        if self.snapshot.files.latest(self._own.path) != self._own:
            raise ToolError("tool_edited_meanwhile", path=self._own.path)
