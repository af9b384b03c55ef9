"""A long source is read whole once, and each step is then shown the passages that it needs."""

import shutil

import pytest

from onetask.project.search import cut, rank
from support.home import EVERYONE, FLOW, pages
from support.prose import Prose
from support.wire import Say, data

TOPICS = {40: "The bowline makes a fixed loop.", 170: "A sheet bend joins two ropes.", 230: "Nothing here is like it."}
BOOK = "\n\n".join(f"[page {n}]\n{TOPICS.get(n, '')} {Prose(str(n)).line(1200)}" for n in range(1, 301))
GUIDE = data(
    {"sections": [{"first": 1, "last": 259, "about": "Knots"}, {"first": 260, "last": 260, "about": "Hitches"}]}
)


@pytest.fixture
def home(home):
    flow = home.read(FLOW).replace("reads: [brief.md]", "reads: [brief.md, sources/]")
    home.write(FLOW, f"passages: {{files: sources/, characters: 8000}}\n{flow}")
    home.write("workspaces/guide/sources/book.txt", BOOK)
    home.write("workspaces/guide/sources/note.txt", "A short note, shown whole.")
    home.scripts = {"": lambda asked, number: GUIDE}
    titles = {"p1": "bowline", "p2": "sheet bend"}
    home.scripts["lister"] = lambda asked, n: data({"pages": [{"id": key, "title": titles[key]} for key in titles]})
    return home


def readings(home):
    return [asked for asked in home.requests if "Write the guide to" in asked.text]


def test_each_step_gets_the_guide_and_its_own_passages_with_their_pages(home):
    home.run()
    [reading], [one], [other] = readings(home), home.asked("scribe p1"), home.asked("scribe p2")
    assert all(topic in reading.text for topic in TOPICS.values())
    assert f"[page 40]\n{TOPICS[40]}" in one.text and TOPICS[170] not in one.text
    assert f"[page 170]\n{TOPICS[170]}" in other.text and TOPICS[40] not in other.text
    assert "- pages 1-259: Knots" in one.text and "A short note, shown whole." in one.text and len(one.text) < 11_000


def test_it_is_not_read_again_even_in_a_clone_and_pages_that_the_brief_names_are_shown(home):
    home.run()
    shutil.rmtree(home.root / ".onetask")
    home.write("workspaces/guide/brief.md", "A guide to knots. Draw on pp. 229-230.\n")
    home.run()
    assert len(readings(home)) == 1 and TOPICS[230] in home.asked("scribe p1")[-1].text


def test_a_passage_is_found_by_the_guides_words_too(home):
    home.scripts["lister"] = lambda asked, number: pages("p1", "p2", title="Hitches")
    home.run()
    assert "[page 260]" in home.asked("scribe p1")[0].text


def test_without_a_usable_guide_the_source_is_still_searched(home):
    home.scripts[""] = lambda asked, number: Say("I would rather not.")
    assert len(home.run()) == len(EVERYONE) + 1 and TOPICS[40] in home.asked("scribe p1")[0].text


def test_turning_it_on_makes_nothing_stale_and_a_change_anywhere_in_the_source_does(home):
    flow = home.read(FLOW)
    home.write(FLOW, flow.partition("\n")[2])
    home.run()
    home.write(FLOW, flow)
    assert home.run() == []
    home.edit("workspaces/guide/sources/book.txt", TOPICS[230], "Something else.")
    assert "scribe p1" in home.run()


def test_a_text_with_no_pages_is_cut_by_lines_and_loses_no_word():
    text = "\n".join(["A short line."] * 5 + ["long " * 100] + ["The end."])
    passages = list(cut("a.md", text, 60))
    assert " ".join(one.text for one in passages).split() == text.split()
    assert (passages[0].unit, passages[0].number, passages[1].number) == ("line", 1, 5)


@pytest.mark.parametrize(("query", "found"), [("光合作用", 1), ("CAFÉ", 2), ('knots" OR (NEAR *', 0)])
def test_the_search_takes_any_script_and_any_sign(query, found):
    passages = [one for text in ("A knot.", "植物的光合作用需要阳光", "Un cafe.") for one in cut("a", text, 100)]
    assert rank(passages, [query, "?!"]) == [[passages[found]], []]


def test_many_short_sources_are_searched_with_no_guides(home):
    (home.root / "workspaces/guide/sources/book.txt").unlink()
    for number in range(60):
        home.write(
            f"workspaces/guide/sources/{number}.txt", f"{Prose(str(number)).line(2000)} {TOPICS.get(number, '')}"
        )
    home.run()
    [asked] = home.asked("scribe p1")
    assert readings(home) == [] and TOPICS[40] in asked.text and len(asked.text) < 30_000
