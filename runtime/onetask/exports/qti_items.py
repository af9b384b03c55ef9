"""Writes questions as items of QTI 1.2, for a cartridge and for Canvas.

An LMS does not run an item's rules. It looks in them for the key, so they keep to the shapes that importers know.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

from lxml import etree
from lxml.builder import ElementMaker

from onetask.exports import question_bank as bank
from onetask.typeset import maths
from onetask.typeset import questions as kinds
from onetask.typeset.markup import writable

_NAMESPACE = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_QTI = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE})
_RESPONSE = "response1"

Material = Callable[[str], etree._Element]  # It makes the element that shows some HTML.


def serialized(root: etree._Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)


def assessment(ident: str, title: str, items: Iterable[etree._Element], **metadata: str) -> bytes:
    section = _QTI.section(*items, ident=f"{ident}-all")
    return serialized(_QTI.questestinterop(_QTI.assessment(_metadata(metadata), section, ident=ident, title=title)))


def html_material(html: str, address_of: Callable[[str, bytes], str]) -> etree._Element:
    """Return the element that shows HTML, with its formulas in MathML and its pictures at the given addresses."""
    return _QTI.material(_QTI.mattext(bank.with_pixels(maths.with_mathml(html), address_of), texttype="text/html"))


def plain_material(text: str) -> etree._Element:
    return _QTI.material(_QTI.mattext(text, texttype="text/plain"))


def item(
    ident: str, entry: bank.Entry, question: kinds.Question, material: Material, **metadata: str
) -> etree._Element:
    """Write a question of any kind but ordering, which QTI's importers lack."""
    responses, rules = _interaction(entry, question, material)
    score = _QTI.decvar(maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    always = _QTI.respcondition(
        _QTI.conditionvar(_QTI.other()),
        _QTI.displayfeedback(feedbacktype="Response", linkrefid="general_fb"),
        {"continue": "Yes"},
    )
    return _QTI.item(
        _QTI.itemmetadata(_metadata(metadata)),
        _QTI.presentation(material(entry.quiz.show(question.text)), *responses),
        _QTI.resprocessing(_QTI.outcomes(score), always, *rules),
        _QTI.itemfeedback(_QTI.flow_mat(material(bank.feedback_html(entry, question))), ident="general_fb"),
        ident=ident,
        title=entry.name,
    )


def _interaction(
    entry: bank.Entry, question: kinds.Question, material: Material
) -> tuple[list[etree._Element], list[etree._Element]]:
    """Return the places where a learner responds, and the rules that mark the response."""

    def numbered(options: Sequence[str]) -> dict[str, etree._Element]:
        return {str(number): material(entry.quiz.show(option)) for number, option in enumerate(options, 1)}

    match question:
        case kinds.MultipleChoice():
            return [_choice(numbered(question.options))], [_full_marks(_is(str(question.answer + 1)))]
        case kinds.MultipleAnswer():
            ticks = [_is(str(at + 1), case="Yes") for at in range(len(question.options))]  # Moodle looks for the case.
            tests = (tick if at in question.answers else _QTI("not", tick) for at, tick in enumerate(ticks))
            return [_choice(numbered(question.options), "Multiple")], [_full_marks(_QTI("and", *tests))]
        case kinds.TrueFalse():  # Moodle knows the two by these ids, and Canvas by these words.
            labels = {word.lower(): plain_material(word) for word in ("True", "False")}
            return [_choice(labels)], [_full_marks(_is(str(question.is_true).lower()))]
        case kinds.Numeric():
            least = _QTI.vargte(kinds.digits(question.value - question.tolerance), respident=_RESPONSE)
            most = _QTI.varlte(kinds.digits(question.value + question.tolerance), respident=_RESPONSE)
            test = _QTI("or", _is(kinds.digits(question.value)), _QTI("and", least, most))
            return [_blank(fibtype="Decimal")], [_full_marks(test)]
        case kinds.ShortAnswer():
            return [_blank()], [_full_marks(*(_is(writable(one)) for one in kinds.spellings(question.accepted)))]
        case kinds.Matching():
            responses, rules = zip(*_rows(entry, question, material), strict=True)
            return list(responses), list(rules)
    return [_blank()], [_QTI.respcondition(_QTI.conditionvar(_QTI.other()), {"continue": "No"})]


def _rows(
    entry: bank.Entry, question: kinds.Matching, material: Material
) -> Iterator[tuple[etree._Element, etree._Element]]:
    """Yield each row's drop-down list, and the rule that adds its share of the marks."""
    plain, share = bank.drop_down(entry, question), f"{100 / len(question.pairs):.2f}"
    ids = {choice: str(number) for number, choice in enumerate(plain, 101)}
    for number, (left, right) in enumerate(question.pairs, 1):
        row = _choice({ids[choice]: plain_material(text) for choice, text in plain.items()})
        row.set("ident", ident := f"response_{number}")
        row.insert(0, material(entry.quiz.show(left)))
        test = _QTI.conditionvar(_QTI.varequal(ids[right], respident=ident))
        yield row, _QTI.respcondition(test, _QTI.setvar(share, action="Add", varname="SCORE"), {"continue": "Yes"})


def _choice(labels: dict[str, etree._Element], cardinality: str = "Single") -> etree._Element:
    choices = (_QTI.response_label(label, ident=ident) for ident, label in labels.items())
    return _QTI.response_lid(_QTI.render_choice(*choices), ident=_RESPONSE, rcardinality=cardinality)


def _blank(**attributes: str) -> etree._Element:
    blank = _QTI.render_fib(_QTI.response_label(ident="answer1", rshuffle="No"), **attributes)
    return _QTI.response_str(blank, ident=_RESPONSE, rcardinality="Single")


def _is(response: str, **attributes: str) -> etree._Element:
    return _QTI.varequal(response, respident=_RESPONSE, **attributes)


def _full_marks(*tests: etree._Element) -> etree._Element:
    score = _QTI.setvar("100", action="Set", varname="SCORE")
    return _QTI.respcondition(_QTI.conditionvar(*tests), score, {"continue": "No"})


def _metadata(values: dict[str, str]) -> etree._Element:
    return _QTI.qtimetadata(
        *(_QTI.qtimetadatafield(_QTI.fieldlabel(key), _QTI.fieldentry(one)) for key, one in values.items())
    )
