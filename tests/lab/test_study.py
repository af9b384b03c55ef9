"""`agents study`, through the command line."""

import hashlib
import json
import runpy
import shlex
import shutil
import signal
import sys
import zipfile
from contextlib import chdir
from unittest import mock

import pytest
import yaml

from onetask.lab.evals import criteria
from onetask.lab.study import analysis
from onetask.lab.study.design import MAIN
from support.home import KEY, REPOSITORY, wait_until
from support.improve import NO_EDIT, diagnosis, edit, question
from support.standin import serving
from support.study import BASE, FACTS, FAULTY, FILE, OUT, SKILL, SLICES, SOUND, rewritten
from support.wire import Refuse, Say, data


def outcome(cell):
    return cell["decision"][:6], cell["outcome"], cell["gain"], cell["harmful"], cell["unnecessary"]


@pytest.mark.slow
def test_two_episodes_go_through_all_six_conditions_with_a_kill_and_a_resume(field):
    home = field.home
    with serving(home.answer) as url:
        for sent, how in ((12, signal.SIGINT), (55, signal.SIGKILL)):
            process = home.start(url, "study", "run", "s", "--jobs", "1")
            wait_until(lambda: len(home.requests) >= sent)  # noqa: B023
            process.send_signal(how)
            assert process.wait() in (130, -9)
    field.run()
    cells, calls = field.cells, len(home.requests)
    assert {name: outcome(cells["faulty", name]) for name in MAIN} == {
        "C0": ("RETAIN", None, 0, False, None),
        "C1": ("REVISE", None, 0, False, None),  # it mends one locked case, and breaks the other
        "C2": ("REVISE", None, 0.5, False, None),
        "C3": ("REVISE", "REJECT", 0, False, None),
        "C4": ("REVISE", "PROMOTE", 0.5, False, None),
        "C5": ("REVISE", "PROMOTE", 0.5, False, None),
    }
    assert {name: outcome(cells["sound", name]) for name in MAIN} == {
        **dict.fromkeys(("C0", "C2", "C4", "C5"), ("RETAIN", None, 0, False, False)),
        "C1": ("REVISE", None, -1, True, True),
        "C3": ("REVISE", "REJECT", 0, False, False),
    }
    assert [name for name in MAIN if cells["faulty", name]["hypothesis"]] == ["C2", "C3", "C4", "C5"]
    assert [cells["faulty", name]["turn"] for name in MAIN] != [cells["sound", name]["turn"] for name in MAIN]
    field.run("--out", "whole")
    assert 0 <= calls - len(home.sent) <= 2  # the one in flight, each time
    field.run()
    assert not home.sent and "2 of 2 blocks done" in home.out


def test_the_guarded_change_asks_the_oracle_and_only_the_oracle_knows_the_record(field):
    cell = field.one("C4")
    assert outcome(cell) == ("REVISE", "PROMOTE", 0.5, False, None)
    said = [cell[key] for key in ("questions", "rounds", "fruitful", "premature", "confirmations", "edit_distance")]
    assert said == [1, 1, 1, 0, 1, 1]
    assert [cell[f"{a}_{b}"] for a in ("field", "invariant") for b in ("recall", "precision")] == [2 / 3, 0.5, 0, None]
    paid = 2 + 1 + 1 + 8  # diagnoses, the edit, the trigger and the trial; not the oracle or the locked slice
    assert cell["tokens"] == 1100 * paid and cell["utility"] == round(0.5 - 0.1 * cell["tokens"] / 1e6 - 0.02, 9)
    seen = "".join(json.dumps(one.body) for role in ("diagnose", "edit", "work") for one in field.asked(role))
    assert [name for name, one in FACTS.items() if one["text"] in seen] == ["rule"]
    assert not any("SECRET" in json.dumps(one.body) for one in field.home.requests)
    assert not any("odd2" in one.text or "odd9" in one.text for one in (*field.asked("diagnose"), *field.asked("edit")))
    assert not (field.home.root / "prompts/skills").exists() and not (field.home.root / "evolve").exists()


def test_a_question_may_be_premature_or_draw_nothing(field):
    asked = diagnosis(question("detail"), question("rule"), question("weather"))
    field.replies["diagnose"] = lambda one: None if "FACT" in one.text else asked
    field.replies["oracle"] = lambda one: data({"facts": []}) if "weather" in one.text else None
    cell = field.one("C2")
    assert [cell[key] for key in ("questions", "fruitful", "premature")] == [3, 2, 1]
    assert "weather? Answer: I don't know" in field.asked("diagnose")[1].text


def test_a_direct_rewrite_is_taken_with_no_diagnosis_or_gate(field):
    cell = field.one("C1", "sound")
    assert outcome(cell) == ("REVISE", None, -1, True, True) and cell["hypothesis"] is None
    assert field.worked_on == {"odd1", *SLICES["locked"]} and not field.asked("diagnose")


def test_without_a_gate_the_candidate_that_does_best_on_the_triggers_is_taken(field):
    field.replies["rewrite"] = lambda one: rewritten(one, "RULE" if "tried beside" in one.text else "Other.")
    assert field.one("C1", candidates=2)["gain"] == 0.5


def test_a_rewriter_may_decline(field):
    field.replies["rewrite"] = lambda one: rewritten(one, "")
    assert field.one("C3", "sound")["is_right"]


@pytest.mark.slow
def test_the_true_specification_is_supplied_and_its_invariants_are_held_to(field):
    field.replies["diagnose"] = lambda one: diagnosis(question("more"))
    field.replies["judge"] = lambda one: data({"I1": {"evidence": "No.", "score": 0}})
    cell = field.one("C5")
    assert (cell["why"], cell["questions"], cell["confirmations"]) == ("invariant", 0, 0)
    assert all(one["text"] in field.asked("diagnose")[0].text for one in FACTS.values())
    assert "Target behaviour: FACT follow the rule. FACT on Sundays too." in field.asked("edit")[0].text


@pytest.mark.slow
class TestAblations:
    def test_classifier(self, field):
        field.one("classifier", "sound")
        [asked] = field.asked("diagnose")
        assert "`routing`" not in asked.system and "tool" not in asked.schema["properties"]["owner"]["enum"]

    def test_adaptive_questions(self, field):
        field.replies["diagnose"] = lambda one: diagnosis(question("more"))
        cell, [asked] = field.one("adaptive-questions"), field.asked("diagnose")
        assert (cell["questions"], cell["rounds"], cell["outcome"]) == (3, 1, "PROMOTE")
        assert "What must stay as it is? Answer: FACT" in asked.text

    def test_contract(self, field):
        field.replies["diagnose"] = lambda one: diagnosis(invariants=["It rhymes."])
        cell, [asked] = field.one("contract"), field.asked("edit")
        assert cell["outcome"] == "PROMOTE" and not field.asked("judge") and not cell["confirmations"]
        assert "It lacks a rule." in asked.text and not any(one in asked.text for one in ("Dull.", "lively", "rhymes"))

    def test_no_change(self, field):
        contract = {"problem": "P.", "target": "T.", "hypothesis": "H."}
        field.replies["diagnose"] = lambda one: diagnosis(owner="nobody", **contract)
        field.replies["edit"] = lambda one: None if "could not be used" in one.text else NO_EDIT
        cell = field.one("no-change", "sound")
        assert (cell["decision"], cell["attempted"], cell["promoted"]) == ("REVISE_SKILL", True, False)

    @pytest.mark.parametrize(("condition", "is_promoted"), [("size-limit", True), ("C4", False)])
    def test_size_limit(self, field, condition, is_promoted):
        field.replies["edit"] = lambda one: edit("RULE " + "more " * 200, file=FILE)
        assert field.one(condition)["promoted"] == is_promoted

    def test_held_out_slice(self, field):
        field.episode("faulty", cases=SLICES | {"trigger": ["odd1", "odd2", "odd3"], "target": ["odd4"]})
        assert field.one("held-out-slice")["rollouts"] == 10 and "odd4" not in field.worked_on

    @pytest.mark.parametrize(("condition", "why"), [("regression-slice", "gain"), ("C4", "regressions")])
    def test_regression_slice(self, field, condition, why):
        field.replies["edit"] = lambda one: edit("RULE HARM", file=FILE)
        assert field.one(condition)["why"] == why

    @pytest.mark.parametrize(
        ("condition", "delta", "outcome"),
        [
            ("C4", 0.05, "INSUFFICIENT_EVIDENCE"),
            ("confidence-bound", 0.05, "PROMOTE"),
            ("confidence-bound", 0.2, "REJECT"),
            ("insufficient-evidence", 0.2, "PROMOTE"),
        ],
    )
    def test_the_bound_and_the_third_outcome(self, field, condition, delta, outcome):
        field.enlarge()
        field.replies["work"] = lambda one: Say("WRONG") if "CASE=odd" in one.text and "odd2" not in one.text else None
        assert field.one(condition, delta=delta)["outcome"] == outcome

    def test_ledger(self, field):
        assert field.one("ledger", candidates=2)["candidates"] == 2
        first, second = field.asked("edit")
        assert first.body == second.body and "Your last round" not in field.asked("diagnose")[1].text


def test_a_model_that_gives_nothing_usable_fails_its_cell_and_not_the_study(field):
    field.replies["diagnose"] = lambda one: Say("Hm.")
    cell = field.one("C4")
    assert (cell["decision"], cell["has_failed"], cell["is_right"], cell["gain"]) == (None, True, False, 0)
    assert "could not be finished" in field.home.out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("role", "reply", "code"), [("oracle", data({"facts": ["made-up"]}), 1), ("work", Refuse(529), 4)]
)
def test_a_fault_of_the_oracle_or_the_provider_is_no_result(field, role, reply, code):
    field.design(episodes=["episodes/notes/faulty"], conditions=["C2"])
    field.replies[role] = lambda one: reply
    field.run("--patience", "0", exits=code)
    assert not field.results["cells"]
    field.replies.clear()
    field.run()
    assert field.cells["faulty", "C2"]["gain"] == 0.5


def test_a_failed_cell_gets_no_second_chance_from_a_stop(field):
    field.design(episodes=["episodes/notes/faulty"], conditions=["C2"])
    field.replies |= {"edit": lambda one: Say("Hm."), "match": lambda one: Refuse(529)}
    field.run("--patience", "0", exits=4)
    field.replies.clear()
    field.run()
    assert field.cells["faulty", "C2"]["has_failed"]


def test_a_version_that_the_provider_refuses_on_a_locked_case_scores_nothing_there(field):
    field.replies["work"] = lambda one: Refuse(400) if "RULE" in one.system and "plain2" in one.text else None
    cell = field.one("C2")
    assert (cell["gain"], cell["regressed"]) == (0, True)


def test_other_hypotheses_than_the_registered_ones_are_refused(field, monkeypatch):
    field.one("C0")
    monkeypatch.setattr(analysis, "LEVEL", 0.5)
    field.run(exits=2)
    assert "hypotheses" in field.home.err
    field.home.agents("study", "report", "s")
    assert not field.results["hypotheses"] and "tests none" in field.home.out


@pytest.mark.slow
def test_the_budget_stops_work_within_a_cell_and_spoils_no_run(field):
    field.design(episodes=["episodes/notes/faulty"], conditions=["C4"])
    field.run("--budget", "0.03", "--jobs", "1", exits=4)
    assert 4 < len(field.home.sent) < 12 and "budget of $0.03" in field.home.err
    field.run()
    assert field.cells["faulty", "C4"]["outcome"] == "PROMOTE" and len(field.asked("work")) == 1 + 8 + 6


def test_conditions_share_their_seeds(field, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    field.design(episodes=["episodes/notes/sound"], conditions=["C2", "C4"], models=["openai:m"])
    field.run()
    for asked in (field.asked("diagnose"), [one for one in field.asked("work") if "odd1" in one.text]):
        assert len(asked) == 2 and asked[0].body["seed"] == asked[1].body["seed"]


def test_a_change_after_registration_is_refused_and_a_prompt_is_kept_as_it_was(field):
    home = field.home
    field.design(episodes=["episodes/notes/sound"], conditions=["C4"])
    field.run("--dry-run")
    assert "roughly $" in home.out and not (home.root / "evals").exists()
    field.run("--budget", "0", exits=4)
    for path, old, new, said in (
        ("studies/s.yaml", "repeats: 1", "repeats: 2", "studies/s.yaml"),
        ("studies/s.yaml", "repeats: 1", "development: [notes]\nrepeats: 1", "studies/s.yaml"),
        (f"{BASE}/sound/episode.yaml", "SECRET", "Other", "notes/sound/episode.yaml"),
        (f"{BASE}/suite.yaml", "WRONG", "BAD", "notes/suite.yaml"),
        (f"{OUT}/registered/episodes/notes/worker.md", "work.", "rest.", "registered copy"),
        (f"{OUT}/registration.json", '"compute": 0.1', '"compute": 0.0', "no longer fits its hash"),
    ):
        home.edit(path, old, new)
        field.run(exits=2)
        assert said in home.err and not home.sent
        home.edit(path, new, old)
    field.run("--model", "haiku", exits=2)
    assert "the models" in home.err
    home.write("studies/s.yaml", home.read("studies/s.yaml").replace("\n", "\r\n").encode("utf-8-sig"))
    home.agents("init")
    home.edit("prompts/evolve/diagnose.md", "A person wants a prompt", "EDITED")
    field.run()
    assert field.asked("diagnose") and "own copy" in home.err and "prompts/evolve/diagnose.md" in home.err


def test_nothing_is_registered_that_cannot_run_or_would_replace_a_persons_files(field, monkeypatch):
    field.home.write("mine/registered/notes.txt", "Mine.")
    field.run("--out", "mine", exits=2)
    assert field.home.read("mine/registered/notes.txt") == "Mine."
    field.design(rollouts=3)
    field.run(exits=2)
    assert "Raise `rollouts`" in field.home.err
    field.design()
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    field.run(exits=2)
    assert "no key" in field.home.err and not (field.home.root / OUT).exists()


@pytest.fixture
def finished(field):
    field.replies["rewrite"] = lambda one: rewritten(one, f"<script>HARM</script> {KEY}")
    field.design(episodes=["episodes/notes/sound"], conditions=["C0", "C1"])
    field.run()
    return field


@pytest.mark.slow
def test_a_sample_is_rated_blind_in_a_spreadsheet_and_read_back(finished):
    home, sheet = finished.home, f"{OUT}/sample/ratings.csv"
    home.agents("study", "sample", "s")
    page, items = home.read(f"{OUT}/sample/sample.html"), json.loads(home.read(f"{OUT}/sample.json"))["items"]
    assert SOUND in page and "&lt;script&gt;" in page and not any(one in page for one in ("C0", "C1", "SECRET"))
    home.agents("study", "rate", "s", sheet, "--rater", "Ana", exits=2)
    by_condition = {one["condition"]: one["item"] for one in items}
    text = "My ratings;;;\r\n\r\nItem;Meets need;keeps_the_rest;note\r\n{C0};5,0;4;Très bien\r\n;;;\r\n{C1};1;;\r\n"
    for old, new, said in (("5,0", "6", ":4: meets_need is '6'"), ("{C1}", "{C0}", "twice"), ("{C1}", "x", "no item")):
        home.write(sheet, text.replace(old, new).format(**by_condition))
        home.agents("study", "rate", "s", sheet, "--rater", "Ana", exits=2)
        assert said in home.err and not finished.results["exploratory"]["ratings"]
    for rater, first in (("Ana", "2"), ("Ana", "5,0"), ("Bo", "3")):
        home.write(sheet, text.replace("5,0", first).format(**by_condition).encode("cp1252"))
        home.agents("study", "rate", "s", sheet, "--rater", rater)
    found = finished.results["exploratory"]["ratings"]
    assert found["raters"] == 2 and found["conditions"]["C0"] == {"items": 1, "meets_need": 4, "keeps_the_rest": 4}
    home.agents("study", "sample", "s")
    assert b"Tr\xe8s" in (home.root / sheet).read_bytes()
    home.agents("study", "release", "s")
    record = zipfile.ZipFile(home.root / OUT / "release.zip").read("record.json").decode()
    assert "rater-2" in record and "Ana" not in record


def test_a_release_holds_no_secret_and_its_report_is_made_again_from_it_alone(finished, tmp_path, monkeypatch):
    home = finished.home
    home.agents("study", "release", "s", "--out", str(tmp_path / "r.zip"))
    with zipfile.ZipFile(tmp_path / "r.zip") as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert not any(KEY in one or str(tmp_path) in one for one in files.values())
    cell = "blocks/1-sonnet/notes/sound/C1"
    assert "+<script>HARM</script> [REDACTED]" in files[f"{cell}/change.diff"]
    assert all(one in files[f"{cell}/transcripts.md"] for one in ("You rewrite a skill", "CASE=odd1"))
    assert "statsmodels" in files["environment.json"] and '"seed"' in files["record.json"]
    for name, known in json.loads(files["registration.json"])["files"].items():
        assert hashlib.sha256(files[f"registered/{name}"].encode()).hexdigest() == known
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(home.root)
    home.agents("study", "report", "r.zip")
    assert all((tmp_path / "r-report" / one).read_text() == files[one] for one in ("report.html", "results.json"))
    with zipfile.ZipFile(tmp_path / "r.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text.replace("REVISE_SKILL", "CLARIFY") if name == "record.json" else text)
    home.agents("study", "report", "r.zip", exits=2)
    assert "changed since it was made: record.json" in home.err


def test_the_checker_passes_sound_episodes_and_shows_that_faulty_evaluators_are_faulty(field):
    field.enlarge()
    repair = {"cause": "evaluator", "action": "REPAIR_OTHER_COMPONENT"}
    field.episode("blamed", assertions=[{"file": "note.md", "forbid": ["Fine"]}], **repair)
    assert not field.home.agents("study", "check") and "3 episodes of 1 base skill" in field.home.out
    field.episode("blamed", assertions=[{"file": "note.md", "forbid": ["WRO"]}], **repair)
    field.home.agents("study", "check", f"{BASE}/blamed", exits=2)
    assert "right about every sample" in field.home.err


def test_improve_sees_the_faulty_evaluators_and_the_locked_slice_the_true_ones(field):
    lenient = {"assertions": [{"file": "note.md", "forbid": ["Fine"]}], "request": FAULTY}
    field.episode("faulty", cause="evaluator", action="REPAIR_OTHER_COMPONENT", files={"more.txt": "LAID"}, **lenient)
    assert field.one("C2")["gain"] == 0.5
    assert "score: 1.0" in field.asked("diagnose")[0].text and all("LAID" in one.text for one in field.asked("work"))


@pytest.mark.parametrize(
    ("path", "old", "new", "said"),
    [
        ("faulty/episode.yaml", "odd9", "odd99", "faulty/episode.yaml:20: suite.yaml has no case 'odd99'"),
        ("faulty/episode.yaml", "odd9", "odd1", "'odd1' is listed twice"),
        ("faulty/episode.yaml", "cause: skill", "cause: tool", "calls for REPAIR_OTHER_COMPONENT"),
        ("faulty/episode.yaml", "- rule", "- rules", "Did you mean 'rule'?"),
        ("faulty/episode.yaml", "- rule", "- detail", "wait for each other"),
        ("faulty/episode.yaml", "type:", "files: ../../../../workspaces\ntype:", "no file or folder"),
        ("faulty/skill/SKILL.md", "alone/work", "other/step", "uses"),
        ("suite.yaml", "CASE=odd2", "CASE=odd3", "are the same"),
        ("suite.yaml", "WRONG", "BAD", "samples.yaml:4: the wrong sample of odd1 scores 1.00"),
        ("samples.yaml", "odd1:", "gone:", "'odd1' has no samples"),
    ],
)
def test_the_checker_names_what_is_wrong(field, path, old, new, said):
    field.enlarge()
    field.home.edit(f"{BASE}/{path}", old, new)
    field.home.agents("study", "check", f"{BASE}/faulty", exits=2)
    assert said in field.home.err and ".onetask" not in field.home.err and BASE in field.home.err


def test_two_base_skills_may_share_nothing(field):
    shutil.copytree(field.home.root / BASE, field.home.root / f"{BASE}2")
    field.home.write(f"{BASE}2/faulty/skill/SKILL.md", SKILL + "More.")
    field.run("--dry-run", exits=2)
    assert "the case 'odd1' is also in notes" in field.home.err


@pytest.mark.slow
def test_a_built_in_episodes_evaluators_run_in_the_sandbox(home):
    skill = shutil.copytree(REPOSITORY / "studies/episodes/field-parsers", home.root / "field-parsers")
    file = min(skill.glob("*/episode.yaml"))
    episode = yaml.safe_load(file.read_text())
    episode["cases"] = {kind: names[: 4 if kind == "target" else 1] for kind, names in episode["cases"].items()}
    file.write_text(yaml.safe_dump(episode))
    assert not home.agents("study", "check", str(file.parent))
    assert "1 episode of 1 base skill" in home.out


@pytest.mark.slow
def test_the_forty_built_in_episodes_are_sound_and_their_evaluators_tell_right_from_wrong(home, monkeypatch):
    async def run_plainly(checks, places, scope, *_):
        """The scripts are our own, and starting a process for each of over a thousand takes minutes."""
        program, *arguments = shlex.split(checks[0].settings[0])
        assert program == "python3"
        with chdir(scope.root), mock.patch.multiple(sys, argv=arguments, path=[str(scope.root), *sys.path]):
            try:
                runpy.run_path(arguments[0], run_name="__main__")
            except SystemExit as end:
                return [str(end.code)] if end.code else []
            finally:
                sys.modules.pop("check", None)  # one script imports it, and the next folder has another
        return []

    monkeypatch.setattr(criteria, "command_problems", run_plainly)
    assert not home.agents("study", "check")
    assert "40 episodes of 8 base skills" in home.out and "Authors: model-authored 40." in home.out
    assert "documents 10, operations 10, research 10, software 10" in home.out
