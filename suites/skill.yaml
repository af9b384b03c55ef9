# The briefs, their hidden examples and the skill are model-authored.
description: Does a skill on reading a spec closely make an agent's small functions more often right?

agent: skill/coder.md
arms:
  without: {skills: []}
  with: {skills: [skill/from-the-spec]}

task: Write this function in solution.py, with the standard library alone.
delivers: solution.py
assertions:
  - {name: it can be imported, run: python3 -c "import solution", gate: true}
  - {name: the hidden examples, run: python3 check.py, with: [skill/check.py, skill/examples.json], weight: 6}
  - {name: no eval or bare except, file: solution.py, forbid: ['\beval\(', 'except\s*:']}
  - rubric:
      readable:
        description: A colleague could check it against the brief in a minute. Whether it is right is tested elsewhere.
        anchors:
          3: It must be traced by hand.
          6: It is clear, but has unused code or a trick that is not explained.
          9: Each rule of the brief can be pointed to.
limits: {minutes: 5, budget: 0.5}

cases:
  duration: >-
    seconds(text) reads a duration such as "1h30m" or "2d 5s" and returns whole seconds. The units are d, h, m and s,
    in small letters, each at most once and in that order, after a number of the digits 0 to 9. Spaces may stand
    between parts and at either end, and nowhere else. Anything else, and an empty text, raises ValueError.
  shares: >-
    shares(cents, weights) splits a whole number of cents in proportion to a list of whole weights, and returns a list
    that adds up exactly. Each gets its share rounded toward zero, and the cents left over go one each to the largest
    remainders, the earlier first in a tie. A negative amount is split as its opposite is, with the signs changed.
    Amounts may be huge. A negative weight, or no positive one, raises ValueError.
  months: >-
    add_months(day, months) takes a date as "YYYY-MM-DD" and a whole number that may be negative, and returns a date in
    the same form. The last day of a month always gives the last day of a month. Any other day is kept, or becomes the
    month's last if it has no such day. A date that does not exist, or is in any other form, raises ValueError.
  pages: >-
    pages(text, last) reads a list of pages such as "1-3, 7, 9-" and returns their numbers in the order given, each
    once. "9-" runs to the last page and "-2" from the first; "5-3" runs backward. Spaces around numbers and commas are
    allowed. A page outside 1 to last, an empty part, a dash alone or anything else raises ValueError.
  versions: >-
    compare(a, b) returns -1, 0 or 1 as version a comes before, ties with or comes after b, by the precedence of Semantic
    Versioning 2.0.0. A text that is not a valid version by that specification raises ValueError.
  wrap: >-
    wrap(text, width) returns a list of lines, each filled with as many words as fit, with one space between. A word
    longer than the width starts a new line and is cut into pieces of that width, and later words may join its last
    piece. Hyphens are letters like any other. One or more blank lines between words give one empty line. There is no
    empty line at either end, and a text with no words gives []. A width under 1 raises ValueError.
  roman: >-
    from_roman(text) returns the value of a Roman numeral from 1 to 3999, in all capitals or all small letters. Only the
    standard form of each number is taken, so not IIII or IC. Anything else, spaces and line ends included, raises
    ValueError.
  gaps: >-
    free(busy, start, end, least) returns the free spans within start to end, as a sorted list of [from, to] lists, that
    are at least `least` long and never empty. busy is a list of [from, to] in any order; they may overlap, touch, or
    reach outside the day, and one of no length blocks nothing. One that ends before it starts raises ValueError.
