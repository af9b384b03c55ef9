"""`agents improve`: the four decisions, the three outcomes, and all that guards a live prompt."""

import io
import os
import pty
import re
import select
import subprocess
import sys
import termios

import pytest
import yaml

from onetask.cli import improve
from onetask.lab.evolve.diagnosis import Question, next_step
from support.evals import case_of, is_judge, mark_in, marks
from support.home import by_results, page
from support.improve import CASES, FEW, NO_EDIT, REQUEST, SLICED, diagnosis, edit, question, role_of
from support.page import Site
from support.standin import serving
from support.wire import Refuse, Say, together, use

POET, CONTRACT = "prompts/poet.md", "evolve/poet-1/contract.yaml"
ORIGINAL = "---\ntools: []\n---\nROLE=poet\n"


def scoring(shop, **by_case):
    """The candidate's poem gets these marks on these cases."""

    def writer(asked):
        if mark_in(asked.system) == 8 and case_of(asked) in by_case:
            return Say(f"A poem. MARK={by_case[case_of(asked)]}")
        return None

    shop.lab.writer = writer


def poems(shop):
    return [one for one in shop.home.requests if one.who == "poet"]


def test_a_gain_is_promoted_only_on_a_persons_word_and_can_be_rolled_back(shop):
    home = shop.home
    shop.begin()
    assert shop.last("diagnosed")["decision"] == "REVISE_SKILL" and "delta: 0.05" in home.out
    assert "takes 20 runs, at about $0.12" in home.out
    assert {case_of(one) for one in poems(shop)} == {"seen"} and not shop.asked("edit")
    shop.begin()
    assert home.sent == [] and len(shop.lines("opened")) == 1
    shop.go("--promote", exits=2)

    shop.go("--confirm", "--delta", "0.1")
    tried, kinds = shop.last("tried"), [line["kind"] for line in shop.lines()]
    assert kinds.index("confirmed") < kinds.index("proposed") and shop.last("confirmed")["contract"]["delta"] == 0.1
    assert (tried["outcome"], tried["looks"], tried["rollouts"]) == ("PROMOTE", 1, 14) and home.read(POET) == ORIGINAL
    [one] = tried["candidates"]
    assert one["interval"] == [0.3, 0.3] and one["slices"]["regression"]["scores"]["r1"] == [[0.5], [0.8]]
    assert tried["locked"]["scores"] == {"last": [[0.5], [0.8]]} and [*tried["slices"]] == [
        "trigger",
        "validation",
        "locked",
    ]
    assert (tried["tokens"], tried["usd"]) == (1100 * len(home.requests), pytest.approx(0.003 * len(home.requests)))
    assert "| candidate-1 | locked | last | 0.50 | 0.80 |" in home.read("evolve/poet-1/REPORT.md")
    subprocess.run(["git", "apply", "--check"], input=tried["diff"].encode(), check=True)
    before = home.read("evolve/ledger.jsonl")
    shop.go()
    home.agents("status")
    assert "agents improve poet-1 --promote" in home.out and home.read("evolve/ledger.jsonl") == before

    shop.go("--promote", "-m", "Looks right.", exits=0)
    assert home.read(POET) == f"{ORIGINAL}\nMARK=8\n" and home.read("evolve/ledger.jsonl").startswith(before)
    assert f'version 1 to version 2, promoted by ana. From poet-1, asked as "{REQUEST}"' in home.read(
        "evolve/CHANGELOG.md"
    )
    shop.begin(exits=0)
    assert home.sent == []
    home.agents("improve", "--rollback", "poet")
    assert home.read(POET) == ORIGINAL
    home.write(POET, "Mine.")
    home.agents("improve", "--rollback", "poet", exits=2)
    assert home.read(POET) == "Mine."
    home.agents("improve", "--rollback", "poet", "2")
    assert "MARK=8" in home.read(POET)
    home.agents("improve", "--rollback", "poet", "3")
    home.agents("improve", "poet", "--history")
    assert home.read(POET) == "Mine." and home.out.endswith("(live)\n")
    stored = b"".join(path.read_bytes() for path in (home.root / "evolve").rglob("*") if path.is_file())
    assert str(home.root).encode() not in stored


@pytest.mark.parametrize(
    ("owner", "decision", "code"),
    [("evaluator", "REPAIR_OTHER_COMPONENT", 0), ("noise", "RETAIN_INCUMBENT", 0), ("spec", "CLARIFY", 3)],
)
def test_only_the_prompts_own_fault_leads_to_an_edit(shop, owner, decision, code):
    shop.replies["diagnose"] = [diagnosis(owner=owner, advice="Look elsewhere."), diagnosis()]
    shop.begin(exits=code)
    assert f"Decision: {decision}" in shop.home.out and "Look elsewhere." in shop.home.out
    shop.go("--confirm", exits=2)
    assert not shop.asked("edit") and not (shop.home.root / CONTRACT).exists()
    shop.home.agents("comment", "evolve/poet-1", "-m", "The judge is right.")
    shop.go()
    assert "The judge is right." in shop.home.sent[0].text and shop.last("diagnosed")["decision"] == "REVISE_SKILL"


def test_questions_follow_their_tree_and_are_answered_by_comments(shop):
    home, found = shop.home, question("role", answer="A poet.", source=POET, quote="ROLE=poet")
    invented = {**found, "quote": "Never said."}
    tree = [question("reader", "role"), question("form", could_alter=False), question("tone", "reader")]
    shop.replies["diagnose"] = [diagnosis(invented, *tree), diagnosis(found, *tree)]
    shop.begin()
    assert "is not in prompts/poet.md" in shop.asked("diagnose")[1].text
    assert [one["id"] for one in shop.last("diagnosed")["asked"]] == ["reader", "form"]
    assert 'agents comment evolve/poet-1/q2 -m "your answer"' in home.out and "Looked up: What of role?" in home.out
    for slip in ("evolve/poet-1/q7", "evolve/poet-1/first", "evolve/pote-1/q1"):
        home.agents("comment", slip, "-m", "?", exits=2)
    assert "Did you mean 'poet-1'?" in home.err
    home.agents("improve", "poet", REQUEST.replace("tt", "t"), "--cases", "s.yaml", exits=2)
    home.agents("comment", "evolve/poet-1/Q1", "-m", "Children. {{ 1 }}")
    shop.go()
    assert home.sent == [] and "q1." not in home.out
    home.write("comments/evolve/poet-1/q2/mine.md", "Sonnets.".encode("utf-16"))
    shop.go()
    assert "Answer: Children. {{ 1 }}" in home.sent[0].text and "q3. What of tone?" in home.out
    tab = Site(home.root).open().follow("poet-1").fill("What of tone?", "Warm.").press("Keep these answers")
    assert "You have since said: Warm." in tab.text
    shop.go()
    recorded = [(one["field"], one["could_alter"], one["answer"]) for one in shop.lines("answered")]
    assert recorded == [("target", True, "Children. {{ 1 }}"), ("target", False, "Sonnets."), ("target", True, "Warm.")]
    assert (shop.last("diagnosed")["decision"], shop.last("diagnosed")["stopped"]) == ("REVISE_SKILL", "settled")


@pytest.mark.parametrize(
    ("tree", "confidence", "turns", "expected"),
    [
        ([question("a", critical=False)], 0.6, 3, ("REVISE_SKILL", "settled", [])),
        ([question("a")], 0.95, 3, ("REVISE_SKILL", "confident", [])),
        ([question("a", could_alter=False, gain=0.05)], 0.6, 3, ("REVISE_SKILL", "little_to_gain", [])),
        ([question("a")], 0.6, 0, ("CLARIFY", "turn_limit", [])),
        ([], 0.3, 3, ("CLARIFY", "settled", [])),
        ([question("a", could_alter=False, gain=0), question("b", "a")], 0.6, 3, ("CLARIFY", None, ["a"])),
        ([question(one, gain=n / 10) for n, one in enumerate("abcd")], 0.6, 3, ("CLARIFY", None, ["d", "c", "b"])),
    ],
)
def test_when_asking_stops(tree, confidence, turns, expected):
    step = next_step("skill", confidence, [Question(**one) for one in tree], (), turns)
    assert (step.decision, step.stopped, [one.id for one in step.ask]) == expected


def test_a_tree_with_a_loop_is_asked_for_again_and_more_turns_can_be_given(shop):
    shop.replies["diagnose"] = [diagnosis(question("a", "b"), question("b", "a")), diagnosis(question("a"))]
    shop.begin("--turns", "0")
    assert "wait for each other" in shop.asked("diagnose")[1].text and "limit on turns" in shop.home.out
    shop.go("--turns", "1")
    assert "q1. What of a?" in shop.home.out


def test_a_terminal_asks_confirms_and_promotes_in_one_command(shop, monkeypatch):
    shop.shrink()
    monkeypatch.setattr(improve, "can_ask", lambda: True)
    monkeypatch.setattr(termios, "tcflush", lambda *_: None)
    monkeypatch.setattr(sys, "stdin", io.StringIO("Children.\nY\nyes\n"))
    shop.replies["diagnose"] = [diagnosis(question("reader"))]
    shop.begin(exits=0)
    assert shop.last("answered")["answer"] == "Children." and "MARK=8" in shop.home.read(POET)


def test_no_gain_is_rejected_and_the_locked_slice_stays_locked(shop):
    shop.shrink(FEW | {name: SLICED[name] for name in ("r2", "last")})
    shop.replies["edit"] = [edit("MARK=5.2"), edit("MARK=4")]
    tried = shop.tried(exits=0)
    assert [(one["outcome"], one["why"]) for one in tried["candidates"]] == [("REJECT", "no_gain")] * 2
    assert "+MARK=5.2" in shop.asked("edit")[1].text and "last" not in map(case_of, poems(shop))
    shop.go("--promote", exits=2)
    assert shop.home.read(POET) == ORIGINAL


def test_a_critical_regression_rejects_a_candidate_whatever_it_gains(shop):
    scoring(shop, r1=0)
    assert shop.tried("--delta", "0", exits=0)["why"] == "regressions"
    assert "Critical regressions: 1 of 6 at risk" in shop.home.out and shop.last("tried")["rollouts"] == 12 + 8


def test_a_fall_that_fresh_runs_do_not_show_again_is_no_regression(shop):
    shop.lab.writer = lambda asked: (
        Say("MARK=0") if sum(map(is_new_on_r1, shop.home.requests)) == is_new_on_r1(asked) == 1 else None
    )
    [one] = shop.tried(exits=0)["candidates"]
    assert (one["why"], one["regressions"]) == ("holds_delta", 0) and one["gain"] == pytest.approx(1 / 6)


def is_new_on_r1(asked):
    return mark_in(asked.system) == 8 and "CASE=r1" in asked.text


@pytest.mark.parametrize("who", ["judge", "writer"])
def test_a_run_without_a_score_cannot_hide_a_loss(shop, who):
    shop.shrink()
    shop.lab.writer = lambda asked: Refuse(400) if who == "writer" and is_new_on_r1(asked) else None
    shop.lab.judge = lambda asked: Say("No.") if "MARK=8" in asked.text and "CASE=r1" in asked.text else None
    assert shop.tried(exits=0)["why"] == "unscored" and "having no score: candidate-1/r1/1" in shop.home.out
    shop.lab.writer = shop.lab.judge = lambda asked: None
    shop.go()
    assert shop.last("tried")["outcome"] == "PROMOTE"


def test_a_second_edit_that_is_never_usable_and_a_misspelt_judge_do_not_strand_a_trial(shop):
    shop.shrink()
    shop.replies["edit"] = [edit("MARK=8"), edit("x", "Not there.")]
    shop.begin()
    shop.lab.judge = lambda asked: (
        Refuse(404, "not_found_error", "model: x") if "sonet" in asked.body["model"] else None
    )
    shop.go("--confirm", "--judge", "claude-sonet-9", exits=2)
    shop.go("--judge", "sonnet")
    assert shop.last("tried")["outcome"] == "PROMOTE"


def test_a_repeated_flag_undoes_no_edit_and_a_wrong_one_is_not_remembered(shop):
    shop.shrink()
    shop.begin("--delta", "0.02")
    shop.home.edit(CONTRACT, "delta: 0.02", "delta: 0.4")
    shop.go("--cases", "skill", exits=2)
    shop.go("--delta", "0.02", "--confirm", exits=0)
    assert shop.last("confirmed")["contract"]["delta"] == 0.4


@pytest.mark.slow
def test_what_is_typed_ahead_promotes_nothing(shop):
    shop.shrink()
    shop.begin()
    ours, theirs = pty.openpty()
    with serving(shop.home.answer) as url:
        process = shop.home.start(url, "improve", "poet-1", stdin=theirs, stdout=theirs, stderr=theirs)
        for prompt, typed in ((b"Confirm it?", b"y\ny\n"), (b"Promote it", b"n\n"), (b"--discard", b"")):
            shown = b""
            while prompt not in shown:
                assert select.select([ours], [], [], 60)[0]
                shown += os.read(ours, 4096)
            os.write(ours, typed)
        assert process.wait(60) == 3 and shop.home.read(POET) == ORIGINAL
    os.close(ours), os.close(theirs)


def test_a_new_diagnosis_keeps_what_a_person_changed_in_the_contract(shop):
    shop.replies["diagnose"] = [diagnosis(), diagnosis(problem="Flat.", target="It sings.")]
    shop.begin()
    shop.home.edit(CONTRACT, "delta: 0.05", "delta: 0.4")
    shop.home.edit(CONTRACT, "It is lively.", "It rhymes.")
    shop.home.agents("comment", "evolve/poet-1", "-m", "Think again.")
    shop.go("--confirm", exits=2)
    shop.go()
    said = yaml.safe_load(shop.home.read(CONTRACT))
    assert (said["delta"], said["target"], said["problem"]) == (0.4, "It rhymes.", "Flat.")


def test_other_cases_or_a_mended_evaluator_are_diagnosed_afresh(shop):
    shop.replies["diagnose"] = [diagnosis(owner="evaluator"), diagnosis()]
    shop.begin(exits=0)
    shop.cases(SLICED, assertions=[{"rubric": {"good": "It is very good."}}])
    shop.go()
    shop.cases(CASES)
    shop.go("--confirm", exits=2)
    shop.go()
    assert len(shop.lines("diagnosed")) == 3 and {"trigger", "locked"} < {*shop.last("sliced")["slices"].values()}


def test_cases_that_are_kept_among_the_prompts_are_held_out_too(shop):
    home = shop.home
    home.write("prompts/briefs/far.md", "CASE=far")
    shop.cases(SLICED | {"far": "briefs/far.md"})
    home.write("prompts/cases.yaml", home.read("s.yaml"))
    script = by_results(use("Grep", pattern="CASE="), diagnosis(owner="noise"))
    shop.replies["diagnose"] = [lambda asked: script(asked, 0)]
    home.agents("improve", "poet", REQUEST, "--cases", "prompts/cases.yaml")
    assert {*re.findall(r"CASE=(\w+)", home.sent[-1].outcomes[0])} == {"seen"}
    home.write("prompts/skills/verse/SKILL.md", "---\nmetadata: {onetask-steps: alone/work}\n---\nRhyme.")
    shop.cases(SLICED)
    home.write("prompts/skills/verse/s.yaml", home.read("s.yaml"))
    home.agents("improve", "verse", REQUEST, "--cases", "prompts/skills/verse/s.yaml", exits=2)
    assert "Move them out" in home.err


@pytest.mark.parametrize("invariant", ["It is about the sea.", {"file": "poem.md", "forbid": ["MARK=9"]}])
def test_one_run_that_breaks_an_invariant_rejects_a_candidate(shop, invariant):
    shop.shrink()
    scoring(shop, t2=9)
    shop.lab.judge = lambda asked: marks(asked, 0) if "plain limit" in asked.text and "MARK=9" in asked.text else None
    shop.begin()
    shop.home.write(CONTRACT, yaml.safe_dump(yaml.safe_load(shop.home.read(CONTRACT)) | {"invariants": [invariant]}))
    shop.go("--confirm", exits=0)
    [one] = shop.last("tried")["candidates"]
    assert (one["outcome"], one["why"]) == ("REJECT", "invariant") and one["interval"][0] > 0.05
    assert [said.partition(":")[0] for said in one["broken"]] == ["candidate-1/t2/1"]


@pytest.mark.slow
def test_too_few_cases_buy_no_runs_and_added_ones_settle_it_as_a_second_look(shop):
    shop.cases({name: SLICED[name] for name in ("seen", "t1", "t2")})
    tried = shop.tried(exits=0)
    assert (tried["outcome"], tried["more_cases"], len(poems(shop))) == ("INSUFFICIENT_EVIDENCE", 3, 1)
    assert "at least 3 more cases" in shop.home.out

    scoring(shop, t1=4, t2=3, t3=9)
    shop.cases(SLICED)
    shop.go(exits=0)
    tried = shop.last("tried")
    assert (tried["outcome"], tried["why"], tried["looks"]) == ("INSUFFICIENT_EVIDENCE", "holds_delta", 1)
    assert f"about {tried['more_cases']} more cases" in shop.home.out
    shop.go(exits=0)
    assert shop.home.sent == [] and len(shop.lines("tried")) == 2

    shop.cases({name: one for name, one in SLICED.items() if name != "t2"})
    shop.go(exits=2)
    assert "changed or removed: t2" in shop.home.err
    shop.cases(SLICED | CASES, judge={"model": "haiku", "passes": 1})
    shop.go(exits=2)
    assert "Put that back" in shop.home.err and shop.home.sent == []
    shop.cases(SLICED | CASES)
    shop.go("--rollouts", "20", exits=2)
    assert "--rollouts 30" in shop.home.err
    shop.go("--rollouts", "30")
    assert (shop.last("tried")["outcome"], shop.last("tried")["looks"]) == ("PROMOTE", 2)
    assert {case_of(one) for one in shop.home.sent if one.who == "poet"} == {*CASES, "last"}


def test_the_three_numbers_are_fixed_and_a_prompt_that_changed_is_not_overwritten(shop):
    shop.shrink()
    home = shop.home
    shop.tried()
    shop.go("--delta", "0.01", exits=2)
    shop.go("--judge", "opus", exits=2)
    home.agents("comment", "evolve/poet-1", "-m", "More.", exits=2)
    tab = Site(home.root).open().follow("poet-1")
    assert "+MARK=8" in tab.text
    home.write(POET, f"{ORIGINAL}Mine.\n")
    shop.go("--promote", exits=2)
    assert "has changed since" in home.err and "has changed since" in tab.press("Promote", 400).text
    home.write(POET, ORIGINAL.replace("\n", "\r\n").encode())
    tab.press("Promote")
    assert "MARK=8" in home.read(POET)


def test_an_edit_to_the_contracts_file_after_its_confirmation_counts_for_nothing(shop):
    shop.shrink()
    shop.replies["edit"] = [Refuse(402), edit("MARK=6"), NO_EDIT]
    shop.begin("--delta", "0.2")
    shop.go("--confirm", exits=4)
    shop.home.edit(CONTRACT, "delta: 0.2", "delta: 0")
    shop.go(exits=0)
    assert shop.last("tried")["outcome"] == "REJECT"


def test_neither_the_diagnosis_nor_the_editor_can_reach_a_held_out_case(shop):
    home = shop.home
    shop.cases(SLICED, project_files=["answers.md"])
    home.write("answers.md", "CASE=t1 is the answer.")
    home.agents("eval", "s.yaml")
    home.agents("init")
    home.edit("prompts/evolve/edit.md", "tools: Read, Glob, Grep", "tools: Read, Glob, Grep, Bash, Task")
    looks = [use("Read", file_path=path) for path in ("../../s.yaml", str(home.root / "s.yaml"))]
    looks += [
        use("Grep", pattern="CASE=", path=".."),
        use("Bash", command="cat ../../s.yaml"),
        use("Grep", pattern="CASE="),
    ]
    script = by_results(together(*looks), NO_EDIT)
    shop.replies["edit"] = [lambda asked: script(asked, 0)]
    assert shop.tried(exits=0)["why"] == "no_candidate"
    asked = shop.asked("edit")[-1]
    assert asked.tools == ["Read", "Glob", "Grep"] and [one[0] for one in asked.outcomes[:4]] == ["!"] * 4
    assert "CASE=seen" in asked.outcomes[4]
    told = " ".join(one.text for one in home.requests if role_of(one))
    assert not [name for name in SLICED if name != "seen" and f"CASE={name}" in told]


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        (edit("word " * 200), "add and remove 200 words"),
        (edit("tools: [Bash]", "tools: []"), "frontmatter"),
        (edit("x", file="prompts/scribe.md"), "may not be edited"),
        (edit("x", "Not there."), "stands 0 times"),
        (edit("Run !`ls` first."), "inline command"),
        (edit("ROLE=bard", "ROLE=poet"), "These words must stay"),
    ],
)
def test_an_edit_outside_the_contract_is_asked_for_again(shop, bad, said):
    shop.cases({"seen": SLICED["seen"]})
    shop.replies["edit"] = [bad, edit("MARK=8")]
    shop.begin("--candidates", "1")
    shop.home.edit(CONTRACT, "invariants: []", "invariants: [{keeps: ROLE=poet}]")
    shop.go("--confirm", exits=0)
    assert said in shop.asked("edit")[1].text and [one["words"] for one in shop.lines("proposed")] == [1]


def test_unlabelled_cases_are_screened_and_the_worst_triggers(shop):
    shop.cases(CASES)
    shop.lab.writer = lambda asked: Say(f"MARK={ {'c3': 1, 'c5': 9}.get(case_of(asked), 5) }")
    shop.begin()
    slices = shop.last("sliced")["slices"]
    [locked] = [name for name in slices if slices[name] == "locked"]
    assert (slices["c3"], slices["c5"]) == ("trigger", "regression") and locked not in map(case_of, poems(shop))
    shop.cases({**CASES, "c3": {"brief": "CASE=c3", "slice": "target"}})
    shop.go()
    assert shop.last("sliced")["slices"]["c3"] == "trigger"


@pytest.mark.parametrize("takes_seeds", [True, False])
def test_a_pair_has_one_seed_where_the_server_takes_one(shop, monkeypatch, takes_seeds):
    shop.shrink(FEW | {"last": SLICED["last"]})
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    shop.lab.writer = lambda asked: None if takes_seeds or "seed" not in asked.body else Refuse(400, message="No seed.")
    assert shop.tried("--model", "openai:m")["outcome"] == "PROMOTE"
    seeds = {(case_of(one), one.body.get("seed")) for one in poems(shop) if case_of(one) != "seen"}
    assert len({seed for _, seed in seeds}) == len(seeds) == 4 if takes_seeds else ("last", None) in seeds


def test_a_budget_stops_a_trial_and_it_goes_on_without_buying_anything_twice(shop):
    shop.begin("--budget", "0.04")
    shop.go("--confirm", "--jobs", "1", exits=4)
    assert not shop.lines("tried") and f"{1100 * len(shop.home.requests):,} tokens" in shop.home.read(
        "evolve/poet-1/REPORT.md"
    )
    shop.go("--budget", "none")
    assert shop.last("tried")["outcome"] == "PROMOTE" and len(shop.home.requests) == 2 * 15 + 3


@pytest.mark.slow
def test_cases_are_drawn_from_past_runs(shop):
    home = shop.home
    home.scripts["scribe p2"] = lambda asked, number: Say("No heading.") if number == 1 else None
    for n in range(5):  # the last has the same inputs as the first
        home.run("--workspace", f"w{n}", f"Knots, part {n % 4}.")
    home.scripts["scribe"] = home.scripts["scribe p2"] = lambda asked, number: page(f"MARK={mark_in(asked.system)}")
    shop.replies["edit"] = [edit("MARK=8", file="prompts/scribe.md")]
    work = {path: path.read_bytes() for path in (home.root / "workspaces").rglob("*") if path.is_file()}
    home.agents("improve", "scribe", "Better pages.", "--candidates", "1", "--repeats", "1", exits=3)
    suite, slices = yaml.safe_load(home.read("evolve/scribe-1/cases.yaml")), shop.last("sliced")["slices"]
    [trigger] = [name for name in slices if slices[name] == "trigger"]
    assert (
        trigger.startswith("w0-page-p2")
        and len(suite["cases"]) == 8
        and "in_past_runs" in shop.asked("diagnose")[0].text
    )
    assert sorted(path.name for path in (home.root / "evolve/scribe-1/cases" / trigger).iterdir()) == [
        "brief.md",
        "pages.yaml",
    ]
    home.agents("improve", "scribe-1", "--confirm", exits=3)
    assert (
        not [one for one in home.sent if "ROLE=" in one.system.replace("ROLE=scribe", "")]
        and "It is lively." in [*filter(is_judge, home.sent)][-1].text
    )
    assert shop.last("tried")["candidates"][0]["gain"] == pytest.approx(0.3 * 7 / 8)
    assert all(path.read_bytes() == raw for path, raw in work.items())


def test_a_skill_is_improved_as_a_prompt_is(shop):
    home, skill = (
        shop.home,
        "---\nname: verse\ndescription: Verse.\nmetadata: {onetask-steps: alone/work}\n---\nRhyme.\n",
    )
    home.write(path := ".claude/skills/verse/SKILL.md", skill.replace("\n", "\r\n").encode())
    shop.replies["edit"] = [edit("MARK=8", "Rhyme.", path), NO_EDIT]
    shop.shrink()
    home.agents("improve", "verse", REQUEST, "--cases", "s.yaml", *shop.terms, exits=3)
    home.agents("improve", "verse", "--confirm", exits=3)
    home.agents("improve", "verse", "--promote")
    assert (home.root / path).read_bytes().endswith(b"---\r\nMARK=8\r\n")


def test_a_skill_that_a_person_wrote_comes_back_after_it_is_deprecated(home):
    home.write(path := "prompts/skills/verse/scripts/count.sh", "wc -l")
    home.write("prompts/skills/verse/SKILL.md", "Rhyme.")
    (home.root / path).chmod(0o755)
    home.agents("evolve", "deprecate", "verse")
    home.agents(*home.out.split("To undo it: agents ")[1].split())
    assert (home.root / path).stat().st_mode & 0o100 and home.read("prompts/skills/verse/SKILL.md") == "Rhyme."


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["poet", REQUEST], "no cases can be drawn"),
        (["pote", REQUEST], "Did you mean 'poet'?"),
        (["scribe", REQUEST, "--cases", "s.yaml"], "Nothing in s.yaml uses prompts/scribe.md"),
        (["score/judge", REQUEST], "cannot be put on trial"),
        (["poet", REQUEST, "--cases", "s.yaml", "--model", "sonet-x"], "sonet-x"),
        (["poet", REQUEST, "--alpha", "nan"], "must be a number"),
        (["poet"], "Begin one"),
        (["--rollback", "poet"], "nothing to roll back"),
        (["poet", "--confirm", "--promote"], "one at a time"),
    ],
)
def test_a_mistake_costs_nothing_and_opens_nothing(shop, words, said):
    shop.home.agents("improve", *words, exits=2)
    assert said in shop.home.err and shop.home.sent == [] and not (shop.home.root / "evolve/ledger.jsonl").exists()


def test_a_contract_with_a_mistake_is_not_confirmed(shop):
    shop.begin()
    sound = shop.home.read(CONTRACT)
    for old, new, said in (
        ("alpha: 0.05", "alpha: 5%", "contract.yaml:"),
        ("owner: skill", "owner: tool", "contract.yaml:"),
        ("invariants: []", "invariants: [{Tone: warm}]", "in quotes"),
        ("invariants: []", "invariants: [{keeps: Never said}]", "Copy them exactly"),
        ("- prompts/poet.md", "- prompts/scribe.md", "no part of"),
    ):
        shop.home.write(CONTRACT, sound)
        shop.home.edit(CONTRACT, old, new)
        shop.go("--confirm", exits=2)
        assert said in shop.home.err and not shop.lines("confirmed"), new
