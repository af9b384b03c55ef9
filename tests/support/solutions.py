"""Right answers to the briefs of suites/skill.yaml, by which its hidden examples are checked."""

import calendar
import re
from datetime import date


def _match(pattern, text):
    if not (found := re.fullmatch(pattern, text, re.A)):
        raise ValueError(text)
    return found


def seconds(text):
    parts = _match(r" *(?=\d)" + "".join(rf"(?:(\d+){unit} *)?" for unit in "dhms"), text).groups()
    return sum(int(part or 0) * size for part, size in zip(parts, (86400, 3600, 60, 1), strict=True))


def shares(cents, weights):
    if min(weights) < 0 or not any(weights):
        raise ValueError(weights)
    parts = [divmod(abs(cents) * weight, sum(weights)) for weight in weights]
    lucky = sorted(range(len(parts)), key=lambda n: -parts[n][1])[: abs(cents) - sum(whole for whole, _ in parts)]
    return [(whole + (n in lucky)) * (-1 if cents < 0 else 1) for n, (whole, _) in enumerate(parts)]


def add_months(day, months):
    start = date(*map(int, _match(r"(\d{4})-(\d\d)-(\d\d)", day).groups()))
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    last, is_last = (
        calendar.monthrange(year, month + 1)[1],
        start.day == calendar.monthrange(start.year, start.month)[1],
    )
    return date(year, month + 1, last if is_last else min(start.day, last)).isoformat()


def pages(text, last):
    found = []
    for part in text.split(","):
        low, dash, high = _match(r"(?=.*\d) *(\d*) *(?:(-) *(\d*) *)?", part).groups()
        low, high = int(low or 1), int((high or last) if dash else low)
        if not (1 <= low <= last and 1 <= high <= last):
            raise ValueError(part)
        found += range(low, high + 1) if low <= high else range(low, high - 1, -1)
    return list(dict.fromkeys(found))


def compare(a, b):
    def key(text):
        number, word = r"(0|[1-9]\d*)", r"[A-Za-z\d-]+"
        *core, early = _match(
            rf"{number}\.{number}\.{number}(?:-({word}(?:\.{word})*))?(?:\+{word}(?:\.{word})*)?", text
        ).groups()
        marks = (
            [(0, int(_match(number, one)[0])) if one.isdigit() else (1, one) for one in early.split(".")]
            if early
            else []
        )
        return list(map(int, core)), not early, marks

    return (key(a) > key(b)) - (key(a) < key(b))


def wrap(text, width):
    if width < 1:
        raise ValueError(width)
    lines = []
    for paragraph in re.split(r"\n\s*\n", text.strip()):
        lines += [""] * bool(lines)
        for word in paragraph.split():
            if lines and lines[-1] and len(lines[-1]) + 1 + len(word) <= width:
                lines[-1] += f" {word}"
            else:
                lines += [word[start : start + width] for start in range(0, len(word), width)]
    return lines


def from_roman(text):
    _match("[IVXLCDM]+|[ivxlcdm]+", text)
    letters = _match("M{0,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})", text.upper())[0]
    values = [(1, 5, 10, 50, 100, 500, 1000)["IVXLCDM".index(one)] for one in letters]
    return sum(-one if one < after else one for one, after in zip(values, [*values[1:], 0], strict=True))


def free(busy, start, end, least):
    if any(to < since for since, to in busy):
        raise ValueError(busy)
    spans = []
    for since, to in [*sorted(one for one in busy if one[0] < one[1]), (end, end)]:
        spans, start = [*spans, [start, min(since, end)]], max(start, to)
    return [[since, to] for since, to in spans if to > since and to - since >= least]
