"""`agents score`: the gate, the judge, and what is never paid for twice."""

import itertools

import pytest

from support.evals import is_deriver, marks, usual
from support.home import KEY
from support.wire import Refuse, Say

RUBRIC = "requirements: {good: It is good., short: {description: It is short., weight: 3, anchors: {5: A page.}}}\n"


@pytest.fixture
def work(lab):
    for name, mark in (("a", 6), ("b", 9)):
        lab.home.write(f"{name}/brief.md", "A poem on tides.")
        lab.home.write(f"{name}/poem.md", f"# Tides\n\nMARK={mark}\n")
    lab.home.write("rubric.yaml", RUBRIC)
    return lab


def test_requirements_are_drawn_once_from_the_brief_alone_and_each_folder_gets_three_passes(work):
    found = work.score("a", "b")
    [deriver] = filter(is_deriver, work.home.sent)
    assert "A poem on tides." in deriver.text and "MARK" not in deriver.text
    assert [(one["score"], one["passes"]) for one in found["works"]] == [(0.6, [0.6] * 3), (0.9, [0.9] * 3)]
    assert [(one["description"], one["weight"]) for one in found["works"][0]["requirements"]] == [
        ("It rhymes.", 0.75),
        ("It is short.", 0.25),
    ]
    assert len(work.judged) == 6 and "0.600" in work.home.out and found["score"] == 0.75
    assert work.score("a", "b")["works"] == found["works"] and work.home.sent == []
    work.score("a", "--judge", "opus")
    assert len(work.judged) == len(work.home.sent) == 3

    work.home.edit(found["works"][0]["derived_requirements"], "It rhymes.", "It scans.")
    work.score("a")
    assert len(work.home.sent) == 3 and "It scans." in work.judged[0].text


def test_a_new_weight_is_free_and_a_further_pass_or_an_edit_buys_only_itself(work):
    work.judge = lambda asked: Say('{"good": {"evidence": "", "score": 10}, "short": {"evidence": "", "score": 2}}')
    assert work.score("a", "b", "--rubric", "rubric.yaml")["score"] == pytest.approx(0.4)
    assert "- 5: A page." in work.judged[0].text and "weight" not in work.judged[0].text
    work.home.edit("rubric.yaml", "weight: 3", "weight: 1")
    assert work.score("a", "b", "--rubric", "rubric.yaml")["score"] == pytest.approx(0.6) and work.home.sent == []
    work.home.write("b/poem.md", "Another.")
    work.score("a", "b", "--rubric", "rubric.yaml", "--passes", "4")
    assert len(work.judged) == 1 + 4


@pytest.mark.parametrize("fault", [Say("No JSON."), Say("{", stop="max_tokens"), Refuse(400), Refuse(500)])
def test_a_judge_call_that_keeps_failing_is_dropped_and_counted_and_never_a_zero(work, fault):
    replies = itertools.chain([None], itertools.repeat(fault))
    work.judge = lambda asked: next(replies)
    [found] = work.score("a", "--rubric", "rubric.yaml", "--patience", "0")["works"]
    assert (found["score"], found["passes"], len(found["dropped"])) == (0.6, [0.6], 2)

    is_outage = fault == Refuse(500)
    [found] = work.score("b", "--rubric", "rubric.yaml", "--patience", "0", exits=4 if is_outage else 1)["works"]
    assert (found["status"], found["score"], len(found["dropped"])) == ("unscored", None, 3)
    work.judge = lambda asked: None
    work.score("a", "--rubric", "rubric.yaml")
    assert len(work.judged) == 2 * is_outage
    assert work.score("b", "--rubric", "rubric.yaml", "--recheck")["works"][0]["passes"] == [0.9] * 3


def test_work_that_fails_the_gate_or_has_nothing_to_show_gets_zero_and_no_judge(work):
    work.home.write("rubric.yaml", RUBRIC + "assertions: [{file: poem.md, sections: [Moon], gate: true}]")
    work.home.write("c/brief.md", "A poem on tides.")
    work.home.write("c/poem.md", "\n")
    found = work.score("a", "c", "--rubric", "rubric.yaml")["works"]
    assert [(one["status"], one["score"]) for one in found] == [("failed_gate", 0), ("nothing", 0)]
    assert work.home.sent == [] and "has no section" in work.home.out


def test_a_command_runs_in_a_copy_with_files_that_the_work_never_saw(work):
    work.home.write("tests/try.sh", "echo spoiled > poem.md; touch ../../escaped; test -z $ANTHROPIC_API_KEY")
    work.home.write("a/tests/try.sh", "exit 1")
    commands = "[{run: 'grep MARK=9 poem.md', weight: 3}, {run: sh tests/try.sh, with: tests}, {run: test -s poem.md}]"
    work.home.write("rubric.yaml", f"assertions: {commands}")
    assert [one["score"] for one in work.score("a", "b", "--rubric", "rubric.yaml")["works"]] == [0.4, 1]
    assert "MARK=6" in work.home.read("a/poem.md") and not (work.home.root / "escaped").exists()
    assert work.home.sent == []


@pytest.mark.parametrize(("command", "words"), [("no-such-program -q", "not on PATH"), ("../../none.sh", "cannot run")])
def test_a_command_whose_program_is_missing_is_no_zero(work, command, words):
    work.home.write("rubric.yaml", f"assertions: [{{run: {command}}}]")
    work.score("a", "--rubric", "rubric.yaml", "--files", "poem.md", exits=2)
    assert words in work.home.err and "0.000" not in work.home.out


def test_a_command_runs_again_when_its_script_changes_or_on_recheck(work):
    def score(*flags):
        return work.score("a", "--rubric", "rubric.yaml", *flags)["score"]

    work.home.write("a/tests", "A file where the hidden folder goes.")
    work.home.write("tests/t", "")
    work.home.write("rubric.yaml", "assertions: [{run: sh ../../check.sh, with: tests}]")
    work.home.write("check.sh", "exit 1")
    assert score() == 0
    work.home.write("check.sh", "cd ../..; test -e needed")
    work.home.write("needed", "")
    assert score() == 1
    (work.home.root / "needed").unlink()
    assert (score(), score("--recheck")) == (1, 0)


def test_scorings_own_files_are_never_taken_for_the_work(work, monkeypatch):
    monkeypatch.chdir(work.home.root / "a")
    work.home.agents("-C", ".", "score", ".", "--out", "s.json")
    work.home.agents("-C", ".", "score", ".", "--rate", "5")
    assert work.home.agents("-C", ".", "score", ".", "--out", "s.json") == [] and "on 1 rated" in work.home.out


def test_a_library_is_no_app_and_a_file_that_is_named_is_scored_though_git_ignores_it(work):
    work.home.write("b/package.json", '{"scripts": {"test": "x"}}')
    assert work.score("a", "b")["score"] == 0.75
    work.home.write("a/.gitignore", "out/")
    work.home.write("a/out/poem.md", "MARK=2")
    assert [work.score("a", "--files", one)["score"] for one in ("out/poem.md", "out/*.md")] == [0.2, 0.2]


def test_work_on_one_brief_is_held_to_one_milestone_and_one_that_was_stopped_is_left_out(lab):
    home, brief = lab.home, "A guide to knots."
    home.run()
    home.run("--workspace", "begun", "--milestone", "m1", brief)
    home.scripts["scribe"] = lambda asked, number: Refuse(429)
    home.run("--workspace", "cut", "--patience", "0", brief, exits=4)
    home.write("plain/brief.md", brief)
    home.write("plain/all.md", "MARK=7")
    found = lab.score(*(f"workspaces/{name}" for name in ("guide", "begun", "cut")), "plain")
    assert [one["score"] for one in found["works"]] == [0.5, 0, None, 0.7] and found["score"] == 0.4
    assert sum(map(is_deriver, home.sent)) == 1 and "rate_limited" in found["works"][2]["why"]


def test_a_workspace_is_held_to_its_workflows_checks_and_the_judge_sees_no_verdict(stored_example, lab):
    [found] = lab.score("workspaces/example", "--rubric", "course", "--passes", "1")["works"]
    assert [(one["name"], one["value"]) for one in found["assertions"]] == [("the checks of course", 1)]
    assert "syllabus.md" in lab.judged[0].text and "sources/" in lab.judged[0].text and found["score"] == 0.5
    stored_example.edit("workspaces/example/units/u1/plan.md", "minutes: 50", "minutes: 55")
    assert lab.score("workspaces/example", "--rubric", "course")["score"] == 0 and stored_example.sent == []


def test_a_link_out_of_the_folder_is_not_followed(work):
    work.home.write("secret.txt", "SECRET")
    (work.home.root / "a/notes.md").symlink_to("../secret.txt")
    work.score("a")
    assert not any("SECRET" in asked.text for asked in work.home.sent)


@pytest.mark.parametrize("model", ["claude-x", "openai:big"])
def test_the_judge_may_be_on_an_endpoint_of_its_own_which_gets_only_its_own_key(work, monkeypatch, model):
    work.home.write("prompts/models.yaml", f"referee: {{id: '{model}', endpoint: JUDGE}}")
    work.score("a", "--judge", "referee", exits=2)
    assert "JUDGE_BASE_URL" in work.home.err
    given = {"JUDGE_BASE_URL": "http://127.0.0.1:7" + "/v1" * ("openai" in model), "JUDGE_API_KEY": "its-own"}
    for name, value in (
        given | {"OPENAI_API_KEY": KEY, "ANTHROPIC_CUSTOM_HEADERS": f"X-Gate: {KEY}\nauthorization: {KEY}"}
    ).items():
        monkeypatch.setenv(name, value)
    work.suite(judge={"model": "referee", "passes": 1})
    assert work.eval()["arms"][1]["score"] == 0.8
    assert all(asked.headers["host"] == "127.0.0.1:7" and "its-own" in str(asked.headers) for asked in work.judged)
    assert KEY not in str([asked.headers for asked in work.judged])
    assert {asked.headers["host"] for asked in work.written} == {"127.0.0.1:9"}


def test_a_persons_score_shows_the_judges_agreement_and_holds_for_those_files_alone(work):
    work.home.agents("score", "a", "--rate", "2")
    work.home.agents("score", "a", "--rate", "5")
    assert work.home.agents("score", "b", "--rate", "6") == []
    found = work.score("a", "b")
    assert found["score"] == 0.75 and found["agreement"]["bias"] == pytest.approx(0.2)
    assert "kinder by 0.200" in work.home.out
    work.home.write("b/poem.md", "Another.")
    assert work.score("a", "b")["agreement"]["rated"] == 1


def test_the_budget_stops_it_and_the_same_command_goes_on(work):
    work.judge = lambda asked: marks(asked, 7)
    work.score("a", "b", "--rubric", "rubric.yaml", "--budget", "0.007", "--jobs", "1", exits=4)
    paid = len(work.home.sent)
    assert work.score("a", "b", "--rubric", "rubric.yaml")["score"] == 0.7 and (paid, len(work.home.sent)) == (2, 4)


def test_check_reads_the_rubrics_and_suites(home):
    home.write("suites/mine.yaml", "arms: {}")
    home.write("prompts/rubrics/mine.yaml", "requirements: {good: {weight: 0}}")
    home.agents("check", exits=2)
    assert "prompts/rubrics/mine.yaml:1" in home.err and "suites/mine.yaml:1" in home.err


def test_requirements_that_cannot_be_drawn_stop_it_before_any_judge(work):
    work.home.scripts[""] = lambda asked, number: Say("No.") if is_deriver(asked) else usual(asked)
    work.score("a", exits=1)
    assert "name a rubric" in work.home.err and work.judged == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], "is not a folder"),
        (["a/poem.md"], "--files"),
        (["."], "whole project"),
        (["prompts"], "--brief FILE"),
        (["a", "--rubric", "gane"], "Did you mean 'game'"),
        (["a", "--rubric", "a/poem.md"], "a/poem.md:"),
        (["a", "--rate", "11"], "0 to 10"),
        (["a", "--rate", "nan"], "0 to 10"),
        (["a", "--files", "../b"], "leads out"),
        (["a", "--milestone", "m3"], "none of these"),
        (["a", "--out", "a/poem.md"], "holds no scores"),
        (["a", "--judge", "openai:x"], "--judge"),
    ],
)
def test_bad_input_is_met_before_any_call(work, arguments, words):
    assert work.home.agents("score", *arguments, exits=2) == [] and words in work.home.err
