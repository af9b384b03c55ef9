"""What differs on Windows, acted out on any system. `tests/product/test_windows.py` runs Windows' own Python."""

import errno
import ntpath
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from onetask import errors, sandbox, words
from onetask.cli import workspace_named
from onetask.exports import Export, save_exports
from onetask.project import Project, files, paths
from onetask.sandbox.tether import through_cmd
from support.home import MINE, P1_FILE, in_turn, pages
from support.page import Site
from support.wire import use

WINDOWS = SimpleNamespace(platform="win32")


@pytest.fixture
def held(monkeypatch):
    """The names of the files that another program has open, which cannot be replaced, moved or deleted."""
    names = set()

    def refusing(act):
        def refuse(*given, **options):
            if any(Path(one).name in names for one in given):
                first, *second = map(os.fspath, given)
                raise PermissionError(errno.EACCES, "Access is denied", first, None, *second or [None])
            return act(*given, **options)

        return refuse

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    monkeypatch.setattr(errors, "sys", WINDOWS)
    monkeypatch.setattr(files, "_WAITS_FOR_A_FILE", (0, 0))
    return names


def test_a_file_that_is_open_for_a_moment_is_replaced_after_another_look(tmp_path, held):
    looks = []

    def look():
        looks.append(file.read_text())
        if len(looks) == 2:
            held.clear()

    (file := tmp_path / "a.md").write_text("old")
    held.add("a.md")
    files.write_atomic(file, "new", look)
    assert (looks, file.read_text()) == (["old", "old"], "new")


def test_a_reply_for_an_open_file_is_not_bought_again(home, held):
    home.run()
    home.agents("comment", P1_FILE, "-m", "Shorter.")
    held.add("p1.md")
    home.run(exits=1)
    assert f"{P1_FILE} is open in another program, such as Word" in home.err and "Close it" in home.err
    held.clear()
    home.run()
    assert "Version 2" in home.read(P1_FILE) and len(home.asked("scribe p1")) == 2


def test_what_is_saved_in_the_open_file_is_kept_and_is_what_the_comment_then_changes(home, held):
    home.run()
    home.agents("comment", P1_FILE, "-m", "Shorter.")
    held.add("p1.md")
    assert home.run(exits=1) == ["scribe p1"]
    home.write(P1_FILE, MINE)
    held.clear()
    home.run()
    assert MINE in home.history() and "Written by a person" in home.asked("scribe p1")[2].text


def test_an_open_file_that_has_left_its_list_is_retired_once_it_is_closed(home, held):
    home.scripts["lister"] = in_turn(pages("p1", "p2"), pages("p1"))
    home.run()
    home.agents("comment", "workspaces/guide/pages.yaml", "-m", "Fewer.")
    held.add("p2.md")
    home.run(exits=1)
    assert "p2.md is open in another program" in home.err
    held.clear()
    assert "lister" not in home.run() and not (home.root / "workspaces/guide/pages/p2.md").exists()


def test_an_agent_spends_no_turns_on_a_file_that_is_open(home, step, held):
    held.add("page.md")
    step(use("Write", file_path="page.md", content="Hello."), writes="page.md", header="tools: Write", exits=1)
    assert "workspaces/guide/page.md is open in another program" in home.err and len(home.requests) == 1
    held.clear()
    home.run()
    assert home.read("workspaces/guide/page.md") == "Hello." and len(home.requests) == 2


def test_a_workspace_with_an_open_file_keeps_its_name_and_is_copied_without_words_lock(home, held):
    home.run()
    home.write("workspaces/guide/sources/~$notes.docx", "Ana")
    held.add("guide")
    home.agents("rename", "guide", "knots", exits=1)
    assert "A file in workspaces/guide is open in another program" in home.err
    assert home.run() == []
    held.clear()
    home.agents("copy", "guide", "knots")
    assert list((home.root / "workspaces/knots/sources").iterdir()) == []


@pytest.mark.parametrize(
    ("word", "in_powershell", "in_cmd"),
    [
        ("units/u1/plán.md", "units/u1/plán.md", "units/u1/plán.md"),
        ("Ana's course & more", '"Ana\'s course & more"', '"Ana\'s course & more"'),
        ("C:\\My courses\\", '"C:\\My courses\\\\"', '"C:\\My courses\\\\"'),
        ("Ana's $5", "'Ana''s $5'", '"Ana\'s $5"'),
        ("", '""', '""'),
    ],
)
def test_a_word_is_quoted_for_the_users_shell(monkeypatch, word, in_powershell, in_cmd):
    monkeypatch.setattr(words, "sys", WINDOWS)
    monkeypatch.delenv("PROMPT", raising=False)
    assert words.shell_word(word) == in_powershell
    monkeypatch.setenv("PROMPT", "$P$G")
    assert words.shell_word(word) == in_cmd


def test_paths_may_have_backslashes_or_lie_on_another_drive(monkeypatch):
    for module in (errors, paths):
        monkeypatch.setattr(module, "os", SimpleNamespace(path=ntpath, sep="\\", fspath=os.fspath))
    assert workspace_named(".\\workspaces\\my course\\") == "my course"
    assert errors.relative_path("C:\\work\\exports\\a.docx", "c:/work") == "exports/a.docx"
    assert errors.relative_path("E:\\a.docx", "C:\\work") == "E:/a.docx"


def test_a_batch_file_is_found_on_the_path_and_its_arguments_stay_text(tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "sys", WINDOWS)
    for name in ("npx", "npx.cmd"):
        (tmp_path / name).touch()
    assert sandbox.find_program("npx", str(tmp_path)) == str(tmp_path / "npx.cmd")
    monkeypatch.chdir(tmp_path)
    assert sandbox.find_program("npx", ".") is None
    line = through_cmd(("C:\\Program Files\\npx.cmd", "-y", "a&b", 'say "hi"'))
    assert line.endswith(' /d /s /c ""C:\\Program Files\\npx.cmd" -y "a&b" "say ""hi""""')
    with pytest.raises(OSError, match="line break"):
        through_cmd(("npx.cmd", "one\ntwo"))


@pytest.mark.skipif(sys.platform != "linux", reason="AppArmor is Linux's")
@pytest.mark.parametrize(("switch", "advice"), [("1\n", "sudo apparmor_parser -r"), ("0\n", "seccomp")])
def test_where_bubblewrap_is_blocked_the_error_says_how_to_allow_it(tmp_path, monkeypatch, switch, advice):
    (tmp_path / "switch").write_text(switch)
    monkeypatch.setattr(sandbox, "_APPARMOR_SWITCH", tmp_path / "switch")
    monkeypatch.setattr(sandbox, "trial_error", lambda *command: "bwrap: setting up uid map: Permission denied")
    assert advice in str(sandbox.missing_sandbox())


def test_the_page_keeps_an_edit_of_an_open_file_in_its_form(home, held):
    home.run()
    held.add("p1.md")
    tab = Site(home.root).open("w/guide/edit/pages/p1.md")
    tab.tree.xpath("//textarea")[0].text = MINE
    refused = tab.press("Save", status=400)
    assert "p1.md is open in another program" in refused.text
    assert "Written by a person" in refused.all("//textarea")[0]


def test_an_export_does_not_read_the_lock_beside_an_open_file(home, monkeypatch):
    home.write("out/sheets/~$quiz.docx", "Ana")
    monkeypatch.setattr(Path, "read_bytes", lambda path: pytest.fail(f"Windows would refuse to read {path}"))
    save_exports(Project(home.root), home.root / "out", [Export.of_folder("sheets", {"plan.docx": b"new"})])
    assert home.read("out/sheets/plan.docx") == "new"
