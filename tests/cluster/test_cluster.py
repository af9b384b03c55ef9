"""Batches, evals and studies on workers, with a real Temporal server."""

import asyncio
import base64
import json
import os
import re
import shutil
import signal
import threading
import time
from collections import Counter
from contextlib import suppress

import pytest

from benchmarks import temporal
from support.app import Crew, counter
from support.chaos_forks import Forker
from support.home import FLOW, KEY, REPOSITORY, Home, bash, by_results, long_sleep, processes_with, wait_until
from support.library import files_of, journaled, mark_of, of, shelve, steady
from support.standin import serving
from support.wire import Refuse, Say, verdict

pytestmark = pytest.mark.slow
FREE_REPLIES = "sonnet: {price: {input: 3, output: 0}}"  # so that a first estimate is not many times a call
CALL = 0.003


@pytest.fixture(scope="module")
def address():
    with temporal.server() as found:
        yield found


@pytest.fixture(scope="module")
def forker(tmp_path_factory):
    forker = Forker(tmp_path_factory.mktemp("forker"), hash_seed=0)
    yield forker
    forker.close()


class Process:
    """`agents` in a process of its own, which is forked so that it need not import anything."""

    def __init__(self, forker, words, root, logs, env):
        self.forker, self.logs = forker, logs
        for ending in (".out", ".err"):
            logs.with_suffix(ending).touch()
        self.pid = forker.start(arguments=words, root=str(root), logs=str(logs), env=env, fault=None, most_bytes=2**40)

    @property
    def code(self):
        return self.forker.poll(self.pid)

    @property
    def err(self):
        return self.logs.with_suffix(".err").read_text()

    def send(self, number):
        self.forker.send(self.pid, number)

    def end(self, number=signal.SIGKILL):
        self.send(number)
        wait_until(lambda: self.code is not None)


class Farm:
    """Workers and commands. Each worker has a key of its own, by which the model knows it, and a command has none.

    A busy machine can make a live worker miss its heartbeats, so they are given an hour. `silence` stands for the
    end of that hour.
    """

    def __init__(self, home, address, url, forker):
        self.home, self.address, self.url, self.forker = home, address, url, forker
        self.workers, self.processes, self.silent = {}, [], set()
        self.takeover = "3600"

    def hire(self, *names, flags=("--at-once", "2"), key=True):
        for name in names:
            self.workers[name] = self.spawn(["worker", *flags], f"{KEY}-{name}" if key else "")
        wait_until(lambda: all("Working for" in self.workers[name].err for name in names))

    def spawn(self, words, key=""):
        own = {name: os.environ[name] for name in ("HOME", "XDG_CACHE_HOME")}
        env = {**own, "ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": key}
        logs = self.home.root.parent / f"process-{len(self.processes)}"
        self.processes.append(Process(self.forker, [*words, "--temporal", self.address], self.home.root, logs, env))
        return self.processes[-1]

    def start(self, *words):
        return self.spawn([*words, "--takeover", self.takeover])

    def silence(self, name, how):
        """Kills or freezes a worker, and has Temporal give up on whatever it holds."""
        worker = self.workers[name]
        worker.end() if how == signal.SIGKILL else worker.send(how)
        self.silent.add(str(worker.pid))

    def finish(self, process, exits=0):
        asyncio.run(self._wait_for(process))
        self.out, self.err = process.logs.with_suffix(".out").read_text(), process.err
        assert process.code == exits, f"{self.out}\n{self.err}\n{[worker.err for worker in self.workers.values()]}"

    def batch(self, *flags, exits=0):
        self.finish(self.start("batch", "guide", "briefs", *flags), exits)

    async def _wait_for(self, process):
        from temporalio.client import Client
        from temporalio.service import RPCError

        client, deadline = await Client.connect(self.address), time.monotonic() + 300
        while process.code is None and time.monotonic() < deadline:
            for job in self.home.root.glob(".onetask/cluster/commands/*/*/*.json") if self.silent else ():
                with suppress(RPCError):  # it has not begun, or has just ended
                    await self._fail_if_silent(client, f"{self.home.read('.onetask/cluster/queue')}-{job.stem}")
            await asyncio.sleep(0.2 if self.silent else 0.05)

    async def _fail_if_silent(self, client, workflow_id):
        from temporalio.api.enums.v1 import PendingActivityState

        described = await client.get_workflow_handle(workflow_id).describe()
        for activity in described.raw_description.pending_activities:
            is_started = activity.state == PendingActivityState.PENDING_ACTIVITY_STATE_STARTED
            if is_started and activity.last_worker_identity.partition("@")[0] in self.silent:
                names = {"workflow_id": workflow_id, "run_id": described.run_id, "activity_id": activity.activity_id}
                await client.get_async_activity_handle(**names).fail(TimeoutError())


class Snag:
    """A script that holds the first request that fits, until it is let go."""

    def __init__(self, fits, then=steady):
        self.fits, self.then, self.held, self.go, self.first = fits, then, None, threading.Event(), threading.Lock()

    def __call__(self, asked, number):
        if self.fits(asked) and self.first.acquire(blocking=False):
            self.held = asked
            self.go.wait(120)
        return self.then(asked, number)

    def worker(self):
        wait_until(lambda: self.held)
        return worker_of(self.held)


def worker_of(asked):
    return next(value for value in asked.headers.values() if KEY in value).rpartition("-")[2]


def script(home, answer):
    home.scripts |= dict.fromkeys(("lister", "scribe", "critic", "editor"), answer)


@pytest.fixture
def farm(home, address, forker):
    script(home, steady)
    with serving(home.answer) as url:
        yield (farm := Farm(home, address, url, forker))
        for process in farm.processes:
            process.end()


def on_one_machine(home, *names):
    alone = Home(home.root.with_name("alone"))
    shelve(alone, *names)
    script(home, steady)
    home.agents("-C", str(alone.root), "batch", "guide", str(alone.root / "briefs"))
    return files_of(alone.root), len(home.sent)


def test_with_one_of_three_workers_killed_the_files_match_and_no_journaled_call_is_repeated(farm):
    home, names = farm.home, [f"t{number}" for number in range(6)]
    shelve(home, *names)
    script(home, snag := Snag(lambda asked: of(asked) == "t4" and asked.who == "critic p1"))
    all_at_work = threading.Barrier(6, timeout=120)  # so that each worker has two
    home.scripts["lister"] = lambda asked, number: (number <= 6 and all_at_work.wait(), steady(asked))[1]
    farm.hire("a", "b", "c")
    process = farm.start("batch", "guide", "briefs")
    farm.silence(snag.worker(), signal.SIGKILL)
    kept = journaled(home.root)
    snag.go.set()
    farm.finish(process)

    sent = Counter(map(mark_of, home.requests))
    assert kept and not [mark for mark in kept if sent[mark] > 1]
    assert sent[mark_of(snag.held)] == 2
    assert {*map(worker_of, home.requests)} == {*"abc"}
    assert "6 of 6" in farm.out and "t4: taken over" in farm.err
    files, calls = on_one_machine(home, *names)
    assert files_of(home.root) == files
    assert len(sent) == calls and f"for {calls} calls" in farm.out


def test_a_worker_that_was_only_frozen_writes_nothing_when_it_wakes(farm):
    home = farm.home
    shelve(home, "knots")
    snag = Snag(lambda asked: asked.who == "scribe p1")
    snag.then = lambda asked, _: Say("## Steps\n\nStale.") if asked is snag.held else steady(asked)
    script(home, snag)
    farm.hire("a", "b")
    process = farm.start("batch", "guide", "briefs")
    frozen = farm.workers[name := snag.worker()]
    wait_until(lambda: home.asked("critic p2"))  # so that it has no other call half sent
    farm.silence(name, signal.SIGSTOP)
    snag.go.set()
    farm.finish(process)

    def everything():
        return {path: path.read_bytes() for path in home.root.rglob("*") if path.is_file() and "said-" not in path.name}

    before, calls = everything(), len(home.requests)
    farm.silent.clear()
    frozen.send(signal.SIGCONT)
    wait_until(lambda: "Another worker has taken this work over" in frozen.err)
    assert everything() == before and len(home.requests) == calls
    assert files_of(home.root) == on_one_machine(home, "knots")[0]

    farm.silence(({*"ab"} - {name}).pop(), signal.SIGKILL)  # the woken one is as good as new
    shelve(home, "sails")
    farm.batch()


def test_a_frozen_workers_shell_command_does_not_reach_its_successors_files(farm):
    home = farm.home
    shelve(home, "knots")
    home.write("prompts/doer.md", "---\ntools: Bash, Write\n---\nROLE=doer")
    home.write(FLOW, "milestones: {m1: [{step: s, agent: doer, reads: brief.md, writes: site/}]}")
    scribble = "mkdir site/once && while sleep 0.05; do date +%N > site/a.txt; done"
    home.scripts["doer"] = by_results(bash(scribble), bash("echo mine > site/a.txt"))
    farm.hire("a", "b")
    process = farm.start("batch", "guide", "briefs")
    wait_until((home.root / "workspaces/knots/site/a.txt").exists)
    farm.silence(worker_of(home.requests[0]), signal.SIGSTOP)
    farm.finish(process)
    assert home.read("workspaces/knots/site/a.txt") == "mine\n"
    assert sorted(one.name for one in home.root.glob("workspaces/*knots*")) == ["knots", "knots.record.jsonl"]


def test_a_pause_holds_no_worker_and_temporal_hears_only_paths(farm):
    home = farm.home
    shelve(home)
    home.scripts["editor"] = lambda asked, _: verdict(asked, 9, needs_human=of(asked) == "knots")
    home.scripts["critic p2"] = lambda asked, _: Refuse(400, message="TOPIC") if of(asked) == "sails" else steady(asked)
    farm.hire("a", flags=("--at-once", "1"))
    farm.batch(exits=1)
    assert "1 of 3: tides" in farm.out and "knots, at whole-review" in farm.out

    queue = home.read(".onetask/cluster/queue")
    listed = json.loads(
        temporal.ask(farm.address, "workflow", "list", "-q", f"TaskQueue='{queue}'", "-o", "json").stdout
    )
    assert len(listed) == 3
    for one in listed:
        shown = temporal.ask(
            farm.address, "workflow", "show", "-w", one["execution"]["workflowId"], "-o", "json"
        ).stdout
        assert "WORKFLOW_EXECUTION_COMPLETED" in shown and "TOPIC" not in shown and KEY not in shown
        payloads = {json.loads(base64.b64decode(data)) for data in re.findall(r'"data":\s*"(.*?)"', shown)}
        assert len(payloads) == 2 and all(
            re.fullmatch(r"3600.0|\.onetask/cluster/[\w/]+\.json", str(p)) for p in payloads
        )

    home.agents("approve", "knots/whole-review")
    del home.scripts["critic p2"]
    farm.batch()
    assert "3 of 3" in farm.out


def test_workers_share_one_budget(farm):
    home = farm.home
    shelve(home, *"abcdefghijkl")
    script(home, lambda asked, _: threading.Event().wait(0.4) or steady(asked))
    home.write("prompts/models.yaml", FREE_REPLIES)
    farm.hire("a", "b", flags=("--jobs", "1"))
    farm.batch("--budget", str(19.5 * CALL), exits=4)
    assert 20 <= len(home.requests) <= 24 and {*map(worker_of, home.requests)} == {*"ab"}
    assert f"for {len(home.requests)} calls" in farm.out and "Raise it with --budget" in farm.err


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_goes_on_after_it_was_stopped_and_repeats_no_call(farm, how):
    home = farm.home
    shelve(home)
    script(home, snag := Snag(lambda asked: asked.who == "critic p1"))
    farm.hire("a")
    process = farm.start("batch", "guide", "briefs")
    snag.worker()
    process.end(how)
    process = farm.start("batch", "guide", "briefs")
    wait_until(lambda: "Waiting for workers to save" in process.err)
    snag.go.set()
    farm.finish(process)
    assert max(Counter(map(mark_of, home.requests)).values()) == 1
    assert files_of(home.root) == on_one_machine(home)[0]


@pytest.mark.parametrize("is_far", [True, False])
def test_what_workers_spend_for_a_killed_command_counts_when_it_is_typed_again(farm, is_far):
    home, budget = farm.home, ("--budget", str(29.5 * CALL))
    shelve(home, *"abcdefghijkl")
    # The first replies are slow, so that the worker is still spending when the command is typed again.
    script(home, lambda asked, _: threading.Event().wait(0.3 if len(home.requests) < 10 else 0) or steady(asked))
    home.write("prompts/models.yaml", FREE_REPLIES)
    farm.hire("a", flags=("--jobs", "1"))
    process = farm.start("batch", "guide", "briefs", *budget)
    wait_until(lambda: len(home.requests) > 2)
    process.end()
    if is_far:
        farm.batch(*budget, exits=4)
    else:
        (home.root / "briefs").rename(home.root / "renamed")
        home.agents("batch", "guide", "renamed", "--jobs", "1", *budget, exits=4)
    assert len(home.requests) == 30 and "for 30 calls" in (farm.out if is_far else home.out)


def test_with_only_pauses_or_no_budget_left_no_worker_is_waited_for(farm):
    shelve(farm.home, "knots")
    farm.home.scripts["editor"] = lambda asked, _: verdict(asked, 9, needs_human=True)
    farm.home.agents("batch", "guide", "briefs", exits=3)
    farm.batch(exits=3)
    shelve(farm.home, "sails")
    farm.batch("--budget", "0.001", exits=4)


def test_a_worker_with_other_built_in_prompts_does_nothing(farm, tmp_path, monkeypatch):
    for top in ("runtime", "prompts"):
        shutil.copytree(REPOSITORY / top, tmp_path / "other" / top)
    (tmp_path / "other/prompts/planner.md").write_text("Be kind.")
    shelve(farm.home)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "other/runtime"))
    farm.home.start(farm.url, "worker", "--temporal", farm.address)
    farm.batch(exits=2)
    assert "in planner.md. Give all the same" in farm.err and farm.home.requests == []


def test_a_persons_edit_after_a_workers_death_in_a_command_is_still_theirs(farm):
    home = farm.home
    shelve(home, "knots")
    home.write("prompts/doer.md", "---\ntools: Bash, Write\n---\nROLE=doer")
    home.write(FLOW, "milestones: {m1: [{step: s, agent: doer, reads: brief.md, writes: site/}]}")
    home.scripts["doer"] = by_results(bash(f"echo one > site/a.txt; echo one > site/b.txt; {(sleep := long_sleep())}"))
    farm.takeover = "8"  # here Temporal itself notices the silence
    farm.hire("a")
    process = farm.start("batch", "guide", "briefs")
    wait_until((home.root / "workspaces/knots/site/b.txt").exists)
    farm.workers["a"].end()
    wait_until(lambda: not processes_with(sleep))
    threading.Event().wait(1)  # past the marker's last touch
    home.write("workspaces/knots/site/a.txt", "Mine.")
    farm.hire("b")
    farm.finish(process)
    lines = map(json.loads, home.read("workspaces/knots.record.jsonl").splitlines())
    assert {line["path"] for line in lines if line["kind"] == "claimed"} == {"site/b.txt"}


def test_a_worker_builds_an_app_and_judges_it_in_a_browser(farm):
    farm.home.write("briefs/sheep.md", "Count sheep.")
    farm.home.scripts[""] = Crew([counter("One")], [(9, 9, 9, 9)])
    farm.hire("a")
    farm.finish(farm.start("batch", "build", "briefs"))
    farm.home.scripts[""] = lambda *_: Refuse(400)
    farm.finish(farm.start("eval", "games", "--case", "bees", "--repeats", "1"), exits=4)
    assert "refused, and left out" in farm.err


def test_a_worker_that_is_told_to_stop_hands_its_work_back_at_once(farm):
    shelve(farm.home, "knots")
    script(farm.home, snag := Snag(lambda asked: asked.who == "editor"))
    farm.hire("a", "b")
    process = farm.start("batch", "guide", "briefs")
    (worker := farm.workers[snag.worker()]).end(signal.SIGTERM)
    assert worker.code == 0
    farm.finish(process)
    snag.go.set()
    assert "Traceback" not in worker.err


def test_a_missing_worker_and_one_with_no_key_are_named(farm):
    shelve(farm.home)
    process = farm.start("batch", "guide", "briefs")
    wait_until(lambda: f"agents worker --temporal {farm.address}" in process.err)
    farm.hire("a", key=False)
    farm.finish(process, exits=2)
    assert re.search(r"On the worker \S+: There is no key", farm.err) and "Still to run, 3" in farm.out


def test_a_worker_in_a_copy_of_the_folder_is_found_out(farm):
    shelve(farm.home)
    farm.home.write(".onetask/cluster/queue", "onetask-copied")
    copy = shutil.copytree(farm.home.root, farm.home.root.with_name("copy"))
    farm.hire("a", flags=("-C", str(copy)))
    farm.batch(exits=2)
    assert "not in a copy of it" in farm.err


def test_an_eval_on_workers_gives_what_one_machine_does(farm, lab):
    home = farm.home
    lab.suite(cases={name: f"CASE={name}" for name in ("sea", "sky", "sun")}, repeats=2)
    home.scripts["poet"] = snag = Snag(lambda asked: "CASE=sky" in asked.text, lab.answer)
    farm.hire("a", "b")
    process = farm.start("eval", "s.yaml")
    farm.silence(snag.worker(), signal.SIGKILL)
    snag.go.set()
    farm.finish(process)
    scores, spent = lab.scores, lab.results["usd"]
    lab.eval()
    assert home.sent == [] and lab.results["usd"] == spent
    shutil.rmtree(home.root / "evals")
    lab.eval()
    assert (lab.scores, len(scores)) == (scores, 12)
    assert spent == pytest.approx(lab.results["usd"], abs=2 * CALL)


def test_a_study_on_workers_gives_what_one_machine_does(farm, field):
    home = farm.home
    field.design(conditions=["C0", "C1", "C5"])
    home.scripts[""] = snag = Snag(lambda asked: len(home.requests) > 20, field.answer)
    farm.hire("a", "b", flags=("--at-once", "1"))
    process = farm.start("study", "run", "s")
    farm.silence(snag.worker(), signal.SIGSTOP)
    snag.go.set()
    farm.finish(process)

    def outcomes():
        return {key: (one["decision"], one["outcome"], one["gain"]) for key, one in field.cells.items()}

    found = outcomes()
    shutil.rmtree(home.root / "evals")
    field.run()
    assert outcomes() == found and len(found) == 6


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["batch", "guide", "briefs", "--temporal", "127.0.0.1:9"], "cannot be reached at 127.0.0.1:9"),
        (["worker", "--temporal", "http://127.0.0.1:9"], "is not HOST:PORT"),
        (["eval", "s.yaml", "--temporal", "127.0.0.1:9", "--out", "../out"], "is outside it"),
        (["eval", "--gate", "x", "--temporal", "127.0.0.1:9"], "--gate is for one machine"),
    ],
)
def test_what_cannot_be_sent_is_refused(lab, words, said):
    shelve(lab.home)
    assert lab.home.agents(*words, exits=2) == []
    assert said in lab.home.err
