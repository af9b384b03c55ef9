"""Work whose lists are not written yet is estimated as a range, from the workflow's `expect` key."""

import json
import shutil

import pytest

from onetask import Workspace
from onetask.workflow.expected import expected_items
from support import stored
from support.home import FLOW

EXPECT = """\
expect:
  let:
    said: "{{ stated('# pages') }}"
  lists:
    pages.yaml#pages: {low: "{{ said or 1 }}", high: "{{ said or 8 }}"}
"""
SOLVED = 10  # The stored example's tasks, quizzes and handouts. It was made before they were solved blind.


def plan(home, brief, **choices):
    return Workspace("new", home.root).plan("course", brief=brief, **choices)


def expecting(home, key=EXPECT):
    home.edit(FLOW, "milestones:", f"{key}milestones:")


def estimate(home):
    home.run("--dry-run", "--json")
    return json.loads(home.out)["estimate"]


def test_the_range_for_the_examples_brief_holds_what_it_cost_and_grows_with_the_course(home):
    lines = map(json.loads, stored.EXAMPLE.with_suffix(".record.jsonl").read_text().splitlines())
    spent = [(line["who"], line["usage"]["usd"]) for line in lines if line["kind"] == "spent"]
    first_pass, brief = dict(reversed(spent)), (stored.EXAMPLE / "brief.md").read_text()
    low, high = plan(home, brief).forecast.whole
    assert low.calls <= len(first_pass) + SOLVED and len(spent) + SOLVED <= high.calls
    assert low.known_usd < sum(first_pass.values()) < sum(usd for _, usd in spent) < high.known_usd
    assert high.known_usd < 2.6 * low.known_usd
    larger = plan(home, brief.replace("units: 2", "units: 12").replace("minutes: 300", "minutes: 1800")).forecast.whole
    assert 4 < larger.low.known_usd / low.known_usd < 7 and 4 < larger.high.known_usd / high.known_usd < 7


@pytest.mark.parametrize(
    ("brief", "units", "lessons"),
    [
        ("Six 45-minute lessons on fractions.", (1, 2), (6, 6)),
        ("Two units on fractions.", (2, 2), (4, 12)),
        ("12 units, each of three\n50-minute lessons.", (12, 12), (36, 36)),
        ("A three-unit course, with 4 lessons per unit.", (3, 3), (12, 12)),
        ("Twenty-four one-hour sessions.", (3, 8), (24, 24)),
        ("---\nminutes: 600\n---\nFractions.", (1, 5), (7, 15)),
        ("A Grade 7 unit, in 45 minute lessons.", (1, 6), (2, 30)),
        ("50-minute lessons for a 12-year-old class.", (1, 6), (2, 30)),
        ("A 6-lesson unit.", (1, 2), (6, 6)),
        ("Two 45-minute lessons a week.", (1, 6), (2, 30)),
        ("Un curso de fracciones.", (1, 6), (2, 30)),
    ],
)
def test_the_course_expects_what_its_brief_says(home, brief, units, lessons):
    snapshot = plan(home, brief).snapshot
    assert list(expected_items(snapshot.workflow, {}, snapshot.files).values()) == [units, lessons]


def test_an_outline_narrows_the_range_and_the_plans_end_it(home):
    home.write("workspaces/new/brief.md", "Sampling, in 50-minute lessons.")
    wide = plan(home, None).forecast.whole
    shutil.copy(stored.EXAMPLE / "outline.yaml", home.root / "workspaces/new")
    coming = plan(home, None).forecast
    assert coming.unknown == ["lesson", "materials", "between-modules"]  # This outline asks for no slides.
    assert wide.low.calls < coming.whole.low.calls <= 36 + SOLVED < coming.whole.high.calls < wide.high.calls / 2
    assert plan(home, None, milestone="m3").forecast.whole is None


def test_a_draft_has_no_revisions_and_a_milestone_ends_the_range(home):
    brief = "Two units, each of two lessons."
    assert plan(home, brief, draft=True).forecast.whole.high.calls == 30
    assert plan(home, brief, draft=True, milestone="m3").forecast.whole.high.calls == 13


def test_the_dry_run_and_the_status_show_it(home):
    expecting(home)
    home.write("workspaces/guide/brief.md", "Three pages on knots.")
    found = estimate(home)
    assert (found["due"]["calls"], found["not_counted"]) == (2, ["page", "page-review"])
    assert (found["whole"]["low"]["calls"], found["whole"]["high"]["calls"]) == (8, 13)
    home.run("--dry-run", "--budget", "0.1")
    assert "Estimate: 8 to 13 calls for about $" in home.out and "may stop before its end" in home.out
    home.run("--budget", "0.0001", exits=4)
    home.agents("status")
    assert "Estimate: 8 to 13 calls" in home.out
    home.run("--budget", "1", "--milestone", "m1")
    assert estimate(home)["whole"] is None


def test_a_batch_adds_up_its_ranges(home):
    expecting(home)
    home.write("briefs/a.md", "Three pages.")
    home.write("briefs/b.md", "Knots.")
    home.agents("batch", "guide", "briefs", "--dry-run")
    assert "Estimate: 12 to 44 calls for about $" in home.out
    prices = []
    for flags in ((), ("--economy",)):
        home.agents("batch", "guide", "briefs", "--dry-run", "--json", *flags)
        prices.append(json.loads(home.out)["estimate"]["whole"]["high"]["usd"])
    assert prices[1] == pytest.approx(prices[0] / 2)


def test_a_template_that_fails_on_a_brief_stops_nothing(home):
    expecting(home, EXPECT.replace("said or 8", "8 / (said - 3) if said else 8"))
    home.agents("check")
    home.write("workspaces/guide/brief.md", "Three pages.")
    assert estimate(home)["whole"] is None and len(home.run()) == 6


def test_a_run_does_not_work_out_the_range(home, monkeypatch):
    expecting(home)
    monkeypatch.delattr("onetask.reports.outlook.ends_of_range")
    result = Workspace("guide", home.root).plan("guide").forecast
    assert not result.is_much and len(home.run()) == 6


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("#pages:", "#page:", 5, "Did you mean"),
        ("said or 1", "sad or 1", 5, "uses 'sad'"),
        ('"{{ said or 8 }}"', "many", 5, "a number of items"),
        ("# pages", "pages", 3, "needs a '#'"),
        ("# pages", "# (pages", 3, "cannot be searched"),
        ("low:", "least:", 5, "least"),
    ],
)
def test_check_reports_a_mistake_in_the_key_with_its_line(home, old, new, line, said):
    expecting(home, EXPECT.replace(old, new))
    home.agents("check", exits=2)
    assert f"{FLOW}:{line}: " in home.err and said in home.err
