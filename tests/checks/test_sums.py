"""The check `sums`, on arithmetic that is written in prose."""
# ruff: noqa: RUF001

import pytest

from onetask.checks import Check, file_problems
from onetask.checks.sums import wrong_sums
from onetask.project.content import Content


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("**2.** ½ × 4 × 8 = @ m.", "16", "18"),
        ("- Total: 16 + 48 + 8 = **@ m**", "72", "70"),
        (r"$a = \frac{v - u}{t} = \frac{3 - 18}{6} = @\,\mathrm{m/s^2}$", "-2.5", "2.5"),
        (r"$$s = \frac{0^2 - 8^{2}}{2 \times (-2)} = @\text{ m}$$", "16", "32"),
        (r"$v = \sqrt{64} = @$", "8", "6"),
        (r"$v^2 - 5^2 = 2 \times 2 \times 36 = @$", "144", "142"),
        ("3² + 4² = @", "25", "14"),
        ("13 ÷ 20 = @%, and so on.", "65", "55"),
        ("9 ÷ 20 = 45%, and 45% of 600 = @.", "270", "280"),
        ("3 + 4 = @ and 7 × 2 = 14", "7", "8"),
        ("So 1,200 × 3 = @ seats.", "3,600", "3,500"),
        ("Also 2,5 · 3 = @", "7,5", "8,5"),
        ("Donc 1 200 + 350 = @", "1 550", "1 450"),
        ("She pays $12.75 + $3.50 = $@.", "16.25", "16.35"),
        ("20 m ÷ 4 s = @ m/s", "5", "6"),
        ("6 ÷ 1/2 = @", "12", "3"),
        ("2½ + 1 1/4 = @", "3¾", "3¼"),
        ("10 ÷ 3 = @", "3.33", "3.43"),
        ("It is 56 (7 x 8 = @).", "56", "54"),
    ],
)
def test_a_sum_is_reported_only_when_it_is_wrong(text, right, wrong):
    assert list(wrong_sums(text.replace("@", right))) == []
    assert len(list(wrong_sums(text.replace("@", wrong)))) == 1


RIGHT_ENOUGH = r"""
2 ÷ 3 = 0.66 or 0.67
130 ÷ 40 = 4 buses
1 ÷ 3 = 0.333...
49 × 21 ≈ 1000
0.67 × 300 = 200
1234 × 2 = 2500
20 ÷ 50 × 100 = 40%
80 + 10% = 88
17 ÷ 5 = 3 r 2
17 ÷ 5 = 3 remainder 2
17 ÷ 5 = 3 2/5
9:45 + 30 = 10:15
9.45 + 0.30 = 10.15 am
0945 + 30 = 1015
On a clock, 10 + 5 = 3.
3/4/2020 = 3 April
1914–1918 = 4 years
90-100 = 4 points
2:3 = 4:6
12 : 4 + 2 = 5
101 + 11 = 1000
In binary, 4 + 2 = 110.
5 + 4 = 2 (mod 7)
3 × 20 = 1 hour
45 + 45 = 1 h 30 min
50 cm + 70 cm = 1.2 m
2 m + 30 cm = 230 cm
60 km/h × 30 min = 30 km
4 × 25 = $1
3 × 2000 = 6 thousand
4 × 5 = 2 tens
3/4 = 15 pupils
1/4 = 90°
10% = 60
2x + 3 = 7
x - 3 + 5 = 9
3 × 4 = 2x + 6
3 × 4 = 2 × ___
3 × 4 = 2 × □
___ + 3 + 4 = 10
2 × 3 = 3 m + 1
f(2 + 1) = 9
sin 30 + 2 = 2.5
$\log_2 8 + 2 = 5$
$\sqrt[3]{8} + 2 = 4$
$2 \times 3^2 = 18\pi / \pi$
$\binom{5}{2} + 2 = 12$
|3 - 5| = 2
3! + 2 = 8
2 × 3 = 3!
Half of 6 + 2 = 5
3 fois 4 + 2 = 14
3 apples + 4 × 2 = 11
3 + 4 = 7 × 2 = 14
3 × 10^8 × 2 = 6 × 10^8
2 × 3 × 4 = 2(3 × 4)
5 − −3 = 8
Sam has "7 × 8 = 54" on his sheet.
A pupil who writes 3 + 4 × 2 = 14 has added first.
0.3 × 0.2 = 0.6 misplaces the point.
7 × 8 = 54. This is wrong.
Is 7 × 8 = 54?
False: 7 × 8 = 54.
1/2 + 1/3 = 2/5
`7 / 2 + 9 = 2`
9^9^9 = 2
Step 2 – 3 + 4 = 7
Question 2 - 3 × 4 = 12
Roll 2 + 3 = 5, 4 + 4 = 8
""".strip().split("\n")


@pytest.mark.parametrize("text", RIGHT_ENOUGH)
def test_what_may_be_right_is_not_reported(text):
    assert list(wrong_sums(text)) == []


def problems(path, text, **settings):
    content = Content(path, text.encode())
    found = file_problems(content, None, [Check("sums", settings)], lambda path: True, lambda path: None, False)
    return [(one.line, one.message) for one in found]


def test_only_the_named_section_is_checked_and_it_may_repeat_an_exercises_sum():
    text = "---\na: b\n---\n## Steps\n\n2 + 2 = 5\n\n3 + 3 = 7\n\n## Answers\n\n1. 2 + 2 = 5\n2. 6 × 7 = 43\n"
    assert problems("a.md", text, section="Answers") == [(13, "says 6 × 7 = 43, but that comes to 42")]


def test_only_the_named_field_is_checked():
    text = "all:\n- ask: 2 + 2 = 5\n  why: 8 - 3 = 6\n"
    assert problems("a.yaml", text, field="all.why") == [(3, "says 8 - 3 = 6, but that comes to 5")]
