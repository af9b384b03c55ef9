"""Compares two versions of a file, in the words that a reader sees."""

import re
from difflib import SequenceMatcher
from itertools import zip_longest

from markupsafe import Markup

from onetask.project.content import Content
from onetask.typeset.lint import figures_in

Passage = list[tuple[str, str]]  # A passage that changed, as stretches of words that are "same", "del" or "ins".

_BLOCK_END = re.compile(r"</(?:p|li|tr|h\d|pre|dd)>|<br>")
_WORD = re.compile(r"[\u2e80-\u9fff\u0e00-\u0eff]|\w+|\s+|.")  # Scripts that have no spaces go letter by letter.
_MAX_COMPARED_CHARACTERS = 20_000  # The time to compare word by word grows with the square of the length.


def diff_html(old_html: str, new_html: str) -> list[Passage]:
    old, new, passages = _paragraphs(old_html), _paragraphs(new_html), []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        removed, added = old[old_start:old_end], new[new_start:new_end]
        if len(removed) != len(added):
            passages.append(_diff_words("\n".join(removed), "\n".join(added)))
        elif kind != "equal":
            passages += map(_diff_words, removed, added)
    return passages


def diff_figures(old: Content, new: Content) -> list[Passage]:
    """List the changes to the data of figures, which no words show."""
    before, after = list(figures_in(old)), list(figures_in(new))
    gone, come = [one for one in before if one not in after], [one for one in after if one not in before]
    return [_diff_words(*pair) for pair in zip_longest(gone, come, fillvalue="")]


def _paragraphs(html: str) -> list[str]:
    """Split HTML into the plain text of its paragraphs, list items, table rows and lines of code."""
    with_cells = re.sub(r"</(?:t[dh]|dt)>", " · ", str(html))
    with_lines = re.sub(r"(?s)<pre.*?</pre>", lambda block: block[0].replace("\n", "<br>"), with_cells)
    return [text for piece in _BLOCK_END.split(with_lines) if (text := Markup(piece).striptags().strip(" ·"))]


def _diff_words(old: str, new: str) -> Passage:
    """Mark the words that changed. If under half are the same, those only get in the way, so all are marked."""
    stretches = [("del", old), ("same", "\n" if old and new else ""), ("ins", new)]
    if len(old) + len(new) <= _MAX_COMPARED_CHARACTERS:
        old_words, new_words = _WORD.findall(old), _WORD.findall(new)
        matcher = SequenceMatcher(str.isspace, old_words, new_words, autojunk=False)
        if matcher.ratio() >= 0.5:
            stretches = []
            for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
                removed, added = "".join(old_words[old_start:old_end]), "".join(new_words[new_start:new_end])
                stretches += [("same", removed)] if kind == "equal" else [("del", removed), ("ins", added)]
    return [(kind, text) for kind, text in stretches if text]
