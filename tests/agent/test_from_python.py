"""`invoke_subagent` from a program: functions as tools, the working folder, events, and sharing an event loop."""

import asyncio
import enum
import functools
import json
import threading
from dataclasses import dataclass, replace
from datetime import date
from typing import Annotated

import pytest
from pydantic import Field

from onetask import BadInput, Stopped, Workspace, invoke_subagent
from onetask.agent import Session
from onetask.events import Spent, ToolUsed, Warned
from onetask.models.rate_limit import Limiter
from onetask.project import Project
from support.home import by_results
from support.wire import Refuse, use


@pytest.fixture
def invoke(home):
    """Has an agent make these calls in turn, and returns their results. The text of an error begins with `!`."""

    def invoke(*uses, header="tools: []", **arguments):
        home.write("prompts/doer.md", f"---\n{header}\n---\nROLE=doer")
        home.scripts["doer"] = by_results(*uses)
        assert asyncio.run(invoke_subagent("doer", "Go.", **arguments)).text == "Done."
        return home.requests[-1].outcomes

    return invoke


class Tide(enum.Enum):
    HIGH, LOW = "high", "low"


@dataclass
class Port:
    name: str
    opened: date


def height(port: str, days: int = 1) -> float:
    """Look up the height of the tide.

    It is in metres.

    Args:
        port: Where to look.
        days: How far ahead.
    """
    return len(port) + days / 2


def test_a_function_is_described_by_its_hints_and_its_docstring(home, invoke):
    assert invoke(use("height", port="Hull"), use("height", port="Hull", days=2), tools=[height]) == ["4.5", "5.0"]
    (tool,) = home.requests[0].body["tools"]
    assert tool["description"] == "Look up the height of the tide.\n\nIt is in metres."
    schema = tool["input_schema"]
    described = {name: (one["type"], one["description"]) for name, one in schema["properties"].items()}
    assert described == {"port": ("string", "Where to look."), "days": ("integer", "How far ahead.")}
    assert schema["required"] == ["port"] and schema["properties"]["days"]["default"] == 1


def test_arguments_arrive_as_their_hinted_types_and_results_go_back_as_json(invoke):
    async def describe(port: "Port", tide: Tide, *, model_json: list[int], _depth: int = Field(7, gt=0)):
        return {"year": port.opened.year, "tide": tide, "sum": sum(model_json) + _depth, "port": port}

    port = {"name": "Brăila", "opened": "1836-04-01"}
    (result,) = invoke(use("describe", port=port, tide="low", model_json=[1, 2]), tools=[describe])
    assert json.loads(result) == {"year": 1836, "tide": "low", "sum": 10, "port": port}


def test_methods_wrapped_functions_and_empty_results_work(invoke):
    class Log:
        def note(self, text: str) -> None:
            self.text = text

    async def echo(text: str) -> str:
        return text

    @functools.wraps(echo)
    def wrapped(**arguments):
        return echo(**arguments)

    log = Log()
    results = invoke(use("note", text="Hi"), use("echo", text="{{ 1 + 1 }}"), tools=[log.note, wrapped])
    assert results == ["[no text]", "{{ 1 + 1 }}"] and log.text == "Hi"


def test_bad_arguments_and_exceptions_go_back_to_the_model(invoke):
    calls = []

    def divide(by: Annotated[int, Field(le=10)]) -> float:
        calls.append(by)
        return 1 / by

    tries = {"by": "two"}, {"by": 11}, {}, {"by": 1, "more": 1}, {"by": 0}, {"by": 2}
    *refused, raised, good = invoke(*(use("divide", **one) for one in tries), tools=[divide])
    assert all(result.startswith("!The arguments are wrong: ") for result in refused)
    assert "by: Field required" in refused[2] and "more: " in refused[3]
    assert (raised, good, calls) == ("!That failed: ZeroDivisionError: division by zero", "0.5", [0, 2])


def test_a_plain_function_holds_up_no_other_agent(home):
    both = threading.Barrier(2, timeout=60)

    def meet() -> str:
        both.wait()
        return "Met."

    async def together():
        await asyncio.gather(*(invoke_subagent("scribe", tools=[meet]) for _ in range(2)))

    home.scripts["scribe"] = by_results(use("meet"))
    asyncio.run(together())
    assert [asked.outcomes for asked in home.requests if asked.turn] == [["Met."], ["Met."]]


def test_a_subagent_is_not_given_its_callers_functions(home, invoke):
    invoke(use("Task", subagent_type="scribe", prompt="Write."), header="tools: Task", tools=[height])
    assert home.asked("doer")[0].tools == ["Task", "height"] and home.asked("scribe")[0].tools == []


def test_a_journaled_result_is_not_computed_again(home):
    calls = []

    def ring() -> str:
        calls.append(1)
        return "Rung."

    async def journaled():
        async with Session(Project(home.root)) as session:
            environment = replace(session.in_folder("scribe"), journal=home.root / "journal.jsonl")
            return await invoke_subagent("scribe", tools=[ring], environment=environment)

    home.scripts["scribe"] = by_results(use("ring"), Refuse(402, "billing_error"))
    with pytest.raises(Stopped):
        asyncio.run(journaled())
    home.scripts["scribe"] = by_results(Refuse(400))
    assert asyncio.run(journaled()).ok
    assert calls == [1] and home.requests[-1].outcomes == ["Rung."]


def unhinted(port): ...
def gathering(*ports: str): ...
def opaque(lock: threading.Event): ...
def undefined(port: "Harbour"): ...  # noqa: F821
def Read(path: str): ...
def yielding(port: str):
    yield port


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"tools": [unhinted]}, "'unhinted' cannot be described as a tool: its parameter 'port' has no type hint"),
        ({"tools": [gathering]}, "'ports' cannot be passed by name"),
        ({"tools": [opaque]}, "'opaque' cannot be described as a tool: .*Event"),
        ({"tools": [undefined]}, "'Harbour' is not defined"),
        ({"tools": [yielding]}, "must return"),
        ({"tools": [lambda: 1]}, "has no name that a tool can have"),
        ({"tools": [functools.partial(height, "Hull")]}, "has no name that a tool can have"),
        ({"tools": [height, height]}, "'height' is taken by another function"),
        ({"tools": [Read]}, "'Read' is taken by onetask's own tools"),
        ({"tools": ["Read"]}, "List built-in tools in the prompt"),
        ({"tools": height}, "takes a list of functions"),
        ({"cwd": "nowhere"}, "There is no folder nowhere"),
        ({"on_event": asyncio.sleep}, "not awaited"),
        ({"trust": "no"}, "`trust` is True or False"),
        ({"budget": "2"}, "A budget is a number of dollars"),
    ],
)
def test_a_bad_argument_is_refused_before_any_call(home, arguments, said):
    with pytest.raises(BadInput, match=said):
        asyncio.run(invoke_subagent("scribe", **arguments))
    assert home.requests == []


def test_a_function_that_raises_stop_iteration_is_reported_like_any_other(invoke):
    def first_port() -> str:
        return next(iter([]))

    [outcome] = invoke(use("first_port"), tools=[first_port])
    assert outcome.startswith("!") and "StopIteration" in outcome


def test_tools_work_in_cwd_while_prompts_come_from_the_project(home, invoke, tmp_path):
    (folder := tmp_path / "elsewhere").mkdir()
    uses = use("Write", file_path="a.txt", content="A"), use("Read", file_path=str(home.root / "prompts/doer.md"))
    _, outside = invoke(*uses, header="tools: Read, Write", cwd=folder)
    assert (folder / "a.txt").read_text() == "A" and "outside the working folder" in outside


def test_the_verdicts_of_the_project_around_cwd_are_guarded(home, invoke, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (result,) = invoke(use("Write", file_path="gates/guide/x.md", content="pass"), header="tools: Write", cwd="project")
    assert result.startswith("!You may not write") and not (home.root / "gates").exists()


def test_on_event_is_told_of_warnings_tool_calls_and_costs(invoke):
    events = []
    invoke(use("height", port="Hull"), header="tools: Sextant", tools=[height], on_event=events.append)
    assert [type(event) for event in events] == [Warned, Spent, ToolUsed, Spent]
    assert events[2] == ToolUsed("doer", "height", "Hull")


def test_runs_and_bare_calls_on_one_loop_share_a_limiter_for_each_endpoint(home, monkeypatch):
    used, enter = [], Limiter.enter

    def noted(limiter, *arguments):
        used.append(limiter)
        return enter(limiter, *arguments)

    async def together():
        runs = (Workspace(name).run("guide", brief="Knots.", milestone="m1") for name in "ab")
        await asyncio.gather(*runs, *(invoke_subagent("scribe", model=one) for one in ("haiku", "opus", "openai:any")))

    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setattr(Limiter, "enter", noted)
    asyncio.run(together())
    assert len(used) == 5 and sorted(limiter.name for limiter in set(used)) == ["Anthropic", "the model server"]
