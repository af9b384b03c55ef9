"""Finds backslashes that were escaped too seldom or too often in JSON or YAML."""

from __future__ import annotations

import re

# What a parser makes of a backslash and the first letter of a LaTeX command.
_LETTERS = str.maketrans("\a\b\t\n\v\f\r\x1b", "abtnvfre")
# The rest of a command, where that is no word. A line of code may still begin with `eq =`.
_NO_WORD = r"""
    [\a\b\v\f\x1b] [A-Za-z]+
    | \t (?: ext[a-z]* | frac | ag | binom ) (?=\{)
    | (?: \r (?: ight[a-z]* | ho | angle | brace | brack | ceil | floor | [vV]ert | m | ef | ule | aisebox )
        | \t (?: imes | heta | ilde | herefore | riangle[a-z]* | ext (?: bf | it | rm | degree | backslash | style ) )
        | \n (?: abla | otin | leq | geq | cong | subseteq | earrow | ewcommand | ewpage | oindent | onumber )
        | \n (?: eq | ewline ) (?! [ ]*[-+*/:]?= | \.[ ]?\w )
      ) (?![A-Za-z])
"""
# These could as well be a word after a real tab or line break, so what stands around them decides.
_WORD = r"""
    (?: \t (?: o | an | anh | au | op | ext | frac | iny )
      | \n (?: e | u | i | eg | eq | ot | mid | sim | less | gtr | exists | parallel )
    ) (?![A-Za-z])
"""
_LOST = re.compile(
    rf"""(?x) {_NO_WORD}
    | (?: (?<=\S[ ]) (?= \t | \nu\b ) | (?<=[(={{^+]) (?=\t) ) {_WORD} (?!\))  # find \tan x
    | \A {_WORD} (?! [ ]*= | \) )
    | (?: (?<=\b[A-Za-z][ ]) | (?<=[\d)}}][ ]) ) {_WORD} (?=[ ][^=])  # x \ne 0
    | (?: (?<=\b[A-Za-z]) | (?<=\b\d) ) (?: \ne | \to | \tan ) (?=[\d(\\^])  # x\to0
    """
)
_IN_MATHS = re.compile(rf"(?x) {_WORD} (?!\))")
_MATHS = re.compile(r"(?<![$\w])\$(?![ $])[^$]{1,200}(?<![\s$])\$(?![$\w{(])|\\\([^$]{1,200}?\\\)")

_QUOTED = re.compile(r"""(?<!`)`[^`]+`(?!`)|"[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w)""")
_ESCAPED_BREAK = re.compile(
    r"""(?x)
    \S (?:\\r)?\\n (?:\\r)?\\n [^\s,.?)\\]            # between paragraphs
    | \S \\n (?: [-*>][ ] | \#+[ ] | \d+[.)][ ] | [A-Ea-e]\)[ ] | \| | ``` | [ ]{2,}\S )  # before a block, or an indent
    | (?: \w\w[.?!:] | [\u3002\uff01\uff1f\uff1a] ) \\n [^\sa-z,.?)\\]  # between sentences
    | (?: [^\s\\] \\n (?![a-z]) \w [^\\ ]*+ [ ] [^\\]*? ){2} \\n  # between verses
    """
)


def lost_command(text: str) -> str | None:
    r"""Returns a LaTeX command such as `\times` whose backslash was read as an escape, if the text holds one."""
    found = _LOST.search(text) or next(filter(None, map(_IN_MATHS.search, _MATHS.findall(text))), None)
    return "\\" + found[0].translate(_LETTERS) if found else None


def is_double_escaped(text: str) -> bool:
    r"""Whether the text has a backslash and an `n` where its line breaks belong.

    A `\n` in quotes or in inline code, or one that stands as a word of its own, is only being mentioned.
    """
    if text.count("\\n") <= text.strip().count("\n") or (text.isascii() and " " not in text):
        return False
    prose = re.sub(r"(?ms)^ *```[^\n\\]*\n.*?^ *```|^(?: {4}|\t)[^\n]*", "", text)
    return bool(_ESCAPED_BREAK.search(_QUOTED.sub("_", prose)))
