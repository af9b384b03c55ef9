"""`agents score` finds the app in a folder, however it is laid out."""

import json

import pytest

from onetask.lab.evals.folders import AppFinder
from onetask.lab.evals.work import App
from onetask.project.source import Source
from support.app import OPEN
from support.evals import marks

slow = pytest.mark.slow
SCRIPT = "document.body.innerHTML = '<h1>Sheep</h1>'"
USUAL = App("app/", ["build"], ["start"], [], True, Source("build.yaml", ""))
BUILDS, STARTS = (json.dumps({"scripts": {name: "vite"}}) for name in ("build", "dev"))


def page(script="game.js"):
    return f"<!doctype html><body><script src='{script}'></script>"


def built(folder, link="/assets/game.js"):
    return {f"{folder}index.html": page(link), f"{folder}assets/game.js": SCRIPT}


def lay_out(home, files, folder="game"):
    for path, text in {"brief.md": "A game of sheep.", **files}.items():
        home.write(f"{folder}/{path}", text)


@pytest.mark.parametrize(
    ("files", "served"),
    [
        *((built(one), one) for one in ("dist/", "build/", "public/", "out/", "My Game/", "game/dist/", "app/dist/")),
        ({"game.html": page(), "game.js": "", "README.md": ""}, ""),
        ({"game.html": page(), "NOTES.md": "x", "HOW_TO_PLAY.md": "Herd. " * 900, "controls.txt": "Keys."}, ""),
        ({**built("sheep/"), "DESIGN.md": "x", "docs/plan.md": "Next, wool."}, "sheep/"),
        ({"dist/game.html": page(), "dist/game.pck": "x"}, "dist/"),
        ({"game.html": '<script>load("game.pck")</script>', "game.pck": "x"}, ""),
        ({**built("dist/"), "dist/help/index.html": "", "public/index.html": "", "notes.md": ""}, "dist/"),
        ({**built("dist/"), "index.html": page("/src/main.ts"), "package.json": BUILDS}, "dist/"),
        ({**built("dist/"), "package.json": STARTS}, "dist/"),
        ({**built("dist/sheep/browser/"), "src/index.html": "", "src/main.ts": ""}, "dist/sheep/browser/"),
        ({**built("dist/"), "node_modules/a/index.html": "", "sources/index.html": ""}, "dist/"),
        ({"public/index.html": page("../src/game.js"), "src/game.js": ""}, ""),
    ],
)
def test_static_files_are_served_as_they_are(home, files, served):
    lay_out(home, files)
    finder = AppFinder(home.root / "game", "game")
    assert finder.is_an_app and (finder.app(USUAL).folder, finder.app(USUAL).build) == (served, [""])


@pytest.mark.parametrize(
    ("files", "served"),
    [
        ({**built(""), **built("dist/")}, ""),
        (built("app/"), "app/"),
        ({**built("dist/"), "index.html": page("/src/main.ts"), "package.json": STARTS}, ""),
        ({"sheep/package.json": STARTS, "sheep/public/index.html": ""}, "sheep/"),
    ],
)
def test_an_app_that_build_could_start_is_started_that_way(home, files, served):
    lay_out(home, files)
    app = AppFinder(home.root / "game", "game").app(USUAL)
    assert (app.folder, app.build, app.start) == (served, USUAL.build, USUAL.start)


@pytest.mark.parametrize(
    "files",
    [
        {"essay.html": "<p>On sheep.</p>"},
        {"report.md": "Sheep. " * 900, "chart.html": page()},
        {"brief.md": "Write a report.", "out/REPORT.md": "Sheep.", "out/chart.html": page()},
        {"sheep.py": "", "out/chart.html": page()},
        {"sheep.py": "", "docs/index.html": page()},
        {"sheep.py": "", "build/html/index.html": page()},
    ],
)
def test_a_page_among_other_work_does_not_make_it_an_app(lab, files):
    lay_out(lab.home, files)
    assert not AppFinder(lab.home.root / "game", "game").is_an_app


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({**built("dist/"), **built("build/")}, "it could be build/index.html"),
        ({"one.html": page(), "two.html": page()}, "it could be one.html"),
        ({"public/index.html": "<div id=root>", "src/main.js": "", "package.json": BUILDS}, "yet to be built"),
        ({"index.html": page("/src/main.tsx")}, "yet to be built"),
        ({"templates/index.html": "{{ sheep }}", "app.py": ""}, "filled in by a server"),
        ({"game.py": "import pygame"}, "no web page"),
    ],
)
def test_where_it_cannot_tell_what_to_serve_it_says_so_and_gives_no_score(lab, files, words):
    lay_out(lab.home, files)
    assert lab.home.agents("score", "game", "--rubric", "game", exits=2) == []
    assert "Cannot tell what to serve in game" in lab.home.err and words in lab.home.err


WORKING = {
    "built": built("dist/"),
    "under-a-prefix": built("out/", "/sheep/v2/assets/game.js"),
    "at-the-top": built("", "/sheep/assets/game.js"),
    "oddly-named": {"my game's #1.html": page(), "game.js": SCRIPT},
    "linked-upward": {"dist/index.html": page("../lib/game.js"), "lib/game.js": SCRIPT, ".gitignore": "dist\nlib"},
    "ignored-script": {"index.html": page("build/game.js"), "build/game.js": SCRIPT, ".gitignore": "build/"},
}
BROKEN = {
    "lost-script": {"dist/index.html": page("/assets/gone.js")},
    "throwing": {"game.html": "<h1>Sheep</h1><script>boom()</script>"},
}


def score_all(lab, games, *flags):
    """Each game has a brief of its own, so that none is taken for an app because its rival is one."""
    for name, files in games.items():
        lay_out(lab.home, {"brief.md": f"A game of sheep: {name}.", **files}, name)
    return {one["name"]: one for one in lab.score(*games, *flags)["works"]}


@slow
@pytest.mark.parametrize(
    ("games", "flags"), [(WORKING, []), ({"game": {**built("dist/"), ".gitignore": "dist/\n"}}, ["--rubric", "game"])]
)
def test_a_working_game_is_booted_and_played(lab, games, flags):
    lab.judge = lambda asked: marks(asked, 8 * ('heading "Sheep"' in asked.text)) if asked.turn else OPEN
    found = score_all(lab, games, "--passes", "1", *flags)
    said = {name: (one["score"], [each["name"] for each in one["assertions"]]) for name, one in found.items()}
    assert said == {name: (0.8, ["the boot check"]) for name in games}


@slow
def test_a_broken_game_fails_the_boot_check_with_no_rubric(lab):
    found = score_all(lab, BROKEN)
    assert [(one["status"], one["score"]) for one in found.values()] == [("failed_gate", 0)] * 2 and lab.judged == []
