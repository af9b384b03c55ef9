"""A work's language, and text that runs from right to left."""

from __future__ import annotations

import regex
from markupsafe import Markup

RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LANGUAGES = {"ar", "ckb", "dv", "fa", "he", "prs", "ps", "sd", "syr", "ug", "ur", "yi"}
# Sums in Arabic-Indic digits are written from right to left, so they are left alone.
_SUM = regex.compile(
    r"""(?sx)
    (?: <(pre|code)\b.*?</\1> | <[^>]*> | &\#?\w+; ) (*SKIP)(*FAIL)
    | (?<![A-Za-z\d]) (?&term) (?: [ ]* (?&sign) [ ]* (?&term) )+
    | (?<!\w) [-\u2212] (?&number)
    (?(DEFINE)
      (?P<number> [0-9\u06f0-\u06f9]++ (?: [.,] [0-9\u06f0-\u06f9]++ )? %? )
      (?P<sign> [-+*/=^\u00d7\u00f7\u2212\u2260\u2264\u2265] | &lt; | &gt; )
      (?P<term> (?: (?<!\w) [-\u2212] )?
        (?: (?&number) [A-Za-z]? | [A-Za-z] | _{2,} | \? | \( (?&term) (?: [ ]* (?&sign) [ ]* (?&term) )* \) )
        (?![A-Za-z]) )
    )"""
)


def language_of(tag: object, sample: object = "") -> tuple[str, bool]:
    """A tag that is safe to state, and whether its script runs from right to left. With no tag, the sample tells."""
    plain = str(tag).strip().replace("_", "-")
    if not regex.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}", plain):
        return ("und", True) if RIGHT_TO_LEFT.match(str(sample)) else ("en", False)
    first, *parts = plain.lower().split("-")
    return plain, bool({"arab", "hebr"} & {*parts}) or (first in _LANGUAGES and "latn" not in parts)


def sums_left_to_right(html: str) -> Markup:
    """Else 8 - 3 would be shown as 3 - 8. For HTML in which all text is escaped."""
    return Markup(_SUM.sub(r'<span dir="ltr">\g<0></span>', html))
