"""The Python API, as a program uses it."""

import asyncio
import json
import math
import os
import threading
from pathlib import Path

import pytest

import onetask
from onetask import BadInput, Consent, MissingRequirement, Stopped, Workspace, events
from onetask.engine.run import RunLock
from support.home import EVERYONE, FLOW, P1_FILE, failing, first, pages
from support.wire import Refuse, Say

BRIEF = "A guide to knots."


@pytest.fixture
def guide(home, tmp_path, monkeypatch):
    """The sample workspace, used from a folder that is not its project."""
    (elsewhere := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(elsewhere)
    yield Workspace("guide", project=home.root)
    assert Path.cwd() == elsewhere and not list(elsewhere.iterdir())


def run(workspace, workflow="guide", **arguments):
    return asyncio.run(workspace.run(workflow, **arguments))


def callers(home, since=0):
    return sorted(asked.who for asked in home.requests[since:])


def with_sign_off(home):
    home.write(FLOW, home.read(FLOW) + "      human: always\n")


def test_every_public_name_can_be_imported():
    assert all(getattr(onetask, name) for name in onetask.__all__)
    assert not hasattr(onetask, "Snapshot")


def test_a_run_says_what_it_made_and_cost_and_the_next_buys_nothing(home, guide):
    result = run(guide)
    assert (result.state, result.exit_code, result.waiting, result.error) == ("done", 0, [], None)
    assert callers(home) == EVERYONE and result.calls == 6 and result.usage.usd > 0
    assert sorted(result.written) == ["pages.yaml", "pages/p1.md", "pages/p2.md"]

    again = run(guide, None)
    assert (again.state, again.calls, again.usage.usd, again.written) == ("done", 0, 0, [])
    assert guide.status().usage == result.usage and guide.last_result is again


def test_a_run_stops_at_its_milestone_or_for_review(home, guide):
    result = run(guide, review=True)
    assert (result.state, result.exit_code, result.paused_after) == ("paused", 3, "m1")
    assert run(guide, milestone="m1").state == "done" and callers(home) == ["lister"]
    assert (guide.status().state, guide.status().milestone) == ("due", "m2")


def test_decisions_work_inside_a_running_event_loop(home, guide):
    with_sign_off(home)

    async def review():
        result = await guide.run("guide")
        (waiting,) = result.waiting
        assert (result.state, waiting.name, waiting.address) == ("paused", "whole-review", "guide/whole-review")
        assert (home.root / waiting.read).is_file() and "approve guide/whole-review" in waiting.commands

        guide.reject(waiting, "Add a warning.", files=[Path("pages/p1.md")])
        guide.comment("pages/p2.md", "Name the rope.")
        assert sorted((await guide.run()).written) == ["pages/p1.md", "pages/p2.md"]
        guide.approve(waiting, None)
        return await guide.run(only=None, redo=None, sources=None)

    assert asyncio.run(review()).state == "done"
    assert "Add a warning." in home.asked("scribe p1")[-1].text and "Name the rope." in home.asked("scribe p2")[-1].text
    assert {entry.name: entry.state for entry in guide.status().entries}["whole-review"] == "approved"


def test_a_gate_whose_item_has_a_dot_is_not_taken_for_a_file(home, guide):
    home.scripts["lister"] = lambda asked, number: pages("1.2")
    run(guide)
    guide.comment("page-review/1.2", "Be strict.")
    guide.approve("page-review/1.2")
    assert home.gate("guide/page-review/1.2")["status"] == "approved"


def test_a_file_that_fails_its_checks_can_be_waived(home, guide):
    home.scripts["scribe p1"] = lambda asked, number: Say(f"No steps, {number}.")
    (waiting,) = run(guide).waiting
    assert waiting.name == "page/p1" and "Steps" in waiting.problems[0]
    guide.waive(P1_FILE, "It needs none.")
    assert run(guide).state == "done"


@pytest.mark.parametrize("name", ["nowhere", "pages/p9.md", "../guide.record.jsonl", "{root}/prompts/lister.md", ""])
def test_a_decision_on_something_that_is_not_there_is_refused(home, guide, name):
    run(guide, milestone="m1")
    for decide in (guide.approve, guide.comment, guide.reject, guide.waive):
        with pytest.raises(BadInput):
            decide(name.format(root=home.root), "A note.")
    assert not (home.root / "comments").exists()


def test_an_argument_of_the_wrong_kind_is_bad_input(home, guide):
    run(guide)
    for mistake in (
        lambda: Workspace(Path("guide"), home.root),
        lambda: guide.approve(None),
        lambda: guide.reject("whole-review", None),
        lambda: guide.comment("pages/p1.md", ["A note."]),
    ):
        with pytest.raises(BadInput):
            mistake()


def test_a_gate_that_fails_for_good_fails_the_run(home, guide):
    home.edit(FLOW, "rounds: 2", "rounds: 2\n      human: never")
    home.scripts["critic p1"] = failing
    result = run(guide)
    assert (result.state, result.exit_code, result.error) == ("failed", 1, None) and result.waiting[0].has_failed


def test_a_broken_unit_fails_the_run_as_bad_input(home, guide):
    run(guide, milestone="m1")
    home.edit(FLOW, "item.title", "item.nothing")
    home.edit("prompts/schemas/pages.yaml", "title: {type", "nothing: {type: string}\n        title: {type")
    result = run(guide, keep=True)
    assert (result.state, result.exit_code) == ("failed", 2) and "nothing" in result.waiting[0].reason


def test_a_budget_stops_the_run_with_a_remedy_that_names_no_flag(home, guide):
    heard = []
    result = run(guide, budget=0.003, on_event=heard.append)
    assert (result.state, result.exit_code) == ("stopped", 4) and isinstance(result.error, Stopped)
    assert result.calls == 1 and result.error.remedy.action == "raise_budget"
    assert "--budget" in str(result.error) and "--" not in result.error.in_plain_words
    assert heard[-1] == events.Ended("stopped", 4, result.error.message, result.error.remedy)
    assert run(guide, budget=math.inf).state == "done" and callers(home) == EVERYONE


def test_the_default_budget_holds_when_none_is_given(home, guide, monkeypatch):
    monkeypatch.setattr("onetask.project.limits.DEFAULT_DOLLARS", 0.005)
    result = run(guide)
    assert result.state == "stopped" and "default budget" in result.error.message


def test_a_refused_key_ends_the_run_with_its_error(home, guide):
    home.scripts["scribe"] = lambda asked, number: Refuse(401, "authentication_error", "invalid x-api-key")
    result = run(guide)
    assert (result.state, result.exit_code, result.written) == ("failed", 2, ["pages.yaml"])
    assert isinstance(result.error, BadInput)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"milestone": "m9"}, "no milestone 'm9'"),
        ({"budget": -1}, "0 or more"),
        ({"budget": math.nan}, "0 or more"),
        ({"budget": "2"}, "number of dollars"),
        ({"jobs": 0}, "1 or more"),
        ({"patience": None}, "number of seconds"),
        ({"only": [1]}, "list of names"),
        ({"sources": 3}, "list of names"),
        ({"options": ["length"]}, "a dictionary"),
        ({"brief": b"Knots."}, "text or a path"),
        ({"consent": True}, "must be a Consent"),
        ({"model": "sonet"}, "Did you mean 'sonnet'"),
        ({"options": {"lenght": 3}}, "Did you mean 'length'"),
        ({"options": {"length": "long"}}, "like its default"),
        ({"options": {"length": [3]}}, "must be text"),
        ({"only": "pgae"}, "Did you mean 'page'"),
        ({"brief": " "}, "brief is empty"),
        ({"brief": Path("missing.md")}, "missing.md"),
        ({"brief": "brief.md"}, "pass it as a Path"),
        ({"brief": None}, "no brief"),
        ({"workflow": None}, "workflow must be named"),
    ],
)
def test_a_mistake_is_raised_before_anything_is_written(home, arguments, said):
    home.write(FLOW, "options: {length: 2}\n" + home.read(FLOW))
    heard = []
    with pytest.raises(BadInput, match=said):
        run(Workspace("other", home.root), **{"brief": BRIEF, "on_event": heard.append, **arguments})
    assert not home.requests and not (home.root / "workspaces/other").exists()
    assert (heard[-1].state, heard[-1].exit_code) == ("failed", 2)


def test_a_missing_key_is_a_missing_requirement_only_if_there_is_work(home, guide, monkeypatch):
    run(guide, milestone="m1")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert run(guide, milestone="m1").state == "done"
    with pytest.raises(MissingRequirement, match="ANTHROPIC_API_KEY"):
        run(guide)


def test_a_projects_files_grant_nothing_without_consent(home, guide):
    home.edit(FLOW, "- sections: [Steps]", '- run: "true"\n      network: true')
    with pytest.raises(MissingRequirement, match="consent"):
        run(guide)
    with pytest.raises(MissingRequirement, match="consent"):
        run(guide, ask_consent=lambda permissions: "no")
    with pytest.raises(BadInput, match="not awaited"):
        run(guide, ask_consent=asyncio.sleep)
    assert not home.requests and run(guide, consent=Consent(trust=True)).state == "done"


def test_a_brief_sources_and_options_are_handed_in_and_remembered(home, tmp_path):
    home.write(FLOW, "options: {length: 2}\n" + home.read(FLOW))
    home.edit(FLOW, "reads: [brief.md]", 'reads: [brief.md, sources/]\n      task: "Length {{ length + 1 }}."')
    (brief := tmp_path / "brief.txt").write_text("A guide to sails.")
    (source := tmp_path / "notes.txt").write_text("Mind the boom.")
    sails = Workspace("sails", home.root)
    run(sails, brief=brief, sources=[source], options={"length": "7"}, model="haiku", milestone="m1")
    assert all(one in home.requests[0].text for one in ("A guide to sails.", "Mind the boom.", "Length 8."))
    assert run(sails, None, milestone="m1").calls == 0


@pytest.mark.parametrize("brief", ["Knots.\r\nAnd hitches.\r\n", "\ufeffKnots.", "\n  Knots. \n\n", "Kn\udcffots."])
def test_the_same_brief_can_be_passed_again_however_it_is_written(home, brief):
    knots = Workspace("knots", home.root)
    assert [run(knots, brief=brief, milestone="m1").calls for _ in range(2)] == [1, 0]


def test_a_plan_estimates_the_work_and_writes_nothing(home):
    before = set(home.root.rglob("*"))
    sails = Workspace("sails", home.root)
    plan = sails.plan("guide", brief="A guide to sails.", milestone="m1")
    assert (plan.state, plan.forecast.due.calls, plan.entries[0].state) == ("due", 1, "to write")
    assert set(home.root.rglob("*")) == before

    sails.store(plan)
    assert not home.requests and sails.status().state == "due" and run(sails, None).state == "done"


def test_none_for_on_event_drops_the_events_of_a_plan(guide):
    run(guide)
    assert guide.plan(keep=True, on_event=None).kept == []


def test_only_redo_and_keep_choose_what_is_done(home, guide):
    run(guide)
    assert run(guide, only="page/p1", redo=["page/p1"]).written == ["pages/p1.md"]
    run(guide)
    home.write("workspaces/guide/brief.md", "A guide to hitches.\n")
    assert run(guide, keep=True).calls == 0 and guide.status().state == "done"


@pytest.mark.parametrize(("answer", "state"), [("no", "paused"), ("keep", "done")])
def test_the_caller_is_asked_before_much_is_redone(home, guide, answer, state):
    home.scripts["lister"] = lambda asked, number: pages("p1", "p2", "p3", "p4", "p5")
    run(guide)
    home.write("workspaces/guide/brief.md", "A guide to hitches.\n")
    asked = []
    result = run(guide, confirm=lambda forecast, can_keep: asked.append((forecast.finished.calls, can_keep)) or answer)
    assert (result.state, result.calls, result.was_declined) == (state, 0, answer == "no") and asked == [(12, True)]


def test_printed_events_read_well(home, guide, capsys):
    run(guide, milestone="m1", on_event=print)
    said = capsys.readouterr().out.splitlines()
    assert said[:2] == ["m1: 0 of 1 closed", "list: writing"] and said[-2:] == ["m1: 1 of 1 closed", "done"]
    assert any(line.startswith("list: spent ") for line in said)


def test_a_fault_in_on_event_stops_the_run_and_loses_nothing(home, guide):
    def hear(event):
        if isinstance(event, events.Spent):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run(guide, on_event=hear)
    assert callers(home) == ["lister"]
    assert run(guide).state == "done" and callers(home) == EVERYONE


def test_cancelling_at_any_event_frees_the_lock_and_loses_nothing_that_was_paid_for(home):
    home.scripts["lister"] = lambda asked, number: pages("p1")

    async def cancel_then_finish(workspace, moment):
        heard = []

        def hear(event):
            heard.append(event)
            if len(heard) == moment:
                task.cancel()

        task = asyncio.create_task(workspace.run("guide", brief=BRIEF, on_event=hear))
        await asyncio.wait([task])
        assert task.cancelled() and heard[-1] == events.Ended("stopped", 130)
        assert not workspace.is_running and asyncio.all_tasks() == {asyncio.current_task()}
        stopped, rest = workspace.last_result, await workspace.run()
        assert (stopped.state, rest.state, stopped.calls + rest.calls) == ("stopped", "done", 4)

    for moment in range(1, 14, 2):
        asyncio.run(cancel_then_finish(Workspace(f"w{moment}", home.root), moment))


def test_cancelling_while_the_lock_is_being_taken_leaves_it_free(home, guide):
    async def cancel_at_once():
        task = asyncio.create_task(guide.run("guide"))
        await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert asyncio.run(cancel_at_once()) and not home.requests and guide.last_result is None
    assert not guide.is_running and run(guide).state == "done"


def test_a_second_run_of_one_workspace_is_refused_without_holding_up_the_loop(home, guide):
    ticks = []

    async def both():
        (lock := RunLock(guide.paths)).acquire()
        second = asyncio.create_task(guide.run("guide"))
        while not second.done():
            ticks.append(await asyncio.sleep(0.01))
        lock.release()
        return second.exception()

    refusal = asyncio.run(both())
    assert (refusal.remedy.action, refusal.remedy.command) == ("wait", "status guide")
    assert len(ticks) > 3 and "agents" not in refusal.in_plain_words and not home.requests


def test_settings_that_were_read_before_the_lock_never_replace_newer_ones(home, guide, monkeypatch):
    run(guide)
    stale = guide.plan()
    acquire = RunLock.acquire

    def after_another_run(lock):
        monkeypatch.setattr(RunLock, "acquire", acquire)
        run(Workspace("guide", home.root), model="haiku", budget=1)
        acquire(lock)

    monkeypatch.setattr(RunLock, "acquire", after_another_run)
    with pytest.raises(BadInput, match="just changed the settings"):
        run(guide)
    with pytest.raises(BadInput, match="just changed the settings"):
        guide.store(stale)
    settings = guide.status().snapshot.settings
    assert (settings.model, settings.budget, run(guide).calls) == ("haiku", 1, 0)


def test_runs_of_two_projects_share_one_loop_and_keep_their_own_events_and_budgets(home, guide, tmp_path):
    other = type(home)(tmp_path / "other")
    heard, environment = {name: [] for name in "abc"}, dict(os.environ)

    def listener(name):
        return lambda event: heard[name].append((event, threading.get_ident()))

    async def together():
        return await asyncio.gather(
            guide.run("guide", on_event=listener("a")),
            Workspace("guide", other.root).run("guide", on_event=listener("b")),
            Workspace("poor", home.root).run("guide", brief=BRIEF, budget=0.003, on_event=listener("c")),
        )

    results = asyncio.run(together())
    assert [result.state for result in results] == ["done", "done", "stopped"] and dict(os.environ) == environment
    for result, told in zip(results, heard.values(), strict=True):
        assert sum(isinstance(event, events.Spent) for event, _ in told) == result.calls
        assert {thread for _, thread in told} == {threading.get_ident()}


def test_runs_on_one_loop_share_the_providers_limit(home, guide):
    home.scripts["lister"] = first(Refuse(429, "rate_limit_error", "Slow down.", {"retry-after": "1"}))
    heard = []

    async def one_after_the_others_refusal():
        refused = asyncio.Event()
        hear = lambda event: isinstance(event, events.Retrying) and refused.set()  # noqa: E731
        task = asyncio.create_task(guide.run("guide", milestone="m1", on_event=hear))
        await refused.wait()
        await Workspace("late", home.root).run("guide", brief=BRIEF, milestone="m1", on_event=heard.append)
        await task

    asyncio.run(one_after_the_others_refusal())
    assert any(isinstance(event, events.Throttled) for event in heard)


def test_a_result_is_plain_data(home, guide):
    with_sign_off(home)
    data = json.loads(json.dumps(run(guide).as_data()))
    assert (data["state"], data["exit_code"], data["calls"], data["error"]) == ("paused", 3, 6, None)
    assert data["waiting"][0]["name"] == "whole-review" and data["usage"]["usd"] > 0
