"""The benchmarks' own machinery. Nothing here is timed, and no peer is needed."""

import http.client
import json
import math
import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import yaml

from benchmarks import course, example, example_gates, loop, table
from benchmarks.bill_outcome import Outcome
from benchmarks.bill_profile import purposes
from benchmarks.bill_work import Person, whole_example
from benchmarks.example_edits import rewordings
from benchmarks.example_model import kind_of
from benchmarks.lab import ONETASK, NotDone, Site
from onetask import Workspace
from onetask.engine.edits import apply_edits
from onetask.project.content import Content
from onetask.project.quotations import find_quotation
from support.home import REPOSITORY
from support.prompt_cache import Cache
from support.standin import Call, Pace, StandIn
from support.wire import Say

MARK = {"cache_control": {"type": "ephemeral"}}


def text(tokens, letter="a", **more):
    return {"type": "text", "text": letter * 4 * tokens, **more}


def request(*blocks, **more):
    return {"model": "sonnet", "messages": [{"role": "user", "content": list(blocks)}], **more}


def hello(_):
    return Say("Hello.")


def post(server, body):
    with closing(http.client.HTTPConnection(*server.server_address, timeout=10)) as connection:
        connection.request("POST", "/v1/messages", json.dumps(body))
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()


@pytest.mark.parametrize(
    ("second", "fresh_read_written"),
    [
        (request(text(2000, **MARK), text(10)), (10, 2000, 0)),
        (request(text(2000), text(10), **MARK), (0, 2000, 10)),
        (request(text(2000), *[text(1)] * 19, **MARK), (0, 2000, 19)),
        (request(text(2000), *[text(1)] * 20, **MARK), (0, 0, 2020)),
        (request(text(2000), text(10)), (2010, 0, 0)),
        (request(text(2000, "b", **MARK)), (0, 0, 2000)),
        (request(text(2000, **MARK), system="abcd"), (0, 0, 2001)),
        (request(text(2000, **MARK), model="opus"), (0, 0, 2000)),
        (request(text(2000, **MARK), output_config={"effort": "low"}), (0, 0, 2000)),
        (request(text(1023, **MARK)), (1023, 0, 0)),
    ],
)
def test_the_cache_is_read_only_for_the_same_prefix_within_reach_of_a_breakpoint(second, fresh_read_written):
    cache = Cache()
    cache.store(cache.bill(request(text(2000, **MARK), text(10, "z"))))
    bill = cache.bill(second)
    assert (bill.fresh, bill.read, bill.written) == fresh_read_written


def test_an_entry_exists_only_once_a_response_has_begun():
    both_have_asked = threading.Barrier(2, timeout=10)

    def script(asked):
        if "together" in asked.body:
            both_have_asked.wait()
        return hello(asked)

    def tokens_read(**more):
        _, _, events = post(server, request(text(2000, **MARK), **more))
        return int(re.search(r'"cache_read_input_tokens": (\d+)', events)[1])

    with StandIn(script) as server, ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: tokens_read(together=True), range(2))) == [0, 0]
        assert tokens_read() == 2000
    assert server.tally.cached_share == 1 / 3


@pytest.mark.parametrize(("moments", "read"), [((299,), 2000), ((301,), 0), ((200, 400), 2000), ((200, 501), 0)])
def test_an_entry_expires_unless_it_is_read_in_time(moments, read):
    now = 0
    cache = Cache(300, lambda: now)
    cache.store(cache.bill(request(text(2000, **MARK))))
    for now in moments:  # Each reads the first entry from a breakpoint of its own.
        cache.store(bill := cache.bill(request(text(2000), text(now, **MARK))))
    assert bill.read == read


def test_with_a_pace_a_call_takes_as_long_as_its_tokens_and_the_cache_expires_on_the_same_clock():
    with StandIn(lambda _: Say("a" * 4 * 36_000), pace=Pace(speed=100_000)) as server:
        events = [post(server, request(text(2000, **MARK)))[2] for _ in range(2)]
    first, second = server.tally.calls
    assert f'"output_tokens": {first.output_tokens},' in events[0]
    assert first.ended - first.began == pytest.approx(1 + first.output_tokens / 60, abs=0.01)
    assert second.began >= first.ended
    assert (second.bill.read, second.bill.written) == (0, 2000)


def test_the_wait_counts_calls_side_by_side_once_and_the_time_between_calls_not_at_all():
    spans = [(10, 20), (12, 15), (18, 25), (40, 41)]
    assert Outcome([Call(None, None, 0, *span) for span in spans]).wait == 16


@pytest.mark.parametrize("path", ["units/u1/plan.md", "units/u1/task.md", "units/u2/u2-m2/lesson.md"])
def test_scripted_edits_have_the_size_asked_for_and_leave_the_size_of_the_file(path):
    before = Content(path, (example.FOLDER / path).read_bytes())
    edits = rewordings(before.data, len(before.raw) / 3)
    after = apply_edits(before, edits, {"type": "object"})
    assert len(json.dumps(edits)) == pytest.approx(len(before.raw) / 3, rel=0.1)
    assert after.raw != before.raw
    assert len(after.raw) == pytest.approx(len(before.raw), rel=0.01)


def test_each_stored_finding_has_a_quotation_that_stays_in_its_file_however_that_is_reworded():
    findings = [one for rounds in example.verdicts().values() for reply in rounds for one in reply["findings"]]
    for path in {one["file"] for one in findings}:
        before = Content(path, (example.FOLDER / path).read_bytes())
        after = apply_edits(before, rewordings(before.data, math.inf), {"type": "object"})
        quotes = [example_gates.quotations()[one["problem"]] for one in findings if one["file"] == path]
        assert after.raw != before.raw and len(set(quotes)) == len(quotes)
        assert all(find_quotation(quote, one.text) for quote in quotes for one in (before, after)), path


@pytest.mark.slow
def test_the_replayed_example_meets_each_part_of_its_gates_and_ends_with_every_finding_mended(tmp_path):
    person = Person(Site(tmp_path), Pace(speed=1000))
    outcome = whole_example(person)
    found = Counter(purpose for _, purpose in purposes(outcome))
    assert {"solving", "further passes", "the last pass", "checks of the last pass"} <= found.keys()
    assert found["verdicts"] == sum(map(len, example.verdicts().values()))
    assert "quote" not in {kind_of(call.asked) for call in outcome.calls}
    assert Workspace("example", person.site.project).status().findings == []


def test_a_fifth_breakpoint_is_refused():
    with StandIn(hello) as server:
        assert post(server, request(*[text(1, **MARK)] * 4))[0] == 200
        assert post(server, request(*[text(1, **MARK)] * 4, **MARK))[0] == 400


def test_a_call_beyond_those_admitted_is_refused_until_a_place_is_free():
    inside, may_leave, body = threading.Event(), threading.Event(), request(text(1))

    def script(asked):
        inside.set()
        may_leave.wait(10)
        return hello(asked)

    with StandIn(script, admits=1) as server, ThreadPoolExecutor() as pool:
        first = pool.submit(post, server, body)
        inside.wait(10)
        status, headers, _ = post(server, body)
        may_leave.set()
        assert (status, headers["retry-after"]) == (429, "1")
        assert (first.result()[0], post(server, body)[0]) == (200, 200)
    assert (server.tally.replies, server.tally.refusals) == (2, 1)
    assert server.tally.bytes_received == 3 * len(json.dumps(body))


def test_the_scripted_course_passes_the_real_workflow_at_the_first_try(tmp_path):
    assert course.build(Site(tmp_path), units=2).tally.replies == 46


def test_the_critical_path_runs_through_every_entry_that_a_plain_course_has():
    milestones = yaml.safe_load((REPOSITORY / "prompts/workflows/course.yaml").read_text())["milestones"]
    entries = []
    for entry in (entry for listed in milestones.values() for entry in listed):
        entries += [course.SOLVER] * ("solve" in entry) + [entry.get("step") or entry["gate"]]
    extras = {"slides", "easier", "support", "challenge", "adapted-sheets", "key-words", "key-words-review"}
    assert list(course.CRITICAL_PATH) == [name for name in entries if name not in extras]


def test_the_loop_counts_what_onetask_leaves_on_disk(tmp_path):
    assert loop.run(Site(tmp_path), ONETASK, turns=3).disk > 0


def test_a_child_has_neither_the_keys_nor_the_memory_of_the_harness(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    ballast = b"x" * 2**26
    trial = Site(tmp_path).run(["-c", "import os; print(os.environ)"], StandIn(hello))
    assert "secret" not in trial.output
    assert 0 < trial.peak < len(ballast)


def test_a_program_that_fails_gives_no_figure(tmp_path):
    with pytest.raises(NotDone, match="exited with 7"):
        Site(tmp_path).run(["-c", "raise SystemExit(7)"], StandIn(hello))


def test_the_table_replaces_only_what_lies_between_its_markers():
    page = f"Above.\n{table.BEGIN}\nOld.\n{table.END}\nBelow.\n"
    assert table.placed("New.", page) == page.replace("Old.", "New.")
