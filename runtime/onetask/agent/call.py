"""The types of a call to an agent: what is asked (`Task`), where it runs (`Environment`), and its `Result`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from onetask.models import Message, Usage

if TYPE_CHECKING:
    from onetask.agent.journal import Bill
    from onetask.agent.session import Session
    from onetask.agent.subagents import Agent
    from onetask.library.discovery import Skill
    from onetask.project.source import KeyPath
    from onetask.sandbox import Network
    from onetask.schema import Schema
    from onetask.tools import Tool
    from onetask.tools.scope import Scope

FINISHED = ("end_turn", "stop_sequence")  # the stop reasons of a whole reply


class Unusable(Exception):
    """A reply cannot be used, for these reasons, which its agent can be told."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = list(problems[:20])


@dataclass(frozen=True)
class Attachment:
    """A file that the agent is shown with its task."""

    name: str
    text: str
    image: bytes | None = None
    shared: bool = False  # sibling calls are shown the same, so it goes first and is cached
    lasting: bool = False  # a revision, a later round or some siblings are shown the same, so it is cached too
    essential: bool = False  # it is being judged or revised, so it is never shortened
    unreadable: bool = False  # it is neither text nor an image, so only its name is shown
    cut: int = 0  # how many characters were left out


@dataclass(frozen=True)
class Reuse:
    """Which other calls will send part of the same request. This decides what is written to the prompt cache."""

    siblings: bool = False  # calls for the other items of a list, which are shown the same `shared` files
    revisions: bool = False  # a revision, a later round or some siblings, which are shown the same `lasting` files
    twins: bool = False  # calls that send exactly the same, as a judge's passes do
    varying: Sequence[KeyPath] = ()  # the rules of the schema that differ among siblings; they are said in words


@dataclass(frozen=True)
class Task:
    """What an agent is asked."""

    text: str = ""  # also the value of $ARGUMENTS in the prompt
    files: Sequence[Attachment] = ()  # shown before the text
    notes: Sequence[str] = ()  # said after the text
    schema: Schema | None = None  # for the reply, in place of the prompt's `output`
    is_verdict: bool = False  # the reply is a judge's, so no other words may stand beside its JSON
    may_shorten: bool = False  # files that are not essential may be cut to fit the model
    reuse: Reuse = Reuse()
    earlier: Sequence[Message] = ()  # a conversation to go on from. It began with `text`, so only `notes` are said


@dataclass(frozen=True)
class Environment:
    """Where an agent runs: what it can reach, and where its work is recorded."""

    session: Session
    name: str  # of the step, gate or agent, in events and bills
    scope: Scope  # the folder that its tools work in, and what they may write there
    journal: Path | None = None  # with one, the same call resumes after a crash and buys no reply twice
    on_bill: Callable[[Bill], bool] = lambda bill: True  # told of each call, again on resume; true if it is news
    network: Network = False  # what its shell may reach
    tools: Sequence[Tool] = ()  # besides the built-in ones: a gate's browser, or the caller's functions
    withheld: Sequence[str] = ()  # tools that the prompt may list, but that would be of no use here
    instructions: tuple[str, str] | None = None  # the name and text of the folder's AGENTS.md
    skills: Sequence[Skill] = ()  # put whole into the system prompt, since they name this step
    caller: Agent | None = None  # set for a subagent
    path: tuple[str, ...] = ()  # the subagents from the top down to this one, each as `name#id`


@dataclass(frozen=True)
class Result:
    """What an agent replied. If it has `problems` it must not be used: `data` is None, and `text` is what arrived."""

    text: str
    data: Any  # the reply as validated JSON, if there is a schema
    usage: Usage  # including that of subagents
    stop_reason: str
    problems: tuple[str, ...] = ()
    is_final: bool = False  # asking again would not help: it was refused, or cut short even with more room
    shortened: tuple[str, ...] = ()  # the attached files that were cut to fit the model

    @property
    def ok(self) -> bool:
        return not self.problems
