"""Finds backslashes that were escaped too seldom or too often in JSON or YAML."""

from __future__ import annotations

import re

# What a parser makes of a backslash and the letter after it.
_LETTERS = str.maketrans("\a\b\t\n\v\f\r\x1b", "abtnvfre")
# What is left of the LaTeX commands that begin with n: those that are no word, and those that could open a line.
_N_NO_WORD = "abla|otin|leq|geq|cong|subseteq|earrow|leftarrow|rightarrow|ewcommand|ewpage|oindent|onumber"
_N_WORD = "e|u|i|eg|eq|ot|mid|sim|less|gtr|exists|parallel|ewline"
_T_WORD = "o|an|anh|au|op|ext|frac|binom|ag|iny"
_LOST = re.compile(
    rf"""(?x) [\a\b\v\f\r\x1b] (?: [a-z]+ | Vert )
    | \t (?: ext[a-z]* | frac | ag | binom ) (?=\{{)
    | \t (?: imes | heta | ilde | herefore | riangle[a-z]* | ext (?: bf | it | rm | degree | celsius ) ) (?![a-z])
    | \n (?: {_N_NO_WORD} | (?: eq | ewline ) (?! [ ]*[-+*/:]?= | \.[ ]?\w | \n | \Z ) ) (?![A-Za-z])
    | \A (?: \n (?:{_N_WORD}) | \t (?:{_T_WORD}) ) (?! [A-Za-z)] | [ ]*= )
    """
)
# The rest are looked for once the tabs that indent a line, or that part the columns of a table, are set aside.
_LOST_IN_A_LINE = re.compile(
    rf"""(?x) (?<![A-Za-z]{{2}}) \t (?:{_T_WORD}) (?![A-Za-z)\t])
    | (?: (?<=\b[A-Za-z]) | (?<=\b[A-Za-z][ ]) | (?<=[\d)}}]) | (?<=[\d)}}][ ]) )  # between two operands
      (?: \n (?: e | mid | sim | parallel ) (?= [ ]?-?[\d(\\] | [ ]-?[A-Za-z]\b ) | \not (?= [ ]?[=<>\\] ) )
    | (?<=\b[C-Z]:) (?: \t[a-z]+ (?=\w*[\t\n][a-z]) | \n[a-z]+ (?=\w*\t[a-z]) )  # a path on Windows
    """
)
_PERHAPS_LOST = re.compile(
    rf"""(?x) \t [a-z]+
    | (?<![\n.?!:]) \n (?:{_N_WORD}) (?! [\w).'\u2019] | [ ]*(?:=|\n|\Z) )
    | (?<=\b[C-Z]:) \n [a-z]+
    """
)
_IN_MATHS = re.compile(rf"(?:\n(?:{_N_WORD})|\t(?:{_T_WORD}))(?![A-Za-z)]|\. )")
_MATHS = re.compile(r"(?<![$\w])\$(?![ $])[^$]{1,200}(?<![\s$])\$(?![$\w{(])|\\\([^$]{1,200}?\\\)")
_REAL_TABS = re.compile(r"(?m)^[ \t]+|(?:^[^\t\n]+\t.*\n)+[^\t\n]+\t.*")

# Where a backslash and an n are meant as they stand: in code, quotes, a path on Windows or a LaTeX command.
_MENTION = re.compile(
    rf"""(?mx) ^[ ]*```[^\n\\]*\n (?s:.*?) ^[ ]*``` | ^(?:[ ]{{4}}|\t).*
    | (?<!`)`[^`]+`(?!`) | "[^"\n]*" | “[^”\n]*” | (?<!\w)'[^'\n]*'(?!\w)
    | \b[A-Z]:\\(?!n[^a-z])\S+ | \\n(?:{_N_NO_WORD}|{_N_WORD})(?![A-Za-z)])
    """
)
_BREAK = re.compile(r"(?<=[^\s\\(])(?:(?:\\r)?\\n)++(?=[^\s,.?)]|[ ]{2,}\S)")
_PLAINLY_BREAKS = re.compile(  # \0 stands for each match of _BREAK
    r"""(?x) \0 (?: [-*>][ ] | \#+[ ] | \d+[.)][ ] | [A-Ea-e]\)[ ] | \| | ``` | [ ] )  # before a block, or an indent
    | (?: \w\w[.?!:] | [\u3002\uff01\uff1f\uff1a] ) \0  # after a sentence
    | \0 [!-~]*+ [^\0!-~] [^\0]* \0  # around a line of words
    """
)


def lost_backslash(text: str) -> str | None:
    r"""Returns a LaTeX command or a path, such as `\times`, whose backslash was plainly read as an escape."""
    found = _LOST.search(text) or _LOST_IN_A_LINE.search(_without_real_tabs(text))
    return _as_typed(found or next(filter(None, map(_IN_MATHS.search, _MATHS.findall(text))), None))


def perhaps_lost_backslash(text: str) -> str | None:
    """Returns what could be such a command or path, but could as well be a word after a real tab or line break."""
    return _as_typed(_PERHAPS_LOST.search(_without_real_tabs(text)))


def is_double_escaped(text: str) -> bool:
    """Whether the text plainly has a backslash and an `n` where its line breaks belong."""
    marked, has_few_lines = _with_breaks_marked(text), text.count("\\n") > text.strip().count("\n")
    is_in_a_heading = re.search(r"(?m)^#+ .*\0", marked)
    return bool(is_in_a_heading or (has_few_lines and _PLAINLY_BREAKS.search(marked)))


def is_perhaps_double_escaped(text: str) -> bool:
    """Whether a backslash and an `n` join two words, which a text about programming may mean."""
    return "\0" in _with_breaks_marked(text)


def _as_typed(found: re.Match[str] | None) -> str | None:
    return "\\" + found[0].translate(_LETTERS) if found else None


def _without_real_tabs(text: str) -> str:
    return _REAL_TABS.sub(lambda found: found[0].replace("\t", " "), text)


def _with_breaks_marked(text: str) -> str:
    """Returns the text with a NUL for each escaped line break, or nothing if it is a single word."""
    if "\\n" not in text or (text.isascii() and " " not in text):
        return ""
    return _BREAK.sub("\0", _MENTION.sub("_", text))
