"""What has changed since a person last looked is marked where it stands."""

import pytest
from lxml import html

from onetask import Workspace
from onetask.typeset.markup import markdown
from onetask.views.diffs import diff_html, mark_changes
from support.home import FLOW, P1, P1_FILE, finding, page, pages
from support.page import Site
from support.wire import verdict

GATE, FILE = "w/guide/gate/page-review/p1", "w/guide/file/pages/p1.md"
FIGURE = "```figure\nkind: number-line\nalt: A line.\nfrom: 0\nto: {}\n```"


@pytest.fixture
def site(home):
    return Site(home.root)


def revise(home, times=1):
    for _ in range(times):
        home.agents("comment", P1_FILE, "-m", "Again.")
        home.run()


def changes(tab):
    return tab.all("//*[@class='document']//del"), tab.all("//*[@class='document']//ins")


@pytest.mark.parametrize("address", [GATE, FILE])
def test_changes_are_shown_since_the_last_look_until_they_are_marked_as_seen(home, site, address):
    home.run()
    assert changes(site.open(address)) == ([], [])
    revise(home, times=3)
    assert [changes(site.open(address)) for _ in "ab"] == [(["1"], ["4"])] * 2
    assert changes(site.open(address).press("Mark as seen")) == ([], [])
    revise(home)
    assert changes(site.open(address)) == (["4"], ["5"])


def test_a_decision_or_a_save_counts_as_seen_for_that_person_alone(home, site, monkeypatch):
    home.run()
    site.open(FILE)
    revise(home)
    site.open(GATE).press("Approve")
    assert changes(site.open(FILE)) == ([], [])
    site.open("w/guide/edit/pages/p1.md").fill("Text", "## Steps\n\nVersion 9 by scribe p1.").press("Save")
    assert changes(site.open(GATE)) == ([], [])
    monkeypatch.setenv("ONETASK_AUTHOR", "ben")
    assert changes(site.open(GATE)) == (["2"], ["9"])


def test_one_who_never_looked_is_shown_the_changes_since_their_last_decision(home, site):
    home.run()
    home.agents("approve", P1)
    revise(home, times=2)
    assert [changes(site.open(FILE)) for _ in "ab"] == [(["1"], ["3"])] * 2


def test_a_folded_file_has_not_been_looked_at(home, site):
    home.scripts["lister"] = lambda *_: pages("p1", "p2", "p3", "p4")
    home.run()
    assert not site.open("w/guide/gate/whole-review").all("//details[@class='card file'][@open]")
    revise(home)
    assert "since you last looked" not in site.open(FILE).text


def test_what_was_seen_follows_a_workspace_to_its_new_name(home, site):
    home.run()
    site.open(FILE)
    revise(home, times=2)
    Workspace("guide").rename("knots")
    assert changes(site.open(FILE.replace("guide", "knots"))) == (["1"], ["3"])


def test_a_finding_keeps_its_passage_and_a_formula_its_shape_among_the_changes(home, site):
    home.edit(FLOW, "rounds: 2", "rounds: 2\n      strict: true")
    home.scripts["scribe p1"] = lambda _, number: page(f"Take $\\frac{{1}}{{{number + 1}}}$ of the {number} m rope.")
    home.run()
    site.open(FILE)
    found = {**finding("pages/p1.md", severity="minor"), "quote": "of the 2 m rope"}
    home.write(P1_FILE, "## Steps\n\nTake $\\frac{1}{3}$ of the 2 m rope.\n")
    home.scripts["critic p1"] = lambda asked, _: verdict(asked, 9, found)
    home.run()
    tab = site.open(FILE)
    assert (tab.all("//del//mfrac"), tab.all("//ins//mfrac")) == (["12"], ["13"])
    assert tab.all("//mark") == ["of the", "2", "m rope"] and tab.all("//p[mark]/following::*[@data-finding]")


@pytest.mark.parametrize(
    ("old", "new", "deleted", "inserted"),
    [
        ("It is 12.5 m **long**.", "It is 12.7 m **wide** now.", ["12.5", "long"], ["12.7", "wide", "now"]),
        ("1. Cut it.\n2. Tie it well.\n3. Pull.", "1. Cut it.\n2. Pull.", ["2. Tie it well."], []),
        ("One.\n\nTwo.", "One.", ["Two."], []),
        ("Take $x$ now", "Take $x$", ["now"], []),
        ("|a|b|\n|-|-|\n|c|d|\n|e|f|", "|a|b|\n|-|-|\n|e|f|", ["c", "d"], []),
        ("```\na = 1\nb = 2\nc = 3\n```", "```\na = 1\nc = 4\n```", ["b = 2", "3"], ["4"]),
        ("<b>&", "", ["<b>&"], []),
    ],
)
def test_marks_add_only_what_was_deleted_to_the_new_text(old, new, deleted, inserted):
    tree = html.fromstring(f"<div>{mark_changes(markdown(old), markdown(new))}</div>")
    assert [[one.text_content().strip() for one in tree.iter(tag)] for tag in ("del", "ins")] == [deleted, inserted]
    kept = "".join(tree.xpath(".//text()[not(ancestor::del)]"))
    assert kept == html.fromstring(f"<div>{markdown(new)}</div>").text_content()


def test_a_figure_that_changed_is_shown_as_it_was_and_as_it_is():
    tree = html.fromstring(mark_changes(markdown(FIGURE.format(5)), markdown(FIGURE.format(9))))
    assert [one.getparent().tag for one in tree.iter("img")] == ["del", "ins"]


def test_a_listed_change_names_its_heading_and_its_question():
    old = "## Exercises\n\n1. Cut it.\n2. How long is it?\n   - About 3 m"
    [passage] = diff_html(markdown(old), markdown(old.replace("3 m", "4 m")))
    assert passage[0] == ("place", "Exercises / 2. How long is it?\n") and ("ins", "4") in passage
