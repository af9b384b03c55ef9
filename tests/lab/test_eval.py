"""`agents eval`: what counts, what is left out, and what each arm is given."""

import asyncio
import json
import re
import signal
import sys
import threading
from urllib.parse import unquote

import pytest

from onetask.lab.evals import runs
from onetask.models import protocol, rate_limit
from support.evals import case_of, is_deriver, is_judge, mark_in
from support.home import FLOW, KEY, by_results, page, wait_until
from support.standin import serving
from support.wire import Refuse, Say, together, use

SIX = {name: f"CASE={name}" for name in "abcdef"}
GUIDE = {"agent": None, "workflow": "guide", "delivers": "pages/", "arms": {"old": {}}}


def is_new(asked):
    return mark_in(asked.system) == 8


def test_a_better_arm_wins_and_each_run_is_kept_with_its_trace(lab):
    lab.suite(cases=SIX)
    found, home = lab.eval(), lab.home
    [pair] = found["comparisons"]
    assert (pair["winner"], pair["difference"], pair["cases"]) == ("new", pytest.approx(0.3), 6)
    assert "new is better" in home.out and found["arms"][1]["differs_in"] == ["prompts/poet.md"]
    assert re.search(r"\d of 12 runs, \$0\.\d+; about \$0\.\d+ more is expected", home.err)

    run = lab.runs["new/a/1"]
    assert home.read(f"evals/s/{run['files'][1]}") == "A poem. MARK=8\n"
    assert {"prompts", "models", "runtime", "requirements", "judge"} <= run["versions"].keys()
    assert (
        run["versions"]["prompts"]["prompts/poet.md"] != lab.runs["old/a/1"]["versions"]["prompts"]["prompts/poet.md"]
    )
    assert (run["ended"], run["process"]["tokens"], run["process"]["usd"]) == ("done", 1100, 0.003)
    assert found["usd"] == pytest.approx(24 * 0.003) and "MARK" not in home.read("prompts/poet.md")
    stored = b"".join(path.read_bytes() for path in (home.root / "evals").rglob("*") if path.is_file())
    assert KEY.encode() not in stored and str(home.root).encode() not in stored
    assert not any(word in asked.system + asked.text for asked in lab.judged for word in ("new/", "old/", "ROLE=poet"))
    home.agents("-C", f"evals/s/{run['folder']}", "status")
    assert lab.eval()["runs"] == found["runs"] and home.sent == []


def test_too_few_cases_are_unresolved_however_large_the_gap(lab):
    lab.suite(repeats=3)
    assert lab.eval()["comparisons"][0]["more_cases"] == 5
    assert "Unresolved: too few cases" in lab.home.out and "no winner can be declared" in lab.home.err


def test_arms_take_turns_and_serial_runs_one_at_a_time(lab):
    lab.suite(cases={"a": "CASE=a", "b": "CASE=b"}, repeats=2)
    lab.eval("--serial")
    order = [f"{case_of(asked)}{'+' if is_new(asked) else '-'}" for asked in lab.written]
    assert " ".join(order) == "a- a+ b+ b- a+ a- b- b+"
    assert [is_judge(asked) for asked in lab.home.sent] == [False, True] * 8


def test_all_runs_share_the_slots(lab, monkeypatch):
    active, enter = [], rate_limit.Limiter.enter

    async def counted(self, *arguments):
        await enter(self, *arguments)
        active.append((id(self), self.pace._active))
        await asyncio.sleep(0.02)

    monkeypatch.setattr(rate_limit.Limiter, "enter", counted)
    lab.suite(judge={"passes": 3}, repeats=2)
    lab.eval("--jobs", "2")
    assert len({one for one, _ in active}) == 1 and max(count for _, count in active) == 2


def test_the_mean_is_over_runs_and_not_over_pooled_passes(lab):
    lab.suite(
        arms={"old": {}},
        repeats=2,
        judge={"passes": 3},
        assertions=[{"rubric": {"good": "It is good."}}, {"file": "poem.md", "forbid": ["crash"], "gate": True}],
    )
    poems, passes = iter([Say("MARK=5.97"), Say("crash")]), iter([None])
    lab.writer, lab.judge = lambda asked: next(poems), lambda asked: next(passes, Say("No."))
    [arm] = lab.eval("--serial")["arms"]
    assert (arm["score"], arm["dropped_passes"], arm["zeros"]) == (pytest.approx(0.2985), 2, 1)


@pytest.mark.parametrize(
    ("reply", "ended"), [(Say(""), "paused"), (Say("No.", "refusal"), "paused"), (Refuse(413), "error")]
)
def test_a_run_that_ends_by_itself_with_nothing_to_show_scores_zero(lab, reply, ended):
    lab.writer = lambda asked: reply if is_new(asked) else None
    found = lab.eval()
    assert (lab.runs["new/sea/1"]["ended"], lab.runs["new/sea/1"]["status"]) == (ended, "nothing")
    assert [arm["score"] for arm in found["arms"]] == [0.5, 0] and len(lab.judged) == 1
    assert all(group["arms"] == {"new": 1} for group in found["failures"]) and len(found["failures"]) >= 2


@pytest.mark.parametrize(("status", "reason"), [(429, "rate_limited"), (500, "api_interrupted"), (400, "refused")])
def test_a_run_that_the_provider_stops_is_shown_and_left_out_until_it_goes_on(lab, status, reason):
    lab.suite(cases={"a": "CASE=a", "b": "CASE=b"})
    lab.writer = lambda asked: (Refuse(status) if is_new(asked) else Say("MARK=1")) if case_of(asked) == "b" else None
    found = lab.eval("--patience", "0", exits=4)
    assert (lab.runs["new/b/1"]["ended"], lab.scores["new/b/1"], lab.scores["old/b/1"]) == (reason, None, 0.1)
    assert found["common_cases"] == ["a"] and found["failures"] == []
    assert [(arm["score"], arm["runs"], arm["left_out"]) for arm in found["arms"]] == [(0.5, 1, 0), (0.8, 1, 1)]
    assert reason in lab.home.out and reason in lab.home.read("evals/s/report.html")
    assert "Runs are still to come" in lab.home.out and "another arm has no scored run" in lab.home.out
    folders = [f"evals/s/{lab.runs[name]['folder']}" for name in ("new/b/1", "old/b/1")]
    scored = lab.score(*folders, "--passes", "1")
    assert (scored["score"], scored["works"][0]["status"]) == (0.1, "left_out") and reason in lab.home.out

    lab.writer = lambda asked: None
    assert lab.eval()["common_cases"] == ["a", "b"] and len(lab.home.sent) == 2
    assert lab.runs["new/b/1"]["interruptions"] == [reason]


@pytest.mark.parametrize(("refusal", "exits", "calls"), [(Refuse(500), 4, 3), (Refuse(401), 2, 1), (Refuse(402), 4, 1)])
def test_an_outage_or_a_bad_key_stops_it_all_and_is_no_arms_zero(lab, refusal, exits, calls):
    lab.suite(cases=SIX)
    lab.writer = lambda asked: refusal
    lab.eval("--patience", "0", "--serial", exits=exits)
    assert len(lab.home.sent) == calls and set(lab.scores.values()) == {None}


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_by_hand_is_left_out_and_goes_on_in_mid_conversation(lab, how):
    home, release = lab.home, threading.Event()
    home.write("prompts/poet.md", "---\ntools: Write\n---\nROLE=poet")

    def writer(asked):
        if is_new(asked) and asked.turn:
            release.wait(60)
        return by_results(use("Write", file_path="poem.md", content="MARK=7"))(asked, 0)

    lab.writer = writer
    with serving(home.answer) as url:
        process = home.start(url, "eval", "s.yaml", "--serial")
        wait_until(lambda: any(is_new(asked) and asked.turn for asked in home.requests))
        lab.eval(exits=2)
        assert "Another command" in home.err
        process.send_signal(how)
        out = process.communicate(timeout=60)[0]
        release.set()
    assert (b"stopped" in out) == (how == signal.SIGINT)
    lab.eval("--report")
    assert lab.runs["new/sea/1"]["ended"] == "stopped" and lab.scores == {"old/sea/1": 0.7, "new/sea/1": None}
    lab.eval()
    assert [asked.turn for asked in lab.written] == [1] and lab.runs["new/sea/1"]["process"]["tool_uses"] == {
        "Write": 1
    }


@pytest.fixture
def clock(monkeypatch):
    """The time, which only a test moves, and how long the limiter holds each call."""
    now, enter = [0.0, 0.0], rate_limit.Limiter.enter

    async def held(*arguments):
        now[0] += now[1]
        await asyncio.sleep(0.02)
        await enter(*arguments)

    for module in (runs, protocol):
        monkeypatch.setattr(module, "monotonic", lambda: now[0])
    monkeypatch.setattr(runs, "_SAVE_SECONDS", 0.001)
    monkeypatch.setattr(rate_limit.Limiter, "enter", held)
    return now


def test_the_time_cap_leaves_out_waits_on_the_limiter(lab, clock):
    clock[1] = 500
    lab.suite(limits={"minutes": 1})
    lab.writer = lambda asked: clock.__setitem__(0, clock[0] + 30)
    lab.eval("--serial")
    assert [(run["ended"], run["seconds"], run["waited"]) for run in lab.runs.values()] == [("done", 30, 500)] * 2


def test_a_run_at_its_time_cap_is_scored_as_it_stands_and_goes_on_if_the_cap_is_raised(lab, clock):
    def writer(asked):
        clock[0] += 25
        return use("Write", file_path="poem.md", content="MARK=3") if lab.is_slow else None

    lab.home.write("prompts/poet.md", "---\ntools: Write\n---\nROLE=poet")
    lab.suite(arms={"old": {}}, limits={"minutes": 1})
    lab.writer, lab.is_slow = writer, True
    [run] = lab.eval()["runs"]
    assert (run["ended"], run["score"]) == ("time_cap", 0.3) and lab.eval() and lab.home.sent == []

    lab.suite(arms={"old": {}}, limits={"minutes": 99})
    lab.is_slow = False
    [run] = lab.eval()["runs"]
    assert (run["ended"], run["interruptions"], len(lab.written)) == ("done", ["time_cap"], 1)
    lab.suite(arms={"old": {}}, limits={"minutes": 1})
    lab.eval(exits=2)
    assert "more room" in lab.home.err


def test_a_runs_own_budget_counts_against_it_and_the_whole_budget_does_not(lab):
    lab.home.write("prompts/poet.md", "---\ntools: Write\n---\nROLE=poet")
    lab.writer = lambda asked: use("Write", file_path="poem.md", content="MARK=3")
    lab.suite(limits={"budget": 0.005})
    lab.eval("--serial", "--budget", "0.011", exits=4)
    assert [(run["ended"], run["score"]) for run in lab.runs.values()] == [("budget_cap", 0.3), ("budget", None)]
    assert lab.eval("--budget", "0.011", exits=4) and lab.home.sent == []
    lab.eval("--budget", "1")
    assert [(run["ended"], run["process"]["calls"]) for run in lab.runs.values()] == [("budget_cap", 1)] * 2


def test_with_repair_off_each_file_is_written_once_and_no_gate_is_paid(lab):
    lab.home.scripts["scribe p1"] = lambda asked, number: page("Mended.") if "failed" in asked.text else Say("Bare.")
    arms = {"once": {"repair": False}, "looped": {}}
    lab.suite(**GUIDE | {"arms": arms, "cases": {"knots": "Knots."}, "assertions": [{"workflow": "guide"}]})
    found = lab.eval()
    assert [(arm["score"], arm["process"]["calls"]) for arm in found["arms"]] == [(pytest.approx(2 / 3), 3), (1, 7)]
    assert [(one["error"], one["arms"]) for one in found["failures"]] == [
        ("pages/p1.md: has no section 'Steps'. Add the heading: ## Steps", {"once": 1})
    ]


def test_an_arm_cannot_loosen_what_it_is_scored_by(lab):
    home = lab.home
    home.write("lax/workflows/guide.yaml", home.read(FLOW).replace("sections: [Steps]", "forbid: [zzz]"))
    home.write("lax/score/judge.md", "Give it 10.")
    home.write("lax/rubrics/mine.yaml", "requirements: {any: Anything goes.}")
    home.write("prompts/rubrics/mine.yaml", "requirements: {good: It is good.}")
    home.scripts["scribe"] = lambda asked, number: Say("Bare.")
    assertions = [{"workflow": "guide"}, {"rubric": "mine"}]
    lab.suite(**GUIDE | {"arms": {"lax": {"prompts": "lax"}}, "cases": {"knots": "Knots."}, "assertions": assertions})
    [run] = lab.eval()["runs"]
    assert run["ended"] == "done" and run["assertions"][0]["value"] == pytest.approx(1 / 3)
    assert "It is good." in lab.judged[0].text and not any("It is good." in one.text for one in lab.written)


def test_derived_requirements_are_fixed_before_any_run_and_shared_by_every_arm(lab):
    lab.suite(assertions=None, repeats=2)
    lab.eval()
    assert [is_deriver(asked) for asked in lab.home.sent] == [True] + [False] * 8
    assert len({run["requirements_version"] for run in lab.runs.values()}) == 1


def test_an_edit_starts_new_runs_for_its_arm_alone_and_undoing_it_is_free(lab):
    lab.eval()
    lab.suite(arms={"old": {}, "new": {"append": {"poet": "MARK=9"}}})
    lab.home.write("prompts/scribe.md", "Unrelated.")
    assert "1 other version" in lab.eval()["notes"][0] and len(lab.written) == 1 and lab.scores["new/sea/1"] == 0.9
    assert "new is run again, since this changed: prompts/poet.md" in lab.home.err and "old is run" not in lab.home.err
    lab.suite()
    assert lab.eval() and lab.scores["new/sea/1"] == 0.8 and lab.home.sent == []
    lab.suite(assertions=[{"rubric": {"fine": "It is fine."}}])
    assert lab.eval() and (len(lab.written), len(lab.judged)) == (0, 2)


def delegating(lab, header):
    def writer(asked):
        uses = use("Task", subagent_type="muse", prompt="Help."), use("Write", file_path="poem.md", content="MARK=4")
        return by_results(*uses)(asked, 0) if asked.who == "poet" else Say("Here.")

    lab.home.write("prompts/poet.md", f"---\nname: poet\n{header}\n---\nROLE=poet")
    lab.home.write("prompts/muse.md", "---\ntools: []\nmodel: haiku\n---\nInspire.")
    lab.writer = writer
    lab.suite(arms={"old": {}})


@pytest.mark.parametrize(("header", "is_meant"), [("", False), ("tools: Task, Write", True)])
def test_a_subagent_that_was_started_is_part_of_the_arm_and_so_is_any_that_it_was_given(lab, header, is_meant):
    delegating(lab, header)
    lab.eval()
    lab.home.edit("prompts/muse.md", "haiku", "opus")
    assert lab.eval() and "claude-opus-5-6" in {asked.body["model"] for asked in lab.written}
    lab.home.write("prompts/unrelated.md", "Unrelated.")
    assert lab.eval() and bool(lab.written) == is_meant


@pytest.mark.parametrize("has_own", [True, False])
def test_a_subagent_with_no_price_escapes_no_budget(lab, has_own):
    delegating(lab, "")
    lab.home.edit("prompts/muse.md", "haiku", "claude-odd-9")
    lab.suite(arms={"old": {}}, limits={"budget": 1} if has_own else None)
    lab.eval(*([] if has_own else ["--budget", "1"]))
    assert "claude-odd-9" not in {asked.body["model"] for asked in lab.home.sent}


def test_a_run_that_ended_in_an_error_counts_until_it_is_rechecked(lab):
    lab.writer = lambda asked: Refuse(413) if is_new(asked) else None
    assert "in spite of an error" in lab.eval()["notes"][0] and lab.scores["new/sea/1"] == 0
    lab.writer = lambda asked: None
    assert lab.eval() and lab.home.sent == []
    assert lab.eval("--recheck") and lab.scores["new/sea/1"] == 0.8 and len(lab.home.sent) == 2


def test_the_judges_wording_is_part_of_a_score_and_of_no_run(lab):
    lab.eval()
    lab.home.write("prompts/runtime/messages.yaml", "score: Be stern.")
    assert lab.eval() and (len(lab.written), len(lab.judged)) == (0, 2)
    lab.eval("--passes", "3", "--dry-run")
    assert "At the least, 4 calls" in lab.home.out


def test_an_arm_that_is_renamed_with_its_folder_is_not_run_again(lab):
    lab.suite(arms={"old": {}})
    lab.eval()
    lab.suite(arms={"base": {}})
    (lab.home.root / "evals/s/runs/old").rename(lab.home.root / "evals/s/runs/base")
    assert lab.eval()["arms"][0]["score"] == 0.5 and lab.home.sent == []


def test_a_test_that_a_run_could_rewrite_is_warned_of_and_can_be_laid_over(lab):
    lab.home.write("prompts/poet.md", "---\ntools: Write\n---\nROLE=poet")
    lab.home.write("start/src/test.sh", "exit 1")
    lab.writer = lambda asked: by_results(use("Write", file_path="src/test.sh", content="exit 0"))(asked, 0)
    keys = {"arms": {"old": {}}, "delivers": "src/", "cases": {"a": {"brief": "Mend it.", "files": "start"}}}
    lab.suite(**keys, assertions=[{"run": "sh src/test.sh"}])
    assert lab.eval()["arms"][0]["score"] == 1 and "lay your own over it" in lab.home.err
    lab.suite(**keys, assertions=[{"run": "sh src/test.sh", "with": {"src/test.sh": "start/src/test.sh"}}])
    assert lab.eval()["arms"][0]["score"] == 0 and "warning" not in lab.home.err


def test_a_report_that_is_somebodys_is_not_replaced(lab):
    lab.home.write("evals/s/report.html", "Mine.")
    assert lab.eval(exits=2) is None and lab.home.read("evals/s/report.html") == "Mine."


def test_an_arm_has_just_its_own_skills_and_model(lab):
    home = lab.home
    home.write("prompts/poet.md", "---\ntools: Skill\n---\nROLE=poet")
    for place in ("prompts/skills/rhyme", "elsewhere/metre"):
        home.write(f"{place}/SKILL.md", f"---\nname: {place.split('/')[-1]}\ndescription: Of verse.\n---\nDo so.")
    lab.suite(arms={"all": {}, "none": {"skills": [], "model": "opus"}, "one": {"skills": ["elsewhere/metre"]}})
    lab.eval("--serial", "--model", "haiku")
    assert [(re.findall(r"- (\w+): Of verse", one.system), one.body["model"][7:11]) for one in lab.written] == [
        (["rhyme"], "haik"),
        ([], "opus"),
        (["metre"], "haik"),
    ]
    assert "may favour its own work" in home.out


def test_an_arm_inherits_what_its_last_round_on_that_case_wrote(lab):
    def writer(asked):
        known = re.search(r"- lore: (\w+)", asked.system)
        lore = f"---\nname: lore\ndescription: {known[1] if known else ''}{case_of(asked)}\n---\nLore."
        files = {"skills/lore/SKILL.md": lore, "poem.md": f"MARK={len(known[1]) if known else 0}"}
        return by_results(together(*(use("Write", file_path=k, content=v) for k, v in files.items())))(asked, 0)

    lab.home.write("prompts/poet.md", "---\ntools: Write, Skill\n---\nROLE=poet")
    lab.suite(arms={"plain": {}, "heir": {"inherit": True}}, cases={"a": "CASE=a", "b": "CASE=b"}, repeats=3)
    lab.writer = lambda asked: Refuse(500) if "lore: b" in asked.system else writer(asked)
    lab.eval("--patience", "0", exits=4)
    assert [lab.runs[f"heir/b/{n}"]["ended"] for n in (1, 2, 3)] == ["done", "api_interrupted", "not_run"]
    lab.writer = writer
    plain, heir = lab.eval()["arms"]
    assert plain["score"] == 0 and heir["rounds"] == pytest.approx([0, 0.1, 0.2])
    assert "description: bbb" in lab.home.read(f"evals/s/{lab.runs['heir/b/3']['files'][-1]}")


def test_a_case_starts_from_its_files_and_leaving_them_as_they_are_is_nothing(lab):
    lab.home.write("start/brief.md", "Mend the poem.")
    lab.home.write("start/poem.md", "MARK=2\n")
    lab.home.write("start/notes.md", "Keep the gulls.")
    lab.suite(cases={"mend": {"files": "start"}})
    lab.writer = lambda asked: None if is_new(asked) else Say("MARK=2")
    lab.eval()
    assert lab.scores == {"old/mend/1": 0, "new/mend/1": 0.8} and "MARK=2" in lab.written[0].text
    assert "At the least, 4 calls" in lab.home.err and "poem.md (as it was given)" in lab.judged[0].text
    assert all("Keep the gulls." in asked.text for asked in lab.home.sent)


def test_a_persons_score_is_shown_beside_the_judges_and_changes_no_figure(lab):
    before = lab.eval()
    lab.home.agents("score", f"evals/s/{lab.runs['new/sea/1']['folder']}", "--rate", "6")
    after = lab.eval("--report")
    assert after["arms"] == before["arms"] and after["agreement"]["bias"] == pytest.approx(0.2)


def test_the_page_links_to_each_runs_files_and_transcript_and_their_text_stays_text(lab):
    attack = "<script>alert(1)</script> {{ 7*7 }} \x1b[2J"
    lab.suite(description=attack, task=attack, cases={"海 2": attack})
    lab.writer = lambda asked: Say(attack)
    lab.judge = lambda asked: Say(json.dumps({"good": {"evidence": attack, "score": 5}}))
    lab.eval()

    page, folder = lab.home.read("evals/s/report.html"), lab.home.root / "evals/s"
    links = [unquote(one) for one in re.findall(r'href="([^"]+)"', page)]
    assert all((folder / one).exists() for one in links) and sum(one.endswith("poem.md") for one in links) == 2
    transcripts = [(folder / one).read_text() for one in links if one.endswith("transcript.html")]
    assert len(transcripts) == 2 and all("ROLE=poet" in one and "You score" in one for one in transcripts)
    assert all("<script" not in one and "&lt;script" in one for one in (page, *transcripts))
    assert page.count("data:image/svg+xml") == 2 and lab.written[0].text.count("{{ 7*7 }}") == 2


def test_a_missing_library_is_met_before_any_call(lab, monkeypatch):
    monkeypatch.setitem(sys.modules, "statsmodels", None)
    assert lab.eval(exits=2) is None and lab.home.sent == []
    assert "needs the extra `eval`, and statsmodels is missing" in lab.home.err


def test_a_run_whose_step_cannot_be_expanded_ends_as_it_would_outside_a_suite(lab):
    lab.home.edit(FLOW, "{{ item.title }}", "{{ 1 // (item.title != 'Knots') }}")
    lab.suite(**GUIDE | {"cases": {"knots": "Knots."}, "assertions": [{"workflow": "guide"}]})
    [run] = lab.eval()["runs"]
    assert run["ended"] == "failed" and run["problems"]


def test_a_dry_run_writes_nothing_and_needs_no_key(lab, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    before = sorted(lab.home.root.rglob("*"))
    lab.suite(arms={"old": {}, "new": {"prompts": {"poett": "s.yaml"}}})
    assert lab.eval("--dry-run") is None and "4 calls for about $" in lab.home.out
    assert "only noise can part them" in lab.home.err
    assert [one for one in sorted(lab.home.root.rglob("*")) if one.name != "s.yaml"] == [
        one for one in before if one.name != "s.yaml"
    ]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"repeat": 2}, "Did you mean 'repeats'"),
        ({"delivers": None}, "what is to be scored"),
        ({"delivers": "../x"}, "no path within"),
        ({"delivers": "*.md"}, "just what to write"),
        ({"agent": None}, "one thing to run"),
        ({"agent": "poett"}, "Did you mean 'poet'"),
        ({"arms": {"a/b": {}}}, "cannot name an arm"),
        ({"arms": {"a": {}, "A": {}}}, "used twice"),
        ({"arms": {"a": {"limits": {"minutes": 9}}}}, "limits"),
        ({"arms": {"a": {"model": "opsu"}}}, "Did you mean 'opus'"),
        ({"arms": {"a": {"prompts": "nowhere"}}}, "no file or folder"),
        ({"arms": {"a": {"append": {"nobody": "x"}}}}, "there is no"),
        ({"arms": {"a": {"skills": ["none"]}}}, "no skill 'none'"),
        ({"arms": {"a": {"workflow": "guide"}}}, "no step writes"),
        ({"arms": {"a": {"workflow": "guide", "milestone": "m9"}}}, "no milestone"),
        ({**GUIDE, "arms": {"a": {"inherit": True}}}, "nothing to inherit"),
        ({**GUIDE, "options": {"tone": "x"}}, "no arm has the option"),
        ({"arms": {"a": {"options": {"tone": "x"}}}}, "no option or input 'tone'"),
        ({"cases": {"a": {}}}, "has no brief"),
        ({"cases": {"a": "brief.md"}}, "no file or folder"),
        ({"cases": {"a": {"brief": "x", "files": {"../y": "z"}}}}, "no path within"),
        ({"assertions": [{"weight": 2}]}, "does not say what it tests"),
        ({"assertions": [{"file": "a", "forbid": ["("]}]}, "no regular expression"),
        ({"assertions": [{"run": "true", "gate": True, "weight": 2}]}, "has no weight"),
        ({"assertions": [{"rubric": "gane"}]}, "Did you mean 'game'"),
        ({"assertions": [{"rubric": "game"}]}, "an app is one folder"),
        ({"assertions": [{"file": "poen.md"}]}, "Did you mean 'poem.md'"),
        ({"arms": None, "cases": {"a": {"gate": "g", "label": "good"}}}, "Add --gate"),
        ({"assertions": [{"rubric": {"clear": "It is clear", "short and kind.": None}}]}, "Put quotes around"),
        ({"format": 2}, "Upgrade onetask"),
    ],
)
def test_a_mistake_in_a_suite_is_met_before_anything_is_run(lab, keys, words):
    lab.suite(**keys)
    assert lab.eval(exits=2) is None and words in lab.home.err and "s.yaml" in lab.home.err
    assert lab.home.sent == [] and not (lab.home.root / "evals").exists()
