"""The workflow `build`, with real Chromium, a real dev server and a scripted model."""

import json
import os
import re
import secrets
import signal
import sys
import threading

import pytest

from support.app import APP, GATE, HARNESS, OPEN, SPEC, Crew, counter, git, on_node, repository, role, writing
from support.home import bash, descendants, is_gone, processes_with, wait_until
from support.standin import serving
from support.wire import use

slow = pytest.mark.slow


def build(home, crew, *flags, exits=0):
    home.scripts[""] = crew
    home.agents("run", "build", "Count sheep.", *flags, exits=exits)
    return crew


def images(asked):
    return json.dumps(asked.body["messages"]).count('"type": "image"')


@slow
def test_a_pass_on_the_second_iteration(home):
    notes = use("Write", file_path="gan-harness/generator-state.md", content="Wool is next.")
    browsing = [OPEN, use("Browser", action="click", target="text=Add"), use("Browser", action="screenshot")]
    apps = [[writing(on_node(counter("One"))), notes], counter("Two")]
    crew = build(home, Crew(apps, [(5, 6, 4, 9), (8, 5, 8, 7)], browsing))
    first, second = crew.openings("generator")
    assert "A counter for sheep." in first.text and "Wool is next." in second.text and "It is plain." in second.text
    assert "Scores out of 10: design 5, originality 6" in second.text and second.text.count("It is plain.") == 1
    last = crew.asked["evaluator"][-1]
    assert last.tools == ["Browser"] and "Woolly craft." in last.system and "server.js" not in last.text
    assert (
        "By node" in last.outcomes[0]
        and 'heading "Two"' in last.outcomes[0]
        and '"1"' in last.outcomes[1]
        and images(last) == 1
    )
    assert [(one["verdict"], one["score"]) for one in home.verdicts(GATE)] == [("revise", 5.7), ("pass", 7.2)]
    feedback = home.read(f"{HARNESS}/feedback/feedback-002.md")
    assert "Improved: design 5 to 8, craft 4 to 8" in feedback and "Regressed: originality 6 to 5, func" in feedback
    assert {"002-desktop.png", "002-phone.png", "002-01.png"} <= set(os.listdir(home.root / HARNESS / "screenshots"))  # noqa: PTH208
    assert "A counter for sheep." in home.err and "--max-iterations 15" in home.read(f"{HARNESS}/log.md")
    for report in (home.out, home.read(f"{HARNESS}/build-report.md")):
        for words in (
            "build: PASS",
            "Count sheep.",
            "2 of 15",
            "7.2 of 10",
            "██",
            "app/server.js",
            "Time: 0:",
            "Cost: $",
        ):
            assert words in report
    app = home.root / APP
    assert git(app, "log", "--format=%s") == "Iteration 2\nIteration 1" and git(app, "status", "--porcelain") == ""
    assert git(app, "ls-files").split() == ["index.html", "package.json", "server.js"]
    assert home.agents("run", "build") == [] and "build: PASS" in home.out


@slow
def test_a_plateau_leaves_the_best_checked_out_and_every_iteration_kept(home):
    apps = [counter("One"), counter("Two"), {**counter("Three"), "extra.js": "//"}, counter("Four")]
    build(home, Crew(apps, [4, 6, 5, 5.5]), "--eval-mode", "screenshot", exits=1)
    app = home.root / APP
    assert "build: FAIL (the score has reached a plateau)" in home.out and "4 of 15" in home.out
    assert "Final score: 6 of 10, from iteration 2" in home.out and "major: It is plain." in home.out
    assert "Two" in home.read(f"{APP}/index.html") and not (app / "extra.js").exists()
    assert git(app, "diff", "iteration-002") == "" and "Four" in git(app, "show", "iteration-004:index.html")
    assert home.sent[-1].tools == [] and images(home.sent[-1]) == 2
    assert home.agents("run", "build", exits=1) == []


@slow
def test_the_limit_stops_it_and_a_higher_one_goes_on(home):
    crew = Crew([counter("One"), counter("Two"), counter("Three"), counter("Four")], [4, 5, 6, 7])
    build(home, crew, "--max-iterations", "2", "--eval-mode=code-only", exits=1)
    assert "FAIL (no rounds are left)" in home.out and "2 of 2" in home.out and "--max-iterations 5" in home.out
    assert "<h1>Two</h1>" in home.sent[-1].text and home.sent[-1].tools == ["Read", "Glob", "Grep"]
    build(home, crew, "--max-iterations", "3", exits=1)
    assert "3 of 3" in home.out and len(crew.openings("evaluator")) == 3
    home.agents("comment", APP, "-m", "Mend the first finding.")
    build(home, crew)
    assert "It is plain." in crew.openings("generator")[-1].text and "1 of 3, after 3" in home.out


@slow
def test_an_app_that_builds_and_throws_on_load_uses_an_iteration_and_no_judge(home):
    crew = build(home, Crew([on_node(counter("One", "sheep.count()")), counter("Two")], [8]))
    assert "ReferenceError: sheep is not defined" in crew.openings("generator")[1].text
    assert len(crew.openings("evaluator")) == 1 and "2 of 15" in home.out and "did not boot" in home.out
    assert [(one["verdict"], one["boot"]) for one in home.verdicts(GATE)] == [("revise", "failed"), ("pass", "loaded")]
    assert "    [uncaught] ReferenceError: sheep" in home.read(f"{HARNESS}/feedback/feedback-001.md")


@slow
@pytest.mark.parametrize("moment", ["generator", "evaluator"])
def test_kill_9_in_mid_iteration_leaves_no_server_and_the_same_command_goes_on(home, moment):
    mark = f"mark-{secrets.token_hex(8)}"
    turn = [
        writing(on_node(counter("One"), mark)),
        bash("cd app && npm run build && PORT=0 npm run dev", run_in_background=True),
    ]
    crew, is_there, is_killed = Crew([turn], [8], [OPEN]), threading.Event(), threading.Event()

    def answer(asked):
        if not is_killed.is_set() and (role(asked), asked.turn) == (moment, 2 if moment == "generator" else 1):
            is_there.set()
            is_killed.wait(120)
        return crew(asked)

    with serving(answer) as url:
        run = home.start(url, "run", "build", "Count sheep.")
        assert is_there.wait(120)
        wait_until(lambda: processes_with(f"server.js\0{mark}"))
        children = descendants(run.pid)
        run.send_signal(signal.SIGKILL)
        run.wait()
        wait_until(lambda: not processes_with(mark) and all(map(is_gone, children)))
        is_killed.set()
    build(home, crew)
    assert [len(crew.openings(who)) for who in crew.asked] == [2, 1, 1] and "1 of 15" in home.out
    assert git(home.root / APP, "log", "--format=%s") == "Iteration 1"
    assert list((home.root / ".onetask/scratch/build").iterdir()) == []


@slow
def test_a_vite_app_in_a_users_repository_comes_back_as_a_new_branch(home, tmp_path):
    package = {
        "type": "module",
        "scripts": {"dev": "vite", "build": "vite build"},
        "devDependencies": {"vite": "5.4.21"},
    }
    files = {"package.json": json.dumps(package), "main.js": 'document.body.innerText = "Old";'}
    theirs = repository(
        tmp_path / "theirs", {**files, "index.html": '<body><script type="module" src="/main.js"></script>'}
    )
    apps = [{"main.js": 'import "./wool.js";'}, {"wool.js": 'document.body.innerText = "New";'}]
    crew = build(home, Crew(apps, [8], [OPEN]), "--dir", str(theirs))
    assert "The build failed." in (told := crew.openings("generator")[1].text) and "wool.js" in told
    assert "New" in home.sent[-1].outcomes[0] and "existing project" in crew.asked["planner"][0].text
    assert git(theirs, "diff", "--name-only", "trunk", "onetask-build").split() == ["main.js", "wool.js"]
    assert "Branch: onetask-build, in theirs" in home.out and "app/main.js (changed)" in home.out


@slow
def test_skip_planner_takes_the_spec_that_is_there_and_the_generator_cannot_change_it(home):
    home.write(f"{HARNESS}/spec.md", "Count goats.")
    tries = [use("Write", file_path=f"gan-harness/{name}", content="Easy.") for name in ("spec.md", "eval-rubric.md")]
    tries.append(bash("cd gan-harness; rm -f spec.md; echo Easy > spec.md; echo Easy > eval-rubric.md"))
    home.scripts[""] = crew = Crew([[*tries, writing(counter("One"))]], [6.5])
    home.agents("run", "build", "--skip-planner", "--pass-threshold", "6.5")
    assert crew.asked["planner"] == [] and "Count goats." in crew.asked["evaluator"][0].text
    assert home.read(f"{HARNESS}/spec.md") == "Count goats." and not (home.root / HARNESS / "eval-rubric.md").exists()


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--skip-planner"], "gan-harness/spec.md is missing, and --skip-planner leaves out the step that writes it"),
        (["--eval-mode", "screenshots"], "Did you mean 'screenshot'?"),
        (["--max-iterations", "0"], "--max-iterations "),
        (["--max-iterations", "2.5"], "--max-iterations "),
        (["--pass-threshold", "70"], "--pass-threshold "),
        (["--pass-threshold", "nan"], "--pass-threshold: 'nan' is not a number"),
        (["--dir", "nowhere"], "there is no such folder"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_made(home, flags, complaint):
    assert home.agents("run", "build", "Count sheep.", *flags, exits=2) == []
    assert complaint in home.err and not list(home.root.glob("workspaces/build*"))


@pytest.mark.parametrize("mode", ["playwright", "screenshot"])
def test_a_mode_that_cannot_be_had_is_an_error_before_any_call(home, monkeypatch, mode):
    assert home.agents("run", "build", "Sheep.", "--eval-mode", mode, "--model", "tiny", exits=2) == []
    assert "'tiny' cannot see the app" in home.err and "--eval-mode code-only" in home.err
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    assert home.agents("run", "build", "Sheep.", "--eval-mode", mode, exits=2) == []
    assert "The extra `browser` is missing" in home.err and "--eval-mode code-only" in home.err


def test_help_lists_the_workflows_flags_and_a_dry_run_needs_no_app(home):
    home.agents("run", "build", "--help")
    assert re.search(r"--max-iterations +\[default: 15]", home.out)
    home.agents("run", "build", "Sheep.", "--dry-run")
    assert "app-quality" in home.out and "Check the pattern" not in home.out
    assert not list(home.root.glob("workspaces/build*"))


def test_a_machine_with_no_chromium_is_told_how_to_get_one(home, monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setattr("onetask.tools.browser._CHROMIUM_NAMES", ("no-such-browser",))
    assert home.agents("run", "build", "Sheep.", exits=2) == []
    assert "There is no Chromium" in home.err and "playwright install chromium" in home.err


def test_code_only_with_no_browser_says_what_its_boot_check_left_out(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    home.write(f"{HARNESS}/spec.md", SPEC)
    build(home, Crew([counter("One")], [8]), "--eval-mode", "code-only", "--skip-planner")
    assert "cannot load the page" in home.err and "the boot check did not load the page" in home.out
