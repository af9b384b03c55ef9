"""Two changes to one file are merged, and only what overlaps is asked about."""

import copy
import json
import random
import re

import pytest

from onetask.web.merging import ABSENT, merge


def never(overlap):
    pytest.fail(f"Nothing overlaps, but it asked about {overlap}")


def document():
    return {
        "body": "\n\n".join(f"Paragraph p{number}." for number in range(8)),
        "questions": [{"id": f"q{number}", "text": f"Ask q{number}"} for number in range(8)],
        "equipment": [f"a box of things e{number}" for number in range(8)],
    }


def change(data, chance, who, numbers):
    """Rewrite or remove the parts with these numbers, or insert after them. Return the words that come and go."""
    come, go, paragraphs = set(), set(), data["body"].split("\n\n")
    for letter, members in (("p", paragraphs), ("q", data["questions"]), ("e", data["equipment"])):
        for name in (f"{letter}{number}" for number in numbers):
            at = next(index for index, one in enumerate(members) if re.search(rf"\b{name}\b", json.dumps(one)))
            word, action = f"{who}{name}", chance.choice(["rewrite", "remove", "insert"])
            if action == "remove":
                del members[at]
            elif action == "insert":
                members.insert(at + 1, {"id": word} if letter == "q" else word)
            else:
                members[at] = members[at] | {"text": word} if letter == "q" else f"{members[at]} {word}"
            (go if action == "remove" else come).add(name if action == "remove" else word)
    data["body"] = "\n\n".join(paragraphs)
    return come, go


def words(data):
    return set(re.findall(r"\w+", json.dumps(data).replace("\\n", " ")))


def test_changes_to_different_parts_give_what_making_one_after_the_other_gives():
    for seed in range(150):
        chance, theirs, mine, both = random.Random(seed), document(), document(), document()
        apart = chance.sample([0, 2, 5, 7], 4)
        for data, who, numbers in ((theirs, "their", apart[:2]), (mine, "my", apart[2:])):
            change(data, random.Random(f"{seed}{who}"), who, numbers)
            change(both, random.Random(f"{seed}{who}"), who, numbers)
        assert merge(document(), theirs, mine, never) == merge(document(), mine, theirs, never) == both, seed


def test_whatever_either_wrote_is_kept_or_asked_about():
    for seed in range(150):
        chance, theirs, mine, asked = random.Random(seed), document(), document(), []
        come, go = change(theirs, chance, "their", chance.sample(range(8), 4))
        my_come, my_go = change(mine, chance, "my", chance.sample(range(8), 4))
        if seed % 2:
            chance.shuffle(theirs["questions"])
            chance.shuffle(mine["equipment"])
        given = copy.deepcopy((theirs, mine))
        merged = merge(document(), theirs, mine, lambda one, asked=asked: asked.append(one) or one.mine)
        set_aside = words([one.theirs for one in asked if one.theirs is not ABSENT])
        assert my_come | (words(document()) - go - my_go) <= words(merged), seed
        assert come <= words(merged) | set_aside and not my_go & words(merged) and (theirs, mine) == given, seed


@pytest.mark.parametrize(
    ("base", "theirs", "mine", "merged"),
    [
        (["Sun", "Moon", "Lamp"], ["Lamp", "Sun", "Moon"], ["Sun", "Star", "Lamp"], ["Lamp", "Sun", "Star"]),
        (["a"], ["a", "b"], ["a", "c"], ["a", "b", "c"]),
        (["a"], ["a", "b"], ["a", "b", "c"], ["a", "b", "c"]),
        ({}, {"list": ["a"]}, {"list": ["b"]}, {"list": ["a", "b"]}),
        ("One.\n\nTwo.", "1.\n\nTwo.", "One.\n\n2.", "1.\n\n2."),
        ("- a\n- b\n", "- A\n- b\n", "- a\n- B\n", "- A\n- B\n"),
    ],
)
def test_changes_beside_each_other_are_both_made(base, theirs, mine, merged):
    assert merge(base, theirs, mine, never) == merged


@pytest.mark.parametrize(
    ("base", "theirs", "mine", "shown", "merged"),
    [
        ("A\n\nB\n\nC", "A\n\nb\n\nC", "a\n\nBee\n\nC", ("b", "Bee"), "a\n\nb\n\nC"),
        ([{"id": 1, "n": 1}], [], [{"id": 1, "n": 2}], (ABSENT, {"id": 1, "n": 2}), []),
        ([1, 2, 3], [3, 1, 2], [2, 1, 3, 4], ([3, 1, 2], [2, 1, 3]), [3, 4, 1, 2]),
    ],
)
def test_only_the_overlap_is_shown(base, theirs, mine, shown, merged):
    asked = []
    assert merge(base, theirs, mine, lambda one: asked.append((one.theirs, one.mine)) or one.theirs) == merged
    assert asked == [shown]


def activity(name, minutes):
    return {"objective": "u1-o1", "name": name, "minutes": minutes}


START, TORCH, END = activity("Warm up", 5), activity("Torch experiment", 30), activity("Exit ticket", 10)


@pytest.mark.parametrize(
    ("mine", "instead"),
    [
        ([START, END, activity("Homework talk", 30)], ABSENT),
        ([START, activity("Homework talk", 30), END], activity("Homework talk", 30)),
        ([START, END, activity("Torch experiment at home", 30)], activity("Torch experiment at home", 30)),
    ],
)
def test_a_change_to_one_member_is_never_given_to_what_may_be_another(mine, instead):
    asked, shorter = [], TORCH | {"minutes": 25}
    assert merge([START, TORCH, END], [START, shorter, END], mine, lambda one: asked.append(one) or one.mine) == mine
    assert [(one.theirs, one.mine) for one in asked] == [(shorter, instead)]


def test_a_member_that_keeps_its_name_gets_both_changes():
    theirs, mine = [START, TORCH | {"minutes": 25}], [TORCH | {"objective": "u1-o2"}, START]
    assert merge([START, TORCH], theirs, mine, never) == [TORCH | {"minutes": 25, "objective": "u1-o2"}, START]


@pytest.mark.parametrize("held", [str, lambda text: [text]])
@pytest.mark.parametrize(
    ("options", "answer", "is_asked", "right"),
    [
        (["Behind", "In front of me"], "Behind", False, "In front of me"),
        (["Behind me", "In front"], "Behind me", False, "In front"),
        (["Behind", "Nowhere"], "Behind", True, "In front"),
        (["Behind"], "Behind", True, "In front"),
    ],
)
def test_a_pick_follows_its_member_or_is_asked_about(held, options, answer, is_asked, right):
    base = {"options": ["Behind", "In front"], "answer": held("Behind")}
    changes, asked = ({"options": options, "answer": held(answer)}, base | {"answer": held("In front")}), []
    for theirs, mine in (changes, changes[::-1]):
        picks = [("also", "options"), ("answer", "options")]
        merged = merge(base, theirs, mine, lambda one: asked.append(one) or one.base, picks)
        assert merged == {"options": [options[0], right], "answer": held(right)}
    assert [one.where[0] for one in asked] == ["options", "options"] * is_asked
