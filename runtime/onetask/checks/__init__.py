"""Deterministic checks on a file's text and data. They know no subject: a workflow says what to check."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

import regex

from onetask.errors import BadInput, Problem, suggest
from onetask.project import limits
from onetask.project.content import DATA_ENDINGS, Content, NoSuchField, Selection, flatten, select
from onetask.project.misreadings import find_misreadings
from onetask.project.paths import SAFE_NAME_RULE, is_safe_name
from onetask.schema import Schema, Violation, compile_schema, find_violations, object_schema

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@dataclass(frozen=True)
class ComparedValues:
    """The values that a field is compared with, and where they came from."""

    values: list[Any]
    origin: str


@dataclass(frozen=True)
class _Subject:
    """The part of a file that a check looks at: all of it, or one member of its `each`."""

    content: Content
    part: Selection
    settings: dict[str, Any]
    strict: bool

    @property
    def found(self) -> list[Selection]:
        return flatten(select(self.part, self.settings["field"], self.strict))

    def compared(self, key: str) -> ComparedValues:
        given = self.settings[key]
        if isinstance(given, str):  # '#field' of this same part; other files were looked up beforehand
            return ComparedValues([one.value for one in flatten(select(self.part, given[1:], self.strict))], given[1:])
        if isinstance(given, ComparedValues):
            return given
        return ComparedValues(given if isinstance(given, list) else [given], "")

    def problem(self, at: Selection, message: str, hint: str) -> Problem:
        line = self.content.line(at.where) if at.where else None
        return Problem(self.content.path, line, f"{self.settings['field']} {message}", self.settings.get("hint", hint))


def _parts(content: Content, settings: dict[str, Any], strict: bool) -> list[Selection]:
    """Returns what a check looks at in turn: each member of its `each`, or else the whole of the data."""
    whole = Selection(content.data)
    return flatten(select(whole, settings["each"], strict)) if "each" in settings else [whole]


def comparable(value: object) -> str:
    """Return the form in which two values, such as an answer and an option, are compared."""
    return unicodedata.normalize("NFC", str(value)).strip()


def check_unique(subject: _Subject) -> Iterator[Problem]:
    seen = set()
    for one in subject.found:
        if comparable(one.value) in seen:
            yield subject.problem(one, f"has '{one.value}' more than once", "Make each one different.")
        seen.add(comparable(one.value))


def check_resolve(subject: _Subject) -> Iterator[Problem]:
    among = subject.compared("among")
    known = dict.fromkeys(map(comparable, among.values))
    for one in subject.found:
        if comparable(one.value) not in known:
            message = f"is '{one.value}', which is not among {among.origin or 'those allowed'}"
            yield subject.problem(one, message, suggest(one.value, known))


def check_cover(subject: _Subject) -> Iterator[Problem]:
    wanted, present = subject.compared("all"), {comparable(one.value) for one in subject.found}
    for value in wanted.values:
        if comparable(value) not in present:
            origin = f" of {wanted.origin}" if wanted.origin else ""
            yield subject.problem(subject.part, f"leaves out '{value}'{origin}", "Cover it at least once.")


def check_sum(subject: _Subject) -> Iterator[Problem]:
    found = subject.found
    if (actual := _sum([one.value for one in found])) is None:
        yield subject.problem(found[0], "must hold only numbers", "Write each as a plain number.")
        return
    for key, words, signs in (("equals", "exactly", (0,)), ("min", "at least", (0, 1)), ("max", "at most", (0, -1))):
        if key not in subject.settings or not (bound := subject.compared(key)).values:
            continue
        origin = f" ({bound.origin})" if bound.origin else ""
        if (wanted := _sum(bound.values)) is None:
            yield subject.problem(subject.part, f"is compared with{origin} what is not a number", "Make it a number.")
        elif (actual > wanted) - (actual < wanted) not in signs:
            message = f"adds up to {actual:g}, and must be {words} {wanted:g}{origin}"
            yield subject.problem(found[0] if found else subject.part, message, "Change the numbers.")


def _sum(values: list[Any]) -> float | None:
    are_numbers = all(isinstance(value, int | float) and not isinstance(value, bool) for value in values)
    return round(sum(values), 6) if are_numbers else None


def id_problems(content: Content, selector: str, taken: Collection[str] = ()) -> tuple[list[Selection], list[Problem]]:
    """Returns the items that an entry's `each` selects, and whatever makes their ids unfit to name files.

    `taken` holds the case-folded ids of the same entry's items in other files.
    """
    try:
        items = flatten(select(Selection(content.data), selector))
    except BadInput as error:
        return [], [cause for cause in error.causes if isinstance(cause, Problem)]
    except NoSuchField as error:
        return [], [Problem(content.path, None, f"{error} to list items from", error.hint or "Add the list.")]
    if len(items) + len(taken) > limits.EACH_ITEMS:
        return [], [Problem(content.path, None, f"lists more than {limits.EACH_ITEMS:,} items", "Split the work.")]
    seen, problems = set(taken), []
    for item in items:
        name = item.value.get("id") if isinstance(item.value, dict) else None
        if not isinstance(name, str | int) or isinstance(name, bool):
            message, hint = f"an item of '{selector}' has no id", "Give it one, such as id: a1"
        elif not is_safe_name(str(name)):
            message, hint = f"the id '{str(name)[:80]}' is not safe as a file name", SAFE_NAME_RULE
        elif str(name).casefold() in seen:
            message, hint = f"the id '{name}' is used twice", "Give each item its own; case does not tell them apart."
        else:
            seen.add(str(name).casefold())
            continue
        problems.append((item.where, message, hint))
    return items, [Problem(content.path, content.line(where), message, hint) for where, message, hint in problems[:20]]


_MOST_MATCHES = 5


@cache
def _markdown(inline: bool) -> MarkdownIt:
    from markdown_it import MarkdownIt  # on first use: a run with nothing to do checks nothing

    return MarkdownIt() if inline else MarkdownIt().disable("inline")


def check_sections(content: Content, settings: list[str] | dict[str, list[str]]) -> Iterator[Problem]:
    is_ordered = isinstance(settings, dict)
    wanted = list(map(str, settings["in_order"] if isinstance(settings, dict) else settings))
    present = [heading.text for heading in _headings(content) if heading.level == 2 or not is_ordered]
    missing = [heading for heading in wanted if fold_heading(heading) not in present]
    for heading in missing:
        yield Problem(content.path, None, f"has no section '{heading}'", f"Add the heading: ## {heading}")
    later = iter(present)
    if is_ordered and not missing and not all(fold_heading(heading) in later for heading in wanted):
        yield Problem(content.path, None, "has its sections in another order", f"Order them: {', '.join(wanted)}.")


def section_lines(content: Content, heading: str) -> list[str]:
    """Returns the values of the field of that name, or the lines under that heading which are not empty, indented."""
    with suppress(BadInput):
        if content.path.endswith(DATA_ENDINGS) and isinstance(content.data, dict) and heading in content.data:
            return [f"  {one.value}" for one in Selection(content.data[heading]).members()]
    return [f"  {line}" for line in section(content, heading)[1] if line.strip()]


def section(content: Content, heading: str) -> tuple[int, list[str]]:
    """Returns the number of the first line under a heading, and the lines there. A missing heading has none."""
    headings, lines = _headings(content), content.body.text.split("\n")
    for index, found in enumerate(headings):
        if found.text == fold_heading(heading):
            end = next((later.start for later in headings[index + 1 :] if later.level <= found.level), len(lines))
            return content.body.first_line + found.end, lines[found.end : end]
    return 0, []


class _Heading(NamedTuple):
    text: str  # folded for comparing
    level: int
    start: int  # the index of its first line
    end: int  # the index of the line after it


def _headings(content: Content) -> list[_Heading]:
    tokens = _markdown(inline=False).parse(content.body.text)
    return [
        _Heading(fold_heading(words.content), int(opening.tag[1]), *opening.map)
        for opening, words in pairwise(tokens)
        if opening.type == "heading_open" and opening.map
    ]


def fold_heading(heading: str) -> str:
    """Returns the form in which two headings are compared."""
    return " ".join(unicodedata.normalize("NFKC", heading).strip("*_`: ").casefold().split())


def check_forbid(content: Content, patterns: list[str]) -> Iterator[Problem]:
    for pattern in map(str, patterns):
        try:
            for words, line in islice(find_matches(content, pattern), _MOST_MATCHES):
                yield Problem(content.path, line, f"holds '{words[:60]}', which is forbidden", "Replace it.")
        except BadInput as error:
            yield from (cause for cause in error.causes if isinstance(cause, Problem))


def find_matches(content: Content, pattern: str) -> Iterator[tuple[str, int]]:
    """Yields the text and the line of each match of a pattern."""
    text = content.text or ""
    try:
        for hit in regex.finditer(pattern, text, regex.M, timeout=limits.PATTERN_SECONDS):
            yield hit[0], text.count("\n", 0, hit.start()) + 1
    except (TimeoutError, regex.error) as error:
        message = f"could not be searched for '{pattern}' ({error})"
        raise BadInput(Problem(content.path, None, message, "Mend the pattern.")) from error


def check_length(content: Content, bounds: dict[str, int]) -> Iterator[Problem]:
    words = len(content.body.text.split())
    if words < bounds.get("min", 0):
        yield Problem(content.path, None, f"has {words} words, and needs at least {bounds['min']}", "Add to it.")
    if words > bounds.get("max", words):
        yield Problem(content.path, None, f"has {words} words, and may have at most {bounds['max']}", "Cut it down.")


def may_have_links(content: Content) -> bool:
    return bool(re.search(r"\](\((?!https?://)|:)", content.text or ""))


def check_links(content: Content, exists: Callable[[str], bool], with_pictures: bool) -> Iterator[Problem]:
    for token in _markdown(inline=True).parse(content.body.text) if may_have_links(content) else ():
        for child in token.children or ():
            address = str(child.attrs.get("href") or (with_pictures and child.attrs.get("src")) or "")
            path = unquote(re.split(r"[#?]", address)[0])
            is_local = path and not re.match(r"[a-zA-Z][\w+.-]*:|//", path)
            if is_local and not exists(posixpath.normpath(posixpath.join(posixpath.dirname(content.path), path))):
                line = content.body.first_line + (token.map or [0])[0]
                yield Problem(content.path, line, f"links to '{path}', which does not exist", "Mend it, or remove it.")


def check_exists(content: Content, field: str, exists: Callable[[str], bool]) -> Iterator[Problem]:
    for one in flatten(select(Selection(content.data), field, strict=False)):
        if not exists(str(one.value)):
            message = f"{field} is '{one.value}', and there is no such file"
            yield Problem(content.path, content.line(one.where), message, "Copy its path exactly, or leave it out.")


_UNSEEN = r"[\u00ad\u200b*]*"  # soft breaks, and the marks of bold type
_GAP = r"[\s\u00ad\u200b*]*"  # a PDF's text breaks beside any mark
_DASHES = regex.compile(r"[\p{Pd}\u2212]")
_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}\d]"  # scripts that have no spaces run straight into a code
_PIECE = regex.compile(r"(?P<part>(?<=\d)\.?[a-z]$)|(?P<gap>\s+)|(?P<mark>\W)|\w")


def is_quoted(words: str, text: str) -> bool:
    """True if the words appear whole in the text, whatever their case or kind of dash.

    A.2 is not found in A.21. It is found in its own parts, A.2.1 and A.2b, and in the range A.1-3.
    """
    words, text = _fold(words).strip(), _fold(text)
    if regex.search(rf"(?<!{_LETTER}){_loose_pattern(words)}(?:(?<=\d)[a-z])?(?!{_LETTER})", text):
        return True
    if not (numbered := regex.fullmatch(r"(.*[.-])(\d{1,4})", words)):
        return False
    stem = _loose_pattern(numbered[1])
    ranges = regex.findall(rf"(?<!{_LETTER}){stem}(\d{{1,4}})(?:-| ?- ?{stem})(\d{{1,4}})(?!\d)", text)
    return any(int(first) <= int(numbered[2]) <= int(last) for first, last in ranges)


def _loose_pattern(words: str) -> str:
    def piece(found: regex.Match[str]) -> str:
        if found["part"]:  # 7a is also written 7.A
            return rf"\.?{found[0][-1]}"
        if found["mark"]:
            return f"{_GAP}{regex.escape(found[0])}{_GAP}"
        return _GAP if found["gap"] else found[0] + _UNSEEN

    return _PIECE.sub(piece, words).removesuffix(_UNSEEN)


def _fold(text: str) -> str:
    return _DASHES.sub("-", unicodedata.normalize("NFKC", text)).casefold()


def check_quote(
    content: Content, settings: dict[str, Any], read: Callable[[str], Content | None], strict: bool
) -> Iterator[Problem]:
    """Checks that what a file cites is in its sources, since models invent codes and quotations.

    `settings["in"]` has the sources' paths, and `#field` for values in this same file.
    """
    paths = [path for path in settings["in"] if not path.startswith("#")]
    own = [place[1:] for place in settings["in"] if place.startswith("#")]
    for words, line in list(_cited(content, settings, strict)):
        texts = [str(one.value) for field in own for one in flatten(select(Selection(content.data), field, False))]
        texts += [source.shown_text for path in paths if (source := read(path))]
        if words.strip() and not any(is_quoted(words, text) for text in texts):
            message = f"cites '{words[:80]}', which is not in {' or '.join(paths) or 'any source'}"
            yield Problem(content.path, line, message, settings.get("hint", "Copy it exactly, or leave it out."))


def _cited(content: Content, settings: dict[str, Any], strict: bool) -> Iterator[tuple[str, int | None]]:
    if "field" not in settings:
        yield from dict(find_matches(content, settings["pattern"])).items()
        return
    strict = strict and not settings.get("optional")
    parts = _parts(content, settings, strict) if content.path.endswith(DATA_ENDINGS) else []
    maps = (part for part in parts if isinstance(part.value, dict))
    citing = (part for part in maps if part.value.get(settings.get("unless")) is not True)
    for one in flatten([one for part in citing for one in select(part, settings["field"], strict)]):
        if "pattern" not in settings:
            yield str(one.value), content.line(one.where)
        elif isinstance(one.value, str):
            found = find_matches(Content(content.path, one.value.encode()), settings["pattern"])
            yield from ((words, content.line(one.where)) for words, _ in found)


COMPARED_KEYS = ("among", "all", "equals", "min", "max")
# The setting of each check that names other files.
FILE_KEYS = {"quote": "in", "keeps": "of", "slides": "theme", "differs": "from", "keeps_numbers": "of"}
NEED_TYPST = {"sides", "slides"}
# These are rules of thumb, for a model's fresh work only. But for `sums`, they are in `heuristics.py`.
FOR_WRITERS = {"sums", "worked", "option_lengths", "distinct", "differs", "keeps_numbers"}
ON_PRINT = {"renders", "questions", "keeps", *NEED_TYPST, *FOR_WRITERS}  # `printing.py` runs these.
_TEXT = {"type": "string", "minLength": 1}
_FILES = {"type": ["string", "array"], "items": _TEXT}
_TEXTS = {"type": "array", "items": {"type": ["string", "number"], "minLength": 1}}
_VALUES = {"type": ["string", "array"]}
_AMOUNT = {"type": ["string", "number", "array"]}
_WORDS = {"type": "integer", "minimum": 0}
_ON_DATA = {"field": _TEXT, "each": _TEXT, "hint": _TEXT}
_ON_QUOTES: dict[str, Schema] = {
    "in": {**_VALUES, "items": _TEXT},
    "pattern": _TEXT,
    "unless": _TEXT,
    "optional": {"type": "boolean"},
}
CHECK_SCHEMA: Schema = {
    **object_schema(
        sections={**_TEXTS, **object_schema("in_order", in_order=_TEXTS), "type": ["array", "object"]},
        forbid=_TEXTS,
        length={**object_schema(min=_WORDS, max=_WORDS), "minProperties": 1},
        links={"const": True},
        run=_TEXT,
        renders={"const": True},
        exists=_TEXT,
        questions=_TEXT,
        sums={**object_schema(field=_TEXT, section=_TEXT), "minProperties": 1},
        worked=_TEXT,
        option_lengths=_TEXT,
        distinct=_TEXT,
        differs=object_schema("from", **{"from": _FILES}),
        keeps_numbers=object_schema("of", of=_FILES),
        sides=object_schema("max", max=_WORDS, language=_TEXT, box={"type": "string"}),
        slides=object_schema(theme=_FILES, answers=_TEXT),
        keeps=object_schema("what", "of", what={"enum": ["words", "numbering", "figures"]}, of=_FILES),
        unique={**object_schema("field", **_ON_DATA), "type": ["string", "object"]},
        resolve=object_schema("field", "among", **_ON_DATA, among=_VALUES),
        cover=object_schema("field", "all", **_ON_DATA, all=_VALUES),
        quote=object_schema("in", **_ON_DATA, **_ON_QUOTES),
        sum={**object_schema("field", **_ON_DATA, equals=_AMOUNT, min=_AMOUNT, max=_AMOUNT), "minProperties": 2},
    ),
    "minProperties": 1,
}
_validate_check = compile_schema(CHECK_SCHEMA)
DATA_CHECKS = {"unique": check_unique, "resolve": check_resolve, "cover": check_cover, "sum": check_sum}
_MOST_PROBLEMS = 30


@dataclass(frozen=True)
class Check:
    """A check with its templates filled in. For `run`, the settings alternate between shell text and values."""

    kind: str
    settings: Any


def settings_violations(kind: str, settings: Any) -> list[Violation]:
    """Returns what is wrong with a check's own settings, once its templates are filled in."""
    found = _validate_check({kind: settings})
    least, most = (settings.get(key) if isinstance(settings, dict) else None for key in ("min", "max"))
    if isinstance(least, int | float) and isinstance(most, int | float) and least > most:
        found.append(Violation((kind,), "has a min above its max, so nothing can pass", "Change one of them."))
    if kind == "quote" and isinstance(settings, dict) and not settings.keys() & {"field", "pattern"}:
        found.append(Violation((kind,), "does not say what is cited", "Give it a field or a pattern."))
    return found


def file_problems(
    content: Content,
    schema: Schema | None,
    checks: Sequence[Check],
    exists: Callable[[str], bool],
    read: Callable[[str], Content | None],
    strict: bool,
    is_code: bool = False,
) -> list[Problem]:
    """Checks a file against its schema and runs its checks, except for `run`. Returns what they find.

    With `strict`, a check that names a field which the data lacks raises NoSuchField. With `is_code`, a .json file need
    not parse, since many tools allow comments there.
    """
    if content.text is None:
        return [Problem(content.path, None, "is not a text file", "Save it as UTF-8.")] if schema else []
    found: list[Problem] = []
    try:
        must_parse = schema is not None or (content.path.endswith(".json") and not is_code)
        for violation in find_violations(content.data, schema or {})[:_MOST_PROBLEMS] if must_parse else ():
            found.append(Problem(content.path, content.line(violation.where), violation.message, violation.hint))
        misread = [one.problem for one in find_misreadings(content) if one.is_likely] if schema else []
        found += misread[:_MOST_PROBLEMS]
        with_pictures = all(check.kind != "renders" for check in checks)  # That one looks for them in more places.
        text_checks: dict[str, Callable[[Content, Any], Iterator[Problem]]] = {
            "sections": check_sections,
            "forbid": check_forbid,
            "length": check_length,
            "links": lambda content, settings: check_links(content, exists, with_pictures),
            "exists": partial(check_exists, exists=exists),
            "quote": partial(check_quote, read=read, strict=strict),
        }
        for check in checks:
            if check.kind in text_checks:
                found += islice(text_checks[check.kind](content, check.settings), _MOST_PROBLEMS)
            elif check.kind in ON_PRINT:
                from onetask.checks import printing  # on first use: it brings the typesetter

                found += islice(printing.problems(check.kind, content, check.settings, read), _MOST_PROBLEMS)
            elif check.kind in DATA_CHECKS and content.path.endswith(DATA_ENDINGS):
                settings = check.settings if isinstance(check.settings, dict) else {"field": check.settings}
                subjects = (_Subject(content, part, settings, strict) for part in _parts(content, settings, strict))
                found += islice(chain.from_iterable(map(DATA_CHECKS[check.kind], subjects)), _MOST_PROBLEMS)
    except BadInput as error:
        found += [cause for cause in error.causes if isinstance(cause, Problem)]
    return found


def depends_on_other_files(checks: Sequence[Check], contents: Sequence[Content]) -> bool:
    """True if these files could pass today and fail tomorrow without being changed, as a link can."""
    return any(check.kind in ("links", "renders") for check in checks) and any(map(may_have_links, contents))
