"""What a person types into a file of data is kept whole, or they are told. Their comments stay comments."""

import pytest
import yaml

from onetask.project.content import Content
from onetask.project.misreadings import find_misreadings
from onetask.project.source import Source
from support.page import Site

QUIZ = "workspaces/course/units/u1/quiz.yaml"


def typed(text, path="quiz.yaml"):
    return Content(path, text.encode())


@pytest.mark.parametrize(
    "text", ["Which is harder than a #2 pencil?", "#1", "Is #1 or #2 ½?", "#FF0000", "No", "007", "3:4", "C# or F#"]
)
def test_text_is_kept_whole(text):
    for line_end in ("\n", "\r\n", "  # mine\n"):
        content = typed(f"é🙂: {text}{line_end}list:\n- {text}{line_end}- b{line_end}")
        assert content.data == {"é🙂": text, "list": [text, "b"]} and not find_misreadings(content)
    assert typed(f"---\ntitle: {text}\n---\nA #2 body", "task.md").data == {"title": text, "body": "A #2 body"}


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("a: Behind  # checked", "Behind"),
        ("a: Behind  #2 was wrong", "Behind"),
        ("a: Why? # from last year", "Why?"),
        ("a: u1-o1 # the first", "u1-o1"),
        ("a: 10 #2 lessons", 10),
        ("a: 'Behind' #1", "Behind"),
        ("a: #1 comes first\n- b", ["b"]),
        ("a: [b] #1", ["b"]),
        ("#1\na: |\n  b #2\n#3", "b #2\n"),
        ("b: &x Behind\na: *x", "Behind"),
        (r'a: "one\ntwo \\frac"', "one\ntwo \\frac"),
    ],
)
def test_comments_and_the_rest_of_yaml_work_as_ever(line, value):
    assert typed(line).data["a"] == value and not find_misreadings(typed(line))


@pytest.mark.parametrize(
    ("text", "lost", "is_likely"),
    [
        ("What is the # of sides?", "# of sides?", True),
        ("Why write #include first?", "#include first?", True),
        ("Press # to go on.", "# to go on.", True),
        ("The key marked #", "'#'", True),
        ("Which is harder than a\n  #2 pencil?", "#2 pencil?", True),
        ("! means not", "'!'", True),
        ("&x is its address", "'&x'", True),
        (">", "'>' alone", True),
        (r'"Add \frac{1}{2}"', r"\frac", True),
        (r'"Find \alpha"', r"\alpha", True),
        ("The # of sides", "# of sides", False),
        ("Behind it # Checked by Ana.", "# Checked", False),
        ("#include", "#include", False),
    ],
)
def test_what_yaml_may_have_left_out_is_reported(text, lost, is_likely):
    [doubt] = find_misreadings(typed(f"title: Quiz\nquestion: {text}\n"))
    assert lost in doubt.problem.message and (doubt.problem.line, doubt.is_likely) == (2, is_likely)


def test_a_number_sign_reaches_the_exports_and_the_page(made):
    made.edit(QUIZ, "Where is the shadow?", "Is it a #2 pencil?")
    made.agents("export")
    assert "Is it a #2 pencil?" in made.read("exports/course/course-student-site/u1-quiz.html")
    assert "Is it a #2 pencil?" in Site(made.root).open("w/course/file/units/u1/quiz.yaml").text


def test_a_question_that_lost_its_end_fails_its_check_and_stops_the_export(made):
    made.edit(QUIZ, "Where is the shadow?", "What is the # of shadows?")
    said = "'# of shadows?' is left out, as a comment. Put the whole text in single quotes."
    made.agents("export", exits=2)
    assert f"{QUIZ}:6: {said}" in made.err
    assert made.agents("run", "course", "--only", "quiz/u1", exits=3) == []
    assert said in made.out + made.err
    assert said in Site(made.root).open("w/course/file/units/u1/quiz.yaml").text


def test_what_may_be_a_comment_is_only_warned_of(made):
    made.edit(QUIZ, "- Above", "- Above # too easy")
    for command in (["export"], ["run", "course", "--only", "quiz/u1"]):
        made.agents(*command)
        assert "'# too easy' is left out" in made.err
    assert "too easy" not in made.read("exports/course/course-student-site/u1-quiz.html")


def test_the_page_shows_a_number_as_it_was_typed_and_saving_makes_it_that_text(made):
    made.edit(QUIZ, "- In front\n  - Above", "- 1.10\n  - true")
    site = Site(made.root)
    assert "1.10" in site.open("w/course/file/units/u1/quiz.yaml").all("//ol[@type='A']/li//ins")
    site.open("w/course/edit/units/u1/quiz.yaml").press("Save")
    assert yaml.safe_load(made.read(QUIZ))["questions"][0]["options"] == ["Behind", "1.10", "true"]


@pytest.mark.parametrize("comment", ["#2nd pass", "#2 of them", "#facade"])
def test_in_configuration_and_after_an_id_a_number_sign_opens_a_comment(comment):
    assert Source("book.yaml", f"agent: writer {comment}").load() == {"agent": "writer"}
    outline = typed(
        f"- id: c1 {comment}\n  after: intro {comment}\n  objective: u1-o1 {comment}\n- id: intro {comment}"
    )
    assert outline.data == [{"id": "c1", "after": "intro", "objective": "u1-o1"}, {"id": "intro"}]
    assert not find_misreadings(typed(f"id: intro {comment}."))


def test_a_comment_that_opens_with_an_ordinal_stays_a_comment():
    assert typed("title: Moon and sun #2nd draft").data == {"title": "Moon and sun"}
