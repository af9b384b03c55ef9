"""Editing a file on the review page."""

import re

import pytest
import yaml

from onetask.project import Project
from onetask.project.content import Content
from onetask.web.app import create_app
from onetask.web.checking import problems_in
from onetask.web.editing import faults_in
from onetask.web.presenter import Presenter
from onetask.web.runs import Runs
from support.home import P1_FILE
from support.page import ORIGIN, Site
from support.quizzes import EVERY_KIND

PLAN, QUIZ, TASK = "units/u1/plan.md", "units/u1/quiz.yaml", "units/u1/task.md"


def editing(home, path):
    return Site(home.root).open(f"w/course/edit/{path}")


def data_of(home, path):
    return Content(path, (home.root / "workspaces/course" / path).read_bytes()).data


@pytest.mark.slow
def test_saving_an_untouched_form_changes_no_file(made):
    made.edit(f"workspaces/course/{QUIZ}", "title: Quiz", "# My remark.\ntitle: Quiz")
    folder = made.root / "workspaces"
    before = {path: path.read_bytes() for path in (folder / "course").rglob("*") if path.is_file()}
    for path in (folder / "course").rglob("*.*"):
        editing(made, path.relative_to(folder / "course").as_posix()).press("Save")
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    "typed", [("No", "1:30"), ("007", "3.50"), ("null", "a: b # c"), ("- x", "{{ 1 }}"), ("½ 🙂 שלום", "'\"")]
)
def test_the_key_follows_its_option_and_typed_text_stays_that_text(made, typed):
    before = data_of(made, QUIZ)
    editing(made, QUIZ).fill("Option 1", typed[0]).fill("Option 1", typed[1], nth=1).press("Save")
    for question, text in zip(before["questions"], typed, strict=True):
        question |= {"options": [text, "In front", "Above"], "answer": text}
    assert data_of(made, QUIZ) == before


def test_a_question_is_added_and_removed_and_nothing_is_saved_until_asked(made):
    before = data_of(made, QUIZ)
    tab = editing(made, QUIZ).fill("Title", "Mine").press("Remove question 1").press("Add to questions")
    assert data_of(made, QUIZ) == before and tab.all("//*[@autofocus]/@id") == [tab.field("Kind", 1).get("id")]
    for label, text in {"Objective": "u1-o1", "Question": "Why?\nSay.", "Explanation": "Because."}.items():
        tab.fill(label, text, nth=1)
    for number, text in enumerate(("Sun", "Moon", "Lamp"), 1):
        tab.fill(f"Option {number}", text, nth=1)
    tab.tree.xpath("//input[@aria-label='Option 3 is the answer']")[1].checked = True
    assert "Saved." in tab.press("Save").text
    added = {"id": "q3", "objective": "u1-o1", "question": "Why?\nSay.", "options": ["Sun", "Moon", "Lamp"]}
    added |= {"explanation": "Because.", "answer": "Lamp"}
    assert data_of(made, QUIZ) == before | {"title": "Mine", "questions": [before["questions"][1], added]}
    assert yaml.safe_dump(before, sort_keys=False) in made.history()


def test_the_linter_is_at_hand_before_and_after_saving_a_rubric(made):
    tab = editing(made, TASK).fill("Weight", "50").fill("Advanced", "Predicts a new case.").press("Check")
    assert "add up to 90, and must add up to 100" in tab.all("//*[@id='checks']")[0]
    assert tab.all("//*[@aria-invalid]/@id") == [tab.field("Weight").get("id")]
    assert data_of(made, TASK)["rubric"][0]["weight"] == 60
    tab = tab.fill("Weight", "sixty").press("Save")
    assert "Saved." in tab.text and 'must be a whole number, not "sixty"' in tab.text
    tab.fill("Weight", "60").press("Save")
    assert data_of(made, TASK)["rubric"][0]["levels"]["advanced"] == "Predicts a new case."
    made.edit("workspaces/course/units/u1/plan.md", "Torches", "Lamps")
    made.agents("run", "course", "--milestone", "m3", exits=3)
    assert f"Kept {TASK}" in made.out


def test_a_field_that_the_schema_lacks_is_kept(made):
    made.edit(f"workspaces/course/{QUIZ}", "title: Quiz", "title: Quiz\nmine: {list: [1, true, null], empty: []}")
    editing(made, QUIZ).fill("Title", "New").press("Save")
    assert data_of(made, QUIZ)["mine"] == {"list": [1, True, None], "empty": []}


def test_an_edit_is_merged_with_one_that_was_made_meanwhile_even_after_a_check(made):
    tab = editing(made, QUIZ).fill("Question", "Where is my shadow?")
    made.edit(f"workspaces/course/{QUIZ}", "title: Quiz", "title: Theirs")
    assert "your changes were merged" in tab.press("Check").press("Save").text
    saved = data_of(made, QUIZ)
    assert (saved["title"], saved["questions"][0]["question"]) == ("Theirs", "Where is my shadow?")


def test_a_choice_between_two_versions_holds_only_for_those_that_were_shown(made):
    tab = editing(made, QUIZ).fill("Title", "Mine").fill("Question", "Where is my shadow?")
    made.edit(f"workspaces/course/{QUIZ}", "title: Quiz", "title: Theirs")
    tab = tab.press("Save", 409).press("Save", 409)
    assert tab.all("//*[@id='overlaps']//blockquote") == ["Mine", "Theirs"] and data_of(made, QUIZ)["title"] == "Theirs"
    made.edit(f"workspaces/course/{QUIZ}", "title: Theirs", "title: Newer")
    [name] = set(tab.all("//*[@id='overlaps']//@name[. != 'do']"))
    tab = tab.press("Save", 409, **{name: "mine"})
    [name] = set(tab.all("//*[@id='overlaps']//@name[. != 'do']"))
    tab.press("Save", **{name: "theirs"})
    saved = data_of(made, QUIZ)
    assert (saved["title"], saved["questions"][0]["question"]) == ("Newer", "Where is my shadow?")


def test_a_form_is_merged_with_a_file_that_has_lost_its_shape(made):
    tab = editing(made, QUIZ).fill("Question", "Where is my shadow?")
    made.edit(f"workspaces/course/{QUIZ}", "title: Quiz", "title: [unclosed")
    tab.press("Save")
    assert all(words in made.read(f"workspaces/course/{QUIZ}") for words in ("[unclosed", "Where is my shadow?"))


def test_two_new_members_get_different_ids_and_keep_what_refers_to_them(made):
    tabs = [editing(made, PLAN).press("Add to objectives") for _ in range(2)]
    count, new = (
        len(data_of(made, PLAN)["objectives"]),
        tabs[0].all("//input[@type='checkbox']/@value[contains(., '-o')]")[-1],
    )
    tabs[0].fill("Wording", "Draw one.", nth=count).press("Save")
    tabs[1].fill("Wording", "Measure one.", nth=count).press("Save", **{"f-modules-0-objectives": [new]})
    saved = data_of(made, PLAN)
    theirs, mine = saved["objectives"][count:]
    assert (theirs["statement"], mine["statement"]) == ("Draw one.", "Measure one.")
    assert theirs["id"] == new != mine["id"] and saved["modules"][0]["objectives"] == [mine["id"]]


def test_an_id_is_not_given_again_after_its_member_is_gone(made):
    editing(made, QUIZ).press("Remove question 2").press("Save")
    editing(made, QUIZ).press("Insert another above question 1").press("Save")
    assert [one["id"] for one in data_of(made, QUIZ)["questions"]] == ["q3", "q1"]


def test_removals_are_undone_in_turn_with_the_marks_that_they_had(made):
    made.write(f"workspaces/course/{QUIZ}", yaml.safe_dump(EVERY_KIND, sort_keys=False))
    at, question = next(one for one in enumerate(EVERY_KIND["questions"]) if "answers" in one[1])
    number = question["options"].index(question["answers"][0]) + 1
    earlier = sum(len(one.get("options", ())) >= number for one in EVERY_KIND["questions"][:at])
    tab = editing(made, QUIZ).press(f"Remove option {number}", nth=earlier).press("Remove question 1")
    tab.press("Undo").press("Undo").press("Save")
    assert data_of(made, QUIZ) == EVERY_KIND


def test_faults_are_told_by_number_and_a_blank_member_gets_one(made):
    tab = editing(made, QUIZ).fill("Option 2", "", nth=1).press("Add to questions")
    assert not tab.all("//*[@id='checks']//a | //*[@aria-invalid]")
    tab = tab.press("Check")
    said = dict(zip(tab.all("//*[@id='checks']//a"), tab.all("//*[@id='checks']//@href"), strict=True))
    assert len(tab.all("//*[@id='checks']//p")) == 2
    assert said == {
        "Question 2, option 2 is empty.": f"#{tab.field('Option 2', 1).get('id')}",
        "Question 3 is still empty. Fill it in, or remove it.": f"#{tab.field('Kind', 2).get('id')}",
    }


def test_other_pages_can_tell_a_stored_files_faults_in_the_same_words(made):
    made.edit(f"workspaces/course/{QUIZ}", "- Above", "- ''")
    with create_app(project := Project(made.root), Runs(project)).test_request_context():
        workspace = Presenter.open("course")
        faults = faults_in(workspace, QUIZ, problems_in(workspace, workspace.file(QUIZ)))
    assert faults[0].sentence == "Question 1, option 3 is empty."


def test_no_form_shows_an_id_or_a_key(example):
    for path in ("outline.yaml", "glossary.yaml", PLAN, QUIZ, TASK, "units/u1/u1-m1/lesson.md"):
        tab = Site(example.root).open(f"w/example/edit/{path}")
        words = " ".join(tab.all("//form//*[self::label or self::legend or self::option or self::button]"))
        assert not re.findall(r"\b(?:[ubq]\d\b|[Mm]odule|Id\b|\w+_\w+|multiple-choice)", words), path
    assert tab.all("//form//label")[0] == "Text" and "Objective 1.1: " in words


def test_lessons_are_added_and_removed_on_their_own_pages(made):
    tab = editing(made, PLAN)
    assert not tab.all("//button[contains(., 'lesson')]")
    assert tab.all("//a[.='Remove lesson 2']/@href")[0].endswith("/w/course/remove/u1-m2")


def test_a_brief_has_a_field_for_each_setting_and_numbers_stay_numbers(made):
    made.write("workspaces/course/brief.md", "---\nunits: one\nminutes: 180\n---\nShadows.\n")
    tab = editing(made, "brief.md")
    assert tab.all("//*[@id='checks']//a") == ['“Units” must be a whole number, not "one".']
    tab.fill("Units", "2").fill("Minutes", "").fill("Credit", "Hill School").press("Save")
    assert data_of(made, "brief.md") == {"units": 2, "credit": "Hill School", "body": "Shadows."}


def test_a_save_that_ends_an_approval_says_so_before_and_after(made):
    assert not editing(made, QUIZ).all("//*[@id='lapsing']")
    made.agents("approve", "course/final-sign-off")
    assert "has lapsed" not in editing(made, QUIZ).press("Save").text
    tab = editing(made, QUIZ).fill("Title", "New")
    assert "Sign-off" in tab.all("//*[@id='lapsing']")[0]
    assert "Your approval at “Sign-off” has lapsed." in tab.press("Save").text


def test_a_preview_saves_nothing_and_does_not_wait_for_a_save(made):
    before, tab = data_of(made, TASK), editing(made, TASK).fill("Text", "A **bold** $x^2$ <script>")
    client, form = tab.site.client, tab.tree.get_element_by_id("editor")
    with client.application._write_lock:
        reply = client.open(
            form.get("data-preview"), method="QUERY", data=dict(form.form_values()), headers={"Origin": ORIGIN}
        )
    assert all(part in reply.text for part in ("<strong>bold</strong>", "<msup>", "&lt;script&gt;"))
    assert data_of(made, TASK) == before


def test_a_file_with_no_schema_is_edited_as_text(home):
    home.run()
    tab = Site(home.root).open("w/guide/edit/pages/p1.md").fill("Text", "No steps.").press("Check")
    assert "has no section 'Steps'" in tab.text
    tab.fill("Text", "## Steps\n\n</textarea> Pull.").press("Save")
    assert (home.root / P1_FILE).read_bytes() == b"## Steps\n\n</textarea> Pull.\n"


@pytest.mark.parametrize("settles", [True, False])
def test_an_edit_settles_a_waiting_comment_unless_told_not_to(home, settles):
    home.run()
    home.agents("comment", P1_FILE, "-m", "Name the rope.")
    tab = Site(home.root).open("w/guide/edit/pages/p1.md").fill("Text", "## Steps\n\nPull the sheet.")
    assert "Name the rope." in tab.text
    said = tab.press("Save", **({} if settles else {"settles": []})).text
    assert ("is not rewritten" if settles else "its writer will revise your version") in said
    home.run()
    assert ("Pull the sheet." in home.read(P1_FILE)) is settles


def test_the_form_mends_what_was_mistyped_in_the_file(made):
    made.edit(f"workspaces/course/{QUIZ}", "- Above", "- 12")
    made.edit(f"workspaces/course/{QUIZ}", "title: Quiz", "title: Quiz\nremark: mine")
    editing(made, QUIZ).fill("Remark", "").press("Save")
    assert "remark" not in data_of(made, QUIZ) and data_of(made, QUIZ)["questions"][0]["options"][2] == "12"
    made.edit(f"workspaces/course/{TASK}", "objectives:", "aims:")
    assert "Criterion 1, objectives is empty." in editing(made, TASK).text
    tab = editing(made, "outline.yaml").fill("Language", "Spanish").press("Check")
    assert 'is "Spanish", which is not in the right form' in tab.text and "b8" not in tab.text
    assert "No check fails" in tab.fill("Language", "").press("Check").text


def test_a_file_that_cannot_be_checked_is_not_said_to_pass(made):
    (made.root / "workspaces/course/glossary.yaml").unlink()
    assert "It cannot be checked yet" in editing(made, QUIZ).text


def test_a_field_that_a_schema_has_gained_may_be_left_empty_and_filled_in_later(made):
    saved = editing(made, PLAN).fill("What it hands on", "").press("Save")
    assert "handoff" not in data_of(made, PLAN)["modules"][0] and "/file/" in saved.reply.request.path
    before = made.read(f"workspaces/course/{PLAN}")
    editing(made, PLAN).press("Save")
    assert made.read(f"workspaces/course/{PLAN}") == before
    editing(made, PLAN).fill("What it hands on", "It ends on a question.").press("Save")
    assert data_of(made, PLAN)["modules"][0]["handoff"] == "It ends on a question."


def common(question):
    return {key: question[key] for key in ("id", "objective", "question", "explanation")}


def test_a_new_kind_shows_its_own_fields_and_says_what_saving_leaves_out(made):
    before = data_of(made, QUIZ)
    tab = editing(made, QUIZ).fill("Kind", "numeric").press("Save")
    assert data_of(made, QUIZ) == before and "Not saved yet" in tab.text
    assert "no place for Options (Behind, In front, Above); Answer (Behind)." in tab.text
    assert tab.all("//*[@autofocus]/@id") == [tab.field("Kind").get("id")]
    assert tab.all("//fieldset[legend='Question 1']//*[self::label or self::legend]") == [
        *("Question 1", "Kind of question", "Objective", "Question", "Explanation"),
        *("The right number", "How far off an answer may be", "Unit", "Other ways to type the unit"),
        *("Working", "Marks"),
    ]
    tab.fill("The right number", "2.5").fill("How far off", "2%").fill("Unit", "m/s²").press("Save")
    numeric = {"kind": "numeric", "value": 2.5, "tolerance": "2%", "unit": "m/s²"}
    assert data_of(made, QUIZ)["questions"] == [common(before["questions"][0]) | numeric, before["questions"][1]]


def test_a_kind_that_is_changed_back_has_lost_nothing(made):
    before = data_of(made, QUIZ)["questions"][0]
    tab = editing(made, QUIZ).fill("Option 2", "Beside").fill("Kind", "matching").press("Check")
    assert len(tab.all("//label[.='Left']")) == 3
    tab = tab.fill("Kind", "multiple-choice").press("Save")
    changed = {"kind": "multiple-choice", "options": ["Behind", "Beside", "Above"]}
    assert data_of(made, QUIZ)["questions"][0] == before | changed


def test_several_answers_are_ticked_and_follow_their_options(made):
    before = data_of(made, QUIZ)["questions"][0]
    tab = editing(made, QUIZ).fill("Kind", "multiple-answer").press("Check")
    for number in (1, 3):
        tab.tree.xpath(f"//input[@type='checkbox'][@aria-label='Option {number} is among the right answers']")[
            0
        ].checked = True
    tab.press("Save")
    editing(made, QUIZ).fill("Option 3", "Below").press("Save")
    several = {"kind": "multiple-answer", "options": ["Behind", "In front", "Below"], "answers": ["Behind", "Below"]}
    assert data_of(made, QUIZ)["questions"][0] == common(before) | several


def test_a_statement_that_is_left_unticked_is_false(made):
    before = data_of(made, QUIZ)["questions"][0]
    editing(made, QUIZ).fill("Kind", "true-false").press("Check").press("Save")
    assert data_of(made, QUIZ)["questions"][0] == common(before) | {"kind": "true-false", "is_true": False}


def test_a_mistyped_kind_hides_and_drops_nothing(made):
    made.edit(f"workspaces/course/{QUIZ}", "- id: q1", "- kind: choice\n  id: q1")
    before = data_of(made, QUIZ)
    editing(made, QUIZ).fill("Title", "New").press("Save")
    assert data_of(made, QUIZ) == before | {"title": "New"}


def test_a_form_with_every_kind_is_saved_as_it_was(made):
    made.write(f"workspaces/course/{QUIZ}", yaml.safe_dump(EVERY_KIND, sort_keys=False))
    editing(made, QUIZ).fill("Title", "New").press("Save")
    assert data_of(made, QUIZ) == EVERY_KIND | {"title": "New"}


@pytest.mark.parametrize(("wording", "is_asked"), [("In front of me", False), ("Nowhere", True)])
def test_an_answer_that_is_marked_in_one_tab_gets_its_wording_from_another(made, wording, is_asked):
    tab, marked = editing(made, QUIZ), {"f-questions-0-answer": "f-questions-0-options-1"}
    editing(made, QUIZ).fill("Option 2", wording).press("Save")
    tab = tab.press("Save", 409 if is_asked else 200, **marked)
    if is_asked:
        tab.press("Save", **{tab.all("//*[@id='overlaps']//@name")[0]: "theirs"})
    assert data_of(made, QUIZ)["questions"][0]["answer"] == wording


def test_an_objective_is_replaced_any_number_of_times_under_new_ids(made):
    for number in range(3, 11):
        editing(made, PLAN).press("Remove objective 2").press("Add to objectives").press("Save")
        assert data_of(made, PLAN)["objectives"][1]["id"] == f"u1-o{number}"


def test_a_list_whose_ids_are_used_up_refuses_another(made):
    made.edit(f"workspaces/course/{PLAN}", "modules:", "# Once: u1-o3 u1-o4 u1-o5 u1-o6 u1-o7 u1-o8\nmodules:")
    editing(made, PLAN).press("Remove objective 2").press("Save")
    assert "“Objectives” has no room for another" in editing(made, PLAN).press("Add to objectives", 400).text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_what_was_not_changed_keeps_its_bytes(made, encoding):
    text = "---\r\n# Mine.\r\nunits: 2  # or 3\r\nversion: 1.10\r\nroom: 'Café'\r\nissue: 2\r\n---\r\nShadows.\r\n"
    (brief := made.root / "workspaces/course/brief.md").write_bytes(text.encode(encoding))
    editing(made, "brief.md").fill("Text", "Light.").fill("Issue", "2.10").press("Save")
    assert brief.read_bytes() == text.replace("Shadows", "Light").replace("issue: 2", "issue: '2.10'").encode(encoding)


def test_a_comment_in_a_member_outlasts_its_move(made):
    made.edit(f"workspaces/course/{QUIZ}", "- id: q1", "- id: q1  # Too easy?")
    editing(made, QUIZ).press("Move question 1 down").press("Save")
    assert "# Too easy?" in made.read(f"workspaces/course/{QUIZ}")


def test_a_view_names_the_members_of_a_list(made):
    assert editing(made, "units/u1/u1-m1/lesson.md").all("//fieldset[legend='Timetable']//legend")[1] == "Activity 1"


def test_a_file_that_will_have_to_follow_the_brief_is_named_and_does_not_hold_up_the_save(made):
    tab = editing(made, "brief.md").fill("Minutes", "350").press("Check")
    [said] = tab.all("//*[@id='checks']/div")
    assert "“Outline” will have to follow. “Minutes” must be at least" in said and "The next run revises it" in said
    assert not tab.all("//*[@id='checks']//a | //*[@aria-invalid]")
    assert "/file/" in tab.press("Save").reply.request.path
