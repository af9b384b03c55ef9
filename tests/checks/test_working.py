"""A numeric question's working, which the check `questions` works out."""
# ruff: noqa: RUF001

import subprocess
import sys

import pytest
import yaml

from onetask.checks import Check, file_problems
from onetask.project.content import Content
from onetask.typeset.questions import read_question

AXES = "kind: graph\nalt: A.\nx: {label: Time (s), to: 10}\ny: {label: Velocity / m/s, to: 100}\n"
VAN = AXES + "lines: [{points: [[0, 18], [4, 18], [10, 3]]}]"
TWO = AXES + "lines: [{points: [[0, 10], [2, 0]], label: A}, {points: [[0, 20], [4, 0]], label: B}]"
CURVE = AXES + "curves: [{formula: x^2}]"
BARS = "kind: bar_chart\nalt: A.\ncategories: [Walk, Bus, Car]\ny: {label: Pupils}\nvalues: [12, 8, 4]"
DOTS = "kind: dot_plot\nalt: A.\nlabel: Length (cm)\nto: 6\nvalues: [1, 1, 2, 6]"


def numeric(working, value, unit=None, figure=None, **more):
    text = f"Find it.\n\n```figure\n{figure}\n```" if figure else "Find it."
    return {"kind": "numeric", "question": text, "working": working, "value": value, "unit": unit, **more}


def problems(question):
    content = Content("a.yaml", yaml.safe_dump({"all": [question]}).encode())
    return file_problems(content, None, [Check("questions", "all")], lambda path: True, lambda path: None, False)


RIGHT = [
    ("(3 m/s - 18 m/s) / 6 s", -2.5, "m/s²"),
    ("a = (3 − 18) ÷ 6 = −2.5", -2.5, "m/s²"),
    ("sqrt((5 m/s)^2 + 2 * 2 m/s² * 36 m)", 13, "m s⁻¹"),
    ("½ × 4 s × 7 m/s + 6 s × 7 m/s", 56, "metres"),
    ("12 m / 4 s", 3, "ms-1"),
    ("2 km / 30 min", 4, "km/h"),
    ("2.5 km * 1000", 2500, "m"),
    ("6e8 m / 3 × 10^8 m/s", 2, "s"),
    ("2 kg * 9.8 N/kg", 19.6, "N"),
    ("12 V / 4 Ω", 3, "A"),
    ("2 kg * 4200 J/(kg °C) * (80 °C - 20 °C)", 504, "kJ"),
    ("2 kg * 4200 J/kg°C * 60 °C", 504000, "J"),
    ("25 °C + 273", 298, "K"),
    ("100 °C", 212, "°F"),
    ("15 °C - 22 °C", -7, "°C"),
    ("6 beads / 20 beads * 500 beads", 150, "beads"),
    ("6 bags * 500 g", 3, "kg"),
    ("3 cups + 4 points", 7, None),
    ("120 km / 2 Stunden", 60, "km/h"),
    ("30% of 1,200", 360, None),
    ("6 / 20", 30, "%"),
    ("6 / 20 * 100", 30, "%"),
    ("45% - 30%", 15, "%"),
    ("£3 + 50p", 3.5, None),
    ("$2.50 * 4", 10, None),
    ("2,5 * 3", 7.5, None),
    ("3 m * 4 m", 12, None),
    ("1 m + 50 cm", 1.5, None),
    ("ceil(130 / 40)", 4, "buses"),
    ("floor(2 m / 30 cm)", 6, None),
    ("round(2.5)", 3, None),
    ("round(2 m / 3 s, 2)", 0.67, "m/s"),
    ("10 N * sin(30°)", 5, "N"),
    ("8cos(pi/3)", 4, None),
    ("atan(3 m / 3 m)", 45, "°"),
    ("180° - 65° - 40°", 75, "degrees"),
    ("pi * (3 cm)^2", 28.3, "cm²"),
    ("2(3 + 4) cm", 14, "cm"),
    ("mean(3, 4, 8)", 5, None),
    (7, 7, None),
    ("slope(4, 10)", -2.5, "m/s²", VAN),
    ("area(0,10)", 135, "m", VAN),
    ("area(0 s, 4 s) + 63", 135, "m", VAN),
    ("(y(10) - y(4)) / 6", -2.5, "m/s²", VAN),
    ("y(6 s)", 13, "m/s", VAN),
    ("x(8 m/s)", 8, "s", VAN),
    ('area(0, 4, "B") - area(0, 2, "A")', 30, "m", TWO),
    ("area(0, 3)", 9, "m", CURVE),
    ('bar("Walk") - bar("Bus")', 4, "pupils", BARS),
    ("sum(values)", 24, None, BARS),
    ("mean(values)", 25, "mm", DOTS),
    ("median(values)", 1.5, "cm", DOTS),
    ("max(values) - min(values)", 5, "cm", DOTS),
    ("count(values)", 4, None, DOTS),
]


@pytest.mark.parametrize("case", RIGHT, ids=lambda case: str(case[0]))
def test_a_working_passes_with_its_answer_and_with_no_other(case):
    working, value, *rest = case
    assert problems(numeric(*case)) == []
    assert "but the answer is" in problems(numeric(working, value + 2, *rest))[0].message


@pytest.mark.parametrize(
    ("question", "complaint"),
    [
        (numeric("(3 m/s - 18 m/s) / 10 s", -2.5, "m/s²"), "comes to -1.5 m/s², but the answer is -2.5 m/s²"),
        (numeric("2 km / 4 min", 0.5, "km/h"), "comes to 30 km/h"),
        (numeric("150 + 4", 150), "comes to 154"),
        (numeric("18 m / 6 s", 3, "m/s²"), "gives m/s, which does not fit the unit m/s²"),
        (numeric("slope(4, 10)", -2.5, "m/s", VAN), "gives m/s², which does not fit the unit m/s"),
        (numeric("3 m + 4 s", 7, "m"), "units do not fit"),
        (numeric("9^9^9", 1), "too large"),
        (numeric("(9 min)^9^9^9", 1, "s"), "too large"),
        (numeric("1 / 0", 1), "divides by zero"),
        (numeric("(v - u) / t", 1), "cannot be worked out"),
        (numeric("sqrt(-4)", 2), "cannot be worked out"),
        (numeric("__import__('os').getcwd()", 1), "cannot be worked out"),
        (numeric("'a' * 9", 1), "cannot be worked out"),
        (numeric("1+" * 200 + "1", 201), "more than 300 characters"),
        (numeric("y(3)", 1), "reads a graph, and the question has 0"),
        (numeric("y(11)", 1, None, VAN), "reads the graph at 11"),
        (numeric("y(1)", 5, None, TWO), "does not name one line"),
        (numeric('bar("Tram")', 1, None, BARS), "reads the bar 'Tram', which is not drawn"),
    ],
)
def test_a_wrong_working_is_reported_and_the_question_can_still_be_read(question, complaint):
    (problem,) = problems(question)
    assert complaint in problem.message
    assert problem.hint
    assert float(read_question(question).value) == question["value"]


def test_a_result_may_be_within_the_tolerance_or_rounded_as_asked():
    assert problems(numeric("9.81 * 10", 100, tolerance="2%")) == []
    assert problems(numeric("1523", 1500, question="Give it to 2 significant figures.")) == []


def test_pint_is_not_imported_for_a_working_without_units():
    code = (
        "import sys; from onetask.checks.working import check_working; from onetask.typeset.questions import *\n"
        f"check_working('30% * 10', read_question({numeric('', 3, 'm')})); sys.exit('pint' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
