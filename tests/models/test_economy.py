"""Calls through Message Batches, against a server on loopback."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from onetask.errors import BadInput, Stopped
from onetask.events import Notice
from onetask.models import Model, Request, ToolSpec
from onetask.models.batches import require_economy, unread_batches
from onetask.models.gateway import Gateway
from onetask.models.protocol import TooLong, Unacceptable
from support.batches import CANCELED, EXPIRED, HANG_UP, serving_batches
from support.home import EVERYONE, KEY, by_results, first, in_turn, page, wait_until
from support.standin import serving
from support.wire import Refuse, Say, use

MODEL = Model("sonnet", "claude", "claude-sonnet-5-6", {"input": 2, "output": 10})
HALF = (1000 * 2 + 100 * 10) / 2e6
OVERLOADED = Refuse(529, "overloaded_error", "Overloaded")
slow = pytest.mark.slow


def times(*answers):
    """For the server's `before`: these, and then the usual answers."""
    left = iter(answers)
    return lambda *_: next(left, None)


@pytest.fixture
def server(home, monkeypatch):
    home.router.stop()  # these calls go over a real socket
    with serving_batches(home.answer) as batches:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", batches.url)
        yield batches


@pytest.fixture
def desk(home, server, monkeypatch):
    monkeypatch.setattr("onetask.models.batches._QUIET_SECONDS", 0.01)
    monkeypatch.setattr("onetask.models.batches._FIRST_POLL_SECONDS", 0.005)
    monkeypatch.setattr("onetask.models.batches._LAST_POLL_SECONDS", 0.02)
    monkeypatch.setattr("onetask.models.batches._LISTED_SECONDS", 0.05)
    return Desk(home, server)


class Desk:
    """Each `command` stands for a process, and each word for a workspace that makes one call."""

    def __init__(self, home, server):
        self.home, self.server, self.told, self.branches = home, server, [], []
        self.limit, self.patience = None, 5

    @property
    def receipts(self):
        return sorted((self.home.root / ".onetask/economy").glob("*"))

    @property
    def notices(self):
        return [event.text for event in self.told if isinstance(event, Notice)]

    @asynccontextmanager
    async def command(self):
        self.trunk = Gateway(self.told.append, self.home.root, 1, self.patience)
        self.trunk.budget.set(self.limit)
        self.trunk.economize()
        try:
            async with asyncio.timeout(30):
                yield
        finally:
            await self.trunk.close()

    def start(self, word, gateway=None, model=MODEL, **more):
        self.branches.append(gateway := gateway or self.trunk.branch(lambda event: None))
        opening = [{"role": "user", "content": [{"type": "text", "text": f"ITEM={word}"}]}]
        request = replace(Request(model.id, "ROLE=doer", opening, 8000), **more)
        return asyncio.create_task(gateway.call(model, request, word, print, self.home.root / f"{word}.jsonl"))

    def ask(self, *words, **more):
        """Each one's reply, or its error."""

        async def command():
            async with self.command():
                return await asyncio.gather(*(self.start(word, **more) for word in words), return_exceptions=True)

        return asyncio.run(command())

    def interrupt(self, *words):
        """Ctrl-C, once they are submitted."""

        async def command():
            async with self.command():
                calls = [self.start(word) for word in words]
                await until(lambda: any(text.startswith("Submitted") for text in self.notices))
                for call in calls:
                    call.cancel()
                await asyncio.wait(calls)

        self.server.is_held = lambda batch: True
        asyncio.run(command())
        self.server.is_held = lambda batch: False

    def forget_the_id(self):
        """As a crash during the POST leaves it."""
        self.receipts[0].write_text(json.dumps({**json.loads(self.receipts[0].read_text()), "id": None}))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.002)


def words(replies):
    return [reply.text.split("\n")[2] for reply in replies]


def test_calls_share_a_batch_at_half_price_and_twins_each_get_a_reply(desk, server):
    replies = desk.ask("a", "b", "b")
    assert words(replies) == ["Version 1 by doer a.", "Version 1 by doer b.", "Version 2 by doer b."]
    assert [reply.usage.usd for reply in replies] == [HALF] * 3
    assert server.seen == ["create", "retrieve", "results"] and desk.receipts == []
    assert desk.notices == ["Submitted batch msgbatch_1 of 3 calls", "Read batch msgbatch_1 of 3 calls: 3 succeeded"]


def test_a_run_that_would_not_pick_a_batch_up_says_so(desk, home):
    desk.interrupt("a")
    home.run("--budget", "0", exits=4)
    assert "Only `agents batch --economy` picks up the 1 set of calls" in home.err


def test_an_interrupted_batch_is_picked_up_and_no_result_is_used_twice(desk, server, home):
    desk.interrupt("a", "b")
    kept = desk.receipts[0].read_text()
    assert unread_batches(home.root) == 1 and "ITEM" not in kept and KEY not in kept
    assert (home.root / ".onetask/.gitignore").exists()
    assert words(desk.ask("a")) == ["Version 1 by doer a."] and server.sizes == [2]
    assert "Picked up batch msgbatch_1 of 2 calls, which was submitted earlier" in desk.notices
    assert unread_batches(home.root) == 0
    assert words(desk.ask("a", "b")) == ["Version 2 by doer a.", "Version 1 by doer b."]
    assert server.sizes == [2, 1] and desk.receipts == []


def test_a_batch_whose_answer_was_lost_is_found_among_others_whatever_the_clock_says(desk, server):
    def hang_up(batch):
        server.add([], [{"custom_id": "theirs", "result": {"type": EXPIRED}}])
        return HANG_UP

    server.after_create, server.page, server.clock_ahead = hang_up, 1, -7200
    assert words(desk.ask("a")) == ["Version 1 by doer a."]
    assert server.seen.count("create") == 1 and server.seen.count("results") == 2


def test_each_result_is_sorted_as_a_plain_call_would_be(desk, home):
    home.scripts = {
        "doer long": first(Refuse(400, "invalid_request_error", "prompt is too long: 20 tokens > 10 maximum")),
        "doer bad": first(Refuse(400, "invalid_request_error", f"no {KEY}")),
        "doer poor": first(Refuse(402, "billing_error", "No credit")),
        "doer late": in_turn(EXPIRED, OVERLOADED, Say("At last.")),
        "doer never": lambda asked, number: EXPIRED,
        "doer off": first(CANCELED),
    }
    long, bad, poor, late, never, off = desk.ask("long", "bad", "poor", "late", "never", "off")
    assert isinstance(long, TooLong) and long.window == 10
    assert isinstance(bad, Unacceptable) and KEY not in str(bad)
    assert (late.text, late.usage.usd) == ("At last.", HALF) and home.counts["doer never"] == 3
    assert [one.reason for one in (poor, never, off)] == ["billing", "api_interrupted", "api_interrupted"]
    assert [one.fatal_error for one in desk.branches] == [None, None, poor, None, None, None]
    assert [bool(one.halted_by) for one in desk.branches] == [False, False, True, False, True, True]


def test_calls_are_held_back_while_their_estimates_would_pass_the_budget(desk, server):
    desk.limit = 0.0415  # four cents are set aside for each
    assert len(words(desk.ask(*"abcd"))) == 4 and server.sizes == [2, 1, 1]
    assert "Holding back 2 calls until it is known what the budget has left" in desk.notices


def test_a_call_that_is_held_back_stops_once_others_have_spent_the_budget(desk, server):
    desk.limit = HALF + 0.0001
    sent, unsent = desk.ask("a", "b")
    assert sent.usage.usd == HALF and unsent.reason == "budget" and server.sizes == [1]


def test_a_halt_stops_unsent_calls_at_once_and_submitted_ones_are_awaited(desk, server):
    async def command():
        async with desk.command():
            gateway = desk.trunk.branch(print)
            gateway.budget.set(0.03)  # a workspace's own, with room for one estimate
            sent, unsent = desk.start("a", gateway), desk.start("b", gateway)
            await until(lambda: server.stored)
            stop = gateway.halt(Stopped("billing", "Elsewhere."))
            assert await asyncio.gather(unsent, desk.start("c", gateway), return_exceptions=True) == [stop, stop]
            assert not sent.done() and gateway.fatal_error is None and gateway.is_economy
            server.is_held = lambda batch: False
            assert (await sent).usage.usd == HALF

    server.is_held = lambda batch: True
    asyncio.run(command())
    assert server.sizes == [1]


def test_only_the_shared_opening_is_marked_and_a_search_costs_in_full(desk, home):
    def turn(role, *texts):
        return {"role": role, "content": [{"type": "text", "text": text} for text in texts]}

    home.scripts["doer"] = first(Say("Found\u2028it.", served=[({"type": "web_search_tool_result"}, [])]))
    messages = [turn("user", "shared", "lasting", "own \ud83d"), turn("assistant", "Hm."), turn("user", "More.")]
    (reply,) = desk.ask("a", messages=messages, tools=[ToolSpec("Read", "", {})], shared_blocks=1, lasting_blocks=2)
    body = home.requests[0].body
    assert json.dumps(body).count("cache_control") == 2
    assert "cache_control" in body["system"][0] and "cache_control" in body["messages"][0]["content"][0]
    assert (reply.text, reply.usage.usd) == ("Found\u2028it.", HALF + 0.01)


@pytest.mark.parametrize("model", [Model("m", "openai", "m"), replace(MODEL, cloud="bedrock")])
def test_only_claude_on_its_own_api_can_economize(model):
    require_economy(replace(MODEL, endpoint="MINE"))
    with pytest.raises(BadInput, match="leave out --economy"):
        require_economy(model)


@pytest.mark.parametrize("text", ["", "[]", '{"at": "2999-01-01T00:00:00Z", "endpoint": "A", "ids": [1]}'])
def test_a_damaged_receipt_is_named_until_it_is_too_old_to_matter(tmp_path, text):
    (path := tmp_path / ".onetask/economy/x.json").parent.mkdir(parents=True)
    path.write_text(text)
    with pytest.raises(BadInput, match=r"^\.onetask/economy/x\.json: .* damaged\. Delete the file"):
        Gateway(print, tmp_path, 1, 1).economize()
    assert unread_batches(tmp_path) == 1
    os.utime(path, (0, time.time() - 30 * 24 * 3600))
    Gateway(print, tmp_path, 1, 1).economize()
    assert not path.exists()


@slow
def test_the_sdk_is_not_imported_to_look_for_batches():
    script = "import sys, onetask.models.batches, onetask.models.gateway; assert 'anthropic' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


@slow
@pytest.mark.parametrize("has_arrived", [True, False])
def test_a_receipt_with_no_id_is_settled_by_the_list_of_batches(desk, server, has_arrived):
    desk.interrupt("a", "b")
    desk.forget_the_id()
    server.stored = server.stored[:has_arrived]
    server.is_held = lambda batch: server.seen.count("list") < 8 and has_arrived
    assert words(desk.ask("a", "b")) == [f"Version {2 - has_arrived} by doer {word}." for word in "ab"]
    assert server.sizes == [2] and desk.receipts == []


@slow
def test_a_reply_that_was_fetched_and_not_yet_journaled_is_picked_up(desk, server):
    async def command():
        async with desk.command():
            await desk.start("a")
            return desk.receipts[0], desk.receipts[0].read_bytes()

    path, at_the_crash = asyncio.run(command())
    path.write_bytes(at_the_crash)
    assert words(desk.ask("a")) == ["Version 1 by doer a."] and server.sizes == [1]


@slow
@pytest.mark.parametrize("result", [CANCELED, EXPIRED, Refuse(402, "billing_error")])
def test_what_failed_in_an_earlier_command_is_sent_again(desk, home, result):
    home.scripts["doer a"] = first(result)
    desk.interrupt("a", "b")
    assert words(desk.ask("a", "b")) == ["Version 2 by doer a.", "Version 1 by doer b."]


@slow
def test_faults_of_every_route_are_borne(desk, server):
    server.before = {
        "create": times(OVERLOADED, Refuse(429), Refuse(500), HANG_UP),
        "list": times(OVERLOADED, b"<html>"),
        "retrieve": times(HANG_UP, OVERLOADED, b"<html>"),
        "results": times(b"\n", b'{"custom_id": "', HANG_UP),
    }
    server.results_at = "http://127.0.0.1:9"
    assert words(desk.ask("a", "b")) == ["Version 1 by doer a.", "Version 1 by doer b."]
    assert server.sizes == [2] and desk.receipts == []


@slow
@pytest.mark.parametrize("route", ["create", "retrieve"])
def test_an_outage_past_the_patience_stops_the_work_and_loses_nothing(desk, server, home, route):
    desk.patience, server.before = 0.1, {route: lambda: OVERLOADED}
    (stop,) = desk.ask("a")
    assert stop.reason == "api_interrupted" and "--patience" in str(stop) and desk.branches[0].fatal_error is None
    assert unread_batches(home.root) == (route == "retrieve")
    server.before = {}
    assert words(desk.ask("a")) == ["Version 1 by doer a."] and server.sizes == [1]


@slow
@pytest.mark.parametrize(
    ("refusal", "said"),
    [(Refuse(402), "want of credit"), (Refuse(401), "ANTHROPIC_API_KEY"), (Refuse(404), "leave out --economy")],
)
def test_a_refusal_that_every_batch_would_meet_halts_at_once(desk, server, refusal, said):
    server.before["create"] = lambda: refusal
    errors = desk.ask("a", "b")
    assert errors == [one.fatal_error for one in desk.branches] and said in str(errors[0])
    assert server.seen == ["create"] and desk.receipts == []


@slow
def test_a_batch_of_another_account_is_not_bought_again(desk, server):
    desk.interrupt("a")
    server.stored.clear()
    (error,) = desk.ask("a")
    assert isinstance(error, BadInput) and desk.receipts[0].name in str(error) and not server.stored


@slow
def test_batches_keep_to_the_limits_and_one_that_is_refused_is_halved(desk, server, monkeypatch):
    async def command():
        async with desk.command():
            calls = [*map(desk.start, "abc"), desk.start("d", system="x" * 2000)]
            return await asyncio.gather(*calls, return_exceptions=True)

    server.most_bytes = 1500
    *replies, error = asyncio.run(command())
    assert len(words(replies)) == 3 and isinstance(error, TooLong) and server.sizes == [2, 1]
    monkeypatch.setattr("onetask.models.batches._MOST_REQUESTS", 3)
    desk.ask(*"abcd")
    monkeypatch.setattr("onetask.models.batches._MOST_BYTES", 600)
    desk.ask(*"abcd")
    assert server.sizes[2:] == [3, 1, 2, 2]


@slow
def test_each_endpoint_has_batches_of_its_own(desk, server, home, monkeypatch):
    async def command():
        async with desk.command():
            await asyncio.gather(desk.start("a"), desk.start("b", model=replace(MODEL, endpoint="MINE")))

    with serving_batches(home.answer) as mine:
        monkeypatch.setenv("MINE_BASE_URL", mine.url)
        monkeypatch.setenv("MINE_API_KEY", "my-own-key")
        asyncio.run(command())
    assert server.sizes == mine.sizes == [1]
    assert KEY not in str(home.asked("doer b")[0].headers)


@slow
def test_a_busy_loop_does_not_cut_the_gathering_short(desk, server):
    async def command():
        async with desk.command():
            calls = []
            for word in "abc":
                calls.append(desk.start(word))
                for _ in range(3):
                    await asyncio.sleep(0)
                    time.sleep(0.11)
            await asyncio.gather(*calls)

    asyncio.run(command())
    assert server.sizes == [3]


# Through the command

BATCH = ("batch", "guide", "briefs", "--json")
EAGER = "from onetask import cli; from onetask.models import batches; batches._FIRST_POLL_SECONDS = 0.05; cli.main()"
NAMES = ("bends", "hitches", "loops")


@pytest.fixture
def briefs(home):
    for name in NAMES:
        home.write(f"briefs/{name}.md", f"A guide to {name}.\n")
    home.scripts["scribe"] = lambda asked, number: page(f"By {asked.who}, on {[n for n in NAMES if n in asked.text]}.")


def rows_of(out):
    return [(one["state"], one["calls"], round(one["usd"], 6)) for one in json.loads(out)["workspaces"]]


def files_of(home):
    paths = (path for name in NAMES for path in (home.root / "workspaces" / name).rglob("*") if path.is_file())
    return {path.relative_to(home.root).as_posix(): path.read_text() for path in paths}


def test_a_batch_in_economy_costs_half(desk, server, home, briefs):
    assert home.agents(*BATCH, "--economy") == sorted(EVERYONE * 3)
    assert rows_of(home.out) == [("done", 6, round(6 * HALF, 6))] * 3
    assert set(server.seen) == {"create", "retrieve", "results"} and desk.receipts == []
    assert "Submitted batch msgbatch_1 of" in home.err
    assert home.agents(*BATCH, "--economy") == []


@slow
def test_economy_makes_the_same_files_and_keeps_to_the_budget(desk, home, briefs, monkeypatch):
    home.agents(*BATCH, "--economy", "--budget", "0.01", exits=4)
    assert desk.server.sizes == [1] * 7 and sum(usd for _, _, usd in rows_of(home.out)) == pytest.approx(7 * HALF)
    assert len(home.agents(*BATCH, "--economy", "--budget", "5")) == 11
    thrifty = files_of(home)
    subprocess.run(["rm", "-r", "workspaces", "gates", "comments", ".onetask"], cwd=home.root, check=True)
    with serving(home.answer) as url:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        home.agents(*BATCH)
    assert rows_of(home.out) == [("done", 6, round(12 * HALF, 6))] * 3
    assert files_of(home) == thrifty and "workspaces/loops/pages/p2.md" in thrifty


@slow
def test_a_price_that_is_given_later_is_halved_for_calls_made_in_economy(desk, home, briefs):
    home.agents(*BATCH, "--economy", "--model", "claude-new", "--milestone", "m1")
    home.write("prompts/models.yaml", "claude-new: {price: {input: 2, output: 10}}")
    home.agents(*BATCH, "--economy", "--model", "claude-new")
    assert rows_of(home.out) == [("done", 6, round(6 * HALF, 6))] * 3


@slow
def test_failed_results_hold_back_only_their_workspace(desk, home, briefs):
    home.scripts["lister"] = lambda asked, number: EXPIRED if "bends" in asked.text or number == 2 else None
    home.agents(*BATCH, "--economy", exits=4)
    assert [state for state, _, _ in rows_of(home.out)] == ["stopped", "done", "done"]
    del home.scripts["lister"]
    assert home.agents(*BATCH, "--economy") == EVERYONE


@slow
@pytest.mark.parametrize(
    ("moment", "how"), [("waiting", signal.SIGKILL), ("waiting", signal.SIGINT), ("posting", signal.SIGKILL)]
)
def test_a_killed_command_picks_up_its_batch_and_pays_for_nothing_twice(desk, server, home, briefs, moment, how):
    """It dies at the third batch, which has the second turn of every page's tool loop."""
    home.write("prompts/scribe.md", "---\ntools: Write\n---\nROLE=scribe\n")
    home.scripts["scribe"] = by_results(
        lambda asked: use("Write", file_path=f"pages/{asked.who.split()[1]}.md", content="## Steps\n\nTie é.\n")
    )
    is_dead = threading.Event()
    server.is_held = lambda batch: batch.id == "msgbatch_3" and not is_dead.is_set()
    server.after_create = lambda batch: moment == "posting" and server.is_held(batch) and is_dead.wait(60) and HANG_UP
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    home.processes.append(process := subprocess.Popen([sys.executable, "-c", EAGER, *BATCH, "--economy"], **streams))
    wait_until(lambda: len(server.stored) == 3 and (moment == "posting" or server.seen[-1] == "retrieve"))
    process.send_signal(how)
    assert b"Traceback" not in process.communicate(timeout=30)[1]
    is_dead.set()
    assert server.sizes == [3, 6, 6] and unread_batches(home.root) == 1
    assert (json.loads(desk.receipts[0].read_text())["id"] is None) == (moment == "posting")

    assert home.agents(*BATCH, "--economy") == sorted(["critic p1", "critic p2", "editor"] * 3)
    assert rows_of(home.out) == [("done", 8, round(8 * HALF, 6))] * 3
    assert home.err.count("Picked up") == 1 and desk.receipts == []
