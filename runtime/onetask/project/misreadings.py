"""Finds text that YAML or JSON reads differently from what its writer meant, such as a lost backslash.

The patterns are compiled on first use, since most commands never need them.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from onetask.errors import BadInput, Problem
from onetask.project.content import Content
from onetask.project.source import Scalar, Source

# What a parser makes of a backslash and the letter after it.
_LETTERS = str.maketrans("\a\b\t\n\v\f\r\x1b", "abtnvfre")
# What is left of the LaTeX commands that begin with n: those that are no word, and those that could open a line.
_N_NO_WORD = "abla|otin|leq|geq|cong|subseteq|earrow|leftarrow|rightarrow|ewcommand|ewpage|oindent|onumber"
_N_WORD = "e|u|i|eg|eq|ot|mid|sim|less|gtr|exists|parallel|ewline"
_T_WORD = "o|an|anh|au|op|ext|frac|binom|ag|iny"
_LOST = rf"""(?x) (?=[\a-\r\x1b]) (?:
    [\a\b\v\f\r\x1b] (?: [a-z]+ | Vert )
    | \t (?: ext[a-z]* | frac | ag | binom ) (?=\{{)
    | \t (?: imes | heta | ilde | herefore | riangle[a-z]* | ext (?: bf | it | rm | degree | celsius ) ) (?![a-z])
    | \n (?: {_N_NO_WORD} | (?: eq | ewline ) (?! [ ]*[-+*/:]?= | \.[ ]?\w | \n | \Z ) ) (?![A-Za-z])
    | \A (?: \n (?:{_N_WORD}) | \t (?:{_T_WORD}) ) (?! [A-Za-z)] | [ ]*= )
    )"""
# The rest are looked for once the tabs that indent a line, or that part the columns of a table, are set aside.
_LOST_IN_A_LINE = rf"""(?x) (?=[\t\n]) (?:
    (?<![A-Za-z]{{2}}) \t (?:{_T_WORD}) (?![A-Za-z)\t])
    | (?: (?<=\b[A-Za-z]) | (?<=\b[A-Za-z][ ]) | (?<=[\d)}}]) | (?<=[\d)}}][ ]) )  # between two operands
      (?: \n (?: e | mid | sim | parallel ) (?= [ ]?-?[\d(\\] | [ ]-?[A-Za-z]\b ) | \not (?= [ ]?[=<>\\] ) )
    | (?<=\b[C-Z]:) (?: \t[a-z]+ (?=\w*[\t\n][a-z]) | \n[a-z]+ (?=\w*\t[a-z]) )  # a path on Windows
    )"""
_PERHAPS_LOST = rf"""(?x) (?=[\t\n]) (?:
    \t [a-z]+
    | (?<![\n.?!:]) \n (?:{_N_WORD}) (?! [\w).'\u2019] | [ ]*(?:=|\n|\Z) )
    | (?<=\b[C-Z]:) \n [a-z]+
    )"""
_IN_MATHS = rf"(?:\n(?:{_N_WORD})|\t(?:{_T_WORD}))(?![A-Za-z)]|\. )"
_MATHS = r"\$(?<![$\w]\$)(?![ $])[^$]{1,200}(?<![\s$])\$(?![$\w{(])|\\\([^$]{1,200}?\\\)"
_REAL_TABS = r"(?m)^[ \t]+|(?:^[^\t\n]+\t.*\n)+[^\t\n]+\t.*"

# Where a backslash and an n are meant as they stand: in code, quotes, a path on Windows or a LaTeX command.
_MENTION = rf"""(?mx)
    ^[ ]*```[^\n\\]*\n (?s:.*?) ^[ ]*``` | ^(?:[ ]{{4}}|\t).*
    | (?<!`)`[^`]+`(?!`) | "[^"\n]*" | “[^”\n]*” | (?<!\w)'[^'\n]*'(?!\w)
    | \b[A-Z]:\\(?!n[^a-z])\S+ | \\n(?:{_N_NO_WORD}|{_N_WORD})(?![A-Za-z)])
    """
_BREAK = r"(?<=[^\s\\(])(?:(?:\\r)?\\n)++(?=[^\s,.?)]|[ ]{2,}\S)"
# In this pattern, \0 stands for each match of _BREAK.
_PLAINLY_BREAKS = r"""(?x)
    \0 (?: [-*>][ ] | \#+[ ] | \d+[.)][ ] | [A-Ea-e]\)[ ] | \| | ``` | [ ] )  # before a block, or an indent
    | (?: \w\w[.?!:] | [\u3002\uff01\uff1f\uff1a] ) \0  # after a sentence
    | \0 [!-~]*+ [^\0!-~] [^\0]* \0  # around a line of words
    """


def lost_backslash(text: str) -> str | None:
    r"""Returns a LaTeX command or a path, such as `\times`, whose backslash was plainly read as an escape."""
    found = re.search(_LOST, text) or re.search(_LOST_IN_A_LINE, _without_real_tabs(text))
    in_formulas = (re.search(_IN_MATHS, formula) for formula in re.findall(_MATHS, text))
    return _as_typed(found or next(filter(None, in_formulas), None))


def perhaps_lost_backslash(text: str) -> str | None:
    """Returns what could be such a command or path, but could as well be a word after a real tab or line break."""
    return _as_typed(re.search(_PERHAPS_LOST, _without_real_tabs(text)))


def is_double_escaped(text: str) -> bool:
    """True if the text clearly has a backslash and an `n` where its line breaks belong."""
    marked, has_few_lines = _with_breaks_marked(text), text.count("\\n") > text.strip().count("\n")
    is_in_a_heading = re.search(r"(?m)^#+ .*\0", marked)
    return bool(is_in_a_heading or (has_few_lines and re.search(_PLAINLY_BREAKS, marked)))


def is_perhaps_double_escaped(text: str) -> bool:
    """True if a backslash and an `n` join two words. A text about programming may mean that."""
    return "\0" in _with_breaks_marked(text)


def _as_typed(found: re.Match[str] | None) -> str | None:
    return "\\" + found[0].translate(_LETTERS) if found else None


def _without_real_tabs(text: str) -> str:
    return re.sub(_REAL_TABS, lambda found: found[0].replace("\t", " "), text) if "\t" in text else text


def _with_breaks_marked(text: str) -> str:
    """Returns the text with a NUL for each escaped line break, or nothing if it is a single word."""
    if "\\n" not in text or (text.isascii() and " " not in text):
        return ""
    return re.sub(_BREAK, "\0", re.sub(_MENTION, "_", text))


_MAY_BE_MISREAD = r"(?m)[ \t]#|[-:] +(?:[&!]|[>|][-+\d]* *$)|\\[abefnrtv]"
_SENTENCE_END = r"""[.?!\u3002\uff01\uff1f\u061f]["')\u201d]?$"""
_ID = r"\S*\d\S*"
_QUOTE_IT = "Put the whole text in single quotes."


@dataclass(frozen=True)
class Misreading:
    """A place in a YAML file where a value may have lost some of its text."""

    problem: Problem
    is_likely: bool  # text has probably been lost, so the file must not be used; otherwise a warning is enough


def find_misreadings(content: Content) -> list[Misreading]:
    """Returns each place where a value may have lost some of its text. A file that does not parse has none."""
    with suppress(BadInput):
        if (source := _yaml_of(content)) and re.search(_MAY_BE_MISREAD, source.text):
            return [
                Misreading(Problem(content.path, scalar.line, message, hint), is_likely)
                for scalar in source.scalars()
                for message, hint, is_likely in _misreadings_of(scalar, source.text)
            ]
    return []


def _misreadings_of(scalar: Scalar, whole: str) -> Iterator[tuple[str, str, bool]]:
    """Yields a message, a hint and whether the loss is likely, for each way in which this value may be misread."""
    value, after = scalar.value, scalar.after
    if scalar.style == '"':
        if (command := lost_backslash(value)) and command in scalar.typed:
            yield f"{command} loses its first letter between double quotes", _QUOTE_IT, True
    elif scalar.style in (">", "|"):
        if not value:
            yield f"'{scalar.typed.strip()}' alone is read as no text at all", _QUOTE_IT, True
    elif not scalar.style:
        if (mark := re.match(r"!(?= |$)|&(\S+)", scalar.typed)) and not (mark[1] and f"*{mark[1]}" in whole):
            yield f"'{mark[0]}' is left out, since YAML takes it for a mark of its own", _QUOTE_IT, True
        if scalar.is_text and not after and re.match(r"\s+#\d", scalar.next_row):
            is_unfinished = not re.search(_SENTENCE_END, value)
            yield f"'{scalar.next_row.strip()}' is left out, as a comment", _QUOTE_IT, is_unfinished
        if (scalar.is_text or not value) and re.match(" #", after) and scalar.where[-1:] != ("id",):
            yield from _cut_at_hash(value, after.strip())


def _cut_at_hash(kept: str, cut: str) -> Iterator[tuple[str, str, bool]]:
    """Judges a # that follows unquoted text and one space. After an id or a whole sentence, it is a real comment."""
    ends_there, ends_later = re.search(_SENTENCE_END, kept), re.search(_SENTENCE_END, cut)
    is_spaced = cut.startswith("# ")
    if (ends_there or not kept or re.fullmatch(_ID, kept)) and is_spaced and not cut.endswith("?"):
        return
    goes_on = bool(ends_later) and not (is_spaced and cut[2:3].isupper())
    is_likely = bool(kept) and not ends_there and not re.fullmatch(_ID, kept) and (goes_on or cut == "#")
    yield f"'{cut}' is left out, as a comment", f"{_QUOTE_IT} If it is a comment, put two spaces before it.", is_likely


class _TypedNumber(float):
    """A number that prints as it was typed."""

    typed: str

    def __str__(self) -> str:
        return self.typed


def data_for_display(content: Content) -> Any:
    """Returns the file's data for showing: a number that was typed as 1.10 prints so, and not as 1.1."""

    def spell(value: Any, typed: str, schema: Any) -> Any:
        if isinstance(value, float):
            value = _TypedNumber(value)
            value.typed = typed
        return value

    return _map_non_text(content, None, spell) if re.search(r"\.\d*0\b|\de[-+]", content.text or "") else content.data


def data_for_editing(content: Content, schema: Any) -> Any:
    """Returns the file's data for editing: where the schema wants text, 1.10 or true is the text that was typed."""

    def as_text(value: Any, typed: str, schema: Any) -> Any:
        return typed if typed and schema.get("type") == "string" else value

    return _map_non_text(content, schema, as_text)


def _map_non_text(content: Content, schema: Any, change: Callable[[Any, str, Any], Any]) -> Any:
    """Applies `change` to each value that is no text, with what was typed for it and with its schema."""
    data, source = content.data, _yaml_of(content)
    typed = {scalar.where: scalar.value for scalar in source.scalars() if not scalar.is_text} if source else {}

    def walk(value: Any, where: tuple[str | int, ...], schema: Any) -> Any:
        schema = schema if isinstance(schema, dict) else {}
        if isinstance(value, dict):
            return {key: walk(one, (*where, key), schema.get("properties", {}).get(key)) for key, one in value.items()}
        if isinstance(value, list):
            return [walk(one, (*where, index), schema.get("items")) for index, one in enumerate(value)]
        return change(value, typed[where], schema) if where in typed and not isinstance(value, str) else value

    return walk(data, (), schema)


def _yaml_of(content: Content) -> Source | None:
    """Returns the YAML that the file's data was read from, and raises BadInput if that could not be read."""
    if not content.path.endswith((".yaml", ".yml", ".md")) or not content.data:
        return None
    source = Source(content.path, content.text or "")
    if not content.path.endswith(".md"):
        return source
    return source.split()[0] if content.data.keys() - {"body"} else None
