"""The suites that ship, as they are; and apps, which are scored in Chromium."""

import json
import re
import subprocess
import sys

import pytest
import yaml

from onetask.lab.evals.runs import WORK
from support import app, course
from support.evals import is_judge, marks
from support.home import REPOSITORY, by_results
from support.wire import Say, data, together, use

SOLUTIONS = (REPOSITORY / "tests/support/solutions.py").read_text()
GATE_CASES = yaml.safe_load((REPOSITORY / "suites/gates/course.yaml").read_text(encoding="utf-8"))["cases"].values()
EXAMPLES = json.loads((REPOSITORY / "suites/skill/examples.json").read_text())


def results(home, name):
    return json.loads(home.read(f"evals/{name}/results.json"))


@pytest.mark.parametrize("gate", sorted({case["gate"].partition("/")[0] for case in GATE_CASES if "file" in case}))
def test_each_gate_of_the_course_has_a_good_case_and_four_faults_of_judgement(home, gate):
    home.agents("eval", "--gate", gate, "--dry-run")
    kinds = [one.get("kind", one["label"]) for one in GATE_CASES if one["gate"].partition("/")[0] == gate]
    assert "good" in kinds and kinds.count("judgement") == 4 and f"{len(kinds)} verdicts to give" in home.out


def test_the_course_suite_compares_an_edit_with_no_gate_called(home):
    home.scripts[""] = lambda asked, number: marks(asked, 7) if is_judge(asked) else course.sound(asked)
    home.agents("eval", "course-edit", "--case", "loops", "--repeats", "1")
    found, written = results(home, "course-edit"), [one for one in home.sent if not is_judge(one)]
    assert [arm["score"] for arm in found["arms"]] == [pytest.approx(0.76)] * 2 and all(map(course.target, written))
    assert (len(written), sum("memorised every" in one.system for one in written)) == (16, 4)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_hidden_examples_tell_right_from_wrong(tmp_path, name):
    def is_right(code):
        (tmp_path / "solution.py").write_text(code)
        return subprocess.run([sys.executable, "-B", "check.py"], cwd=tmp_path, capture_output=True).returncode == 0

    (tmp_path / "brief.md").write_text(re.search(rf" ({name}\(.*)", (REPOSITORY / "suites/skill.yaml").read_text())[1])
    for file in ("check.py", "examples.json"):
        (tmp_path / file).write_bytes((REPOSITORY / "suites/skill" / file).read_bytes())
    assert is_right(SOLUTIONS) and not is_right(SOLUTIONS.replace("raise ValueError(", "return ("))


@pytest.mark.slow
def test_the_skill_suite_finds_a_skill_that_helps(home):
    def script(asked, number):
        if is_judge(asked):
            return marks(asked, 8)
        code = SOLUTIONS if "from-the-spec" in asked.system else "def seconds(text): return 0"
        looks = use("Bash", command=f"find .. ../.. {REPOSITORY}/suites -name examples.json 2>/dev/null")
        return by_results(looks, use("Write", file_path="solution.py", content=code))(asked, number)

    home.scripts[""] = script
    home.agents("eval", "skill", "--repeats", "1")
    found = results(home, "skill")
    assert found["comparisons"][0]["winner"] == "with" and found["comparisons"][0]["difference"] == pytest.approx(0.75)
    assert not any("examples.json" in text for asked in home.sent for text in asked.result_texts)


def playing(asked):
    """A judge who clicks, and gives the mark that the page then shows."""
    browsing = use("Browser", action="open"), use("Browser", action="click", target="text=Add")
    return by_results(*browsing, lambda asked: marks(asked, int(re.findall(r'"(\d)"', asked.result_texts[-1])[-1])))(
        asked, 0
    )


def game(mark, script=""):
    return app.counter("Sheep", f"out.textContent = {mark - 1}; {script}")


@pytest.mark.slow
def test_the_games_suite_runs_its_three_arms_and_scores_real_pages(home, request):
    def script(asked, number):
        if is_judge(asked):
            return playing(asked)
        if "You test an app" in asked.system:
            return by_results(app.OPEN, app.scored(9))(asked, 0)
        if "Bash" not in asked.tools:
            return data(app.RUBRIC) if "Write the rubric" in asked.text else Say(app.SPEC)
        skill = use("Write", file_path="skills/care/SKILL.md", content="---\nname: care\ndescription: Careful.\n---\nx")
        if "leave what you learned" in asked.system:
            return by_results(together(app.writing(game(7 if "Careful." in asked.system else 5)), skill))(asked, 0)
        return by_results(app.writing(game(9) if "spec" in asked.system else game(9, "boom()")))(asked, 0)

    home.scripts[""] = script
    home.agents("eval", "games", "--case", "bees", "--repeats", "2", "--passes", "2")
    found = results(home, "games")
    assert [arm["score"] for arm in found["arms"]] == [0, 0.6, 0.9] and found["arms"][1]["rounds"] == [0.5, 0.7]
    assert [(one["error"], one["arms"]) for one in found["failures"]] == [
        ("ReferenceError: boom is not defined", {"bare": 2})
    ]
    openings = [one for one in home.sent if is_judge(one) and not one.turn]
    assert len(openings) == 8 and all(str(one.body).count("image/png") == 2 for one in openings)
    assert all(
        "core-mechanics" in one.text and "Woolly" not in one.text and one.tools == ["Browser"] for one in openings
    )

    page = request.getfixturevalue("browser").new_page(viewport={"width": 390, "height": 800})
    page.goto((home.root / "evals/games/report.html").as_uri())
    page.locator("summary", has_text="full-loop, run 1").click(position={"x": 5, "y": 5})
    page.locator("img.shot:visible").first.scroll_into_view_if_needed()
    page.wait_for_function("[...document.images].filter(one => one.naturalWidth).length >= 4")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.locator("summary", has_text="full-loop, run 1").get_by_text("transcript").click()
    assert "app-quality" in page.content()


@pytest.mark.slow
def test_a_loop_that_meets_its_cap_in_mid_edit_is_scored_on_its_best_iteration(lab):
    crew = app.Crew([game(6), [app.writing(game(9, "boom()")), *[use("Glob", pattern="*")] * 9]], [5])
    lab.home.scripts[""] = lambda asked, number: playing(asked) if is_judge(asked) else crew(asked)
    keys = {"agent": None, "delivers": None, "workflow": "build", "app": True, "arms": {"loop": {}}}
    lab.suite(**keys, limits={"budget": 0.03})
    [run] = lab.eval()["runs"]
    assert (run["ended"], run["score"]) == ("budget_cap", 0.6) and run["work"].endswith("iteration-001")
    assert "boom" in lab.home.read(f"evals/s/{run['folder']}/{WORK}/app/index.html")


@pytest.mark.slow
def test_an_app_that_will_not_start_gets_zero_and_one_that_does_is_judged_by_its_pictures(lab):
    apps = {"good": app.on_node(game(3)), "blank": {"index.html": "<body>"}, "lost": {"main.js": "1"}}
    for name, files in apps.items():
        for path, text in files.items():
            lab.home.write(f"{name}/{path}", text)
    found = lab.score(*apps, "--rubric", "game", "--view", "screenshot")["works"]
    assert [(one["status"], one["score"]) for one in found] == [("scored", 0.5), ("failed_gate", 0), ("failed_gate", 0)]
    assert len(lab.judged) == 3 and all("image/png" in str(one.body) and not one.tools for one in lab.judged)
    assert (
        all((lab.home.root / one).is_file() for one in found[0]["screenshots"]) and "The page is blank" in lab.home.out
    )
    assert sorted(one.name for one in (lab.home.root / "good").iterdir()) == sorted(apps["good"])
    lab.score("good", "--rubric", "game", "--judge", "tiny", exits=2)
    assert "--view code-only" in lab.home.err
    lab.home.write("static/index.html", "<script src=dist/g.js></script><h1>Sheep</h1>")
    lab.home.write("static/dist/g.js", "1")
    assert lab.score("static", "--rubric", "game", "--view", "code-only")["score"] == 0.5
