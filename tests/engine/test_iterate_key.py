"""A gate iterates by its key `iterate`. Without the key, `reports` turns that on, with a warning."""

import pytest

from onetask.library import Library
from onetask.project import Project
from onetask.workflow.load import load_workflow
from support.home import FLOW, page
from support.wire import verdict

GATE, REPORTS = "guide/page-review", "reports: {feedback: out/NNN.md, summary: out/report.md}"


def write_workflow(home, *keys):
    step = "{step: page, agent: scribe, reads: brief.md, writes: page.md}"
    gate = ", ".join(["gate: page-review", "judges: page.md", *keys])
    home.write(FLOW, f"options: {{rounds_without_gain: null}}\nmilestones:\n  m1:\n  - {step}\n  - {{{gate}}}\n")


@pytest.fixture
def run(home):
    """Runs a gate with these keys, over a writer that never changes its page and a judge that never passes it."""
    home.scripts = {"scribe": lambda asked, number: page("Same."), "critic": lambda asked, number: verdict(asked, 4)}

    def run(*keys, exits=3):
        write_workflow(home, *keys)
        return home.run("--rounds-without-gain", "5", exits=exits)

    return run


@pytest.mark.parametrize("keys", [[], [REPORTS]])
def test_with_iterate_a_turn_that_changes_nothing_uses_up_a_round(home, run, keys):
    assert run("iterate: true", *keys) == ["critic", "scribe", "scribe", "scribe"]
    assert "no rounds left" in home.gate(GATE)["reason"]


def test_reports_change_neither_what_is_spent_nor_what_is_finished(home, run):
    assert run("iterate: false", REPORTS) == ["critic", "scribe", "scribe"]
    assert home.gate(GATE)["reason"] == "the revision changed nothing"
    assert "worth" in home.read("workspaces/guide/out/001.md")
    assert "PAUSED" in home.read("workspaces/guide/out/report.md")
    assert run() == []


def test_reports_with_no_key_iterate_with_a_warning_and_adding_the_key_redoes_nothing(home, run):
    warning = f"{FLOW}:5: a gate with 'reports' and no 'iterate' iterates"
    assert run(REPORTS) == ["critic", "scribe", "scribe", "scribe"]
    assert warning in home.err and "'iterate: true'" in home.err and "'iterate: false'" in home.err
    home.agents("status", "guide")
    home.agents("check")
    assert warning in home.out + home.err
    assert run("iterate: true", REPORTS) == []
    home.agents("check")
    assert warning not in home.out + home.err


def test_a_plateau_needs_no_key_even_if_an_option_gives_it(home, run):
    assert run('plateau: "{{ rounds_without_gain }}"', REPORTS).count("scribe") == 3
    home.agents("check")
    assert "no 'iterate'" not in home.out + home.err


def test_an_eval_takes_a_gate_for_the_same_unless_the_key_changes_what_it_does(home):
    def compared(*keys):
        write_workflow(home, *keys)
        return load_workflow(Library(Project(home.root)), "guide").entries[-1].as_compared

    assert compared("plateau: 2", "iterate: true") == compared("plateau: 2")
    assert compared(REPORTS, "iterate: true") == compared(REPORTS)
    assert compared(REPORTS, "iterate: false") != compared(REPORTS, "iterate: true")
    assert compared("iterate: false") == compared() != compared("iterate: true")
