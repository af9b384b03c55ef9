"""Conversations that outgrow the window, or go on in a later command."""

import base64
import importlib
import io
import json
import random
import re

import pytest
from PIL import Image

from support.home import REPOSITORY, by_results, in_turn
from support.strict import strictly
from support.wire import Refuse, Say, together, use

CONTRACT = REPOSITORY.parent / "shared/contract"


def last_page(text):
    return max(map(int, re.findall(r"PAGE-(\d+)", text)), default=0)


def reader(home, pages, window=None):
    """An agent that can know its place only from what it is sent, and a summarizer that notes that place."""
    home.write("prompts/doer.md", "---\ntools: Read\nmax_turns: 600\nmax_tokens: 500\n---\nROLE=doer")
    home.write("prompts/models.yaml", f"sonnet: {{window: {window}}}" if window else "")
    home.write("book.txt", "".join(f"PAGE-{number} {'words ' * 60}\n" for number in range(1, pages + 1)))

    def read_on(asked, number):
        done = last_page(asked.text)
        return Say("Finished.") if done == pages else use("Read", file_path="book.txt", offset=done + 1, limit=1)

    return read_on, lambda asked, number: Say(f"Read up to PAGE-{last_page(asked.text)}.")


@pytest.mark.parametrize("is_stated", [True, False])
def test_a_long_agent_goes_on_from_summaries_whether_or_not_its_window_is_known(home, is_stated):
    read_on, summarize = reader(home, 80, 4000 if is_stated else None)
    home.scripts = {"doer": strictly(read_on, 4000), "": strictly(summarize, 4000)}
    home.agents("invoke", "doer", "Read the book.")
    assert home.out == "Finished.\n" and len(home.asked("doer")) == 81 + (not is_stated) and len(home.asked("")) >= 4
    assert all("Read the book." in asked.text for asked in home.sent)
    home.agents("log")
    assert home.out.count("─ (summary): 1 call") == len(home.asked(""))


@pytest.mark.slow
@pytest.mark.skipif(not CONTRACT.exists(), reason="the strict stand-in is not here")
def test_five_hundred_turns_in_a_small_window_against_the_strict_stand_in(home, monkeypatch):
    monkeypatch.syspath_prepend(CONTRACT)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    standin = importlib.import_module("standin")
    reader(home, 500, 8000)

    def answer(request):
        done = last_page(request.text)
        if not request.tools or done == 500:
            return standin.say(f"Read up to PAGE-{done}.")
        return standin.use("Read", file_path="book.txt", offset=done + 1, limit=1)

    with standin.StandIn(answer) as server:
        out, _ = home.start(server.url, "invoke", "doer", "Read the book.").communicate(timeout=200)
    assert out == b"Read up to PAGE-500.\n" and not server.violations
    assert sum(bool(request.tools) for request in server.requests) == 501
    assert max(sum(request.usage.values()) for request in server.requests) < 8000


def test_a_stop_on_either_side_of_a_summary_buys_nothing_twice(home):
    read_on, summarize = reader(home, 40, 4000)

    def every_fifth(script):
        return strictly(lambda asked, number: Refuse(402) if number % 5 == 2 else script(asked, number), 4000)

    home.scripts = {"doer": every_fifth(read_on), "": every_fifth(summarize)}
    while home.agents("invoke", "doer", "Read.", "--json", exits=None) and home.code == 4:
        pass
    bought = sum(number % 5 != 2 for who in ("doer", "") for number in range(1, home.counts[who] + 1))
    assert home.code == 0 and sum(number % 5 != 2 for number in range(1, home.counts["doer"] + 1)) == 41
    assert json.loads(home.out)["usage"]["input_tokens"] == 1000 * bought


def test_results_that_do_not_fit_together_are_never_summarized_unseen(home):
    home.write("prompts/models.yaml", "sonnet: {window: 8000}")
    home.write("big.txt", "x" * 50_000)
    home.write("prompts/doer.md", "---\ntools: Read\n---\nROLE=doer")
    reads = [together(*(use("Read", file_path="big.txt") for _ in range(5))) for _ in range(2)]
    home.scripts = {"doer": strictly(in_turn(*reads, Say("Done.")), 8000), "": lambda asked, number: Say("")}
    assert home.agents("invoke", "doer", "Go.") == ["", "doer", "doer", "doer"]
    whole, *stubs = home.sent[1].outcomes
    assert len(whole) == 4800 and all("do not all fit" in one for one in stubs)
    assert "[...]" not in home.asked("")[0].text and "ROLE=doer" in home.asked("")[0].text
    assert "RESULT 1: " in home.sent[-1].text  # an empty summary gives way to the transcript


def test_continue_leaves_out_a_refused_image_and_refuses_a_task_that_cannot_fit(home):
    Image.new("L", (1, 1)).save(home.root / "a.png")
    home.write("a.md", "ROLE=doer")
    home.scripts["doer"] = strictly(in_turn(use("Read", file_path="a.png"), Refuse(400), Say("Done.")))
    home.agents("invoke", "a.md", "Look.", exits=1)
    home.agents("invoke", "a.md", "Do without.", "--continue")
    assert "base64" not in json.dumps(home.sent[0].body)
    home.write("prompts/models.yaml", "sonnet: {window: 8000}")
    assert home.agents("invoke", "a.md", "x" * 50_000, "--continue", exits=2) == [] and "its task" in home.err


def test_continue_goes_on_after_an_ending_though_the_file_has_changed(home):
    home.write("a.md", "ROLE=doer on $ARGUMENTS")
    home.agents("invoke", "a.md", "More.", "--continue", exits=2)
    home.scripts["doer"] = strictly(by_results(use("Glob", pattern="*.md"), Say("One."), Say("Two."), Say("Three.")))
    home.agents("invoke", "a.md", "First.", "--model", "haiku")
    home.agents("invoke", "a.md", "--continue", exits=2)
    home.write("a.md", "---\ntools: Glob\n---\nROLE=doer, edited, on $ARGUMENTS")
    for task, reply in (("Second.", "Two."), ("Second.", "Three.")):
        assert home.agents("invoke", "a.md", task, "--continue") == ["doer"] and home.out == f"{reply}\n"
    last = home.sent[0]
    assert last.text == "First.\na.md\nSecond.\nSecond." and last.system.endswith("edited, on First.")
    assert "haiku" in last.body["model"]
    home.agents("invoke", "a.md", "Afresh.")
    assert home.sent[0].text == "Afresh."


@pytest.mark.parametrize("task", [[], ["Instead."]])
def test_continue_takes_up_a_stopped_or_cut_conversation(home, task):
    home.write("a.md", "---\nmax_tokens: 500\n---\nROLE=doer")
    cut = use("Write", "max_tokens", file_path="a", content="x")
    home.scripts["doer"] = strictly(in_turn(use("Glob", pattern="*.md"), Refuse(402), cut, Say("Done.")))
    home.agents("invoke", "a.md", "First.", exits=4)
    home.agents("invoke", "a.md", *task, "--continue", exits=1)
    assert home.sent[0].text == "\n".join(["First.", "a.md", *task])
    home.agents("invoke", "a.md", "--continue")
    assert "interrupted" in home.sent[0].outcomes[-1] and not (home.root / "a").exists()
    assert home.sent[0].text.endswith(f"{[*task, 'First.'][0]}\n\nGo on from where you paused.")


def test_a_resumed_conversation_keeps_the_tools_that_its_thinking_is_bound_to(home):
    home.write("a.md", "ROLE=doer")
    home.scripts["doer"] = strictly(in_turn(use("Glob", pattern="*"), Refuse(402), Refuse(402), Say("Done.")))
    home.agents("invoke", "a.md", "Go.", exits=4)
    home.write("prompts/newcomer.md", "One more agent for Task to list.")
    home.agents("invoke", "a.md", "Go.", exits=4)
    [journal] = (home.root.parent / "cache").rglob("journals/*.jsonl")
    opening, *rest = journal.read_text().splitlines()
    without_tools = {key: value for key, value in json.loads(opening).items() if key != "tools"}
    journal.write_text("\n".join([json.dumps(without_tools), *rest]))
    assert home.agents("invoke", "a.md", "Go.") == ["doer"]


@pytest.mark.parametrize(("size", "kind"), [((9000, 30), "PNG"), ((1400, 1400), "PNG"), ((2400, 1800), "JPEG")])
def test_an_image_is_shrunk_before_it_enters_the_conversation(home, calls, size, kind):
    Image.frombytes("L", size, random.Random(0).randbytes(size[0] * size[1])).save(home.root / "a.img", kind)
    calls(use("Read", file_path="a.img"))
    source = home.sent[-1].results[0]["content"][1]["source"]
    sent = Image.open(io.BytesIO(raw := base64.b64decode(source["data"])))
    assert (
        sent.width == min(size[0], 1568) and len(raw) <= 1_000_000 and source["media_type"] == Image.MIME[sent.format]
    )
