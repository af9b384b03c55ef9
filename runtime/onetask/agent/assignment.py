"""The former form of a `Task` and its `Environment`, until its users have moved."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from onetask.agent.call import Attachment, Environment, Reuse, Task
from onetask.agent.session import Session


@dataclass(frozen=True)
class Assignment:
    session: Session
    who: str
    scope: Any
    files: Sequence[Attachment] = ()
    schema: Any = None
    notes: Sequence[str] = ()
    has_siblings: bool = False
    may_recur: bool = False
    has_twins: bool = False
    varying: Any = ()
    may_shorten: bool = False
    journal: Path | None = None
    paid: Callable[[Any], bool] = lambda bill: True
    shortened: Callable[[list[str]], None] = lambda names: None
    network: Any = False
    browser: Any = None
    withheld: Sequence[str] = ()
    skills: Any = ()
    is_verdict: bool = False

    def split(self, text: Any) -> tuple[Task, Environment]:
        reuse = Reuse(self.has_siblings, self.may_recur, self.has_twins, self.varying)
        task = Task(text, self.files, self.notes, self.schema, self.is_verdict, self.may_shorten, reuse)
        tools = [self.browser] if self.browser else []
        where = self.session, self.who, self.scope, self.journal, self.paid, self.network
        return task, Environment(*where, tools, self.withheld, None, self.skills)
