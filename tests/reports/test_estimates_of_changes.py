"""Estimates know of the triage, of edits, of reviews and of long sources."""

import pytest

from onetask import Workspace
from onetask.cli import run, terminal
from onetask.reports.costs import estimate_change
from support.changes import BRIEF, EXAMPLE, HANDOUT, LESSON, RUN, model
from support.home import FLOW


@pytest.fixture
def example(stored_example):
    stored_example.scripts[""] = model()
    return stored_example


def forecast(home, **choices):
    return Workspace("example", home.root).plan("course", **choices).forecast


def test_a_triage_is_the_one_call_that_is_due_and_the_question_is_still_asked(example, monkeypatch, capsys):
    example.edit(BRIEF, "rush to", "hurry to")
    coming = forecast(example)
    assert coming.due == coming.triage and (coming.due.calls, coming.due.usage.tokens) == (1, 9150)
    assert coming.possible.calls > coming.finished.calls == 36 and coming.is_much
    assert forecast(example, exact=True).due.calls > 30
    monkeypatch.setattr(terminal, "read_answer", lambda question: "n")
    assert run.ask_about_redoing(coming, can_keep=True) == "no"
    assert "A triage goes first (1 call for about $" in capsys.readouterr().err
    example.agents(*RUN, "--dry-run")
    assert "A triage goes first, and the rest is paid only if it is affected: up to " in example.out
    assert len(example.agents(*RUN, exits=3)) == 1


def test_what_alone_depends_on_a_change_is_due_with_no_triage(home):
    home.edit(FLOW, "milestones:", "triage: runtime/triage\nmilestones:")
    home.edit(FLOW, "reads: [pages.yaml]", "reads: [pages.yaml, style.md]")
    home.write("workspaces/guide/style.md", "Be brief.")
    home.run()
    home.write("workspaces/guide/style.md", "Be kind.")
    coming = Workspace("guide", home.root).plan("guide").forecast
    assert (coming.due.calls, coming.triage.calls, coming.possible.calls) == (1, 0, 0) and len(home.run()) == 1


def test_edits_are_a_fifth_of_the_file_and_say_nothing_of_a_first_draft(example):
    tokens = len(example.read(f"{EXAMPLE}/{LESSON}")) / 3.5
    afresh = forecast(example, redo=["lesson/u1-m2"]).due.usage.output_tokens
    assert afresh == pytest.approx(tokens, rel=0.1)
    for note in ("Shorter.", "Longer."):
        example.agents("comment", f"{EXAMPLE}/{LESSON}", "-m", note)
        assert forecast(example).due.usage.output_tokens == pytest.approx(tokens / 5, abs=1)
        example.agents(*RUN, exits=3)
    (example.root / EXAMPLE / LESSON).unlink()
    assert forecast(example, only=["lesson/u1-m2"]).due.usage.output_tokens == pytest.approx(afresh, rel=0.1)


def test_a_wide_gate_reviews_a_change_at_a_fixed_size(example):
    example.edit(f"{EXAMPLE}/syllabus.md", "## Overview\n", "## Overview\n\nWelcome.\n")
    review, whole = forecast(example).due.usage, forecast(example, exact=True).due.usage
    assert (review.input_tokens, review.output_tokens) == (7000, 350)
    assert whole.input_tokens > 30_000 and whole.output_tokens > 700


def test_a_long_source_is_read_once_and_then_costs_its_passages(home):
    home.edit(FLOW, "milestones:", "passages: {files: sources/, characters: 7000}\nmilestones:")
    home.edit(FLOW, "reads: [brief.md]\n      writes: pages", "reads: [brief.md, sources/]\n      writes: pages")
    workspace = Workspace("guide", home.root)
    before = workspace.plan("guide", milestone="m1").forecast.due
    home.write("workspaces/guide/sources/book.txt", "Knots\n\n" * 50_000)
    due = workspace.plan("guide", milestone="m1").forecast.due
    assert due.calls == 2 and due.usage.input_tokens == pytest.approx(before.usage.input_tokens + 104_500, abs=5)
    assert workspace.plan("guide", milestone="m1", draft=True).forecast.due.calls == 1
    home.run("--dry-run")
    assert "pays for them" not in home.err
    home.edit(FLOW, "files: sources/", "files: sources/*.pdf")
    home.run("--dry-run")
    assert "pays for them" in home.err


def test_a_revisions_estimate_counts_its_triages(example):
    status = Workspace("example", example.root).status()
    likely, most = estimate_change(status.detail, status.rows, [LESSON], [HANDOUT])
    assert likely.calls == 2 + 4 + 2, "the writers, the gates over their files, and a triage after each writer"
    assert likely.known_usd < most.known_usd < 0.3
