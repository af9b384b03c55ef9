"""What changed between two versions, in the words that a reader sees and not in the file's syntax."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from markupsafe import Markup

from onetask.project.content import Content
from onetask.views import Reader

Change = list[tuple[str, str]]  # a passage, as stretches of words that are `same`, `del` or `ins`

_BLOCK_END = re.compile(r"</(?:p|li|tr|h\d|pre|dd)>|<br>")
_WORD = re.compile(r"[\u2e80-\u9fff\u0e00-\u0eff]|\w+|\s+|.")  # scripts that have no spaces go letter by letter
_MOST_COMPARED = 20_000  # characters; comparing word by word takes time by the square


def changes(reader: Reader, old: Content, new: Content) -> list[Change]:
    """A change that the file's view does not show is looked for in its plain form."""
    return _between(reader.html(old), reader.html(new)) or _between(reader.plainly(old), reader.plainly(new))


def _between(old_html: str, new_html: str) -> list[Change]:
    old, new, found = _passages(old_html), _passages(new_html), []
    for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind != "equal":
            pairs = (
                zip(old[a:b], new[c:d], strict=True) if b - a == d - c else [("\n".join(old[a:b]), "\n".join(new[c:d]))]
            )
            found += [_marked(*pair) for pair in pairs]
    return found


def _passages(html: str) -> list[str]:
    spaced = re.sub(r"</(?:t[dh]|dt)>", " · ", str(html))
    lined = re.sub(r"(?s)<pre.*?</pre>", lambda block: block[0].replace("\n", "<br>"), spaced)
    return [text for piece in _BLOCK_END.split(lined) if (text := Markup(piece).striptags().strip(" ·"))]


def _marked(old: str, new: str) -> Change:
    if len(old) + len(new) <= _MOST_COMPARED:
        before, after = _WORD.findall(old), _WORD.findall(new)
        matcher = SequenceMatcher(str.isspace, before, after, autojunk=False)
        if matcher.ratio() >= 0.5:  # below that, the few words in common only get in the way
            stretches = []
            for kind, a, b, c, d in matcher.get_opcodes():
                gone, come = "".join(before[a:b]), "".join(after[c:d])
                stretches += [("same", gone)] if kind == "equal" else [("del", gone), ("ins", come)]
            return [one for one in stretches if one[1]]
    return [one for one in (("del", old), ("same", "\n" * bool(old and new)), ("ins", new)) if one[1]]
