"""A writer that revises a long file replies with edits, which are applied all or none."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onetask.engine.changes import Change
from onetask.engine.edits import Unusable, apply_edits
from onetask.project.content import Content, serialize
from onetask.project.splice import with_data
from support.home import FLOW, P1_FILE, failing, first, in_turn, page
from support.wire import Refuse, Say, data

ANYTHING = {"type": "object"}
LONG = "\n\n".join(f"Step {number}: pass the end through the loop, and pull it tight." for number in range(30))
TYPED = """\
# Checked by Ana
title:   "Knots"   # keep it short

questions:
  # the easy one
  - id: q1
    text: 'It''s 45 minutes.'
    options: [12, "a dozen", Twelve]

  - id: q2
    text: |
      Two lines,
      and 45 minutes.
    options:
      - Yes
      - No   # a trap
# the end
"""


def edited(text, *edits, path="a.yaml", schema=ANYTHING):
    raw = text if isinstance(text, bytes) else text.encode()
    return apply_edits(Content(path, raw), edits, schema).raw


def edits(*given):
    return data({"edits": given})


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        ({"at": ["title"], "set": "Bends"}, 'title:   "Knots"', "title: Bends"),
        ({"at": ["questions", "q1"], "find": "It's 45", "replace": "50"}, "'It''s 45 minutes.'", "50 minutes."),
        ({"at": ["questions", "q2", "text"], "find": "45", "replace": "50"}, "and 45", "and 50"),
        ({"at": ["questions", "q1", "options", "a dozen"], "remove": True}, ', "a dozen"', ""),
        ({"at": ["questions", "q1", "options", "12"], "remove": True}, "12, ", ""),
        ({"at": ["questions", "q1", "options"], "add": "13"}, "Twelve]", 'Twelve, "13"]'),
        ({"at": ["questions", "q2", "options"], "add": "Maybe", "before": "No"}, "- Yes\n", "- Yes\n      - Maybe\n"),
        ({"at": ["questions", "q2", "options", "Yes"], "remove": True}, "      - Yes\n", ""),
        ({"at": ["questions"], "add": {"id": "q3", "text": "Why?"}}, "trap\n", "trap\n  - id: q3\n    text: Why?\n"),
        ({"at": ["questions", "q1", "marks"], "set": 2}, "Twelve]\n", "Twelve]\n    marks: 2\n"),
    ],
)
def test_what_no_edit_touches_stays_as_it_was_typed(edit, old, new):
    assert edited(TYPED, edit).decode() == TYPED.replace(old, new)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("schema", [ANYTHING, None])
def test_so_do_its_line_ends_and_its_encoding(encoding, schema):
    text = (
        "---\r\ntitle:  'Café crème'\n---\r\n\r\n\r\nLe café coûte très cher à Noël.  \r\nIl dure 45 minutes.\r\n\r\n"
    )
    after = edited(text.encode(encoding), {"find": "45", "replace": "50"}, path="a.md", schema=schema)
    assert after == text.replace("45", "50").encode(encoding)


@pytest.mark.parametrize(
    ("text", "edit", "expected"),
    [
        ("a: 1\t# mine\nb: 2\n", {"at": ["b"], "set": 3}, "a: 1\t# mine\nb: 3\n"),
        ("a: short  # mine\n", {"at": ["a"], "set": "one\ntwo"}, 'a: "one\\ntwo"  # mine\n'),
        ("- n: 1\n  id: x # mine\n", {"at": ["x", "n"], "remove": True}, "- id: x # mine\n"),
        ("- # well-known\n  a\n", {"at": [], "add": "b"}, "- # well-known\n  a\n- b\n"),
    ],
)
def test_a_comment_survives_wherever_it_stands(text, edit, expected):
    assert edited(text, edit, schema={"type": ["object", "array"]}).decode() == expected


def test_json_keeps_its_layout():
    text = '{\n    "a": [1,2],\n    "b": {"id": "x",   "n": 45}\n}'
    after = edited(text, {"at": ["b", "n"], "set": 50}, {"at": ["a"], "add": 3}, path="a.json")
    assert after.decode() == text.replace("45", "50").replace("2]", "2,3]")


def test_a_value_with_an_alias_changes_in_one_place_only():
    after = edited("a: &x {n: 1}\nb: *x\n", {"at": ["a", "n"], "set": 2})
    assert Content("a.yaml", after).data == {"a": {"n": 2}, "b": {"n": 1}}


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        ({"at": ["questions", "0", "text"], "set": "x"}, "'0' names 0 members of that list"),
        ({"at": ["questions", "q1", "options", "1"], "remove": True}, "'1' names 0 members"),
        ({"at": ["question", "q1"], "remove": True}, "no key 'question' there. The keys are: title, questions"),
        ({"find": "45 minutes", "replace": "50"}, "is there 2 times"),
        ({"find": "46 minutes", "replace": "50"}, "is in no text there"),
        ({"at": ["title"], "set": "x", "remove": True}, "exactly one of"),
        ({"at": ["title"], "add": "x"}, "to lead to a list"),
        ({"at": ["title", "x"], "set": "x"}, "from a single value"),
        ({"remove": True}, "needs `at`"),
    ],
)
def test_one_edit_that_does_not_apply_spoils_them_all(edit, why):
    with pytest.raises(Unusable) as failure:
        edited(TYPED, {"at": ["title"], "set": "Bends"}, edit)
    [problem] = failure.value.problems
    assert problem.startswith("Edit 2 does not apply") and why in problem


def test_the_result_must_fit_the_whole_schema():
    with pytest.raises(Unusable, match=r"After the edits.*'title'"):
        edited(TYPED, {"at": ["title"], "remove": True}, schema={"type": "object", "required": ["title"]})


SCALARS = st.booleans() | st.integers(0, 3) | st.sampled_from(["", "a", "no", "a: b", "one\ntwo", "#1", " x ", "- é"])
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner), max_leaves=8
)
MAPS = st.dictionaries(st.sampled_from("abcd"), VALUES, min_size=1)


@given(MAPS, MAPS, st.sampled_from(["a.yaml", "a.md", "a.json"]))
def test_any_change_gives_the_data_that_was_asked_for_and_keeps_the_rest(old, new, path):
    plain = serialize(path, {"kept": 1, **old})
    typed = plain.replace('"kept": 1', '"kept":    1').replace("kept: 1", "kept:    1 # mine")
    text = with_data(Content(path, typed.encode()), {"kept": 1, **new})
    assert json.dumps(Content(path, text.encode()).data, sort_keys=True) == json.dumps(
        {"kept": 1, **new}, sort_keys=True
    )
    assert ":    1" in text


@pytest.fixture
def written(home):
    """The first page is long, and a comment waits on it."""
    home.scripts["scribe p1"] = first(page(LONG))
    home.run()
    home.before = home.read(P1_FILE)
    home.agents("comment", P1_FILE, "-m", "Pull gently at step 7.")
    home.counts.clear()
    return home


GOOD = edits(
    {"find": "7: pass the end through the loop, and pull it tight.\n\nStep 8", "replace": "7: gently.\n\nStep 8"}
)
BAD = edits({"find": "Step 99", "replace": "Step 7"})


def test_a_gates_findings_are_mended_by_edits(home):
    home.scripts = {"scribe p1": in_turn(page(LONG), GOOD), "critic p1": first(failing)}
    home.run()
    assert (
        home.read(P1_FILE)
        == page(LONG.replace("Step 7: pass the end through the loop, and pull it tight", "Step 7: gently")).text
    )
    assert "Complaint 1." in home.asked("scribe p1")[1].text and home.gate("guide/page-review/p1")["status"] == "passed"


@pytest.mark.parametrize("reply", [edits(), Say("No change."), Say('```json\n{"edits": []}\n```')])
def test_no_change_leaves_the_file_and_calls_no_judge(written, reply):
    written.scripts["scribe p1"] = in_turn(reply)
    assert written.run() == ["scribe p1"] and written.read(P1_FILE) == written.before


def test_a_whole_file_is_always_a_valid_answer(written):
    written.scripts["scribe p1"] = in_turn(page(LONG.replace("tight", "gently")))
    written.run()
    assert written.counts["scribe p1"] == 1 and written.read(P1_FILE) == written.before.replace("tight", "gently")


@pytest.mark.parametrize("slip", [BAD, Say('Here: {"edits": [{"find": '), data([{"find": LONG, "replace": "x"}])])
def test_a_reply_that_does_not_apply_is_explained_and_never_saved(written, slip):
    written.scripts["scribe p1"] = in_turn(slip, GOOD)
    written.run()
    assert "could not be used, and the file is unchanged" in written.asked("scribe p1")[-1].text
    assert "Step 7: gently." in written.read(P1_FILE) and "Step 29" in written.read(P1_FILE)


@pytest.mark.parametrize("remark", [Say("The page already does that."), data({})])
def test_a_remark_is_not_taken_for_the_file_which_is_then_asked_for(written, remark):
    written.scripts["scribe p1"] = in_turn(remark, page("Gently."))
    written.run()
    assert (
        "Give the whole file" in written.asked("scribe p1")[-1].text and written.read(P1_FILE) == page("Gently.").text
    )


def test_other_keys_beside_the_edits_do_no_harm(written):
    written.scripts["scribe p1"] = in_turn(data({"why": LONG, "edits": [{"find": "Step 29", "replace": "Last"}]}))
    written.run()
    assert written.read(P1_FILE) == written.before.replace("Step 29", "Last")


def test_after_two_such_replies_the_whole_file_is_asked_for_and_no_attempt_is_used(written):
    written.edit(FLOW, "      checks:", "      attempts: 1\n      checks:")
    written.scripts["scribe p1"] = in_turn(BAD, BAD, page("Gently."))
    written.run()
    assert ['{"edits"' in asked.text for asked in written.asked("scribe p1")[-3:]] == [True, True, False]
    assert written.read(P1_FILE) == page("Gently.").text


def test_a_stop_between_the_tries_buys_none_of_them_again(written):
    written.scripts["scribe p1"] = in_turn(BAD, Refuse(402), GOOD)
    written.run(exits=4)
    assert written.read(P1_FILE) == written.before
    written.run()
    assert written.counts["scribe p1"] == 3 and "Step 7: gently." in written.read(P1_FILE)


def test_a_short_file_is_asked_for_whole(home):
    home.scripts["critic p1"] = first(failing)
    home.run()
    assert "Give the whole file" in home.asked("scribe p1")[1].text


def test_data_is_edited_by_its_ids_and_a_persons_notes_in_it_stay(home):
    listed = "".join(f"  - id: p{n}  # mine\n    title: {'Knots ' * 30}\n" for n in range(1, 7))
    home.write("workspaces/guide/pages.yaml", f"pages:\n{listed}")
    home.run("--milestone", "m1")
    home.agents("comment", "workspaces/guide/pages.yaml", "-m", "Rename the second.")
    too_long, good = ({"at": ["pages", "p2", "title"], "set": title} for title in ("x" * 201, "Bends"))
    home.scripts["lister"] = in_turn(edits(too_long), edits(good))
    home.run("--milestone", "m1")
    assert "may have at most 200" in home.sent[1].text and not home.sent[1].schema
    expected = listed.replace(f"p2  # mine\n    title: {'Knots ' * 30}", "p2  # mine\n    title: Bends ")
    assert home.read("workspaces/guide/pages.yaml") == f"pages:\n{expected}"


def test_a_changed_input_is_shown_as_a_diff(home):
    home.run()
    home.write("workspaces/guide/brief.md", "A guide to sails.\n")
    home.run()
    assert "-A guide to knots.\n+A guide to sails." in home.asked("scribe p1")[-1].text


def test_an_earlier_version_that_held_a_secret_is_in_no_diff(home):
    home.edit(FLOW, "reads: [brief.md]\n      writes: pages.yaml", "reads: [notes.txt]\n      writes: pages.yaml")
    home.write("workspaces/guide/notes.txt", f"-----BEGIN PRIVATE KEY-----\n{'MIIE' * 16}\n-----END PRIVATE KEY-----\n")
    home.run("--milestone", "m1")
    home.write("workspaces/guide/notes.txt", "Nothing now.\n")
    assert home.run("--milestone", "m1") == ["lister"]
    assert not any("MIIE" in text for text in (*(asked.text for asked in home.requests), *home.history()))


def test_nor_is_a_secret_that_a_source_linked_to(home):
    home.edit(FLOW, "reads: [brief.md]\n      writes: pages.yaml", "reads: [sources/]\n      writes: pages.yaml")
    home.write("workspaces/guide/.env", "TOKEN=hunter2\n")
    home.write("workspaces/guide/sources/a.txt", "A note.\n")
    (link := home.root / "workspaces/guide/sources/settings.txt").symlink_to("../.env")
    home.run("--milestone", "m1")
    link.unlink()
    assert home.run("--milestone", "m1") == ["lister"]
    assert not any("hunter2" in text for text in (*(asked.text for asked in home.requests), *home.history()))


def test_a_persons_comments_outlive_a_whole_reply_too(home):
    home.write("workspaces/guide/pages.yaml", "pages:  # mine\n- {id: p1, title: Bends}\n")
    home.run("--milestone", "m1")
    home.agents("comment", "workspaces/guide/pages.yaml", "-m", "Two pages, on knots.")
    home.run("--milestone", "m1")
    assert home.read("workspaces/guide/pages.yaml").startswith('pages:  # mine\n- {id: p1, "title": "Knots"}\n- id: p2')


def test_a_model_that_is_poor_at_edits_is_asked_for_the_whole_file(written):
    written.write("prompts/models.yaml", "sonnet: {edits: false}\n")
    written.run()
    assert "Give the whole file" in written.sent[0].text and '{"edits"' not in written.sent[0].text


@pytest.mark.parametrize(("path", "frame"), [("a.yaml", "{}"), ("a.md", "---\n{}---\n\n# Text\n")])
def test_a_file_that_must_be_written_anew_keeps_its_comments(path, frame):
    typed = frame.format("# Ask Sam.\nfirst: &size 3  # in metres\nsecond: *size\nname: 'No. #1'\n")
    edited = apply_edits(Content(path, typed.encode()), [{"at": ["first"], "set": 4}], {"type": "object"})
    assert (edited.data["first"], edited.data["second"], edited.data["name"]) == (4, 3, "No. #1")
    assert "# Ask Sam.\n# in metres\n" in edited.text and edited.text.count("#1") == 1


def test_a_rewording_never_joins_words_from_two_places():
    old, new = "Take 4 ropes.\nGone.\n\nSame.\n\nTie it well.", "Take 5 ropes.\nGone.\n\nSame.\nNew line.\n\nTie it."
    assert Change("a.md", old, new).rewordings == [("Take 4 ropes.", "Take 5 ropes."), ("Tie it well.", "Tie it.")]
