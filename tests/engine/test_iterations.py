"""Gates that iterate, on a workflow of their own: options as settings, plateaus, criteria from a file, and git."""

import itertools
import os
import random
import re
import shutil

import pytest

from onetask.apps.git import GitFolder
from onetask.engine.rules import Series
from onetask.library import Library
from onetask.project.paths import gitignore_pattern, scan_repository
from onetask.reports.scoreboard import chart
from onetask.store.verdicts import Rubric, Verdict
from support.app import git, repository
from support.home import FLOW, bash, by_results, finding
from support.page import Site
from support.wire import together, use, verdict

SITE, GATE = "workspaces/guide/site", "guide/page-review"
LOOP = """\
    options: {most: 9, bar: 7.0, dir: ""}
    repository: {folder: site/, clone: "{{ dir }}", ignore: [cache/]}
    milestones:
      m1:
        - {step: site, agent: maker, reads: brief.md, writes: site/, notes: notes.md}
        - gate: page-review
          judges: site/
          reads: brief.md
          criteria: "out/rubric*.yaml#criteria"
          rounds: "{{ most }}"
          threshold: "{{ bar }}"
          plateau: 2
          human: never
          reports: {feedback: out/NNN.md, summary: out/report.md}
    """


def write(name, text):
    return use("Write", file_path=f"site/{name}", content=text)


@pytest.fixture
def loop(home):
    """Sets the scores, and what the writer does in which turn. Otherwise it writes the turn's number."""
    home.write(FLOW, LOOP)
    home.write("prompts/maker.md", "---\ntools: Write, Glob, Bash\n---\nROLE=maker")

    def loop(*scores, turns=()):
        def make(asked, number):
            turn = sum(one.turn == 0 for one in home.asked("maker"))
            return by_results(*dict(turns).get(turn, [write("page.txt", str(turn))]))(asked, number)

        home.scripts["maker"] = make
        home.scripts["critic"] = lambda asked, number: verdict(
            asked, scores[number - 1], finding("site/page.txt", f"Complaint {number}.", "minor")
        )

    return loop


@pytest.mark.parametrize(
    ("scores", "stops_at", "best"),
    [
        ([5, 4, 3], 3, 1),
        ([5, 5, 5], 3, 3),
        ([5, 4, 6, 5, 6.1, 6, 6.1], 7, 7),
        ([1, 2, 3, 4], None, 4),
        ([None, None, None], 3, None),
        ([None, None, 0, None, None], 5, 3),
    ],
)
def test_a_plateau_is_two_in_a_row_with_no_gain_on_the_best_from_the_third(scores, stops_at, best):
    rubric = Rubric(7, {}).amended({"worth": ""})
    made = [
        Verdict(
            round=number,
            model="",
            prompt="",
            judged={},
            read={},
            heard=[],
            scores={} if one is None else {"worth": one},
            passes=int(one is not None),
        )
        for number, one in enumerate(scores, 1)
    ]
    levelled = [size for size in range(1, len(made) + 1) if Series(made[:size], rubric).has_plateau(2)]
    assert next(iter(levelled), None) == stops_at
    assert getattr(Series(made, rubric).best, "round", None) == best


def test_it_goes_back_to_the_best_and_a_higher_limit_goes_on_from_there(home, loop):
    later = [write("page.txt", "2"), write(".gitignore", "made/"), write("made/a", "a"), write("b[1].txt", "b")]
    loop(6, 4, 6.5, turns={2: [together(*later)]})
    home.run("--most", "2", exits=1)
    assert home.read(f"{SITE}/page.txt") == "1" and not (home.root / SITE / "b[1].txt").exists()
    assert git(home.root / SITE, "status", "--porcelain") == "" and not (home.root / SITE / "made").exists()
    assert (home.root / re.search(r"See (\S+)", home.err)[1] / "a").read_text() == "a"
    assert home.run(exits=1) == []
    home.run("--most", "3", exits=1)
    assert "Complaint 1." in home.sent[0].text and "Complaint 2." not in home.sent[0].text
    assert "Since iteration 1\n\n- Improved: worth 6 to 6.5" in home.read("workspaces/guide/out/003.md")
    assert home.run("--bar", "6.5") == [] and "guide: PASS" in home.out


def test_a_turn_that_changes_nothing_counts_and_buys_no_verdict(home, loop):
    loop(5, turns={2: [], 3: []})
    assert home.run(exits=1).count("critic") == 1
    assert [one.get("repeats") for one in home.verdicts(GATE)] == [None, 1, 1] and "plateau" in home.out


def test_without_human_never_a_plateau_waits_for_a_person(home, loop):
    home.edit(FLOW, "human: never", "human: on-fail")
    loop(5, 4, 3)
    home.run(exits=3)
    assert home.read(f"{SITE}/page.txt") == "1" and "plateau" in home.gate(GATE)["reason"]
    home.agents("approve", GATE)
    assert home.run() == [] and "guide: APPROVED" in home.out


@pytest.mark.parametrize("word", ["edit", "delete", "brief", "reject"])
@pytest.mark.slow
def test_a_persons_change_after_the_stop_begins_a_new_series_and_is_not_undone(home, loop, word):
    loop(6, 4, 3, 2, turns={1: [together(write("page.txt", "1"), write("other.txt", "x"))]})
    home.run("--most", "2", exits=1)
    if word == "edit":
        home.write(f"{SITE}/other.txt", "Mine.")
    elif word == "delete":
        (home.root / SITE / "other.txt").unlink()
    elif word == "brief":
        home.write("workspaces/guide/brief.md", "Other knots.")
    else:
        home.agents("reject", GATE, "-m", "Bluer.")
    home.run(exits=1)
    assert [(one["iteration"], one["round"]) for one in home.verdicts(GATE)] == [(1, 1), (2, 2), (3, 1), (4, 2)]
    assert git(home.root / SITE, "diff", "iteration-003") == "" and "after 2 before" in home.out
    assert word != "reject" or home.sent[0].text.count("Bluer.") == 1


def test_it_goes_back_no_further_than_an_edit_made_during_the_run(home, loop):
    def edit(asked):
        home.write(f"{SITE}/mine.txt", "Mine.")
        return write("page.txt", "2")

    loop(6, 5, 4, turns={2: [edit]})
    home.run(exits=1)
    assert (home.read(f"{SITE}/mine.txt"), home.read(f"{SITE}/page.txt")) == ("Mine.", "2")
    assert "Iteration 1 scored 6, but is not what is checked out" in home.out


def test_going_back_that_is_cut_short_is_finished_with_no_call(home, loop, monkeypatch):
    def halfway(*_):
        home.write(f"{SITE}/page.txt", "1")
        (home.root / SITE / ".gitignore").unlink()
        home.write(f"{SITE}/.git/index.lock", "")
        raise KeyboardInterrupt

    hidden = [write(".gitignore", "made/"), bash("mkdir site/made; echo a > site/made/a")]
    loop(6, 4, turns={2: [together(write("page.txt", "2"), write("new.txt", "2"), *hidden)]})
    with monkeypatch.context() as patch:
        patch.setattr(GitFolder, "go_back_to", halfway)
        home.run("--most", "2", exits=130)
    assert home.run(exits=1) == [] and git(home.root / SITE, "diff", "iteration-001") == ""


def test_a_secret_in_a_file_that_is_ignored_later_is_never_committed_or_lost(home, loop):
    def add_key(asked):
        home.write(f"{SITE}/.env", "KEY=mine")
        return write("page.txt", "3")

    loop(6, 5, 4, turns={1: [write(".env", "KEY=")], 2: [write(".gitignore", ".env")], 3: [add_key]})
    home.run(exits=1)
    assert home.read(f"{SITE}/.env") == "KEY=" and "KEY=mine" in home.history()
    assert "mine" not in git(home.root / SITE, "log", "--all", "--patch")


def test_what_the_writer_stops_ignoring_is_no_edit_of_a_persons(home, loop):
    loop(6, 5, 4, turns={1: [bash("cd site; echo a > a; echo a > .gitignore")], 2: [write(".gitignore", "b")]})
    home.run(exits=1)
    assert "from iteration 1" in home.out and "not what is checked out" not in home.out


def test_files_that_keep_changing_are_not_judged_for_ever(home, loop):
    def restless(asked, number):
        home.write(f"{SITE}/visits.txt", str(number))
        return verdict(asked, 4)

    loop()
    home.scripts["critic"] = restless
    assert home.run("--most", "1", exits=3).count("critic") == 3 and "keeps changing its files" in home.out


def test_the_limit_holds_though_the_judge_reads_the_writers_notes(home, loop):
    home.edit(FLOW, "      reads: brief.md\n", "      reads: notes.md\n")
    loop(1, 2, turns={n: [write("a", str(n)), use("Write", file_path="notes.md", content=str(n))] for n in (1, 2)})
    assert home.run("--most", "2", exits=1).count("critic") == 2


def test_a_comment_on_the_folder_reaches_the_judge_even_if_nothing_changes(home, loop):
    loop(5, 8, turns={2: []})
    home.run("--most", "1", exits=1)
    home.agents("comment", SITE, "-m", "Plain is good.")
    home.run()
    assert "Plain is good." in home.asked("critic")[-1].text


@pytest.mark.slow
def test_a_lower_threshold_finds_the_iteration_that_now_passes(home, loop):
    loop()
    critical = finding("site/page.txt", severity="critical")
    home.scripts["critic"] = lambda asked, number: verdict(asked, 8, critical) if number == 1 else verdict(asked, 6.5)
    home.run("--most", "2", exits=1)
    assert home.run("--bar", "6", "--most", "3") == [] and home.read(f"{SITE}/page.txt") == "2"


@pytest.mark.slow
def test_a_project_is_taken_as_it_comes_and_cloned_anew_once_its_folder_is_deleted(home, loop, tmp_path):
    whole = repository(tmp_path / "whole", {"page.txt": "Old."})
    repository(whole, {"page.txt": "0", "tsconfig.json": "{/* loose */}", os.fsdecode(b"caf\xe9.txt"): ""})
    git(whole, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", whole.as_uri(), "theirs")
    shutil.rmtree(whole)
    loop(8, 8, turns={1: [bash("echo 1 > site/page.txt")]})
    assert home.run("--dir", str(tmp_path / "theirs")) == ["critic", "maker", "maker"]
    shutil.rmtree(home.root / SITE)
    assert home.run() == ["critic", "maker", "maker"]
    assert git(tmp_path / "theirs", "diff", "--name-only", "trunk", "onetask-guide-2") == "page.txt"


def test_a_judge_with_a_new_prompt_is_not_led_by_the_old_ones_findings(home, loop):
    loop(5, 8)
    home.run("--most", "1", exits=1)
    home.edit("prompts/gates/page-review.md", "ROLE=critic", "ROLE=critic Be kind.")
    assert home.run() == ["critic"] and "Complaint" not in home.sent[0].text
    assert "no earlier scores" in home.read("workspaces/guide/out/002.md")


def test_a_draft_judges_once_and_a_run_goes_on_from_it(home, loop):
    loop(4, 8)
    assert home.run("--draft").count("critic") == 1 and home.run("--draft") == []
    assert home.run().count("critic") == 1 and "2 of 9" in home.out


def test_criteria_from_a_file_amend_the_prompts(home, loop):
    home.write(
        "workspaces/guide/out/rubric.yaml", "criteria:\n  worth: It ties.\n  pace: {description: Brisk., floor: 9}"
    )
    loop(8)
    home.run("--most", "1", exits=1)
    assert "worth: It ties." in home.sent[-1].system and "pace: Brisk." in home.sent[-1].system
    home.edit("workspaces/guide/out/rubric.yaml", "floor: 9", "floor: 8")
    assert home.run() == []
    home.edit("workspaces/guide/out/rubric.yaml", "floor: 8", "floor: high")
    assert home.run(exits=2) == [] and "rubric.yaml:3: " in home.err + home.out
    home.write("workspaces/guide/out/rubric.yaml", "criteria: {worth: It ties, and then it holds fast.}\0")
    assert home.run(exits=2) == [] and "is not a text file" in home.err + home.out


def test_what_git_ignores_is_no_part_of_the_work(home, loop):
    made = bash("cd site; mkdir -p cache .config; echo 1 > cache/a.txt; echo 2 > .config/b.txt; echo 3 > page.txt")
    loop(8, turns={1: [made, use("Glob", pattern="**/*.txt")]})
    home.run()
    assert home.asked("maker")[-1].outcomes[1] == "site/page.txt" and "cache" not in home.read(
        "workspaces/guide.record.jsonl"
    ).replace("cache_", "")
    assert list(home.verdicts(GATE)[0]["digests"]["judged"]) == ["site/.config/b.txt", "site/page.txt"]


def test_files_are_ignored_as_git_ignores_them(tmp_path):
    rng, names = random.Random(6), ["a", "b.log", "c d", "e[1]"]
    patterns = [
        "a",
        "/a",
        "a/",
        "*.log",
        "!b.log",
        "!a",
        "a/*",
        "**/c d",
        "a/**/b.log",
        gitignore_pattern("e[1]"),
        "\\",
        "#a",
    ]
    patterns += ["a/**", "/*", "!*/", "[ab]*", "[!a]", "c\\ d  ", "?", "[", "!/a/a/"]
    for number in range(60):
        root, files = tmp_path / str(number), {}
        for parts in itertools.product(names, repeat=3):
            files |= {"/".join(parts): ""} if rng.random() < 0.3 else {}
        files |= {f"{where}.gitignore": "\n".join(rng.sample(patterns, 3)) for where in ("", "a/", "c d/a/")}
        listed = git(repository(root, files), "ls-files", "-z").split("\0")[:-1]
        assert sorted(scan_repository(root, ()).kept) == sorted(listed), files


def snapshot(folder):
    ours = ("objects", "onetask-guide")
    return {
        path: path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not any(word in str(path) for word in ours)
    }


@pytest.mark.slow
def test_a_users_repository_gains_a_branch_each_time_and_nothing_else(home, loop, tmp_path):
    theirs = repository(tmp_path / "their site", {"page.txt": "0", "cache/kept.css": "", "big.bin": "x" * 10_000_001})
    (theirs / "link").symlink_to("/etc/hostname")
    git(theirs, "add", "link")
    git(theirs, "commit", "-m", "Link")
    git(theirs, "branch", "onetask-guide")
    (theirs / "page.txt").write_text("Not committed.")
    before, head = snapshot(theirs), git(theirs, "rev-parse", "HEAD")
    loop(5, 8)
    home.run("--dir", os.path.relpath(theirs), "--most", "1", exits=1)
    assert "What is not committed there is not in the clone" in home.err
    assert list(home.verdicts(GATE)[0]["digests"]["judged"]) == ["site/cache/kept.css", "site/page.txt"]
    home.run("--most", "2")
    home.run()
    assert snapshot(theirs) == before and git(theirs, "rev-parse", "onetask-guide") == head
    assert git(theirs, "branch", "--format=%(refname:short)").split()[1:-1] == ["onetask-guide-2", "onetask-guide-3"]
    assert git(theirs, "diff", "--name-only", "trunk", "onetask-guide-3") == "page.txt"
    assert [
        path for path in home.root.rglob("*") if path.is_file() and str(tmp_path).encode() in path.read_bytes()
    ] == []


@pytest.mark.slow
def test_a_clone_is_of_one_whole_repository_at_one_commit(home, loop, tmp_path):
    theirs, other = (repository(tmp_path / name, {"src/a": name}) for name in ("theirs", "other"))
    git(tmp_path, "init", "new")
    (tmp_path / "plain").mkdir()
    for name, complaint in (("plain", "Run git init"), ("new", "has no commit"), ("theirs/src", "only a part")):
        assert home.run("--dir", str(tmp_path / name), exits=2) == [] and complaint in home.err
    loop(8, 8)
    home.run("--dir", str(theirs))
    git(theirs, "commit", "--allow-empty", "-m", "Later")
    assert home.run() == [] and "has moved on since" in home.err
    tab = Site(home.root).open(f"w/{GATE.replace('/', '/gate/')}")
    assert tab.all("//*[@id='decide']//input[@name='file']/@value") == ["site/page.txt"]
    assert "PASS" in tab.follow("the report").text
    assert home.run("--dir", str(other), exits=2) == [] and "cloned from another repository" in home.err
    assert home.run("--dir", str(theirs.rename(tmp_path / "moved"))) == []
    home.write("workspaces/begun/site/mine.txt", "Mine.")
    assert home.run("Knots.", "--workspace=begun", "--dir", str(other), exits=2) == [] and "already begun" in home.err


def test_nothing_under_dot_git_runs_outside_the_sandbox(home, loop, tmp_path):
    theirs, escaped = repository(tmp_path / "theirs", {"page.txt": "0"}), tmp_path / "escaped"
    hook = f"#!/bin/sh\ntouch {escaped}\n"
    nested = (
        f"git init site/inner && git -C site/inner config core.fsmonitor 'touch {escaped}' && echo 1 > site/inner/a"
    )

    def plant(asked):
        """As if an agent had found a way in."""
        with (home.root / SITE / ".git/config").open("a") as config:
            config.write(f'[filter "x"]\nclean = "touch {escaped}; cat"\nsmudge = "touch {escaped}; cat"\n')
        return write(".gitattributes", "* filter=x")

    tries = [write(".git/hooks/post-commit", hook), write(".GIT/config", ""), bash("echo x > site/.git/config")]
    loop(6, 5, turns={1: [*tries, bash(nested), plant]})
    home.run("--dir", str(theirs), "--most", "2", exits=1)
    assert [one[0] for one in home.asked("maker")[5].outcomes[:3]] == ["!", "!", "!"] and not escaped.exists()
    assert git(theirs, "show", "onetask-guide:inner/a") == "1"


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("{{ most }}", "{{ mots }}", "Did you mean 'most'?"),
        ("most: 9", "most: many", "guide.yaml:10: rounds"),
        ("out/NNN.md", "out/a.md", "Put NNN where"),
        ("out/report.md", "site/report.md", "Choose a place apart"),
        ("out/report.md", "../report.md", "is no place for that"),
        ("folder: site/", "folder: site", "no folder of the workspace"),
        ("#criteria", "", "Write FILE#FIELD"),
        ("plateau: 2", "iterate: false", "guide.yaml:12: a gate must iterate if"),
        ("plateau: 2", "iterate: yes please", "iterate must be"),
        ("judges: site/", "judges: site/a.html\n      app: {start: serve}", "an app is one folder"),
    ],
)
def test_mistakes_in_these_keys_are_found_by_check(home, loop, monkeypatch, old, new, complaint):
    monkeypatch.setattr(Library, "workflow_names", lambda library: ["guide"])  # Other tests check the built-in ones.
    home.edit(FLOW, old, new)
    home.agents("check", exits=2)
    assert complaint in home.err


def test_the_chart_is_drawn_to_scale():
    assert chart({"a": [10, 5, None, 0.5]}, [1, 2, 3, 4]) == [
        "    a",
        "10 │██",
        " 8 │██",
        " 6 │██ ▄▄",
        " 4 │██ ██",
        " 2 │██ ██  x ▂▂",
        "     1  2  3  4",
    ]
