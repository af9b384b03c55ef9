"""A quiz in QTI 1.2.1, as Common Cartridge 1.1 profiles it."""

from __future__ import annotations

from lxml import etree
from lxml.builder import ElementMaker

from onetask.exports.book import Question, Quiz

_SPACE = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_Q = ElementMaker(namespace=_SPACE, nsmap={None: _SPACE})


def assessment(name: str, quiz: Quiz) -> etree._Element:
    about = _fields(
        cc_profile="cc.exam.v0p1", qmd_assessmenttype="Examination", qmd_scoretype="Percentage", cc_maxattempts="1"
    )
    items = [_item(f"{name}-q{number}", *named) for number, named in enumerate(quiz.named(), 1)]
    return _Q.questestinterop(
        _Q.assessment(about, _Q.section(*items, ident=f"{name}-all"), ident=name, title=quiz.title)
    )


def _item(name: str, title: str, question: Question) -> etree._Element:
    choices = [_Q.response_label(_html(html), ident=f"{name}-{index}") for index, html in enumerate(question.options)]
    response = _Q.response_lid(_Q.render_choice(*choices), ident="response", rcardinality="Single")
    score = _Q.decvar(maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    always = _Q.respcondition(
        _Q.conditionvar(_Q.other()),
        _Q.displayfeedback(feedbacktype="Response", linkrefid="general_fb"),
        {"continue": "Yes"},
    )
    right = _Q.respcondition(
        _Q.conditionvar(_Q.varequal(f"{name}-{question.answer}", respident="response")),
        _Q.setvar("100", action="Set", varname="SCORE"),
        {"continue": "No"},
    )
    return _Q.item(
        _Q.itemmetadata(_fields(cc_profile="cc.multiple_choice.v0p1", cc_weighting="1")),
        _Q.presentation(_html(question.html), response),
        _Q.resprocessing(_Q.outcomes(score), always, right),
        _Q.itemfeedback(_Q.flow_mat(_html(question.explanation)), ident="general_fb"),
        ident=name,
        title=title,
    )


def _fields(**values: str) -> etree._Element:
    return _Q.qtimetadata(*(_Q.qtimetadatafield(_Q.fieldlabel(key), _Q.fieldentry(one)) for key, one in values.items()))


def _html(html: str) -> etree._Element:
    return _Q.material(_Q.mattext(str(html), texttype="text/html"))
