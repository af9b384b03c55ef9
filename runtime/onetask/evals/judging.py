"""The second stage of a score: one pass of a judge over each requirement. It is never told who made the work."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from onetask.checks.boot import Boot
from onetask.evals.standard import Requirement
from onetask.evals.work import Work, scratch
from onetask.library import Prompt
from onetask.models import Model
from onetask.project.files import digest
from onetask.project.layout import BRIEF
from onetask.review.rubric import SCORE
from onetask.schema import Schema, fields
from onetask.task import Assignment, Attachment, Result, Session
from onetask.task.invoke import invoke_subagent
from onetask.tools import Scope
from onetask.tools.names import BROWSER
from onetask.workflow.app_panel import MOST_UNSHOWN, READERS, as_attachments, within_room
from onetask.workflow.app_visits import RunningApp
from onetask.workflow.judge import is_hopeless
from onetask.workflow.routing import JUDGE_TRIES
from onetask.workflow.spec import LIVE, SOURCE
from onetask.workflow.unit import Shown

JUDGE = "score/judge"
DEFAULT_PASSES = 3


@dataclass(frozen=True)
class Judge:
    agent: Prompt
    model: Model
    passes: int
    view: str  # of an app
    version: str  # of its prompt, and the words in which it is asked


async def until_usable(ask: Callable[[int, Sequence[str]], Awaitable[Result]]) -> Result:
    """`ask` is given the number of the try, and what was wrong with the last."""
    results = [await ask(0, ())]
    while not (results[-1].ok or len(results) == JUDGE_TRIES or is_hopeless(results)):
        results.append(await ask(len(results), results[-1].problems))
    return results[-1]


@dataclass(frozen=True)
class Hearing:
    judge: Judge
    work: Work
    requirements: Sequence[Requirement]

    @property
    def view(self) -> str | None:
        return self.judge.view if self.work.order.app else None

    @cached_property
    def folder(self) -> Path:
        """Named after all that shapes a reply. Weights do not, so changing them costs nothing."""
        order, model = self.work.order, self.judge.model
        asked = [order.brief, order.task, [(one.path, one.digest) for one in order.references]]
        judge = [self.judge.version, model.id, model.endpoint or model.cloud, self.view]
        key = digest([self.work.digest, asked, judge, [one.as_told for one in self.requirements]])
        return self.work.store / f"judge-{key}"

    async def hear(self, session: Session, number: int, app: RunningApp) -> Result:
        files, unshown = self._exhibit(app.boot)
        say, order = session.library.message, self.work.order
        request = say(
            "score",
            task=order.task,
            view=self.view,
            delivers=list(order.delivers),
            references=[one.name for one in files if not one.essential],
            unshown=unshown[:MOST_UNSHOWN],
            count=len(unshown),
            console=app.boot.words,
            requirements=[one.as_told for one in self.requirements],
        )

        async def invoke(job: Assignment) -> Result:
            agent = replace(self.judge.agent, output=None)
            return await invoke_subagent(agent, request, model=self.judge.model.name, _assignment=job)

        async def ask(attempt: int, problems: Sequence[str]) -> Result:
            with scratch(session.project) as root:
                self.work.copy_to(root, list(self.work.delivered) if unshown else [])
                job = Assignment(
                    session,
                    self.work.name,
                    Scope(root),
                    files,
                    self._schema(),
                    [say("judge_again", problems=list(problems))],
                    has_twins=self.judge.passes > 1,
                    journal=self.folder / f"{number}-{attempt}.jsonl",
                    withheld=(*(() if unshown else READERS), *(() if self.view == LIVE else (BROWSER,))),
                    is_verdict=True,
                )
                return await (app.visit(job, invoke) if self.view == LIVE else invoke(job))

        return await until_usable(ask)

    def _exhibit(self, boot: Boot) -> tuple[list[Attachment], list[str]]:
        order, delivered = self.work.order, self.work.delivered
        files = [Attachment(BRIEF, order.brief)] if order.brief else []
        for one in (one for one in order.references if one.path != BRIEF):
            name = f"{one.path} (as it was given)" if one.path in delivered else one.path
            files.append(replace(Shown.whole(one).attached(), name=name))
        files += as_attachments(boot.pictures) if self.view not in (None, SOURCE) else []
        if self.view == LIVE:
            return files, []
        shown, unshown = within_room([Shown.whole(one) for one in delivered.values()], takes_documents=not order.app)
        return files + shown, unshown

    def _schema(self) -> Schema:
        """Evidence comes before a score."""
        each = fields("evidence", "score", evidence={"type": "string"}, score=SCORE)
        names = [one.name for one in self.requirements]
        properties: dict[str, Any] = dict.fromkeys(names, each)
        return fields(*names) | {"properties": properties}
