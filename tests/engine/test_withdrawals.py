"""A comment or a rejection that is withdrawn counts no more, costs nothing, and stays on record."""

import pytest

from onetask import Workspace
from support.home import MINE, P1, P1_FILE, page

WISH = "Name the rope."
ASKING = [("comment", P1_FILE), ("reject", P1)]


@pytest.fixture
def home(home):
    home.run()
    return home


@pytest.mark.parametrize(("verb", "target"), ASKING)
def test_one_that_has_not_reached_its_writer_never_does(home, verb, target):
    home.agents("approve", P1)
    home.agents(verb, target, "-m", WISH)
    home.agents("comment", target, "--withdraw", "-m", "My slip.")
    assert WISH in home.out and "none will" in home.out
    assert home.run() == [] and home.gate(P1)["status"] == "approved"
    home.agents("log", "guide")
    assert WISH in home.out and "ana: withdrawal" in home.out and "My slip." in home.out


@pytest.mark.parametrize(("verb", "target"), ASKING)
def test_one_that_has_reached_its_writer_is_no_longer_passed_on(home, verb, target):
    home.agents(verb, target, "-m", WISH)
    home.run()
    home.agents("comment", P1_FILE, "--withdraw", "-m", "My slip.")
    assert "already done for it stays" in home.out
    assert home.run() == [] and "Version 2" in home.read(P1_FILE)
    home.agents("comment", P1_FILE, "-m", "Shorter.")
    assert home.run() == ["critic p1", "editor", "scribe p1"]
    assert [(WISH in one.text, "My slip." in one.text) for one in home.sent] == [(False, False)] * 3


@pytest.mark.parametrize("is_a_persons", [False, True])
def test_a_file_is_left_alone_if_its_comment_is_withdrawn_while_its_writer_works(home, is_a_persons):
    if is_a_persons:
        home.write(P1_FILE, MINE)
        home.run()
    before, workspace = home.read(P1_FILE), Workspace("guide")
    workspace.comment("pages/p1.md", WISH)
    home.scripts["scribe p1"] = lambda *_: workspace.withdraw("pages/p1.md") or page("Rewritten.")
    assert home.run() == ["scribe p1"] and home.read(P1_FILE) == before
    assert home.run() == []


def test_another_persons_comment_is_withdrawn_only_by_the_name_of_its_file(home, monkeypatch):
    home.agents("comment", P1_FILE, "-m", WISH)
    home.agents("reject", P1, "-m", WISH)
    note, rejection = (str(one.relative_to(home.root)) for one in sorted(home.root.glob("comments/**/*-ana.md"))[::-1])
    monkeypatch.setenv("ONETASK_AUTHOR", "ben")
    home.agents("comment", P1, "--withdraw", exits=2)
    assert rejection in home.err
    home.agents("comment", rejection, "--withdraw")
    Workspace("guide").withdraw(note)
    assert home.run() == []


def test_a_withdrawal_follows_its_workspace_to_a_new_name(home):
    home.agents("comment", P1_FILE, "-m", WISH)
    home.agents("comment", P1_FILE, "--withdraw")
    assert Workspace("guide").rename("knots").status().state == "done"


def test_an_approval_says_that_it_withdraws_a_rejection(home):
    home.agents("reject", P1, "-m", WISH)
    home.agents("approve", P1)
    assert "This withdraws the rejection" in home.out
