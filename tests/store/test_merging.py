"""Two people share a project through git."""

import re
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from onetask.project import Project
from onetask.store import comments
from onetask.store.comments import Comments
from onetask.store.lines import SettingsChanged
from onetask.store.record import Record
from support.app import git, repository
from support.finished import run_once
from support.home import FLOW, MINE, P1, P1_FILE, page
from support.wire import verdict

WHOLE, RECORD = "guide/whole-review", "workspaces/guide.record.jsonl"
VERDICTS = f"comments/gates/{P1}.md"


@pytest.fixture
def apart(home, monkeypatch):
    """Has two people work in turn, each in a clone, and merges the first into the second. Returns the conflicts."""

    def apart(first, second, names=("zoe", "ana"), style="merge"):
        origin = repository(home.root, {})
        for number, (name, work) in enumerate(zip(names, (first, second), strict=True)):
            home.root = origin.parent / f"clone-{number}"
            git(origin, "clone", "-q", ".", home.root)
            monkeypatch.chdir(home.root)
            monkeypatch.setenv("ONETASK_AUTHOR", name)
            work()
            git(home.root, "add", "-A")
            git(home.root, "commit", "-qm", name)
        try:
            git(home.root, "-c", f"merge.conflictStyle={style}", "pull", "--no-rebase", "--no-edit", "../clone-0")
        except subprocess.CalledProcessError as error:
            assert "CONFLICT" in error.stdout, error.stderr
        return git(home.root, "diff", "--name-only", "--diff-filter=U").split()

    return apart


@pytest.fixture
def paused(home):
    run_once(home, reach_sign_off)
    return home


def reach_sign_off(home):
    home.edit(FLOW, "reads: [pages.yaml]", "reads: [pages.yaml]\n      human: always")
    home.run(exits=3)


@pytest.mark.parametrize("names", [("zoe", "ana"), ("root", "root")])
def test_comments_on_one_file_merge_and_arrive_in_order(home, apart, names):
    run_once(home)
    record = home.read(RECORD)
    conflicts = apart(
        lambda: home.agents("comment", P1_FILE, "-m", "Shorter."),
        lambda: home.agents("comment", P1_FILE, "-m", "Warmer."),
        names,
    )
    assert conflicts == [] and home.read(RECORD) == record
    home.run()
    text = home.asked("scribe p1")[-1].text
    assert text.index("Shorter.") < text.index("Warmer.") and names[0] in text


@pytest.mark.parametrize("names", [("zoe", "ana"), ("ana", "zoe")])
def test_a_later_rejection_outranks_an_earlier_approval(paused, apart, names):
    def approve():
        paused.agents("comment", WHOLE, "-m", "So that the approval has the higher number.")
        paused.agents("approve", WHOLE)

    assert apart(approve, lambda: paused.agents("reject", WHOLE, "--file", "pages/p1.md", "-m", "No."), names) == []
    assert "scribe p1" in paused.run(exits=3)
    assert paused.gate(WHOLE)["status"] == "paused" and "Your edit" not in paused.err


def test_a_later_approval_outranks_an_earlier_rejection(paused, apart):
    assert apart(lambda: paused.agents("reject", WHOLE, "-m", "No."), lambda: paused.agents("approve", WHOLE)) == []
    assert paused.run() == [] and paused.gate(WHOLE)["status"] == "approved"


def test_runs_on_different_items_merge_and_nothing_is_bought_again(home, apart):
    run_once(home)
    conflicts = apart(
        lambda: home.run("--only", "page/p1", "--redo", "page/p1"),
        lambda: home.run("--only", "page/p2", "--redo", "page/p2"),
    )
    assert conflicts == [] and home.run() == ["critic p1", "critic p2", "editor"]
    home.agents("status")
    assert "11 calls" in home.out


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_if_both_ran_one_gate_both_verdicts_are_kept(home, apart, style):
    run_once(home)
    (home.root / "workspaces/.gitattributes").write_text("")  # as on a host that ignores the rules
    home.scripts["critic p1"] = lambda asked, number: verdict(asked, 6 + number)
    home.edit("prompts/gates/page-review.md", "It helps.", "It helps a lot.")

    def judge():
        home.run("--only", "page-review/p1")

    conflicts = apart(judge, judge, style=style)
    assert conflicts == [f"{VERDICTS}/002-judge.md", RECORD]
    home.agents("status")
    assert "8 calls" in home.out and "conflict markers" in home.err and "nothing is lost" in home.err
    assert home.run() == ["critic p2"] and "git add -A && git commit" in home.err
    assert sorted(one["score"] for one in home.verdicts(P1)[1:]) == [8, 9]
    assert "scores 9 of 10" in home.read(f"gates/{P1}.md")
    assert not any("<<<<<<<" in home.read(name) for name in conflicts)
    assert home.run() == [] and "conflict" not in home.err


def test_if_both_had_one_file_written_nothing_is_paid_until_one_is_chosen(home, apart):
    run_once(home)

    def revise():
        home.agents("comment", P1_FILE, "-m", "Again.")
        home.run()

    assert P1_FILE in apart(revise, revise)
    assert home.run(exits=2) == [] and f"{P1_FILE}:3: has conflict markers" in home.err and "--ours" in home.err
    home.agents("approve", P1, exits=2)
    git(home.root, "checkout", "--ours", P1_FILE)
    assert home.run() == [] and len(home.verdicts(P1)) == 3


def test_a_comment_under_a_former_name_is_not_lost(home, apart):
    run_once(home)
    apart(lambda: home.agents("comment", P1_FILE, "-m", "Shorter."), lambda: home.agents("rename", "guide", "knots"))
    assert home.run("--workspace", "knots", exits=2) == [] and "agents rename guide knots" in home.err
    home.agents("rename", "guide", "knots")
    home.run("--workspace", "knots")
    assert "Shorter." in home.asked("scribe p1")[-1].text


def test_markers_that_are_meant_as_text_stay_text(home):
    markers = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> main\n"
    home.scripts["scribe p2"] = lambda asked, number: page(markers)
    home.run()
    home.write(P1_FILE, f"{MINE}\n```\n{markers}```\n")
    home.agents("comment", "workspaces/guide/pages/p2.md", "-m", f"Explain this:\n{markers}")
    home.run()
    assert markers.strip() in home.asked("scribe p2")[-1].text and "conflict" not in home.err


def stored(tmp_path, *written):
    """Stores comments as (file, kind, second), with times to the second, and returns their files in order."""
    (folder := tmp_path / "comments/gates/w/g.md").mkdir(parents=True)
    for name, kind, second in written:
        header = f"format: 1\nkind: {kind}\nauthor: {name[4:]}\nat: '2026-01-01T00:00:{second:02}Z'"
        (folder / f"{name}.md").write_text(f"---\n{header}\n---\n\nText.\n")
    return [re.sub(r".*/|\.md", "", one.name) for one in Comments(Project(tmp_path)).on("gates/w/g.md")]


@pytest.mark.parametrize(
    "written",
    [
        [("001-zoe", "approval", 1), ("001-ana", "rejection", 2)],
        [("001-ana", "note", 1), ("002-ana", "rejection", 2), ("001-zoe", "approval", 3)],
        [("001-zoe", "approval", 5), ("001-ana", "rejection", 5)],
        [("001-zoe", "note", 5), ("002-zoe", "approval", 5), ("001-ana", "rejection", 5)],
        [("001-zoe", "rejection", 5), ("002-ana", "approval", 5)],
        [("001-zoe", "rejection", 50), ("002-ana", "approval", 2), ("003-ana", "note", 3)],
        [("001-ana", "rejection", 5), ("002-bo", "approval", 1), ("001-zoe", "note", 9)],
    ],
    ids=[
        "names",
        "numbers",
        "a tie",
        "a tie, and more numbers",
        "an answer",
        "a slow clock",
        "a slow clock on a branch",
    ],
)
def test_comments_of_earlier_releases_count_in_order_of_time(tmp_path, written):
    assert stored(tmp_path, *written) == [name for name, _, _ in written]


def test_an_answer_from_a_slow_clock_comes_after_all_that_it_answers(tmp_path, monkeypatch):
    class Slow(datetime):
        @classmethod
        def now(cls, zone=UTC):
            return datetime(2026, 1, 1, tzinfo=zone) - timedelta(days=1)

    stored(tmp_path, ("001-ana", "note", 5), ("001-zoe", "rejection", 9))
    monkeypatch.setattr(comments, "datetime", Slow)
    store = Comments(Project(tmp_path))
    added = [store.add("gates/w/g.md", kind, "Text.", "bo") for kind in ("rejection", "approval")]
    assert [one.name for one in store.on("gates/w/g.md")][2:] == added
    assert store.on("gates/w/g.md")[-1].at == "2025-12-31T00:00:00Z"


def in_either_order(apart, one, other, is_swapped):
    return apart(other, one) if is_swapped else apart(one, other)


@pytest.mark.parametrize("is_swapped", [False, True])
def test_changes_to_different_settings_both_count(home, apart, is_swapped):
    run_once(home)
    in_either_order(apart, lambda: home.run("--model", "haiku"), lambda: home.run("--budget", "9"), is_swapped)
    assert home.run() == []
    settings = Record(Project(home.root).workspace("guide")).settings
    assert (settings.model, settings.budget) == ("haiku", 9)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_of_two_changes_to_one_setting_the_later_counts_and_a_slow_clock_can_still_change_it(home, order):
    home.run("--budget", "5")
    record = Record(Project(home.root).workspace("guide"))

    def change(year, was, budget):
        same = {"id": record.id, "workflow": "guide", "model": None, "options": {}}
        return SettingsChanged(at=f"{year}-01-01T00:00:00Z", was={"budget": was}, budget=budget, **same)

    changes = change(2090, 5, 7), change(2091, 5, 9)
    record.append(*(changes[index] for index in order))
    assert record.settings.budget == 9
    home.run("--budget", "3")
    assert Record(Project(home.root).workspace("guide")).settings.budget == 3


@pytest.mark.parametrize("is_swapped", [False, True])
def test_a_rename_that_is_merged_with_a_run_is_finished_and_nothing_is_bought_again(home, apart, is_swapped):
    home.run("--milestone", "m1")
    in_either_order(apart, lambda: home.agents("rename", "guide", "knots"), home.run, is_swapped)
    for name in ("knots", "guide"):
        assert home.run("--workspace", name, exits=2) == [] and "agents rename guide knots" in home.err
    home.agents("rename", "guide", "knots")
    assert home.run("--workspace", "knots") == [] and not (home.root / "workspaces/guide").exists()


@pytest.mark.parametrize("is_swapped", [False, True])
def test_an_archiving_that_is_merged_with_a_run_can_be_undone(home, apart, is_swapped):
    home.run("--milestone", "m1")
    in_either_order(apart, lambda: home.agents("archive", "guide"), home.run, is_swapped)
    assert home.run(exits=2) == [] and "archive --undo guide" in home.err
    home.agents("archive", "--undo", "guide")
    assert home.run() == []
