"""An app is passed or scored only by a judge that saw it, in real Chromium."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from playwright.async_api import Error, Page

from support.app import GATE, OPEN, Crew, counter, on_node, role, scored, writing
from support.evals import is_judge, marks
from support.home import REPOSITORY, by_results, descendants, is_gone, wait_until
from support.wire import Refuse, Say, use

pytestmark = pytest.mark.slow
CLICK = use("Browser", action="click", target="text=Add")
BROWSER, SERVER, RENDERER = b"--remote-debugging-pipe", b"\0http.server\0", b"--type=renderer"


def end(word):
    """Kill the processes that this test's own run started, and whose command lines hold that word."""
    found = []
    for pid in descendants(os.getpid()):
        line = Path(f"/proc/{pid}/cmdline").read_bytes() if not is_gone(pid) else b""
        if word in line and (word == RENDERER or b"--type=" not in line):
            found.append(pid)
    assert found
    for pid in reversed(found):
        os.kill(int(pid), signal.SIGKILL)
    wait_until(lambda: all(map(is_gone, found)))


def after_ending(word, reply):
    return lambda asked: end(word) or reply


def build(home, judge, *flags, files=None, exits=0):
    """Run `build` with this script for its judge, and return the requests to the judge."""
    crew = Crew([[writing(files or counter("One"))]], [])
    home.scripts[""] = lambda asked, number: (judge if role(asked) == "evaluator" else crew)(asked, number)
    home.agents("run", "build", "Count sheep.", *flags, exits=exits)
    assert len(crew.openings("generator")) <= 1, "the generator was sent a fault that is not its own"
    return [asked for asked in home.sent if role(asked) == "evaluator"]


def outcomes(home):
    return [(one["verdict"], one["score"]) for one in home.verdicts(GATE)]


@pytest.mark.parametrize(
    ("at_first", "when_asked_again"),
    [
        ([scored(9)], [CLICK, use("Browser", action="screenshot"), scored(9)]),
        ([use("Browser", action="open", path="/missing"), use("Browser", action="read"), scored(9)], [scored(1)]),
    ],
    ids=["no call, then every call fails", "only an error page, then no call and a low score"],
)
def test_a_judge_that_does_not_open_the_app_is_asked_once_more_and_then_the_gate_pauses(
    home, at_first, when_asked_again
):
    def judge(asked, number):
        return by_results(*(when_asked_again if "did not open the app" in asked.text else at_first))(asked, number)

    sent = build(home, judge, exits=3)
    first, second = (asked for asked in sent if not asked.turn)
    assert "did not open the app" in second.text and "did not open the app" not in first.text
    assert outcomes(home) == [("error", None)] and "did not open the app" in home.out


def test_a_judge_that_opens_the_app_when_asked_again_gives_the_verdict(home):
    def judge(asked, number):
        return by_results(OPEN, scored(8))(asked, number) if "did not open" in asked.text else scored(10)

    build(home, judge)
    assert outcomes(home) == [("pass", 8)]


def test_a_subagents_report_is_not_the_judges_own_look(home):
    home.write("prompts/build/evaluator.md", "---\ntools: Browser, Task\n---\nYou test an app.")
    home.write("prompts/looker.md", "---\ndescription: Looks.\ntools: Browser\n---\nROLE=looker")
    home.scripts["looker"] = by_results(OPEN, Say("It is splendid."))
    task = use("Task", subagent_type="looker", description="Look", prompt="Look at it.")
    assert "splendid" in build(home, by_results(task, scored(9)), exits=3)[-1].text
    assert outcomes(home) == [("error", None)]


def test_a_pass_that_saw_nothing_is_dropped_from_the_mean(home):
    flow = (REPOSITORY / "prompts/workflows/build.yaml").read_text()
    home.write("prompts/workflows/build.yaml", flow.replace("plateau: 2", "plateau: 2\n      passes: 2"))
    replies = iter([OPEN])
    build(home, lambda asked, number: scored(7) if asked.turn else next(replies, scored(10)), "--trust")
    [verdict] = home.verdicts(GATE)
    assert (verdict["score"], verdict["passes"], verdict["dropped"]) == (7, 1, 1)


@pytest.mark.parametrize("word", [BROWSER, SERVER], ids=["browser", "server"])
def test_what_dies_before_the_visit_is_started_again_and_no_reply_is_bought_twice(home, word):
    sent = build(home, by_results(after_ending(word, OPEN), scored(8)))
    assert len(sent) == 2 and 'heading "One"' in sent[-1].outcomes[0] and "restarted" not in sent[-1].text
    assert outcomes(home) == [("pass", 8)] and "started again" in home.err


@pytest.mark.parametrize(
    ("word", "action", "said"),
    [(BROWSER, CLICK, "no fault of the app's"), (SERVER, OPEN, "server stopped"), (RENDERER, CLICK, "page crashed")],
    ids=["browser", "server", "page"],
)
def test_a_judge_that_loses_the_app_in_mid_visit_is_told_and_shown_it_again(home, word, action, said):
    sent = build(home, by_results(OPEN, after_ending(word, action), CLICK, scored(8)))
    _, again, clicked = sent[-1].outcomes
    assert len(sent) == 4 and said in again and 'heading "One"' in again and '"1"' in clicked


@pytest.mark.parametrize("place", [".onetask/scratch", ".onetask"])
def test_an_app_whose_served_copy_is_deleted_is_started_again(home, place):
    places = [home.root / place]

    def delete(asked):
        for folder in places:
            shutil.rmtree(folder)
        places.clear()
        return OPEN

    seen = build(home, by_results(OPEN, delete, scored(8)))[-1].outcomes
    assert all('heading "One"' in one for one in seen) and outcomes(home) == [("pass", 8)]


def test_a_browser_that_keeps_dying_pauses_the_gate_until_a_person_has_it_tried_again(home):
    build(home, by_results(OPEN, *[after_ending(BROWSER, CLICK)] * 3, scored(9)), exits=3)
    assert outcomes(home) == [("error", None)] and "The browser stopped working" in home.out
    home.agents("comment", GATE, "-m", "Try again.")
    assert len(build(home, by_results(OPEN, scored(8)))) == len(home.sent) == 2


def test_a_judge_hears_of_a_server_that_its_own_click_ends(home):
    files = on_node({"index.html": "<h1>One</h1><button onclick=\"fetch('/boom')\">Add</button>"})
    files["server.js"] = files["server.js"].replace("=> {", '=> { if (request.url == "/boom") process.exit(1);', 1)
    sent = build(home, by_results(OPEN, CLICK, CLICK, scored(3)), "--max-iterations", "1", files=files, exits=1)
    assert ["server stopped" in one for one in sent[-1].outcomes] == [False, True, True]
    assert outcomes(home) == [("revise", 3)]


def test_a_judge_that_saw_the_app_before_a_stop_need_not_look_again(home):
    build(home, by_results(OPEN, Refuse(402, "billing_error")), exits=4)
    assert len(build(home, by_results(OPEN, scored(8)))) == 1 and outcomes(home) == [("pass", 8)]


@pytest.fixture
def no_pictures(monkeypatch):
    async def fail(*_, **__):
        raise Error("Unable to capture screenshot")

    monkeypatch.setattr(Page, "screenshot", fail)
    monkeypatch.setattr("onetask.project.limits.APP_PAINT_SECONDS", 0)


def test_a_browser_that_cannot_take_pictures_is_not_the_apps_fault(home, no_pictures):
    assert build(home, by_results(scored(9)), "--eval-mode", "screenshot", exits=3) == []
    assert outcomes(home) == [("error", None)] and "The browser stopped working" in home.out


@pytest.fixture
def game(lab):
    lab.home.write("game/index.html", counter("One")["index.html"])
    return lambda exits=0: lab.score("game", "--rubric", "game", "--passes", "1", exits=exits)["works"][0]


def test_a_score_needs_a_judge_that_opened_the_app(lab, game):
    lab.judge = lambda asked: marks(asked, 9)
    found = game(exits=1)
    assert (found["status"], found["score"], len(lab.judged)) == ("unscored", None, 2)
    assert "did not open the app" in lab.home.err


def test_a_score_that_lost_its_browser_goes_on_with_the_next_command(lab, game):
    script = by_results(OPEN, *[after_ending(BROWSER, CLICK)] * 3, lambda asked: marks(asked, 7))
    lab.judge = lambda asked: script(asked, 0)
    found = game(exits=4)
    assert found["score"] is None and "The browser stopped working" in found["dropped"][0]
    assert game()["score"] == 0.7 and len(lab.judged) == 1


def test_a_boot_check_with_a_broken_browser_stores_no_zero(lab, game, no_pictures):
    assert game(exits=4)["score"] is None and lab.judged == []
    assert not list((lab.home.root / ".onetask/scores").rglob("boot-*"))


def test_an_eval_leaves_unscored_a_run_whose_judge_never_opened_it(lab):
    crew = Crew([counter("One")], [])
    lab.home.scripts[""] = lambda asked, number: marks(asked, 9) if is_judge(asked) else crew(asked)
    lab.suite(agent="build/generator", delivers=None, app=True, arms={"one": {}})
    [run] = lab.eval(exits=None)["runs"]
    assert (run["status"], run["score"]) == ("unscored", None) and lab.home.code != 0
