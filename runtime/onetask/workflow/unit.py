"""A step or gate for one item, with its templates filled in."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from onetask.checks import Check, id_problems
from onetask.errors import Problem
from onetask.project.content import Content
from onetask.project.files import digest
from onetask.review import Rubric
from onetask.schema import Schema
from onetask.task import Attachment
from onetask.workflow.spec import Entry, Gate, Step


@dataclass(frozen=True)
class Shown:
    """A file, or the part of one that a selector picks, as an agent sees it."""

    label: str
    content: Content
    part: str | None
    digest: str
    shared: bool = False

    @property
    def text(self) -> str:
        return self.content.shown_text if self.part is None else self.part

    @classmethod
    def whole(cls, content: Content, shared: bool = False) -> Shown:
        return cls(content.path, content, None, content.digest, shared)

    def attached(self, essential: bool = False) -> Attachment:
        image = self.content.raw if self.content.is_image else None
        unreadable = self.content.is_unreadable
        return Attachment(self.label, self.text, image, shared=self.shared, essential=essential, unreadable=unreadable)


@dataclass(frozen=True)
class App:
    """The commands alternate between shell text and values."""

    folder: str
    build: list[str]
    start: list[str]
    view: str


@dataclass
class Unit:
    """Its key is the entry's name, or `name/item`. The key `name/*` stands for the entry's list itself."""

    key: str
    entry: Entry
    needs: set[str] = field(default_factory=set)  # the paths whose writers and earlier gates it waits for
    patterns: set[str] = field(default_factory=set)  # what it reads that a list may yet add to
    lists: set[str] = field(default_factory=set)  # the files that its item comes from
    writes: list[str] = field(default_factory=list)
    notes: str | None = None  # the one of those that need not be written
    reads: list[Shown] = field(default_factory=list)
    judged: list[Shown] = field(default_factory=list)
    will_judge: list[str] = field(default_factory=list)  # known even while those files are missing
    folders: list[str] = field(default_factory=list)  # those that it judges whole
    task: str = ""
    inputs: dict[str, Any] = field(default_factory=dict)
    schema: Schema | None = None
    checks: list[Check] = field(default_factory=list)
    amended: Rubric | None = None
    app: App | None = None
    feeds: list[tuple[str, frozenset[str]]] = field(default_factory=list)  # lists in its file, and ids already taken
    lacks: str | None = None  # a file without which it cannot be filled in
    problems: list[Problem | str] = field(default_factory=list)

    @property
    def is_list(self) -> bool:
        return self.key.endswith("/*")

    @property
    def is_whole(self) -> bool:
        return not (self.lacks or self.problems)

    @property
    def rubric(self) -> Rubric:
        assert isinstance(self.entry, Gate)
        return self.amended or self.entry.rubric

    @property
    def reply_schema(self) -> Schema | None:
        """The schema that its writer is held to, which may require more than its checks do."""
        if not (self.schema and isinstance(self.entry, Step) and self.entry.reply_requires):
            return self.schema
        required = dict.fromkeys([*self.entry.reply_requires, *self.schema.get("required", ())])
        return {**self.schema, "required": list(required)}

    def is_among(self, names: Collection[str]) -> bool:
        return self.key in names or self.entry.name in names

    @cached_property
    def made_from(self) -> dict[str, str]:
        """The digests of a step's prompt, schema and task. This and the next two are asked for once it is filled."""
        agent = self.entry.agent
        prompt = digest([agent.digest, self.inputs])
        return {agent.file: prompt, "the schema": digest(self.schema), "the task": digest(self.task)}

    @cached_property
    def checks_digest(self) -> str:
        return digest([self.schema, [asdict(check) for check in self.checks]])

    @cached_property
    def judge_digest(self) -> str:
        app = [asdict(self.app)] if self.app else []
        return digest([self.entry.agent.digest, self.rubric.as_told, self.task, self.inputs, *app])

    def bad_ids(self, content: Content) -> list[Problem]:
        found = (problem for selector, taken in self.feeds for problem in id_problems(content, selector, taken)[1])
        return list(dict.fromkeys(found))
