"""Requirements drawn from a brief: once, before any work is seen, and then fixed for all work on that brief."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from onetask.errors import BadInput, OnetaskError
from onetask.evals.bundles import EVALS
from onetask.evals.judging import until_usable
from onetask.evals.pool import Pool
from onetask.evals.standard import Standard, read_rubric
from onetask.evals.work import Order, scratch
from onetask.events import Finished, Started
from onetask.library import Library
from onetask.models import Model
from onetask.project.files import FORMAT, digest, write_atomic
from onetask.project.layout import BRIEF
from onetask.project.source import dump_file
from onetask.task import Assignment, Attachment, Result
from onetask.task.invoke import invoke_subagent
from onetask.tools import Scope
from onetask.workflow.unit import Shown

DERIVER = "score/requirements"
_PREAMBLE = (
    "# Model-authored, from a brief. All work on that brief is scored by these. Edit them, and it is scored again.\n"
)


@dataclass(frozen=True)
class Derivation:
    library: Library
    order: Order
    model: Model

    @property
    def file(self) -> Path:
        """Not named after the model, so that a change of judge changes nothing else. Only nonsense is kept apart."""
        order = self.order
        references = [(one.path, one.digest) for one in order.references if one.path != BRIEF]
        key = digest([order.brief, order.task, "app" if order.app else list(order.delivers), references])
        return self.library.project.root / EVALS / "requirements" / f"{key}{'-tiny' * (self.model.name == 'tiny')}.yaml"

    def settled(self, standard: Standard) -> Standard:
        """With the derived requirements among its own, if they exist yet."""
        if not (standard.to_derive and self.file.is_file()):
            return standard
        return replace(standard, to_derive=0, is_derived=True) + read_rubric(
            self.library, self.file, standard.to_derive
        )

    async def derive(self, pool: Pool, name: str) -> None:
        order, project, who = self.order, self.library.project, f"{name} (requirements)"
        agent, say = self.library.prompt(DERIVER), self.library.message
        if agent.output is None:
            raise BadInput(agent.problem(["output"], "needs its `output`", "Restore it from the built-in file."))
        files = [
            Attachment(BRIEF, order.brief),
            *(Shown.whole(one).attached() for one in order.references if one.path != BRIEF),
        ]
        request = say("derive", task=order.task, is_app=bool(order.app), delivers=list(order.delivers))
        journal = project.private("journals", ".requirements", digest([self.file.stem, agent.digest, self.model.id]))
        pool.session.sink(Started(who, "drawing them from the brief"))
        async with pool.branch(who) as session:

            async def ask(attempt: int, problems: Sequence[str]) -> Result:
                with scratch(project) as root:
                    notes, path = [say("judge_again", problems=list(problems))], journal / f"{attempt}.jsonl"
                    job = Assignment(session, who, Scope(root), files, notes=notes, journal=path)
                    return await invoke_subagent(agent, request, model=self.model.name, _assignment=job)

            result = await until_usable(ask)
        if result.ok:
            listed = enumerate(result.data["requirements"], 1)
            found = {f"R{n}": {"description": one["requirement"], "weight": one["weight"]} for n, one in listed}
            data = {"format": FORMAT, "description": f"For: {order.brief[:300]}", "requirements": found}
            write_atomic(self.file, _PREAMBLE + dump_file(data))
        for path in journal.glob("*.jsonl"):  # so that deleting the file asks afresh
            path.unlink()
        if not result.ok:
            hint = "Try again, choose another --judge, or name a rubric."
            raise OnetaskError(f"No requirements could be drawn for {name}. {' '.join(result.problems)} {hint}")
        pool.session.sink(Finished(who, f"fixed in {project.name_of(self.file)}"))
