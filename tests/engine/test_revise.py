"""`agents revise` carries one request through a workspace, proposes what is a person's, and can be undone."""

import asyncio
import io
import json
import shutil

import pytest

from onetask import BadInput, Workspace
from onetask.store import revisions
from support.changes import BRIEF, EXAMPLE, HANDOUT, LESSON, MARK, RUN, kind_of, model
from support.home import FLOW, P1_FILE, by_results, finding, page, pages
from support.wire import Refuse, Say, data, use, verdict

pytestmark = pytest.mark.slow  # Most of these revise the whole of the stored example.

REQUEST = "They need rulers in lesson 2."
IN_THE_BRIEF = {"brief_edits": [{"find": "dice,", "replace": "dice, rulers,"}], "reaches": ["units/u1/u1-m2/*"]}


def two_files(**place):
    return model(lambda key: key in ("lesson/u1-m2", "materials/u1-m2"), (LESSON, HANDOUT), **place)


@pytest.fixture
def unsigned(stored_example):
    stored_example.scripts[""] = two_files(starts=[LESSON], reaches=[HANDOUT])
    return stored_example


@pytest.fixture
def signed(unsigned):
    unsigned.agents("approve", "example/final-sign-off")
    unsigned.scripts[""] = two_files(**IN_THE_BRIEF)
    return unsigned


def revise(home, *words, exits=0):
    home.agents("revise", "example", *words, exits=exits)
    return [kind_of(asked) for asked in home.sent]


def work(home):
    paths = (path for top in (EXAMPLE, "comments/workspaces") for path in (home.root / top).rglob("*"))
    return {path.relative_to(home.root).as_posix(): path.read_bytes() for path in paths if path.is_file()}


def changed(home, before):
    now = work(home)
    return {path.removeprefix(f"{EXAMPLE}/") for path in {*now, *before} if now.get(path) != before.get(path)}


def spent(home):
    return Workspace("example", home.root).status().usage.output_tokens


def test_it_shows_its_reach_and_cost_and_changes_nothing_until_it_is_confirmed(unsigned):
    before = work(unsigned)
    assert revise(unsigned, REQUEST, exits=3) == ["locate"] and work(unsigned) == before
    assert f"It starts in:\n  {LESSON}\nIt is likely to reach:\n  {HANDOUT}\nEstimate: " in unsigned.out
    assert revise(unsigned, REQUEST, "--dry-run") == []
    assert "locate" not in revise(unsigned, "--yes")
    assert unsigned.out.count(f"+{MARK}") == 2 and "Changed 2 files" in unsigned.out
    [note] = changed(unsigned, before) - {LESSON, HANDOUT}
    assert note.startswith(f"comments/{EXAMPLE}/{LESSON}/") and REQUEST in unsigned.read(note)
    assert unsigned.agents(*RUN, exits=3) == [] and "awaits sign-off" in unsigned.out


def test_a_signed_course_gets_one_set_of_proposals(signed):
    before, tokens = work(signed), spent(signed)
    revise(signed, REQUEST, "--yes", "--json", exits=3)
    proposed = json.loads(signed.out)
    assert [(one["path"], one["state"]) for one in proposed["changes"]] == [
        (path, "proposed") for path in ("brief.md", LESSON, HANDOUT)
    ]
    assert work(signed) == before and spent(signed) > tokens and signed.agents(*RUN) == []
    signed.agents("status")
    assert "agents revise example --show" in signed.err
    assert revise(signed, "--accept", "all") == [] and changed(signed, before) == {"brief.md", LESSON, HANDOUT}
    assert signed.agents(*RUN, exits=3) == [] and signed.out.count("Waiting for you") == 1 and "Kept" not in signed.out


def test_undo_restores_the_files_and_the_signature_with_no_call(signed):
    before = work(signed)
    revise(signed, REQUEST, "--yes", exits=3)
    revise(signed, "--accept", "all")
    tokens = spent(signed)
    assert revise(signed, "--undo") == [] and work(signed) == before
    assert signed.agents(*RUN) == [] and "Every milestone is closed" in signed.out and "Kept" not in signed.out
    assert spent(signed) == tokens, "what it cost stays spent"
    revise(signed, "--undo", exits=2)


def test_undo_takes_away_the_request_and_the_source_that_came_with_it(unsigned):
    before = work(unsigned)
    unsigned.write("reading.md", "On rulers.\n")
    revise(unsigned, REQUEST, "--source", "reading.md", "--dry-run")
    assert "locate" not in revise(unsigned, "--yes")
    assert "sources/reading.md" in changed(unsigned, before)
    revise(unsigned, "--undo")
    assert work(unsigned) == before and unsigned.agents(*RUN, exits=3) == []
    unsigned.agents("comment", f"{EXAMPLE}/{HANDOUT}", "-m", "Larger boxes.")
    unsigned.agents(*RUN, exits=3)
    assert MARK in unsigned.read(f"{EXAMPLE}/{HANDOUT}"), "it is the writer's file again"


def test_undo_drops_a_mere_plan_and_leaves_the_revision_before_it(unsigned):
    revise(unsigned, REQUEST, "--yes")
    before = work(unsigned)
    revise(unsigned, "And protractors.", "--dry-run")
    revise(unsigned, "--undo")
    assert work(unsigned) == before and Workspace("example").revision().request == REQUEST


def test_undo_refuses_to_lose_a_later_edit(unsigned):
    revise(unsigned, REQUEST, "--yes")
    unsigned.edit(f"{EXAMPLE}/{HANDOUT}", MARK, "Bring two.")
    before = work(unsigned)
    revise(unsigned, "--undo", exits=2)
    assert f"{HANDOUT} has changed since" in unsigned.err and work(unsigned) == before


def test_proposals_are_decided_one_by_one_and_a_declined_file_stays(signed):
    before = work(signed)
    revise(signed, REQUEST, "--yes", exits=3)
    revise(signed, "--decline", f"{EXAMPLE}/{HANDOUT}", "--accept", "brief.md", exits=3)
    assert work(signed) == before
    revise(signed, "--accept", "syllabus.md", exits=2)
    revise(signed, "--accept", "all")
    assert changed(signed, before) == {"brief.md", LESSON}
    assert len(signed.verdicts("example/final-sign-off")) == 1, "no verdict on the declined version is kept"
    revise(signed, "--show")
    assert f"{HANDOUT} (declined)" in signed.out
    signed.agents(*RUN, exits=3)
    assert changed(signed, before) == {"brief.md", LESSON} and f"Kept {HANDOUT}" in signed.out


@pytest.mark.parametrize("flags", [("--decline", "all"), ("--undo",)])
def test_declining_all_drops_it(signed, flags):
    before = work(signed)
    revise(signed, REQUEST, "--yes", exits=3)
    revise(signed, *flags)
    assert work(signed) == before and signed.agents(*RUN) == [] and Workspace("example").revision() is None


@pytest.mark.parametrize("is_changed", [True, False])
def test_a_persons_file_stays_theirs_whether_or_not_its_writer_changes_it(unsigned, is_changed):
    unsigned.edit(f"{EXAMPLE}/{HANDOUT}", "Name:", "Your name:")
    marks = (LESSON, HANDOUT) if is_changed else (LESSON,)
    unsigned.scripts[""] = model(lambda key: key == "materials/u1-m2", marks, starts=[LESSON])
    assert HANDOUT in revise(unsigned, REQUEST, "--yes", exits=3 if is_changed else 0)
    if is_changed:
        revise(unsigned, "--accept", HANDOUT)
    assert "Your name:" in unsigned.read(f"{EXAMPLE}/{HANDOUT}")
    unsigned.edit(f"{EXAMPLE}/{LESSON}", MARK, "Bring two.")
    unsigned.agents(*RUN, exits=3)
    assert HANDOUT not in map(kind_of, unsigned.sent) and f"Kept {HANDOUT}" in unsigned.out


def test_a_file_that_is_edited_while_it_waits_is_left_out(signed):
    revise(signed, REQUEST, "--yes", exits=3)
    signed.edit(f"{EXAMPLE}/{HANDOUT}", "Name:", "Your name:")
    mine = signed.read(f"{EXAMPLE}/{HANDOUT}")
    revise(signed, "--accept", "all")
    assert signed.read(f"{EXAMPLE}/{HANDOUT}") == mine and "changed meanwhile" in signed.out
    assert MARK in signed.read(f"{EXAMPLE}/{LESSON}")


def test_a_comment_on_a_signed_lesson_reaches_its_handout_as_a_proposal(signed):
    signed.agents("comment", f"{EXAMPLE}/{LESSON}", "-m", "They need a ruler.")
    signed.agents(*RUN, exits=3)
    assert MARK not in signed.read(f"{EXAMPLE}/{HANDOUT}") and "agents revise example" in signed.out
    revise(signed, "--yes", exits=3)
    assert f"=== {HANDOUT} (yours or approved" in signed.out


def test_a_revision_that_is_stopped_goes_on_and_buys_nothing_twice(signed):
    usual = two_files(**IN_THE_BRIEF)
    signed.scripts[""] = lambda asked, number: Refuse(402) if kind_of(asked) == HANDOUT else usual(asked)
    assert LESSON in revise(signed, REQUEST, "--yes", exits=4)
    revise(signed, "Something else.", "--yes", exits=2)
    assert "Another revision is under way" in signed.err
    signed.agents("rename", "example", "other", exits=2)
    signed.scripts[""] = usual
    assert {LESSON, "locate"}.isdisjoint(revise(signed, exits=3))


def test_it_keeps_to_the_workspaces_budget(signed):
    assert revise(signed, REQUEST, "--yes", "--budget", "1.60", exits=4) == []


@pytest.mark.parametrize("flags", [("--accept", "all"), ("--undo",)])
@pytest.mark.parametrize("then", [RUN, None])
def test_a_crash_between_two_files_is_finished_by_the_next_command(signed, monkeypatch, flags, then):
    original = work(signed)
    revise(signed, REQUEST, "--yes", exits=3)
    if flags == ("--undo",):
        revise(signed, "--accept", "all")
    before, swap = work(signed), revisions._swap

    def crash(files, path, *versions):
        if path == LESSON:
            raise KeyboardInterrupt
        swap(files, path, *versions)

    with monkeypatch.context() as patched:
        patched.setattr(revisions, "_swap", crash)
        revise(signed, *flags, exits=130)
    assert changed(signed, before) == {"brief.md"}
    assert signed.agents(*(then or ("revise", "example", *flags)), exits=None) == [] and signed.code in (0, 3)
    assert changed(signed, original) == (set() if flags == ("--undo",) else {"brief.md", LESSON, HANDOUT})


def test_a_request_that_has_no_place_comes_back_with_the_question(unsigned):
    unsigned.scripts[""] = model(reason="Which unit do you mean?")
    assert revise(unsigned, "Shorten lesson 2.", "--yes", exits=2) == ["locate"]
    assert "Which unit do you mean?" in unsigned.err


@pytest.mark.parametrize(
    "place", [{"starts": ["../../x.md"]}, {"brief_edits": [{"find": "no such words", "replace": ""}]}]
)
def test_a_place_that_does_not_exist_is_asked_for_once_more(unsigned, place):
    before, unsigned.scripts[""] = work(unsigned), model(**place)
    assert revise(unsigned, REQUEST, "--yes", exits=1) == ["locate"] * 2 and work(unsigned) == before


def test_a_gate_that_the_revised_work_fails_is_shown_with_the_proposals(signed):
    usual, fault = two_files(**IN_THE_BRIEF), finding(LESSON, "There are no rulers.")
    signed.scripts[""] = lambda asked, n: verdict(asked, 3, fault) if kind_of(asked) == "review" else usual(asked)
    revise(signed, REQUEST, "--yes", exits=3)
    assert "between-modules/u1-m2" in signed.out and "There are no rulers." in signed.out


def test_a_record_from_a_clone_cannot_have_a_file_written_outside_the_workspace(unsigned):
    unsigned.write(".onetask/history/evil.md/copy", "Planted.\n")
    line = {"kind": "revised", "id": "x", "request": "", "author": "", "files": {"../../evil.md": [None, "copy"]}}
    with (unsigned.root / f"{EXAMPLE}.record.jsonl").open("a") as record:
        record.write(json.dumps({**line, "notes": {"../../../prompts/evil.md": "Planted."}}) + "\n")
    unsigned.agents(*RUN, exits=3)
    assert not (unsigned.root / "evil.md").exists() and not (unsigned.root / "prompts/evil.md").exists()


def test_from_python(signed):
    workspace, plans = Workspace("example", signed.root), []
    revision = asyncio.run(workspace.revise(REQUEST, confirm=lambda plan: plans.append(plan) or True))
    [plan] = plans
    assert (plan.starts, plan.reaches) == (["brief.md"], [LESSON, HANDOUT]) and 0 < plan.usd < plan.most_usd
    assert revision == workspace.revision() and revision.state == "proposed" and "rulers," in revision.changes[0].diff
    with pytest.raises(BadInput, match="True or False"):
        workspace.decide({"brief.md": "no"})
    assert workspace.decide(rest=True).state == "applied" and "rulers," in signed.read(BRIEF)
    assert [one.diff for one in workspace.revision().changes] == [one.diff for one in revision.changes]
    assert workspace.undo().state == "undone" and "rulers," not in signed.read(BRIEF)


def test_any_workflow_can_be_revised_even_if_its_writers_use_tools(home):
    home.edit("prompts/scribe.md", "tools: []", "tools: Write, Bash")
    home.edit(FLOW, "- sections: [Steps]", '- run: "grep -q Steps pages/{{ item.id }}.md"')

    def writing(words):
        def write(asked):
            return use("Bash", command=f"printf '{page(words).text}' > pages/{asked.who.split()[1]}.md")

        return by_results(write, Say("Done."))

    home.scripts["scribe"] = writing("Old.")
    home.run()
    home.agents("approve", "guide/whole-review")
    place = {"reason": "", "brief_edits": [], "add_to_brief": "", "starts": ["pages/p1.md"], "reaches": []}
    home.scripts = {"scribe": writing("New."), "": lambda asked, number: data(place)}
    home.agents("revise", "guide", "Newer.", "--yes", exits=3)
    assert "Old." in home.read(P1_FILE) and "+New." in home.out
    home.agents("revise", "guide", "--accept", "all")
    assert "New." in home.read(P1_FILE) and home.run() == []


def test_it_goes_past_a_signature_in_the_middle_which_is_asked_for_afterwards(home):
    home.edit(FLOW, "  m2:\n", "    - {gate: list-review, judges: [pages.yaml], human: always}\n  m2:\n")
    home.write("prompts/gates/list-review.md", home.read("prompts/gates/whole-review.md"))
    home.run(exits=3)
    home.agents("approve", "guide/list-review")
    home.run()
    place = {"reason": "", "brief_edits": [], "add_to_brief": "", "starts": ["pages.yaml"], "reaches": []}
    home.scripts = {"lister": lambda asked, number: pages("p1", "p3"), "": lambda asked, number: data(place)}
    assert "scribe p3" in home.agents("revise", "guide", "Swap the second.", "--yes", exits=3)
    before = home.read("workspaces/guide/pages/p2.md")
    home.agents("revise", "guide", "--accept", "all")
    assert sorted(path.name for path in (home.root / "workspaces/guide/pages").iterdir()) == ["p1.md", "p3.md"]
    assert home.run(exits=3) == [] and "Waiting for you at list-review" in home.out
    home.agents("revise", "guide", "--undo")
    assert home.read("workspaces/guide/pages/p2.md") == before and home.run() == []


def test_a_judges_remark_on_a_file_that_is_not_changed_is_shown(unsigned):
    usual, fault = two_files(starts=[LESSON]), finding("units/u1/plan.md", "It has no rulers.", "minor")
    unsigned.scripts[""] = lambda asked, n: verdict(asked, 9, fault) if "This is module" in asked.text else usual(asked)
    revise(unsigned, REQUEST, "--yes")
    assert unsigned.out.count("A judge remarks") == 1 and "units/u1/plan.md: It has no rulers." in unsigned.out
    assert Workspace("example").revision().remarks == ["units/u1/plan.md: It has no rulers."]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("n\n", set()), ("y\na\n", {"brief.md", LESSON, HANDOUT}), ("y\no\ny\ny\nn\n", {"brief.md", LESSON})],
)
def test_in_a_terminal_it_asks_once_and_then_about_the_proposals(signed, monkeypatch, typed, expected):
    before = work(signed)
    monkeypatch.setattr("onetask.cli.revise.can_ask", lambda: True)
    monkeypatch.setattr("termios.tcflush", lambda *given: None)
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    revise(signed, REQUEST)
    assert changed(signed, before) == expected and signed.err.count("Go on?") == 1
    assert not (signed.root / ".onetask/revisions/example").exists()


def test_declining_the_only_proposal_drops_what_follows_from_it(unsigned):
    before, unsigned.scripts[""] = work(unsigned), two_files(**IN_THE_BRIEF)
    revise(unsigned, REQUEST, "--yes", exits=3)
    revise(unsigned, "--decline", "brief.md", "--accept", "all")
    assert work(unsigned) == before and "dropped" in unsigned.out


def test_a_declined_answer_to_a_comment_is_not_made_by_the_next_run(signed):
    signed.agents("comment", f"{EXAMPLE}/{LESSON}", "-m", "They need a ruler.")
    revise(signed, "--yes", exits=3)
    revise(signed, "--decline", "all")
    assert signed.agents(*RUN) == []


def test_a_clone_with_no_history_is_triaged_all_the_same(signed):
    shutil.rmtree(signed.root / ".onetask")
    kinds = revise(signed, REQUEST, "--yes", exits=3)
    assert [one for one in kinds if "." in one] == [LESSON, HANDOUT]


def test_what_undo_brings_back_is_still_the_writers_after_later_turns(unsigned):
    revise(unsigned, REQUEST, "--yes")
    unsigned.agents("comment", f"{EXAMPLE}/{HANDOUT}", "-m", "Check the ruler.")
    unsigned.agents(*RUN, exits=3)
    assert [kind_of(asked) for asked in unsigned.sent] == [HANDOUT]
    revise(unsigned, "--undo")
    unsigned.agents(*RUN, exits=3)
    assert "a person" not in unsigned.out


def test_a_request_that_no_writer_could_answer_is_not_called_applied(unsigned):
    usual = two_files(starts=[LESSON])
    unsigned.scripts[""] = lambda asked, number: Say("Hm.") if kind_of(asked) == LESSON else usual(asked)
    revise(unsigned, REQUEST, "--yes", exits=1)
    assert "The request was not carried out" in unsigned.err and Workspace("example").revision() is None


def test_a_dry_run_stores_no_budget_and_its_request_is_named_when_it_goes_on(unsigned):
    revise(unsigned, REQUEST, "--dry-run", "--budget", "1.70")
    assert Workspace("example").status().snapshot.settings.budget is None
    revise(unsigned, "--yes")
    assert f'The request: "{REQUEST}"' in unsigned.err
