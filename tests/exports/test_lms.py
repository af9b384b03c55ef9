"""Every kind of question in each format for an LMS, as other programs read it."""

import base64
import copy
import io
import posixpath
import re
from dataclasses import replace
from importlib import import_module

import pytest
import yaml
from lxml import etree, html

from onetask import Workspace
from onetask.exports.book import NothingToExport, build_book
from onetask.exports.cartridge import write_cartridge
from onetask.exports.gift import write_gift
from onetask.exports.moodle import write_moodle
from onetask.exports.qti import write_qti
from onetask.project import Project
from onetask.typeset.document import read_html
from onetask.typeset.document import text_of as words_of
from onetask.typeset.pdf import missing_letters
from support.outside import SPACES, Cartridge, install_quiz_readers, parsed_gift, text_of, unzipped
from support.quizzes import EVERY_KIND, question

QUIZ = "units/u1/quiz.yaml"
PAIRS = {"Level": "Steady velocity", "Rising": "Speeding up", "Falling": "Slowing down"}
PLACES = {"1": "A walker", "2": "A cyclist", "3": "A train", "4": "An airliner"}
FIGURE = """Plot it.

```figure
kind: graph
alt: Axes for velocity against time
x: {label: t, from: 0, to: 4}
y: {label: v, from: 0, to: 8}
answer:
  lines: [{points: [[0, 0], [4, 8]]}]
```
"""
PNG = b"\x89PNG"


@pytest.fixture
def book_with(made):
    """Makes the teacher's edition of a course whose only quiz has these questions, or else one of each kind."""

    def book(*questions):
        quiz = EVERY_KIND | {"questions": copy.deepcopy(list(questions)) or EVERY_KIND["questions"]}
        made.write(f"workspaces/course/{QUIZ}", yaml.safe_dump(quiz))
        return build_book(Workspace("course", Project(made.root.resolve())).status().detail, True, only=QUIZ)

    return book


@pytest.fixture(scope="module")
def readers(tmp_path_factory):
    install_quiz_readers(folder := tmp_path_factory.mktemp("readers"))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return import_module("moodle_xml_parser.parser"), import_module("qti2latex")


def changed(notes):
    """What the report says of each question, by its number."""
    return {
        int(found[1]): found[2]
        for found in (re.fullmatch(r"Quiz 1: Motion, question (\d+): (.*)\.", one) for one in notes)
    }


def in_moodle(book):
    raw, notes = write_moodle(book)
    return etree.fromstring(raw).xpath("question[@type!='category']"), notes


def grades(one):
    return {text_of(answer.findtext("text")): answer.get("fraction") for answer in one.findall("answer")}


def find(element, xpath):
    return element.xpath(xpath, namespaces=SPACES)


def in_canvas(raw):
    [name] = (name for name in unzipped(io.BytesIO(raw)) if re.search(r"/.*quiz\.xml", name))
    return find(etree.fromstring(unzipped(io.BytesIO(raw))[name]), "//q:item")


def field(item, label):
    return find(item, f"string(.//q:qtimetadatafield[q:fieldlabel='{label}']/q:fieldentry)")


def stem(item):
    return text_of(find(item, "string(q:presentation/q:material)"))


def keys(item):
    """The texts that score: of the options that are to be chosen, or those that are to be typed."""
    labels = {one.get("ident"): text_of(find(one, "string(.)")) for one in find(item, ".//q:response_label[*]")}
    return [labels.get(one, one) for one in find(item, ".//*[q:setvar]//q:varequal[not(parent::q:not)]/text()")]


def test_moodle_xml_keeps_every_kind(book_with):
    (choice, several, statement, number, short, matching, ordering, essay), notes = in_moodle(book := book_with())
    root = choice.getparent()
    assert root.xpath("question/@type") == [
        *("category", "multichoice", "multichoice", "truefalse", "numerical"),
        *("shortanswer", "matching", "ordering", "essay"),
    ]
    assert root.findtext("question/category/text") == f"$course$/top/{book.title}/Quiz 1: Motion"
    assert root.xpath("question/defaultgrade/text()") == [*"11121113"] and notes == []
    assert [text for text, grade in grades(choice).items() if grade != "0"] == [r"\(\frac{v-u}{t}\)"]
    assert grades(several) == {"Velocity": "50", "Force": "50"} | dict.fromkeys(("Speed", "Mass", "Time"), "-33.33333")
    assert (choice.findtext("single"), several.findtext("single")) == ("true", "false")
    assert grades(statement) == {"true": "0", "false": "100"}
    assert (grades(number), number.findtext("answer/tolerance")) == ({"2.5": "100"}, "0.05")
    assert number.xpath("units/unit/unit_name/text()") == ["m/s²", "ms⁻²", "m/s^2", "ms^-2"]
    assert [number.findtext(one) for one in ("unitgradingtype", "unitpenalty", "showunits")] == ["1", "0.5", "0"]
    assert grades(short) == {"gradient": "100", "slope": "100"}
    assert {text_of(row.findtext("text")): row.findtext("answer/text") for row in matching.iter("subquestion")} == PAIRS
    assert list(grades(ordering)) == list(PLACES.values()) and ordering.findtext("selecttype") == "ALL"
    assert text_of(essay.findtext("graderinfo/text")).startswith("Drag grows with speed. [1] When drag")
    assert text_of(essay.findtext("generalfeedback/text")) == "The forces on her come to balance."


def test_moodle_xml_keeps_awkward_answers_as_text_and_reports_what_it_cannot_keep(book_with):
    pairs = [{"left": "a", "right": "x<y & z"}, {"left": "b", "right": "$x^2$"}, {"left": "c", "right": "*none*"}]
    (short, matching, number, plain), notes = in_moodle(
        book_with(
            question("short-answer", accepted=["2*x", "<b>\x07"]),
            question("matching", pairs=pairs),
            question("numeric", unit_spellings=["m/s2"]),
            question("numeric", value="1.6e-19", tolerance=None, unit=None, unit_spellings=None),
        )
    )
    assert short.xpath("answer/text/text()") == [r"2\*x", "<b> "]
    assert matching.xpath("subquestion/answer/text/text()") == ["x&lt;y &amp; z", "x²", "none"]
    assert number.xpath("units/unit/unit_name/text()") == ["m/s²", "m/s^2"]
    assert (grades(plain), plain.findtext("showunits")) == ({"0.00000000000000000016": "100"}, "3")
    assert list(changed(notes)) == [2, 3] and "m/s2" in changed(notes)[3]


def test_canvas_gets_its_own_kinds_and_the_report_names_the_rest(book_with):
    raw, notes = write_qti(book_with())
    choice, _, _, number, _, matching, ordering, essay = items = in_canvas(raw)
    assert [field(one, "points_possible") for one in items] == [*"11121113"]
    assert "<mfrac>" in find(choice, "string(.//q:response_label[@ident=//q:item[1]//q:varequal])")
    assert find(number, ".//q:vargte/text() | .//q:varlte/text()") == ["2.45", "2.55"]
    assert stem(number).endswith("________ m/s²")
    for item, expected in ((matching, PAIRS), (ordering, PLACES)):
        assert find(item, ".//q:varequal/@respident") == find(item, ".//q:response_lid/@ident")
        assert dict(zip(find(item, ".//q:response_lid/q:material/*/text()"), keys(item), strict=True)) == expected
    assert "Drag grows" in find(essay, "string(q:itemfeedback)")
    assert changed(notes) == {
        4: "its unit, m/s², is shown to the learner and is not marked",
        7: "ordering became matching each place to its item",
        8: "its mark scheme is in its feedback, which learners may be shown",
    }


def test_the_cartridge_has_only_the_kinds_of_its_profile(book_with):
    exact = question("numeric", value=1500, tolerance=None, unit="N", unit_spellings=None)
    raw, notes = write_cartridge(book_with(*EVERY_KIND["questions"], exact))
    items = find((cartridge := Cartridge(io.BytesIO(raw))).tests[0], "//q:item")
    assert [field(one, "cc_profile").split(".")[1] for one in items] == [
        *("multiple_choice", "multiple_response", "true_false", "essay", "fib"),
        *["multiple_choice"] * 7,
        *("essay", "fib"),
    ]
    assert sorted(keys(items[1])) == ["Force", "Velocity"] and len(find(items[1], ".//q:and/q:not")) == 3
    assert (keys(items[2]), find(items[2], ".//q:response_label/@ident")) == (["False"], ["true", "false"])
    assert "2.5 ± 0.05 m/s² [2]" in text_of(find(items[3], "string(q:itemfeedback)"))
    assert {stem(one).split()[-3]: keys(one)[0] for one in items[5:12]} == PAIRS | PLACES
    assert {"1500", "1500.0", "1,500", "1 500", "1500 N", "1500N"} <= set(keys(items[-1]))
    assert list(changed(notes)) == [2, 4, 6, 7, 8, 9] and len({one.get("ident") for one in items}) == len(items)
    cartridge.validate()


def test_pictures_are_files_that_resolve_and_only_feedback_shows_a_figures_answer(book_with):
    book = book_with(question("open", question=FIGURE, explanation=FIGURE))
    [essay], _ = in_moodle(book)
    pictures = []
    for part in (essay.find("questiontext"), essay.find("generalfeedback")):
        assert re.findall('src="(.*?)"', part.findtext("text")) == [f"@@PLUGINFILE@@/{part.find('file').get('name')}"]
        pictures.append(base64.b64decode(part.findtext("file")))
    asked, answered = pictures
    assert asked.startswith(PNG) and answered.startswith(PNG) and asked != answered

    def addresses(raw):
        return re.findall(r'src="(.*?)"', raw.decode())

    files = unzipped(io.BytesIO(write_qti(book)[0]))
    assert [files[one] for raw in files.values() if not raw.startswith(PNG) for one in addresses(raw)] == pictures
    assert {*etree.fromstring(files["imsmanifest.xml"]).xpath("//@href"), "imsmanifest.xml"} == files.keys()

    cartridge = Cartridge(io.BytesIO(write_cartridge(book)[0]))
    shown = {
        name: [cartridge.files[posixpath.join(posixpath.dirname(name), one)] for one in addresses(raw)]
        for name, raw in cartridge.files.items()
        if not raw.startswith(PNG) and addresses(raw)
    }
    assert shown == {"u1-quiz/assessment.xml": pictures, "pages/u1-quiz-key.html": [answered, answered]}
    assert {*cartridge.all("//@href"), "imsmanifest.xml"} == cartridge.files.keys()
    assert sorted(cartridge.all("//@identifierref")) == sorted(cartridge.all("//c:resource/@identifier"))
    hidden = cartridge.all("//c:resource[.//lom:value='Instructor']/@href")
    assert set(hidden) == {name for name in cartridge.files if name.startswith("pages/")}
    assert base64.b64encode(asked).replace(b"=", rb"\=") in write_gift(book)[0]
    cartridge.validate()


def test_a_format_that_holds_only_keys_needs_a_quiz(book_with):
    teachers = book_with()
    for write in (write_gift, write_moodle, write_qti):
        with pytest.raises(NothingToExport, match="there is none yet"):
            write(replace(teachers, pages=teachers.pages[1:]))
        assert write(teachers) == write(teachers)


def test_the_learners_sheet_is_the_same_whichever_answers_are_right(book_with):
    others = [
        question("multiple-answer", answers=["Mass"]),
        question("true-false", is_true=True),
        question("numeric", value=7, tolerance=None, unit="N", unit_spellings=None),
        question("short-answer", accepted=["area"]),
        question("open", mark_scheme=[{"point": "Any reason.", "marks": 3}], explanation="Other."),
    ]
    sheet, _ = book_with(*(question(one["kind"]) for one in others)).pages
    assert sheet.html == book_with(*others).pages[0].html
    assert "■" not in sheet.html and sheet.html.count("□") == 7 and sheet.html.count('<hr class="write">') == 3 + 7


def test_the_key_answers_the_sheet_as_it_is_shown(book_with):
    sheet, key = (html.fromstring(f"<div>{page.html}</div>") for page in book_with().pages)

    def rows(page, number):
        return [[cell.text_content().strip() for cell in row] for row in page.xpath(f"ol/li[{number}]//tr")]

    lettered = dict(choice.split(". ") for _, _, choice in rows(sheet, 6))
    assert {left: lettered[letter] for left, letter, _ in rows(key, 6)} == PAIRS
    assert dict(rows(key, 7)) == PLACES and [row[1] for row in rows(sheet, 7)] == [row[1] for row in rows(key, 7)]
    assert sorted(one.text_content().strip() for one in key.xpath("ol/li[2]//li[@class='key']")) == [
        "■ Force",
        "■ Velocity",
    ]
    assert key.xpath("ol/li[position() > 2 and position() < 6]/blockquote/p[1]/strong//text()") == [
        *("Answer key: False", "Answer key: ", "2.5 ± 0.05 m/s²", "Answer key: gradient / slope")
    ]
    assert missing_letters(words_of(read_html(html.tostring(key, encoding="unicode")))) == ""


@pytest.mark.slow
def test_other_programs_read_moodle_xml_and_the_zip_for_canvas(book_with, readers):
    moodle, canvas = readers
    _, several = moodle.parse_bytes(write_moodle(book := book_with())[0])["multichoice"]
    assert not several.single and text_of(several.text_pre_parse) == "Which are vectors?"
    assert {text_of(one.answer) for one in several.options if one.score_fraction > 0} == {"Velocity", "Force"}
    assert sum(one.score_fraction for one in several.options) == pytest.approx(0, abs=0.001)
    read = []
    for item in in_canvas(write_qti(book)[0]):
        right = sorted(dict(canvas.get_choices(item)).get(one, one) for one in canvas.get_correct_idents(item))
        read.append((canvas.guess_type(canvas.get_qti_metadata(item), item), right))
    kind, [formula] = read.pop(0)
    assert kind == "multiple_choice_question" and "<mfrac><mrow><mi>v</mi>" in formula
    assert read == [
        ("multiple_answers_question", ["Force", "Velocity"]),
        ("true_false_question", ["False"]),
        ("numerical_question", ["2.5"]),
        ("short_answer_question", ["gradient", "slope"]),
        ("matching_question", sorted(PAIRS.values())),
        ("matching_question", sorted(PLACES.values())),
        ("essay_question", []),
    ]


@pytest.mark.slow
def test_another_program_reads_every_kind_in_gift(book_with, gift_parser):
    typed = [question("short-answer", accepted=one) for one in (["a = {b}: 50%"], ["a -> b"])]
    raw, notes = write_gift(book_with(*EVERY_KIND["questions"], *typed))
    choice, several, statement, number, short, matching, ordering, _, signs, _ = read = parsed_gift(raw, gift_parser)
    assert [one["type"] for one in read] == [
        *("MC", "MC", "TF", "Numerical", "Short", "Matching", "Matching", "Essay", "Short", "Essay")
    ]
    assert [text_of(one["text"]["text"]) for one in choice["choices"] if one["isCorrect"]] == [r"\(\frac{v-u}{t}\)"]
    weights = {text_of(one["text"]["text"]): one["weight"] for one in several["choices"]}
    assert weights == {"Velocity": 50, "Force": 50} | dict.fromkeys(("Speed", "Mass", "Time"), -33.33333)
    assert statement["isTrue"] is False and text_of(statement["globalFeedback"]["text"]) == "It may be turning."
    assert number["choices"] == {"type": "range", "number": 2.5, "range": 0.05}
    assert [one["text"]["text"] for one in short["choices"] + signs["choices"]] == ["gradient", "slope", "a = {b}: 50%"]
    for one, expected in ((matching, PAIRS), (ordering, PLACES)):
        assert {text_of(pair["subquestion"]["text"]): pair["subanswer"] for pair in one["matchPairs"]} == expected
    assert list(changed(notes)) == [4, 7, 8, 10] and changed(notes)[4].endswith("it is worth 1 mark, not 2")
