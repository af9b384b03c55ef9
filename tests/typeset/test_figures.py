"""Figures are drawn from YAML, keep their answers from learners, and refuse bad input with its mend."""

import base64
import copy
import io
import itertools
import math
import random
import re
from pathlib import Path

import pytest
from lxml import etree
from PIL import Image

from onetask.project.source import Source, dump_yaml
from onetask.typeset.figures import KINDS, BadFigure, draw, lettering
from onetask.typeset.figures.formula import compiled
from onetask.typeset.figures.svg import sanitised
from onetask.typeset.pictures import svg_to_png

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/figures.md").read_text("utf-8") + (ROOT / "prompts/figures.md").read_text("utf-8")
EXAMPLES = re.findall(r"^```figure\n(.*?)^```", MANUAL, re.S | re.M)
AXES = "kind: graph\nx: {to: 10, step: 2}\ny: {to: 10, step: 2}\n"
MINUS = lettering.MINUS


def drawn(keys, answers=False):
    return draw(f"alt: A figure.\n{keys}", answers)


def marks(drawing, name):
    return etree.fromstring(drawing.svg).findall(f".//{{*}}{name}")


def words(drawing):
    return [one.text for one in marks(drawing, "text")]


def places(drawing):
    return {one.text: complex(float(one.get("x")), float(one.get("y"))) for one in marks(drawing, "text")}


def lines(drawing, weight):
    paths = (one.get("d") for one in marks(drawing, "path") if one.get("stroke-width") == weight)
    return [[complex(float(x), float(y)) for x, y in re.findall(r"([-\d.]+),([-\d.]+)", path)] for path in paths]


def assert_legible(drawing):
    """No text touches another, or the frame."""
    left, top, width, height = map(float, etree.fromstring(drawing.svg).get("viewBox").split())
    boxes = []
    for one in marks(drawing, "text"):
        if not one.get("transform"):
            x, y, half = (
                float(one.get("x")),
                float(one.get("y")),
                lettering.width(one.text, "font-weight" in one.attrib) / 2,
            )
            assert left <= x - half and x + half <= left + width and top <= y - 10 and y + 3 <= top + height
            boxes.append((x - half, x + half, y, one.text))
    for a, b in itertools.combinations(boxes, 2):
        assert a[1] <= b[0] or b[1] <= a[0] or abs(a[2] - b[2]) >= 13, (a, b)


@pytest.mark.parametrize("block", EXAMPLES, ids=lambda block: block.split()[1])
def test_each_example_draws_in_greys_with_one_frame_for_both_versions(block):
    learner, teacher = draw(block, False), draw(block, True)
    assert (learner.width, learner.height) == (teacher.width, teacher.height)
    assert learner.width <= 170 / 25.4 * 96
    assert learner.has_answer == ("answer:" in block) == (learner.svg != teacher.svg)
    assert set(words(learner)) <= set(words(teacher))
    assert all(len(set(re.findall("." * (len(one) // 3), one))) == 1 for one in re.findall(r'"#(\w+)"', teacher.svg))
    assert sanitised(teacher.svg).count("<text") == teacher.svg.count("<text")
    if "kind: svg" not in block:
        assert_legible(teacher)


def test_the_manual_shows_every_kind():
    assert {block.split()[1] for block in EXAMPLES} == set(KINDS)


def test_typst_draws_a_figure_at_its_size():
    drawing = draw(EXAMPLES[0], True)
    picture = Image.open(io.BytesIO(svg_to_png(drawing.svg.encode(), 96))).convert("L")
    assert picture.size == (drawing.width, drawing.height)
    assert picture.getextrema() == (0, 255)


@pytest.mark.parametrize(
    ("question", "one", "other"),
    [
        (AXES, "lines: [{points: [[0, 0], [4, 8]], label: fast}]", "points: [[5, 5]]"),
        ("kind: bar_chart\ncategories: [a, b]\nvalues: [9, null]\n", "values: [null, 2]", "values: [null, 8]"),
        ("kind: number_line\nto: 10\n", "points: [3]", "jumps: [{from: 1, to: 9}]"),
        ("kind: dot_plot\nto: 5\n", "values: [1]", "values: [2, 2, 2, 4.5]"),
        ("kind: fraction_bars\nbars: [1]\n", "bars: [{parts: 3}]", "bars: [{parts: 8, shaded: 5}]"),
        (
            "kind: geometry\ncircles: [{centre: [0, 0], radius: 1}]\n",
            "arrows: [[[0, 0], [3, 0]]]",
            "arrows: [[[0, 0], [-3, 0]]]",
        ),
        (
            "kind: timeline\nevents: [1066, 1215]\n",
            "events: [{at: 1066, label: Hastings}]",
            "events: [{at: 1215, label: Magna Carta}]",
        ),
        (
            'kind: boxes\nboxes: {a: Egg, b: ""}\narrows: [a -> b]\n',
            "boxes: {b: Larva}",
            "boxes: {b: A hungry caterpillar}",
        ),
        ("kind: boxes\nboxes: [Fox, Grass, Hare]\n", "arrows: [Grass -> Hare]", "arrows: [Hare -> Fox, Grass -> Fox]"),
        ("kind: svg\nsvg: <svg viewBox='0 0 300 99'/>\n", "svg: <circle r='5'/>", "svg: <text y='50'>lamp</text>"),
    ],
)
def test_the_learners_version_is_the_same_whatever_the_answer(question, one, other):
    first, second = (f"{question}answer:\n  alt: Solved.\n  {answer}" for answer in (one, other))
    assert drawn(first) == drawn(second)
    assert drawn(first, True).svg != drawn(second, True).svg
    assert (drawn(first).alt, drawn(first, True).alt) == ("A figure.", "Solved.")


def test_boxes_to_be_joined_are_not_shown_in_the_order_typed():
    answer = "\nanswer: {arrows: [Grass -> Hare, Hare -> Fox]}"
    assert drawn(f"kind: boxes\nboxes: [Grass, Hare, Fox]{answer}") == drawn(
        f"kind: boxes\nboxes: [Fox, Hare, Grass]{answer}"
    )


def test_a_line_is_drawn_to_the_scale_of_its_axes():
    drawing = drawn("kind: graph\nx: {to: 8, step: 2}\ny: {to: 50, step: 10}\nlines: [[[2, 10], [6, 40]]]")
    at, ((start, end),) = places(drawing), lines(drawing, "2")
    assert (start.real, end.real) == (at["2"].real, at["6"].real)
    assert (start.imag + 4.5, end.imag + 4.5) == pytest.approx((at["10"].imag, at["40"].imag), abs=0.11)


def test_a_curve_does_not_overshoot_its_points():
    (curve,) = lines(drawn(f"{AXES}curves: [[[0, 0], [1, 8], [5, 8], [10, 8]]]"), "2")
    assert min(one.imag for one in curve) == curve[-1].imag


def test_a_curve_breaks_at_an_asymptote():
    assert (
        len(lines(drawn("kind: graph\nx: {from: -5, to: 5}\ny: {from: -5, to: 5}\ncurves: [{formula: 1/x}]"), "2")) == 2
    )


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("x^2 - 3", 6),
        ("y = 2x + 1", 7),
        ("-x²", -9),
        ("(x+1)(x-1)", 8),
        ("2sin(pi/2)x", 6),
        ("s(t) = 5t^2", 45),
        ("e^{x}", math.e**3),
    ],
)
def test_a_formula_is_read_as_it_is_written_in_school(formula, value):
    assert compiled(formula, "curve")(3) == pytest.approx(value)


def test_a_step_that_is_a_fraction_gives_fractions():
    assert words(drawn("kind: number line\nfrom: -1/4\nto: 1\nstep: 1/4\nnumbers: [-1/4, 0.5, 1]")) == [
        "1",
        "4",
        MINUS,
        "2",
        "4",
        "1",
    ]


def test_labels_stay_as_they_were_typed():
    shown = words(
        drawn("kind: boxes\nboxes:\n  a: No\n  b: 3:4\n  c: a #2 pencil\n  d: 2.50\n  e: <b> & $5\n  f: $v^2$")
    )
    assert shown == ["No", "3:4", "a #2 pencil", "2.50", "<b> & $5", "v²"]


def test_other_scripts_wrap_and_run_their_own_way():
    shown = words(drawn(f"kind: boxes\narrows: [[{'水' * 15}, שמש!]]"))
    assert shown == ["水" * 10, "水" * 5, "\u202bשמש!\u202c"]


def test_a_timeline_is_to_scale_and_keeps_the_writers_eras():
    drawing = drawn("kind: timeline\nevents: [{at: 100 BC, label: a}, {at: -50, label: b}, {year: AD 100, text: c}]")
    a, b, c = (float(dot.get("cx")) for dot in marks(drawing, "circle"))
    assert (b - a) / (c - a) == pytest.approx(0.25, abs=0.001)
    assert {"50 BC", "BC | AD", "AD 50"} <= set(words(drawing))


@pytest.mark.parametrize(
    "keys",
    [
        "kind: timeline\nfrom: 1800\nevents:\n"
        + "".join(f"- {{at: {1990 + n}, label: A treaty is signed}}\n" for n in range(12)),
        f"{AXES}points:\n" + "".join(f"- {{at: [5, 5.{n}], label: Sample {n}}}\n" for n in range(8)),
        "kind: number_line\nfrom: -5000\nto: 5000\nstep: 100",
        "kind: boxes\narrows:\n" + "".join(f"- [Stage number {n}, Stage number {n + 1}, leads to]\n" for n in range(7)),
    ],
    ids=["timeline", "points", "ticks", "chain"],
)
def test_crowded_labels_do_not_collide(keys):
    assert_legible(drawn(keys))


def test_a_food_web_rises_from_its_producers():
    at = places(drawn("kind: boxes\nlayout: up\narrows: [Hare -> Fox, Grass -> Hare, Grass -> Vole, Vole -> Fox]"))
    assert at["Grass"].imag > at["Hare"].imag == at["Vole"].imag > at["Fox"].imag


@pytest.mark.parametrize(
    ("keys", "message", "hint"),
    [
        ("kind: grpah", "kind cannot be 'grpah'", "Did you mean 'graph'?"),
        (f"{AXES}line: []", "line is not a known key", "Did you mean 'lines'?"),
        (f"{AXES}labels: [{{at: [1, 1], label: Stop, then go}}]", "labels[1].then go is not", "put quotes around"),
        (f"{AXES}labels: [{{at: [1, 1], label: a: b}}]", "line 5 of the figure is not valid YAML", "a colon"),
        (f"{AXES}answer: {{points: [[1, 1], [3, 12]]}}", "answer.points[2] has 12, outside", "`y.from` and `y.to`"),
        (f"{AXES}curves: [{{formula: x.real}}]", "curves[1].formula cannot be read", "Use x, numbers"),
        (f"{AXES}curves: [{{formula: 9^9^9^9}}]", "never comes within the axes", "widen"),
        ("kind: number_line\nto: 1000000\nstep: 1", "step makes 1e+06 steps", "`step: 100000`"),
        ("kind: bar\ncategories: [a, b]\nvalues: [1]", "values has 1 values for 2 bars", "null"),
        ("kind: bar\ncategories: [a]\nanswer: {values: [1]}", "y lacks 'to'", "Add `y:"),
        ("kind: fraction_bars\nbars: [{parts: 4, shaded: 5}]", "bars[1] has 5 shaded parts out of 4", "each whole"),
        ("kind: geometry\npoints: {A: [0, 0], B: [1, 0]}\nsegments: [AC]", "segments[1] names 'C'", "A, B"),
        ("kind: geometry\nangles: [{points: [[1, 0], [0, 0], [1, 1]], right: yes}]", "make 45°", "middle"),
        ("kind: timeline\nevents: [long ago]", "events[1] has 'long ago', which is no date", "44 BCE"),
        ("kind: boxes\nboxes: {a: A}\nanswer: {boxes: {b: B}}", "answer.boxes has 'b'", 'b: ""'),
        ("kind: svg\nsvg: <svg/>", "no usable viewBox", "viewBox="),
        ("kind: svg\nsvg: <svg viewBox='0 0 1284 99'><text y='50' font-size='9'>a</text></svg>", "under 9 pt", "24"),
        ("kind: svg\nsvg: " + "x" * 40_000, "more than 40,000 characters", "Simplify"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named_with_its_mend(keys, message, hint):
    with pytest.raises(BadFigure, match=re.escape(message)) as raised:
        drawn(keys)
    assert hint in raised.value.hint


def test_a_writers_svg_becomes_grey_and_legible():
    text = "<text x='290' y='50' font-size='10' fill='red' style='stroke: #00f'>ammeter</text>"
    drawing = drawn(f"kind: svg\nsvg: \"<svg viewBox='0 0 300 100'>{text}</svg>\"")
    (text,) = marks(drawing, "text")
    left, _, width, _ = map(float, etree.fromstring(drawing.svg).get("viewBox").split())
    assert (text.get("fill"), text.get("style")) == ("#4c4c4c", "stroke: #1d1d1d")
    assert left + width == pytest.approx(290 + 39, abs=1)
    assert 10 * drawing.width / width == pytest.approx(12, abs=0.05)


def nested(level, count=12):
    return "".join(level.format(n=n, next=n + 1) for n in range(count))


@pytest.mark.parametrize(
    ("inner", "reason"),
    [
        ("<script>1</script>", "<script>"),
        ("<rect onload='1'/>", "handler 'onload'"),
        ("<foreignObject/>", "<foreignObject>"),
        ("<p xmlns='http://www.w3.org/1999/xhtml'/>", "<p>"),
        ("<set attributeName='href'/>", "<set>"),
        ("<image href='photo.png'/>", "refers to 'photo.png'"),
        (f"<image href='data:image/png;base64,{base64.b64encode(b'<svg/>').decode()}'/>", "refers to 'data:"),
        ("<use href='other.svg#a'/>", "refers to 'other.svg#a'"),
        ("<rect fill='URL(other.svg#a)'/>", "outside itself"),
        (r"<rect style='fill: u\72l(other.svg)'/>", "outside itself"),
        ("<style>@im<!-- -->port 'other.css';</style>", "outside itself"),
        ("<g id='a'><use href='#a'/></g>", "too often"),
        (nested("<g id='a{n}'>" + "<use href='#a{next}'/>" * 4 + "</g>"), "too often"),
        (nested("<pattern id='a{n}'><g fill='url(#a{next})'>" + "<rect/>" * 4 + "</g></pattern>"), "too often"),
        ("<text>a & b</text>", "not well formed"),
    ],
    ids=lambda text: text[:20],
)
def test_svg_that_does_more_than_draw_is_refused(inner, reason):
    with pytest.raises(BadFigure, match=re.escape(reason)):
        sanitised(f"<svg viewBox='0 0 9 9'>{inner}</svg>")


def test_svg_with_entities_is_refused():
    with pytest.raises(BadFigure, match="entities"):
        sanitised("<!DOCTYPE svg [<!ENTITY a 'b'>]><svg viewBox='0 0 9 9'><text>&a;</text></svg>")


def test_an_editors_file_keeps_its_drawing_and_loses_its_notes():
    Image.new("L", (2, 2)).save(pixels := io.BytesIO(), "PNG")
    clean = sanitised(f"""<?xml version="1.0" encoding="ISO-8859-1"?>
        <!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd">
        <svg xmlns="http://www.w3.org/2000/svg" xmlns:i="urn:editor" width="1in" height="48" i:file="private.svg">
        <i:namedview/><metadata><i:author>private</i:author></metadata><defs><marker id="m"><path d="M0 0h1"/></marker>
        </defs><g i:label="private"><path d="M0 0h9" style="marker-end:url(#m)"/><text>é<title>private</title>t</text>
        <image href="data:image/png;base64,{base64.b64encode(pixels.getvalue()).decode()}"/></g></svg>""")
    root = etree.fromstring(clean)
    assert [etree.QName(one).localname for one in root.iter()] == [
        "svg",
        "defs",
        "marker",
        "path",
        "g",
        "path",
        "text",
        "image",
    ]
    assert (root.get("viewBox"), root.findtext(".//{*}text")) == ("0 0 96 48", "ét")
    assert "private" not in clean


ODD = [
    None,
    True,
    0,
    -1,
    1,
    2,
    7,
    1e-9,
    1e12,
    -1e12,
    0.3,
    "",
    "1/3",
    "1/0",
    "A",
    "a -> a",
    "W" * 119,
    "go on " * 19,
    "水" * 40,
]
ODD += ["\n" * 50 + "a", "a\n" * 55, "\0<&", [], {}, [0, 0], [[0, 0], [0, 0]], [None], {"label": "x"}, "small", "cycle"]


def mutated(chance):
    """Returns an example in which a few values have been replaced, repeated or removed."""
    figure = Source("figure", chance.choice(EXAMPLES)).load()
    figure["size"] = chance.choice(["small", "medium", "large"])
    for _ in range(chance.randint(1, 2)):
        slots, waiting = [], [figure]
        for holder in waiting:
            keys = list(holder) if isinstance(holder, dict) else range(len(holder))
            slots += [(holder, key) for key in keys if key not in ("kind", "alt", "size")]
            waiting += [holder[key] for key in keys if isinstance(holder[key], dict | list)]
        if slots:
            (holder, key), (other, other_key) = chance.choice(slots), chance.choice(slots)
            alike = [one for one in ODD if isinstance(one, type(holder[key]))] or ODD
            doubled = holder[key] * 2 if isinstance(holder[key], list) else None
            holder[key] = copy.deepcopy(
                chance.choice([chance.choice(ODD), *chance.choices(alike, k=2), other[other_key], doubled])
            )
    return dump_yaml(figure)


def test_any_input_is_drawn_within_the_page_or_refused_with_a_hint():
    chance, drew = random.Random(1), 0
    for block in (mutated(chance) for _ in range(250)):
        try:
            drawing = draw(block, True)
        except BadFigure as error:
            assert error.hint, block
        else:
            drew += 1
            assert etree.fromstring(drawing.svg).get("width") == str(drawing.width)
            assert drawing.width <= 642 and drawing.height <= 860, block
    assert 50 < drew < 200


def test_an_areas_label_stays_inside_it():
    drawing = drawn(
        """kind: graph
size: small
x: {label: Time (s), to: 12, step: 1}
y: {label: Velocity (m/s), to: 10, step: 2}
lines: [{points: [[0, 0], [4, 8], [10, 8], [12, 0]]}]
answer: {areas: [{points: [[10, 0], [10, 8], [12, 0]], label: 8 m}]}""",
        answers=True,
    )
    edge = min(one.real for one in lines(drawing, "1.4")[-1])
    assert places(drawing)["8 m"].real - lettering.width("8 m", True) / 2 > edge
