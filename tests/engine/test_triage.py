"""A triage carries forward the work that a change does not affect, and a wide gate reviews only the change."""

import json
import shutil
import subprocess

import pytest

from support import course, stored
from support.changes import BRIEF, EXAMPLE, GLOSSARY, HANDOUT, LESSON, QUIZ, RUN, kind_of, model
from support.home import finding
from support.wire import Refuse, Say, data, to_solve, verdict


@pytest.fixture
def home(home):
    home.agents("init")
    stored.copy_example(home.root)
    home.scripts[""] = model()
    home.agents(*RUN, exits=3)  # So it has met this version of the workflow.
    return home


def run(home, *flags, exits=3):
    """Returns the kind of each request. It leaves those for blind answers and quotations out, of `home.sent` too."""
    home.agents(*RUN, *flags, exits=exits)
    home.sent = [asked for asked in home.sent if kind_of(asked) not in ("solve", "quote")]
    return [kind_of(asked) for asked in home.sent]


def states(home):
    home.agents("status", "example", "--json")
    return {entry["name"]: entry["state"] for entry in json.loads(home.out)["entries"]}


def files(home):
    return {path: path.read_bytes() for path in (home.root / EXAMPLE).rglob("*") if path.is_file()}


def problems(stored_verdict):
    return [one["problem"] for one in stored_verdict["findings"]]


def test_a_word_in_the_brief_costs_one_call_and_what_is_carried_says_so(home):
    home.edit(BRIEF, "rush to", "hurry to")
    before = files(home)
    assert run(home) == ["triage"] and files(home) == before
    assert 'Was: "English, and several rush to an answer" Now:' in home.sent[0].text
    assert "so they were not redone: outline, outline-to-structure" in home.out
    found = states(home)
    assert found["lesson/u1-m1"] == found["between-modules/u1-m1"] == "carried"
    assert found["all-units-closure-m3"] == "passed", "it does not read the brief"
    assert home.gate("example/outline-to-structure")["status"] == "carried"
    assert len(home.verdicts("example/outline-to-structure")) == 1
    home.agents("log", "example")
    assert "It is a small thing." in home.out
    assert run(home) == []


@pytest.mark.parametrize(
    ("path", "old", "new", "nearest"),
    [
        (GLOSSARY, "The whole group", "The entire group", "planning-to-generation"),
        (QUIZ, "its 2,400 members", "its 2,600 members", "unit-closure-m3/u1"),
        (f"{EXAMPLE}/{HANDOUT}", "Name:", "Your name:", "between-modules/u1-m2"),
    ],
)
def test_the_nearest_gate_judges_a_changed_file_and_the_sign_off_reviews_the_diff(home, path, old, new, nearest):
    verdicts = len(home.verdicts(f"example/{nearest}"))
    home.edit(path, old, new)
    assert run(home) == ["review", "triage", "review"]
    assert home.read(path).strip() in home.sent[0].text and '<file path="brief.md">' in home.sent[0].text
    assert nearest not in course.triaged(home.sent[1]) and len(home.verdicts(f"example/{nearest}")) == verdicts + 1
    full, review = home.verdicts("example/final-sign-off")
    assert new in home.sent[2].text and full["summary"] in home.sent[2].text and len(home.sent[2].text) < 30_000
    assert review["since"] == "001-judge.md" and problems(review) == problems(full) != []
    assert "on a review of the changes" in home.out


def test_a_review_gets_only_passages_of_a_shared_file_that_has_grown_long(home):
    terms = "".join(
        f"- term: filler {n}\n  unit: u1\n  definition: {'It means nothing at all. ' * 8}\n" for n in range(100)
    )
    home.edit(GLOSSARY, "terms:\n", f"terms:\n{terms}- term: zeppelin\n  unit: u1\n  definition: An airship.\n")
    run(home, "--exact")
    home.edit(f"{EXAMPLE}/{HANDOUT}", "Name:", "Your zeppelin:")
    assert run(home)[0] == "review"
    asked = home.sent[0].text
    assert "An airship." in asked and asked.count("filler") < 50 and "passages from others" in asked
    assert all(
        home.read(path).strip() in asked for path in (BRIEF, f"{EXAMPLE}/{LESSON}", f"{EXAMPLE}/units/u1/plan.md")
    )


def test_what_it_names_is_redone_and_asked_about_no_more(home):
    home.scripts[""] = model(lambda key: key in ("lesson/u1-m2", "materials/u1-m2"), marks=(LESSON, HANDOUT))
    home.write(f"{EXAMPLE}/sources/reading.md", "A reading for the second lesson.\n")
    kinds = run(home)
    assert [one for one in kinds if "/" in one] == [LESSON, HANDOUT] and "judge" not in kinds
    assert "A reading for the second lesson." in home.sent[0].text
    assert sum("materials/u1-m2" in course.triaged(asked) for asked in home.sent) == 1


def test_small_edits_are_always_compared_with_what_was_really_judged(home):
    home.edit(QUIZ, "its 2,400 members", "its 2,600 members")
    run(home)
    home.edit(QUIZ, "new soup", "new stew")
    assert run(home) == ["review", "triage", "review"]
    assert all('Now: "know if its 2,600' in asked.text and "new stew." in asked.text for asked in home.sent)
    assert home.verdicts("example/final-sign-off")[-1]["since"] == "001-judge.md"


def test_a_review_has_only_the_questions_solved_that_never_were_or_have_changed(home):
    def solved_after(old, new):
        home.edit(QUIZ, old, new)
        home.agents(*RUN, exits=3)
        return sorted(filter(None, map(to_solve, home.sent)))

    assert solved_after("new soup", "new stew") == [["1", "2", "3", "4", "5"], [f"q{n}" for n in range(1, 7)]]
    assert solved_after("its 2,400 members", "its 2,600 members") == [["q2"]]


def test_a_writer_that_is_called_later_sees_what_it_was_carried_over(home):
    home.edit(BRIEF, "rush to", "hurry to")
    run(home)
    home.agents("comment", f"{EXAMPLE}/{HANDOUT}", "-m", "Larger boxes.")
    assert run(home) == [HANDOUT] and "several hurry to" in home.sent[0].text.partition("the change, to brief.md")[2]


def test_a_large_change_is_judged_in_full(home):
    for path in (home.root / EXAMPLE).glob("units/*/*/lesson.md"):
        head, _, body = path.read_text().rpartition("\n---\n")
        path.write_text(f"{head}\n---\n{body.replace(' the ', ' that ')}")
    assert run(home)[-2:] == ["judge", "syllabus.md"], "the verdict, and the last pass over its old minor findings"
    assert "since" not in home.verdicts("example/final-sign-off")[-1]


def test_a_review_can_fail(home):
    usual, fault = model(marks=("syllabus.md",)), finding("syllabus.md", "It now misstates the quiz.")
    reviews = iter([False, True, False])
    home.scripts[""] = lambda asked, n: (
        verdict(asked, 4, fault) if kind_of(asked) == "review" and next(reviews) else usual(asked)
    )
    home.edit(QUIZ, "new soup", "new stew")
    assert run(home) == ["review", "triage", "review", "syllabus.md", "review"]
    assert "It now misstates the quiz." in home.sent[-1].text and "Bring a ruler." in home.sent[-1].text


def test_an_edit_to_a_prompt_is_never_triaged(home):
    home.edit("prompts/gates/between-modules.md", "minute by minute", "slowly")
    home.edit("prompts/planner.md", "Be specific", "Be very specific")
    home.edit(BRIEF, "rush to", "hurry to")
    kinds = run(home)
    assert kinds.count("judge") == 6 and {"outline.yaml", "glossary.yaml", "units/u1/plan.md"} < set(kinds)


def test_nor_are_the_checks_skipped(home):
    (home.root / EXAMPLE / "sources/standards.pdf").unlink()
    assert "outline.yaml" in run(home)
    assert "Copy the code exactly" in next(asked.text for asked in home.sent if kind_of(asked) == "outline.yaml")


def test_exact_asks_no_triage_and_redoes_what_was_carried_or_only_reviewed(home):
    home.edit(QUIZ, "new soup", "new stew")
    run(home)
    run(home, "--exact")
    kinds = [kind_of(asked) for asked in home.sent if "A reviewer found fault" not in asked.text]  # but the last pass
    assert sorted(kinds) == ["judge"] * 4 + [f"units/u1/u1-m{n}/lesson.md" for n in (1, 2, 3)]
    assert "carried" not in states(home).values() and run(home, "--exact") == run(home) == []


@pytest.mark.parametrize(
    "reply", [Say("Nothing is affected."), data({"reason": "So.", "affected": ["lesson 2"]}), Say("", stop="refusal")]
)
def test_when_its_reply_cannot_be_used_everything_is_affected(home, reply):
    usual = model()
    home.scripts[""] = lambda asked, number: reply if kind_of(asked) == "triage" else usual(asked)
    home.edit(QUIZ, "new soup", "new stew")
    assert run(home).count("triage") == 2 and "carried" not in states(home).values()


def test_so_it_is_if_the_earlier_version_is_lost(home):
    shutil.rmtree(home.root / ".onetask")
    home.edit(QUIZ, "new soup", "new stew")
    assert {"triage", "review"}.isdisjoint(run(home)) and "carried" not in states(home).values()


def test_a_clone_finds_the_earlier_version_in_git(home):
    def commit():
        for command in ("init -q", "add -A", "-c user.name=a -c user.email=a@b commit -qm work"):
            subprocess.run(["git", *command.split()], check=True)

    commit()
    shutil.rmtree(home.root / ".onetask")
    home.edit(BRIEF, "rush to", "hurry to")
    commit()
    assert run(home) == ["triage"]


def test_a_stop_during_the_triage_carries_nothing(home):
    home.scripts[""] = lambda asked, number: Refuse(402)
    home.edit(BRIEF, "rush to", "hurry to")
    assert run(home, exits=4) == ["triage"] and "carried" not in states(home).values()


def test_a_signed_course_stays_signed_and_current_after_a_harmless_edit_to_the_brief(home):
    home.agents("approve", "example/final-sign-off")
    home.edit(BRIEF, "rush to", "hurry to")
    assert run(home, exits=0) == ["triage"] and "Kept" not in home.out


def test_a_comment_on_a_lesson_reaches_its_handout(home):
    home.scripts[""] = model(lambda key: key == "materials/u1-m2", marks=(LESSON, HANDOUT))
    home.agents("comment", f"{EXAMPLE}/{LESSON}", "-m", "They need a ruler.")
    run(home)
    told = {kind_of(asked): asked.text for asked in reversed(home.sent)}
    assert (
        "ana has asked this of that file: They need a ruler." in told[HANDOUT]
        and "They need a ruler." in told["triage"]
    )


def test_a_rejection_is_answered_by_a_full_verdict(home):
    home.scripts[""] = model(marks=("syllabus.md",))
    home.agents("reject", "example/final-sign-off", "--file", "syllabus.md", "-m", "Check it all.")
    assert run(home) == ["syllabus.md", "judge"]


def test_a_new_source_that_is_too_long_to_show_whole_affects_everything(home):
    home.write(f"{EXAMPLE}/sources/policy.md", "A rule of the school.\n" * 1900 + "No lesson may use dice.\n")
    assert "triage" not in run(home) and "carried" not in states(home).values()
