"""`agents init`, and what `check` says of its copies."""

import shutil

from onetask import library
from onetask.library import copies
from support.home import REPOSITORY


def test_init_lays_out_a_sound_project_and_overwrites_nothing(home):
    home.write("new/prompts/planner.md", "Mine.")
    home.agents("init", "new")
    assert "Next: agents -C new run course" in home.out
    assert home.read("new/workspaces/course/brief.md") == (REPOSITORY / "workspaces/course/brief.md").read_text()
    home.write("new/workspaces/course/brief.md", "Mine too.")
    home.agents("-C", "new", "init")
    assert "Made 0 files" in home.out
    assert (home.read("new/prompts/planner.md"), home.read("new/workspaces/course/brief.md")) == ("Mine.", "Mine too.")
    assert all((home.root / "new" / name).is_file() for name in ("gates/README.md", "comments/README.md"))


def test_check_says_when_the_built_in_behind_a_copy_has_changed(home, tmp_path, monkeypatch):
    starter = tmp_path / "starter"
    shutil.copytree(REPOSITORY / "prompts", starter / "prompts")
    for module in (copies, library):
        monkeypatch.setattr(module, "starter_folder", lambda: starter)
    home.agents("init")
    for name in ("planner", "evaluator"):
        home.edit(f"prompts/{name}.md", "You ", "Here, you ")
    home.agents("check")
    assert home.err == ""
    for name in ("planner", "generator"):
        with (starter / f"prompts/{name}.md").open("a") as file:
            file.write("A new rule.\n")
    home.agents("check")
    edited, untouched = sorted(home.err.splitlines(), reverse=True)
    assert "planner.md" in edited and "Compare yours" in edited
    assert "generator.md" in untouched and "have not edited" in untouched
    (home.root / "prompts/generator.md").unlink()
    home.agents("init")
    home.agents("check")
    assert "generator.md" not in home.err


def test_init_lays_out_the_current_folder_unless_that_is_part_of_a_project(home, monkeypatch):
    (home.root / "other").mkdir()
    for folder, made_in in (("other", "other"), ("workspaces/guide", ".")):
        assert not (home.root / "prompts/planner.md").exists()
        monkeypatch.chdir(home.root / folder)
        home.agents("init")
        assert (home.root / made_in / "prompts/planner.md").is_file()
