"""What an earlier release stored opens whole. `stored/` holds a project in each format; never regenerate one."""

import json
import shutil

from support.home import P1_FILE, REPOSITORY, in_turn, page
from support.wire import Say


def test_a_project_in_format_1_goes_on_where_it_stopped(home):
    shutil.rmtree(home.root / "workspaces")
    shutil.copytree(REPOSITORY / "tests/stored/format-1", home.root, dirs_exist_ok=True)
    (home.root / "private").rename(home.root / ".onetask")
    home.agents("status", "--json")
    status = json.loads(home.out)
    assert {entry["name"]: entry["state"] for entry in status["entries"]} == {
        **dict.fromkeys(("list", "page/p1", "page/p2"), "done"),
        "page-review/p1": "approved",
        "page-review/p2": "passed",
        "whole-review": "passed",
        "index": "to write",
    }
    assert (status["usage"]["output_tokens"], status["budget"]) == (1400, 5)
    home.scripts["indexer"] = in_turn(Say("Done."))
    assert home.run() == ["indexer"]
    assert home.sent[0].result_texts == ["Saved index.md."]
    home.scripts["scribe"] = in_turn(page("Shorter now."))
    home.agents("comment", P1_FILE, "-m", "Shorter.")
    home.run("--milestone", "m2")
    assert "Name the rope." in home.asked("scribe p1")[0].text


def test_a_course_made_by_earlier_built_in_prompts_is_kept_at_no_cost_and_exports(home):
    shutil.rmtree(home.root / "workspaces")
    shutil.copytree(REPOSITORY / "tests/stored/format-1-course", home.root, dirs_exist_ok=True)
    assert home.agents("run", "course", "--keep") == []
    assert "Every milestone is closed" in home.out
    home.agents("export")
    assert "Still open" not in home.out
    assert "Where is the shadow?" in home.read("exports/course/course-student-site/u2-quiz.html")


def test_a_ledger_in_format_1_goes_on_where_it_stopped(shop):
    home = shop.home
    shutil.copytree(REPOSITORY / "tests/stored/format-1-evolve", home.root, dirs_exist_ok=True)
    home.agents("status", "--json")
    states = {one["name"]: one["state"] for one in json.loads(home.out)["reviews"]}
    assert states == {"guide-page": "drafted", "poet-1": "PROMOTE", "poet-2": "CLARIFY"}
    shop.go()
    assert home.sent == [] and "Gain: +0.300" in home.out
    home.agents("comment", "evolve/poet-2/q2", "-m", "Sonnets.")
    home.agents("improve", "poet-2", exits=3)
    assert [one["answer"] for one in shop.lines("answered")] == ["Children.", "Sonnets."]
    shop.go("--promote", exits=0)
    home.agents("evolve", "promote", "guide-page")
    assert "MARK=8" in home.read("prompts/poet.md") and "LESSON" in home.read("prompts/skills/guide-page/SKILL.md")


def test_a_study_in_format_1_is_reported_at_no_cost_and_so_is_its_release(home):
    shutil.copytree(REPOSITORY / "tests/stored/format-1-study", home.root, dirs_exist_ok=True)
    assert home.agents("study", "run", "s") == []
    home.agents("study", "report", str(home.root / "evals/studies/s/release.zip"), "--out", str(home.root / "again"))
    for folder in ("evals/studies/s", "again"):
        cells = json.loads(home.read(f"{folder}/results.json"))["cells"]
        assert [(one["condition"], one["promoted"], one["gain"]) for one in cells] == [
            ("C0", False, 0),
            ("C1", True, 0),
        ]
