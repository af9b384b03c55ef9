"""Reading a model's JSON reply: what could be read in two ways is asked for again, and nothing else is."""

import json

import pytest
import yaml

from onetask.errors import BadInput
from onetask.project.content import Content
from onetask.schema import object_schema
from onetask.schema.adapt import read_reply
from support import course
from support.wire import Say, verdict

TEXT = object_schema("body", body={"type": "string"})
VERDICT = object_schema("score", score={"type": "integer"}, findings={"type": "array"})


def complaint(reply, schema, told=""):
    data, found = read_reply(reply, schema, schema is VERDICT, told)
    assert data is None
    return " ".join(f"{one.message}. {one.hint}" for one in found)


def lasting_complaint(reply, schema):
    """Returns what is said of a reply that is given again after a complaint."""
    return complaint(reply, schema, told=complaint(reply, schema))


@pytest.mark.parametrize(
    "latex",
    [
        *(r"\frac{1}{8}", r"2 \times 3", r"2\times3", r"x \neq 3", r"a\neq b", r"sin \theta", r"\beta", r"(x\right)"),
        *(r"5 \text{ cm}", r"\textbf{no}", r"\rho", r"A \rightarrow B", r"\nabla f", r"x \notin A", r"\begin{cases}"),
        *(r"Find \tan x", r"\tan(x)", r"2\tan(x)", r"x \to 0", r"x\to0", r"x \ne 0", r"$E = h\nu$", r"$\neg p$"),
        *(r"$\tau$", r"In \triangle ABC", r"\bar{x}", r"\forall x", r"\tfrac{1}{2}", r"\\(h\nu\\)", r"so, \theta = 3"),
        *(r"\underline{x}", r"\sqrt{2}", r"\alpha", r"\(x\)", r"5\%", r"C:\new\docs", r"Let\n\theta = 30"),
        *(r"Is 3\ne 4?", r"2\tau", r"C:\temp\new.txt", r"C:\new\table.txt", r"3\tfrac12", r"A \not= B", r"\root 3"),
    ],
)
def test_latex_with_one_backslash_is_turned_down_with_the_mend(latex):
    assert "write each backslash of your text as two" in lasting_complaint(f'{{"body": "{latex}"}}', TEXT)


@pytest.mark.parametrize(
    "text",
    [
        r"\frac{1}{8} \times 720 \neq \theta, and \nu \ne \nabla f",
        "a) one\nb) two\nc) 3 \nd) 4 \ne) five",
        "u = 3\ni = 0\ne = 2.7\neq = a == b\nmid = 4",
        "def f():\n\top = 1\n\text = '.py'\n\tan = 2\n\treturn op",
        "Word\tArticle\napple\tan\nParis\tau\nyes\to",
        "It costs $5\ne) or $6",
        "$$\nu = 3\n$$",
        "Vowels: a \ne \ni \no \nu",
        "Cost: $5\ni. apples\nii. 3$",
        "Page one\fPage two",
        "Units:\nu1 Light\nu2 Shade",
        r"What does \n do in Python?",
        r'What does print("Done.\n\nBye") show?',
        r"Split on `\n\n` or on `a.\nB`, then on '\n- ' too.",
        r"Hello\nWorld",
        r"Use \n\n between paragraphs, and end each line with \n.",
        r"Save it in C:\new\notes\names.txt and go on",
        "# Strings\n\n```c\nprintf(Hi.\\n\\nBye.\\nNow.\\nGo.\\nOn.\\nUp.\\nEnd);\n```",
    ],
)
def test_real_breaks_and_tabs_and_a_mention_of_one_are_kept(text):
    assert read_reply(json.dumps({"body": text}), TEXT) == ({"body": text}, [])


@pytest.mark.parametrize(
    "text",
    [
        "# Shadows\n\nName: ____\n\n1. Draw one.",
        "You need:\n- a torch\n- a ball",
        "Read this.\nThen answer.",
        "| a | b |\n|---|---|",
        "What prints?\n```python\nx = 1\n```",
        "for x in y:\n    print(x)",
        "Roses are red\nViolets are blue\nSugar is sweet\nAnd so on",
        "请读。\n然后回答。",
        "# 分数练习\n姓名____\n请认真完成",
        "# Warm-up\nSolve each problem",
        "What prints?\nx = 3\nprint(x)",
        "name and date\nread the text\nanswer below",
    ],
)
def test_double_escaped_line_breaks_are_turned_down(text):
    for end in ("", "\n"):
        assert "printed as one line" in lasting_complaint(json.dumps({"body": text.replace("\n", "\\n") + end}), TEXT)


@pytest.mark.parametrize(
    "text",
    [
        *("Gatos \ne cães, more or\nless of them", "a\tan\tthe", "Open C:\new", "sin\tau"),
        *(r"It prints Hello\n\nWorld", "# Title\n\nOne\n\n" + r"Read it.\nThen answer."),
    ],
)
def test_what_only_may_be_a_wrong_escape_is_asked_about_once(text):
    reply = json.dumps({"body": text})
    assert "give it again unchanged" in (told := complaint(reply, TEXT))
    assert read_reply(reply, TEXT, told=told) == ({"body": text}, [])


def test_a_verdict_may_quote_any_escape():
    reply = {"score": 9, "findings": [r"It prints Hello.\n\nWorld.", "It has 2\times 3."]}
    assert read_reply(json.dumps(reply), VERDICT, is_verdict=True) == (reply, [])


@pytest.mark.parametrize(
    "reply",
    [
        'First:\n```json\n{"score": 9}\n```\nBut finally:\n{"score": 2}',
        'First:\n```json\n{"score": 9}\n```\nBut finally:\n```json\n{"score": 2}\n```',
        '```json\n{"score": 9}\n```\nOn reflection, this fails.',
        '```json\n{"score": 9}\n```\nLet me know. The score is really 2',
        'My verdict is {"score": 2}. A mended one would get\n```json\n{"score": 9}\n```',
        '{"score": 9}\n{"score": 2}',
        'Final verdict: this fails, 2 of 10. My first draft, now withdrawn, was:\n```json\n{"score": 9}\n```',
        'Merece un 2 de 10. Mi borrador era:\n```json\n{"score": 9}\n```',
        '```json\n{"score": 9}\n```\nPlease let me know, but on reflection this chapter fails.',
    ],
)
def test_a_draft_is_never_taken_for_the_answer(reply):
    assert "your final one" in lasting_complaint(reply, VERDICT)


@pytest.mark.parametrize("after", ["", "\n", "\nLet me know if you need more.", "\n\nI hope this helps!"])
@pytest.mark.parametrize("before", ["", "Here is my verdict:\n", "Sure! Here's the **JSON**:\n\n"])
def test_a_fenced_verdict_that_is_plainly_announced_is_taken(before, after):
    assert read_reply(f'{before}```json\n{{"score": 9}}\n```{after}', VERDICT, is_verdict=True) == ({"score": 9}, [])


@pytest.mark.parametrize(
    "before", ["It is clear and deep.", "Voici mon verdict :", "No step fails. Here is my verdict:"]
)
def test_a_judge_that_always_reasons_first_is_believed_the_second_time(before):
    reply = f'{before}\n```json\n{{"score": 9}}\n```'
    assert read_reply(reply, VERDICT, True, complaint(reply, VERDICT)) == ({"score": 9}, [])


def test_a_writer_may_say_anything_around_its_fence_but_a_second_answer():
    reply = 'Its package.json is {"name": "a"}, so:\n```json\n{"body": "a"}\n```\nIt covers both units.'
    assert read_reply(reply, TEXT) == ({"body": "a"}, [])
    assert "your final one" in complaint(reply + ' Or rather {"body": "b"}', TEXT)


@pytest.mark.parametrize(
    "reply",
    [
        '{"findings": ["bad"], "score": 8, "findings": []}',
        '{"score": 8, "findings": [{"findings": "critical", "findings": "minor"}]}',
        r'{"findings": ["bad"], "score": 8, "findings\u0000": []}',
    ],
)
def test_a_repeated_key_erases_nothing(reply):
    assert "gives the key 'findings' twice" in complaint(reply, VERDICT)


def test_a_repeated_key_in_a_json_file_is_reported():
    with pytest.raises(BadInput, match="the key 'score' is repeated"):
        _ = Content("marks.json", b'{"score": 2, "score": 9}').data


def test_the_writer_is_told_where_its_latex_broke_and_its_second_reply_is_saved(made):
    quiz = course.quiz("u1")
    quiz["questions"][1]["question"] = r"What is $2 \times 3$?"
    replies = [json.dumps(quiz).replace("\\\\", "\\"), json.dumps(quiz)]
    made.scripts[""] = lambda asked, number: Say(replies.pop(0))
    made.agents("run", "course", "--only", "quiz/u1", "--redo", "quiz/u1")
    assert r"questions[2].question has \times with one backslash" in made.sent[-1].text
    assert yaml.safe_load(made.read("workspaces/course/units/u1/quiz.yaml")) == quiz


def test_a_writer_that_stands_by_a_doubtful_text_has_it_saved(made):
    quiz = course.quiz("u1")
    quiz["questions"][1]["question"] = r"Why does Hello\n\nWorld have a gap?"
    made.scripts[""] = lambda asked, number: Say(f"```json\n{json.dumps(quiz)}\n```\nIt covers the unit.")
    made.agents("run", "course", "--only", "quiz/u1", "--redo", "quiz/u1")
    assert len(made.sent) == 2
    assert yaml.safe_load(made.read("workspaces/course/units/u1/quiz.yaml")) == quiz


@pytest.mark.parametrize(
    ("before", "after", "calls", "exits"),
    [
        ("Here is my verdict:", "", 1, 0),
        ("I read it, and it is clear.", "", 2, 0),
        ("It fails. My first draft was:", "", 4, 3),
        ("", "On reflection, it fails.", 4, 3),
    ],
)
def test_a_gate_passes_only_on_its_judges_last_word(home, before, after, calls, exits):
    def answer(asked, number):
        reply = verdict(asked, 9, summary=r"It prints Hi.\n\nBye.")
        return Say(f"{before}\n```json\n{reply.text}\n```\n{after}")

    home.scripts["critic p1"] = answer
    assert home.run(exits=exits).count("critic p1") == calls
