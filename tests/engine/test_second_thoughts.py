"""What a person takes back stays taken back, and what they save in the midst of a change is kept."""

import pytest

from onetask import Workspace
from onetask.reports.progress import Readiness
from onetask.store import revisions
from onetask.store.record import Record
from support import course
from support.changes import EXAMPLE, HANDOUT, LESSON, model
from support.page import Site
from support.wire import Refuse
from web.test_structure import HERE, add_with_no_rewording, go_on

FIRST = "units/u1/u1-m1/lesson.md"
SIGN_OFF = "example/final-sign-off"


def rewriting():
    rewritten = ("lesson/u1-m2", "materials/u1-m2")
    return model(lambda key: key in rewritten, (LESSON, HANDOUT), starts=[LESSON], reaches=[HANDOUT])


def was_sent(home, word):
    return any(word in asked.text for asked in home.sent)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["withdraw", "correct", "delete", "approve"])
def test_a_stopped_revision_does_not_pass_on_what_was_taken_back(stored_example, how):
    home, workspace = stored_example, Workspace("example", stored_example.root)
    home.scripts[""] = rewriting()
    asking = ("reject", SIGN_OFF, "--file", LESSON) if how == "approve" else ("comment", f"{EXAMPLE}/{LESSON}")
    home.agents(*asking, "-m", "ZEBRA")
    home.agents("revise", "example", "Rulers.", exits=3)
    home.scripts[""] = lambda *_: Refuse(401)
    home.agents("revise", "example", "--yes", exits=2)
    [note] = workspace.status().snapshot.unanswered(LESSON)
    {
        "withdraw": lambda: workspace.withdraw(LESSON),
        "correct": lambda: workspace.decisions().correct(note, "OKAPI"),
        "delete": (home.root / note.name).unlink,
        "approve": lambda: workspace.approve("final-sign-off"),
    }[how]()
    home.scripts[""] = rewriting()
    home.agents("revise", "example", "--yes", exits=3 if how == "approve" else 0)
    assert [was_sent(home, word) for word in ("Rulers.", "ZEBRA", "OKAPI")] == [True, False, how == "correct"]
    assert workspace.status().snapshot.unanswered(LESSON) == []


@pytest.mark.slow
def test_a_withdrawal_counts_while_a_revision_works_and_says_what_a_proposal_has_had(stored_example):
    home, workspace, answer = stored_example, Workspace("example", stored_example.root), rewriting()
    home.agents("approve", SIGN_OFF)
    workspace.comment(LESSON, "OKAPI")
    workspace.comment(HANDOUT, "ZEBRA")
    home.scripts[""] = answer
    home.agents("revise", "example", "Rulers.", exits=3)

    def withdrawing(asked, number):
        if course.target(asked) == LESSON:
            workspace.withdraw(HANDOUT)
        return answer(asked, number)

    home.scripts[""] = withdrawing
    home.agents("revise", "example", "--yes", exits=3)
    assert was_sent(home, "OKAPI") and not was_sent(home, "ZEBRA")
    home.agents("comment", f"{EXAMPLE}/{LESSON}", "--withdraw")
    assert "already done for it stays" in home.out


def test_a_rejection_that_an_approval_withdrew_stays_away_when_the_approval_lapses(made):
    made.agents("reject", "course/final-sign-off", "--file", "syllabus.md", "-m", "ZEBRA")
    made.agents("approve", "course/final-sign-off")
    made.write(f"{HERE}/{FIRST}", made.read(f"{HERE}/{FIRST}") + "\nMore.\n")
    go_on(made)
    assert "awaits sign-off" in made.out and made.sent and not was_sent(made, "ZEBRA")


def test_a_save_first_finishes_a_change_that_was_cut_short(made, monkeypatch):
    site, swap, swapped = Site(made.root), revisions._swap, []

    def filling_the_disk(files, path, old, new):
        if swapped and path not in swapped:
            raise OSError(28, "No space left on device")
        swapped.append(path)
        swap(files, path, old, new)

    with monkeypatch.context() as patch:
        patch.setattr(revisions, "_swap", filling_the_disk)
        site.open("w/course/remove/u1-m2").press("Remove the lesson", 500)
        tab = site.open("w/course/edit/outline.yaml").fill("Title", "My title").press("Save", 400)
    tab.press("Save", 409).press("Save")
    outline = Workspace("course", made.root).status().snapshot.files.get("outline.yaml").data
    assert (outline["title"], outline["minutes"]) == ("My title", 135)


@pytest.mark.parametrize("place", [".onetask/history/seen", ".onetask/history"])
def test_what_was_seen_is_not_kept_through_a_link(made, tmp_path_factory, place):
    link, outside = made.root / place, tmp_path_factory.mktemp("outside")
    if link.exists():
        link.rename(link.with_name("aside"))
    link.symlink_to(outside)
    Site(made.root).open(f"w/course/file/{FIRST}")
    assert list(outside.iterdir()) == []


def test_a_file_that_an_undo_took_out_of_the_work_is_no_edit(made):
    site, workspace, path = Site(made.root), Workspace("course", made.root), "units/u2/u2-m3/lesson.md"

    def edits():
        return [one.path for one in Readiness(workspace.status().detail).edits()]

    add_with_no_rewording(site, "u2-m2")
    assert not Record(workspace.paths).has_work_since_revision
    go_on(made)
    assert Record(workspace.paths).has_work_since_revision
    made.write(f"{HERE}/{path}", made.read(f"{HERE}/{path}") + "\nMy own words.\n")
    assert path in edits()
    workspace.undo()
    assert path not in edits()
    go_on(made)
    assert path not in edits() and "My own words." in made.read(f"{HERE}/{path}")
