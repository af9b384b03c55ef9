"""Evals and changes that an earlier release stored open whole, and nothing in them is bought again."""

import json
import shutil

from support.home import REPOSITORY
from support.improve import REQUEST

LEDGER = "evolve/ledger.jsonl"


def restore(home, name):
    """Replaces the project with a stored one, in which each `.onetask` folder is called `private`."""
    for folder in ("prompts", "workspaces"):
        shutil.rmtree(home.root / folder)
    shutil.copytree(REPOSITORY / "tests/stored" / name, home.root, dirs_exist_ok=True)
    for folder in list(home.root.rglob("private")):
        folder.rename(folder.with_name(".onetask"))


def test_a_finished_eval_gives_the_same_results_with_no_call(home):
    restore(home, "format-1-eval")
    stored = json.loads(home.read("evals/s/results.json"))
    home.agents("eval", "s.yaml", "--dry-run")
    assert "0 to make and 0 to score" in home.out
    assert home.agents("eval", "s.yaml") == []
    results = json.loads(home.read("evals/s/results.json"))
    assert results | {"at": stored["at"]} == stored
    assert [run["score"] for run in results["runs"]] == [0.75, 0.9]


def test_a_promoted_change_has_nothing_left_to_do_and_can_be_rolled_back(home):
    restore(home, "format-1-promoted")
    ledger = home.read(LEDGER)
    assert home.agents("run", "verse") == []
    assert "Every milestone is closed" in home.out
    assert home.agents("improve", "poet", REQUEST) == []
    assert "poet-1 has been promoted" in home.out and home.read(LEDGER) == ledger
    home.agents("improve", "poet", "--history")
    assert "version 1 to version 2, promoted by ana" in home.out and "(live)" in home.out
    home.agents("improve", "poet", "--rollback")
    assert "MARK=8" not in home.read("prompts/poet.md")


def test_a_trial_cut_off_before_its_outcome_reuses_every_stored_run_and_score(home):
    restore(home, "format-1-promoted")
    home.edit("prompts/poet.md", "\nMARK=8\n", "")
    stored = home.read(LEDGER).splitlines(keepends=True)
    kinds = [json.loads(line)["kind"] for line in stored]
    home.write(LEDGER, "".join(stored[: kinds.index("tried")]))
    assert home.agents("improve", "poet-1", exits=3) == []
    then, now = json.loads(stored[kinds.index("tried")]), json.loads(home.read(LEDGER).splitlines()[-1])
    assert now | {"at": then["at"]} == then


def test_a_measured_gate_gives_the_same_results_with_no_call(home):
    restore(home, "format-1-gate-eval")
    stored = json.loads(home.read("evals/gates/page-review/results.json"))
    assert home.agents("eval", "--gate", "page-review", "--repeats", "2", "--case", "odd") == []
    assert json.loads(home.read("evals/gates/page-review/results.json")) | {"at": stored["at"]} == stored
