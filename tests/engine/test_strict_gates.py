"""Strict gates: findings quote their places, and each ends as mended, dismissed or open. Also close verdicts."""

import json
import re

import pytest

from onetask import BadInput, Workspace
from onetask.store.lines import Sent
from onetask.store.record import Record
from support.home import FLOW, P1, P1_FILE, finding, first, page
from support.wire import Say, accounts, data, to_quote, verdict

PAGE = "pages/p1.md"


def quoting(quote, severity="minor", problem="It is vague.", file=PAGE):
    return {**finding(file, problem, severity), "quote": quote}


def saying(*findings, score=9):
    return first(lambda asked, number: verdict(asked, score, *findings))


def still_open(asked, number):
    return verdict(asked, 9, **accounts(asked, is_mended=False))


@pytest.fixture
def home(home):
    home.edit(FLOW, "rounds: 2", "rounds: 2\n      strict: true")
    home.edit(FLOW, "gate: whole-review", "gate: whole-review\n      strict: true")
    home.scripts["scribe"] = lambda asked, number: page(f"Take the rope.\n\nTie it well.\n\nVersion {number}.")
    home.scripts[""] = lambda asked, number: data({"quotes": []})
    return home


def open_findings():
    return [(one.severity, one.place, one.problem) for one in Workspace("guide").status().findings]


def test_a_major_finding_fails_whatever_the_scores_and_reaches_the_writer_with_its_place(home):
    home.scripts["critic p1"] = saying(quoting("TIE it\n well", "major"))
    home.run()
    failed, passed = home.verdicts(P1)
    [found] = failed["findings"]
    assert (failed["verdict"], found["quote"], found["line"]) == ("revise", "Tie it well", 5)
    assert 'major, at "Tie it well": It is vague.' in home.asked("scribe p1")[1].text
    assert f"- {found['id']} (major)" in home.asked("critic p1")[1].text
    assert (passed["verdict"], passed["mended"], open_findings()) == ("pass", [found["id"]], [])


def test_a_finding_that_the_judge_passes_over_in_silence_stays_open(home):
    home.scripts["critic p1"] = lambda asked, number: verdict(
        asked, 9, *[quoting("Tie it well", "major")] * (number == 1), earlier=[]
    )
    home.run(exits=3)
    assert [one["verdict"] for one in home.verdicts(P1)] == ["revise", "revise"]
    assert open_findings() == [("major", f"{PAGE}:5", "It is vague.")]


def test_nothing_is_mended_unless_a_file_has_changed(home):
    home.edit(FLOW, "rounds: 2", "rounds: 1")
    home.scripts["critic p1"] = saying(quoting("Tie it well", "major"))
    home.run(exits=3)
    assert home.run("--redo", "page-review/p1", exits=3) == ["critic p1"]
    assert len(open_findings()) == 1


@pytest.mark.parametrize("is_found", [True, False])
def test_a_quotation_that_is_not_there_is_asked_for_again_and_the_finding_counts_either_way(home, is_found):
    home.edit(FLOW, "rounds: 2", "rounds: 1")
    home.scripts["critic p1"] = saying(quoting("Tie it badly", "major"))
    words = "Take the rope" if is_found else "Invented again"
    home.scripts[""] = lambda asked, number: data({"quotes": [{"id": one, "quote": words} for one in to_quote(asked)]})
    home.run(exits=3)
    [asked], [stored] = home.asked(""), home.verdicts(P1)
    assert 'does not say "Tie it badly"' in asked.text and "Take the rope." in asked.text
    [found] = stored["findings"]
    assert (found.get("line"), found.get("is_misquoted")) == ((3, None) if is_found else (None, True))
    text = home.read(f"comments/gates/{P1}.md/001-judge.md")
    assert stored["verdict"] == "revise" and ("quoted no words that the file has" in text) != is_found


def test_the_minor_findings_of_a_milestone_are_mended_in_one_last_pass_which_its_gates_check(home):
    home.scripts["critic p1"] = lambda asked, number: verdict(
        asked, 9, quoting(f"Version {number}", problem=f"No {number}.")
    )
    home.scripts["editor"] = saying(quoting("Take the rope", problem="Which rope?"))
    home.run()
    _, revision = home.asked("scribe p1")
    assert "No 1." in revision.text and "Which rope?" in revision.text
    assert (home.counts["critic p1"], home.counts["critic p2"], home.counts["editor"]) == (2, 1, 2)
    assert open_findings() == [("minor", f"{PAGE}:7", "No 2.")], "what the check finds is listed, and not paid for"
    assert home.run() == []


def test_a_minor_finding_that_its_writer_has_not_mended_counts_as_major(home):
    scripts = [saying(quoting("Tie it well")), still_open, lambda asked, number: None]
    home.scripts["critic p1"] = lambda asked, number: scripts[number - 1](asked, number)
    home.run()
    passed, failed, mended = home.verdicts(P1)
    assert [one["verdict"] for one in (passed, failed, mended)] == ["pass", "revise", "pass"]
    assert [(one["id"], one["severity"]) for one in failed["findings"]] == [(passed["findings"][0]["id"], "major")]
    assert mended["mended"] == [passed["findings"][0]["id"]]


def test_a_minor_finding_that_a_second_gate_raises_on_the_same_words_counts_as_major(home):
    home.scripts["critic p1"] = saying(quoting("Tie it well"))
    home.scripts["editor"] = saying(quoting("it well.", problem="How well?"), quoting("Take the", problem="Which?"))
    home.run()
    failed = home.verdicts("guide/whole-review")[0]
    assert [(one["severity"], one["problem"]) for one in failed["findings"]] == [
        ("major", "How well?"),
        ("minor", "Which?"),
    ]
    assert failed["verdict"] == "revise" and "Which?" in home.asked("scribe p1")[1].text


def test_a_persons_file_gets_no_last_pass_and_its_minor_finding_never_grows(home):
    home.run()
    home.write(P1_FILE, "## Steps\n\nMy own words.\n")
    home.scripts["critic p1"] = lambda asked, number: verdict(asked, 9, quoting("My own"))
    assert home.run() == ["critic p1", "editor"]
    home.edit(P1_FILE, "My own", "First this.\n\nMy own")
    assert open_findings() == [("minor", f"{PAGE}:5", "It is vague.")], "its line follows the edit"
    home.scripts["critic p1"] = still_open
    assert home.run() == ["critic p1", "editor"]
    assert open_findings() == [("minor", f"{PAGE}:5", "It is vague.")]
    home.edit(P1_FILE, "My own", "Other")
    home.agents("status", "guide", "--readiness")
    assert "It is vague. That has changed since" in home.out


def test_a_major_finding_on_a_file_that_is_only_read_pauses_until_a_person_dismisses_it(home):
    home.scripts["editor"] = saying(quoting("Knots", "major", "Too wide.", "pages.yaml"))
    home.run(exits=3)
    [found] = Workspace("guide").status().findings
    assert "a major finding is on pages.yaml" in home.out and f"agents dismiss guide {found.id} -m" in home.out
    home.agents("dismiss", "guide", found.id, "-m", "It is meant so.")
    assert home.run() == [] and open_findings() == []
    home.run("--redo", "whole-review")
    assert "dismissed these" in home.sent[0].text and "Too wide." in home.sent[0].text
    assert "A wish that is not met" not in home.sent[0].text
    home.agents("log", "guide")
    assert "dismissal on gates/guide/whole-review.md: It is meant so." in home.out


def test_scores_that_a_dismissed_finding_pulled_down_are_given_again(home):
    home.edit(FLOW, "rounds: 2", "rounds: 1")
    home.scripts["critic p1"] = saying(quoting("Tie it well", "major"), score=5)
    home.run(exits=3)
    Workspace("guide").dismiss(Workspace("guide").status().findings[0].id, "Fine by me.")
    assert home.run() == ["critic p1", "editor"]


def test_only_an_open_finding_can_be_dismissed_and_only_with_a_reason(home):
    home.scripts["editor"] = saying(quoting("Knots", file="pages.yaml"))
    home.run()
    [found] = Workspace("guide").status().findings
    home.agents("dismiss", "guide", found.id, "f000000", "-m", "No.", exits=2)
    assert "No open finding has the id 'f000000'" in home.err and "status guide --readiness" in home.err
    with pytest.raises(BadInput, match="note is empty"):
        Workspace("guide").dismiss([found.id], " ")
    assert len(open_findings()) == 1


def test_the_sign_off_and_the_readiness_list_the_open_findings_of_every_gate(home):
    home.edit(FLOW, "reads: [pages.yaml]", "reads: [pages.yaml]\n      human: always")
    home.edit(FLOW, "rounds: 2", "rounds: 2\n      reads: [brief.md]")
    home.scripts["critic p2"] = saying(quoting("to knots", problem="Which knots?", file="brief.md"))
    home.run(exits=3)
    listed = "minor, brief.md:1: Which knots?"
    assert listed in home.out and listed in home.read("gates/guide/whole-review.md")
    home.agents("status", "guide", "--readiness")
    assert home.out.count(listed) == 1
    home.agents("approve", "guide/whole-review")
    assert listed in home.out
    home.agents("status", "guide", "--readiness", "--json")
    [found] = json.loads(home.out)["readiness"]["findings"]
    assert (found["gate"], found["quote"], found["line"]) == ("page-review/p2", "to knots", 1)


def test_verdicts_from_before_a_gate_was_strict_stand_and_their_findings_are_listed(home):
    strict = home.read(FLOW)
    home.write(FLOW, strict.replace("strict: true", "strict: false"))
    home.scripts["critic p1"] = saying(finding(PAGE, "Old and grave."), finding(PAGE, "Old and small.", "minor"))
    home.run()
    home.write(FLOW, strict)
    assert home.run() == []
    assert [severity for severity, *_ in open_findings()] == ["major", "minor"]


@pytest.mark.parametrize(
    ("scores", "findings", "outcome"),
    [
        ([9], [], "pass"),
        ([4], [], "revise"),
        ([7, 5, 6], [], "revise"),
        ([6, 8, 8], [], "pass"),
        ([7], ["major"], "revise"),
    ],
)
def test_only_a_verdict_that_one_point_would_turn_gets_further_passes(home, scores, findings, outcome):
    home.edit(FLOW, "rounds: 2", "rounds: 1\n      passes_if_close: 3")
    found = [quoting("Tie it", severity) for severity in findings]
    home.scripts["critic p1"] = lambda asked, number: verdict(asked, scores[number - 1], *found)
    home.run(exits=None)
    [stored] = home.verdicts(P1)
    assert (home.counts["critic p1"], stored["passes"], stored["verdict"]) == (len(scores), len(scores), outcome)


def test_a_gates_own_model_outranks_the_runs(home):
    home.write(FLOW, 'options: {judge_model: ""}\n' + home.read(FLOW))
    home.edit(FLOW, "rounds: 2", 'rounds: 2\n      model: "{{ judge_model }}"')
    home.run("--model", "haiku", "--judge-model", "opus")
    models = {asked.who.split()[0]: asked.body["model"].split("-")[1] for asked in home.sent}
    assert models == {"lister": "haiku", "scribe": "haiku", "critic": "opus", "editor": "haiku"}
    assert home.run() == []


def test_a_judge_that_fails_loses_no_finding(home):
    home.scripts["critic p1"] = lambda asked, number: (
        verdict(asked, 9, quoting("Tie it", "major")) if number == 1 else Say("No.")
    )
    home.run(exits=3)
    assert home.verdicts(P1)[-1]["verdict"] == "error" and len(open_findings()) == 1


def test_a_gate_that_iterates_cannot_be_strict(home):
    home.edit(FLOW, "rounds: 2", "rounds: 2\n      iterate: true")
    assert home.run(exits=2) == [] and "a gate that iterates cannot have 'strict'" in home.err


def test_findings_in_the_same_words_on_other_passages_are_told_apart(home):
    home.edit(FLOW, "rounds: 2", "rounds: 1")
    home.scripts["critic p1"] = saying(quoting("Tie it", "major"), quoting("the rope", "major"))
    home.run(exits=3)
    Workspace("guide").dismiss([one.id for one in Workspace("guide").status().findings[:2]], "Fine.")
    home.scripts["critic p1"] = lambda asked, number: verdict(asked, 9, quoting("Tie it", "critical"))
    home.run("--redo", "page-review/p1", exits=3)
    assert len(home.verdicts(P1)[0]["findings"]) == 2 and open_findings() == [("critical", f"{PAGE}:5", "It is vague.")]


@pytest.mark.parametrize("named", [f"{PAGE}:3", "elsewhere.md"])
def test_a_finding_that_names_its_file_loosely_is_not_lost(home, named):
    home.edit(FLOW, "rounds: 2", "rounds: 1")
    home.scripts["critic p1"] = saying(quoting("Tie it", "critical", file=named))
    home.run(exits=3)
    home.run("--redo", "page-review/p1", exits=3)
    assert [one.file for one in Workspace("guide").status().findings] == [named.partition(":")[0]]


@pytest.mark.parametrize(("quote", "calls"), [("Tie it well", ["critic p1"]), ("My line", [])])
def test_undoing_an_edit_brings_back_the_earlier_pass_unless_faulted_words_are_still_there(home, quote, calls):
    home.run()
    before = home.read(P1_FILE)
    home.write(P1_FILE, f"{before}\nMy line.\n")
    home.scripts["critic p1"] = lambda asked, number: verdict(asked, 9, quoting(quote, "critical"))
    home.run(exits=3)
    home.write(P1_FILE, before)
    home.edit(FLOW, "rounds: 2", "rounds: 1")
    home.scripts["critic p1"] = still_open
    assert home.run(exits=3 if calls else 0) == calls and len(open_findings()) == len(calls)


def test_a_minor_finding_that_no_gate_can_send_back_never_pauses_the_run(home):
    home.edit(FLOW, "rounds: 2", "rounds: 2\n      reads: [pages.yaml]")
    for who in ("critic p1", "critic p2", "editor"):
        home.scripts[who] = saying(quoting("Knots", problem=f"Says {who}.", file="pages.yaml"))
    home.run()
    assert [severity for severity, *_ in open_findings()] == ["minor"] * 3


def test_another_model_may_find_that_a_drafts_finding_does_not_stand(home):
    home.write(FLOW, 'options: {judge_model: ""}\n' + home.read(FLOW))
    home.edit(FLOW, "rounds: 2", 'rounds: 2\n      model: "{{ judge_model }}"')
    home.scripts["critic p1"] = saying(quoting("Tie it", "major"))
    home.run("--draft", "--judge-model", "haiku")
    assert home.run("--judge-model", "opus") == ["critic p1", "critic p2"] and open_findings() == []


def test_what_a_revision_brought_in_gets_no_last_pass_and_so_can_still_be_undone(home):
    home.run()
    home.scripts["critic p1"] = lambda asked, number: verdict(asked, 9, quoting("Tie it well"))
    home.agents("comment", P1_FILE, "-m", "Again.")
    home.agents("revise", "guide", "--yes")
    assert home.run() == [] and len(open_findings()) == 1
    home.agents("revise", "guide", "--undo")


def test_a_last_pass_is_recorded_for_all_its_gates_in_one_write(home, monkeypatch):
    home.scripts["critic p1"] = saying(quoting("Tie it well"))
    home.scripts["editor"] = saying(quoting("Take the rope"))
    append, writes = Record.append, []

    def noting(record, *new):
        writes.append([line.who for line in new if isinstance(line, Sent)])
        append(record, *new)

    monkeypatch.setattr(Record, "append", noting)
    home.run()
    assert list(filter(None, writes)) == [["page-review/p1", "whole-review"]]


@pytest.fixture
def index(home):
    """A later milestone, whose step reads the page that gets a last pass."""
    home.write("prompts/indexer.md", "---\ntools: []\n---\nROLE=indexer\n")
    step = '  m3:\n    - {step: index, agent: indexer, reads: ["pages/*.md"], writes: index.md}\n'
    home.write(FLOW, home.read(FLOW) + step)
    home.scripts["indexer"] = lambda asked, number: Say("The index.")
    home.scripts["critic p1"] = saying(quoting("Tie it well"))


def started(home, *flags, exits=0):
    """Returns what a run says of the index, and of the page's verdicts, in order."""
    home.run(*flags, exits=exits)
    said = (re.search(r"index\W+writing|page-review/p1\W+(pass|revise)", line) for line in home.err.splitlines())
    return [found[1] or "index" for found in said if found]


def test_later_work_waits_for_the_edits_of_a_last_pass_but_not_for_their_check(home, index):
    assert started(home) == ["pass", "index", "pass"]
    [asked] = home.asked("indexer")
    assert "Version 2." in asked.text and home.run() == []


def test_later_work_follows_a_last_pass_whose_check_fails(home, index):
    scripts = [saying(quoting("Tie it well")), still_open, lambda asked, number: None]
    home.scripts["critic p1"] = lambda asked, number: scripts[number - 1](asked, number)
    assert started(home) == ["pass", "index", "revise", "pass"]
    assert "Version 3." in home.asked("indexer")[-1].text and home.run() == []


def test_a_step_that_does_not_name_the_edited_file_waits_for_the_edit_too(home, index):
    home.edit(FLOW, 'reads: ["pages/*.md"], writes', "reads: [brief.md], writes")
    home.run()
    assert home.err.rindex("wrote pages/p1.md") < home.err.index("index: writing")


def test_the_gates_of_a_last_pass_check_it_in_their_order(home, index):
    scripts = [saying(quoting("Tie it well")), still_open, lambda asked, number: None]
    home.scripts["critic p1"] = lambda asked, number: scripts[number - 1](asked, number)
    home.run()
    assert home.counts["editor"] == 2, "it does not pay to judge a page that is about to go back"


def test_nothing_goes_ahead_of_a_signature_or_a_review_during_a_last_pass(home, index):
    assert started(home, "--milestone", "m1") == [] and started(home, "--review", exits=3) == ["pass", "pass"]
    home.edit(FLOW, "gate: whole-review", "gate: whole-review\n      human: always")
    home.scripts["critic p1"] = lambda asked, number: verdict(asked, 9, *[quoting("Take the")] * (number == 3))
    assert started(home, "--redo", "page-review/p1", exits=3) == ["pass", "pass"]
