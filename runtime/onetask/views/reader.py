"""Shows a workspace's files, steps and gates to a reader, by the workflow's views under `prompts/views/`."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, cached_property, lru_cache, partial
from pathlib import PurePosixPath
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from onetask.api import Row, Snapshot
from onetask.errors import BadInput, Problem
from onetask.library import Library
from onetask.project import Project
from onetask.project.content import DATA_ENDINGS, Content, Selection, flatten, select
from onetask.project.misreadings import data_for_display, find_misreadings
from onetask.project.paths import filter_by_glob, glob_matches, natural_order, normalize_path
from onetask.schema import find_violations, object_schema
from onetask.typeset import markup, maths, pictures
from onetask.views.diffs import Passage, diff_figures, diff_html
from onetask.views.lists import Member, find_members
from onetask.workflow.expand import Expansion, Unit
from onetask.workflow.spec import Gate

_TEXT = {"type": "string"}
_TEXTS = {"type": "object", "additionalProperties": _TEXT}
_PLACES = {"type": "array", "items": {"type": "string", "pattern": "^[^#]+#.+$"}}
_LIST_SCHEMA = object_schema(
    "in",
    **{"in": {"type": "string", "pattern": r"^[^#]+#[^.\[\]]+$"}},
    opens_with=_TEXTS,
    ends_with=_TEXTS,
    counted_in=_PLACES,
    adds_to={"type": "object", "additionalProperties": _PLACES},
    covers=_TEXTS,
    described_in={"type": "array", "items": _TEXT},
    optional={"type": "boolean"},
)
_SETTINGS_SCHEMA = object_schema(
    **dict.fromkeys(("noun", "brief", "title", "credit", "language", "labels", "book", "large_print"), _TEXT),
    themes={"type": "array", "items": _TEXT},
    milestones=_TEXTS,
    names=_TEXTS,
    fields=_TEXTS,
    options=_TEXTS,
    contents=_TEXTS,
    lists={"type": "object", "additionalProperties": _LIST_SCHEMA},
    files=_TEXTS,
)
_MISREADING = Markup('<p class="flag" dir="ltr">On line {} of the file, {}. {}</p>')
_PATH = re.compile(r"[\w./-]*\w\.\w+(#[\w.]*\w)?")
# What may be an id or a key, with any quotation marks around it. It is no part of a path or of a file's name.
_NAME = r"(?<![\w./-])(?P<mark>'?)(?P<name>\w+(?:-\w+)*(?:/(?:\*|\w+(?:-\w+)*))?)(?P=mark)(?![\w/-]|\.\w)"


def view_settings(library: Library, workflow: str) -> dict[str, Any]:
    """Read `prompts/views/<workflow>.yaml`. A workflow that has no such file has no settings."""
    name = f"views/{workflow}.yaml"
    if name not in library.files():
        return {}
    source = library.source(name)
    settings = source.load()
    if violations := find_violations(settings, _SETTINGS_SCHEMA):
        raise BadInput(*(source.problem(one.where, one.message, one.hint) for one in violations))
    return dict(settings)


def validate_view(library: Library, name: str) -> None:
    """Raise BadInput if this file under `prompts/views/` is broken, or names a view that is missing."""
    if name.endswith(".yaml"):
        settings = view_settings(library, name.removesuffix(".yaml"))
        for view in filter(None, (*settings.get("files", {}).values(), settings.get("book"))):
            library.source(f"views/{view}")
    elif name.endswith(".html"):
        with _template_errors(name, name):
            _environment(library.project).get_template(name)


class Reader:
    """Applies a workflow's views to one workspace's files, whose data `arrange` puts in the order to show."""

    def __init__(self, snapshot: Snapshot, arrange: Callable[[Any, str], Any]) -> None:
        self.settings = view_settings(snapshot.session.library, snapshot.workflow.name)
        self._snapshot, self._files = snapshot, snapshot.files
        self._environment = _environment(snapshot.session.library.project)
        self.title = cache(self._title)
        self._functions = {"value": self.value, "values": self.values, "t": self.label, "title_of": self.title}
        self._functions["number_of"] = self._number_of
        self._data = cache(lambda content: arrange(data_for_display(content), content.path))

    def values(self, reference: str) -> list[Any]:
        """List what `FILE#SELECTOR` picks. A file that is missing or cannot be read gives nothing."""
        pattern, _, selector = str(reference).partition("#")
        selections: list[Selection] = []
        for content in self.files(pattern):
            with suppress(BadInput):
                selections += select(Selection(self._data(content)), selector, False)
        return [selection.value for selection in flatten(selections)]

    def files(self, pattern: str) -> Iterator[Content]:
        """Yield the files that match a pattern and can be read, in the work's own order."""
        yield from sorted(self._matching(pattern), key=lambda content: self.order_of(content.path))

    def order_of(self, path: str) -> Any:
        """Return a key that sorts paths by the numbers of the members that they belong to."""
        names = (self.members[name].number if name in self.members else name for name in path.split("/"))
        return natural_order("/".join(names))

    @cached_property
    def members(self) -> dict[str, Member]:
        """The members of the lists that the view names, by their ids."""
        return find_members(self.settings.get("lists", {}), self._matching)

    def name_of(self, name: object) -> str | None:
        """Return what a reader calls the member with this id, such as "chapter 2", or None if there is none."""
        return member.name if (member := self.members.get(str(name))) else None

    def value(self, reference: str, default: Any = "") -> Any:
        return next(iter(self.values(reference)), default)

    def setting(self, key: str) -> Any:
        """Return the value in the work that a setting such as `title` points to."""
        return self.value(self.settings[key]) if key in self.settings else ""

    @cached_property
    def language(self) -> tuple[str, bool]:
        """The work's language tag, and whether it is written from right to left."""
        return markup.language_of(self.setting("language"), self.setting("title"))

    def directed(self, html: str) -> Markup:
        """Keep sums the right way round, if the work is written from right to left."""
        return markup.sums_left_to_right(html) if self.language[1] else Markup(html)

    def with_pictures(self, html: str, path: str) -> Markup:
        """Embed the pictures that some HTML of this file's names."""
        return pictures.embedded(html, path, self._files.get)

    def label(self, english: str) -> str:
        """Translate one of the views' own words into the work's language, if the work has a label for it."""
        return str(self._labels.get(english) or english)

    def _title(self, path: str) -> str:
        return self.of_content(self._files.get(path) or Content(path, b""))

    def of_content(self, content: Content) -> str:
        """Return the title that a file's view gives it, or else its path."""
        with suppress(BadInput):
            if view := self.view_of(content.path):
                return maths.as_text(Markup(self._call_macro(view, "title", content)).striptags()) or content.path
        return content.path

    def of_row(self, row: Row) -> str:
        """Call a step by the title of its file, and a gate by its own name and its item's title."""
        return self._of_unit(row.unit)

    def _of_unit(self, unit: Unit) -> str:
        entry, item = unit.entry, unit.key.partition("/")[2].strip("*")
        if not isinstance(entry, Gate) and unit.writes:
            return self.title(unit.writes[0])
        name = str(self.settings.get("names", {}).get(entry.name) or entry.name.replace("-", " ").capitalize())
        title = item and self.value(f"{entry.get('each')}[{item}].title", item)
        return f"{name}: {title}" if title else name

    def plainly(self, text: str) -> str:
        """Return a message of the runtime's with titles in place of paths and keys, and numbers in place of ids."""

        def title(match: re.Match[str]) -> str:
            path = match[0].partition("#")[0]
            return self.title(path) if self.view_of(path) else match[0]

        for hint, reworded in self._hints.items():
            text = text.replace(hint, reworded)
        return _PATH.sub(title, self._names.sub(self._in_words, text) if self.settings else text)

    @cached_property
    def _names(self) -> re.Pattern[str]:
        """Finds each name, with the noun before it that its new wording would repeat."""
        nouns = [*self._nouns, *self._nouns.values()]
        return re.compile(rf"(?P<noun>\b(?i:{'|'.join(map(re.escape, nouns))}) (?=\S*\d))?{_NAME}")

    @cached_property
    def _nouns(self) -> dict[str, str]:
        """What a reader calls a member of each list, by what the workflow calls it."""
        lists = self.settings.get("lists", {})
        return {one["in"].partition("#")[2].removesuffix("s"): noun for noun, one in lists.items()}

    @cached_property
    def _hints(self) -> dict[str, str]:
        """The hints of the workflow's checks, with a reader's nouns. In any other text, a word may mean itself."""
        checks = (check for entry in self._snapshot.workflow.entries for check in entry.get("checks", ()))
        hints = (one["hint"] for check in checks for one in check.values() if isinstance(one, dict) and "hint" in one)
        return {hint: self.with_own_nouns(hint) for hint in hints}

    def with_own_nouns(self, text: str) -> str:
        """Return some of the workflow's own words, with what a reader calls the members of its lists."""

        def replaced(found: re.Match[str]) -> str:
            noun = self._nouns.get(found[1].lower(), found[1])
            return (noun[:1].upper() + noun[1:] if found[1].istitle() else noun) + found[2]

        return re.sub(r"\b(\w+?)(s?)\b", replaced, text)

    def _in_words(self, match: re.Match[str]) -> str:
        name, noun = match["name"], match["noun"] or ""
        entry, _, item = name.partition("/")
        if words := self.name_of(name) or self._as_unlisted(name):
            return words[0].upper() + words[1:] if noun[:1].isupper() else words
        if (item or "-" in entry) and any(one.name == entry for one in self._snapshot.workflow.entries):
            return noun + self._of_unit(self._units[name]) if name in self._units else match[0]
        return match[0]

    def _as_unlisted(self, name: str) -> str | None:
        """Word an id that no list has now. One that is short must have been in use, since it may well be no id."""
        if name[-1].isdigit() and ("-" in name or name in self._snapshot.record.item_ids):
            alike = (one for one in self.members.values() if re.split(r"\d+", one.id) == re.split(r"\d+", name))
            return next((f"an unlisted {one.noun}" for one in alike), None)
        return None

    @cached_property
    def _units(self) -> dict[str, Unit]:
        snapshot = self._snapshot
        expansion = Expansion(snapshot.workflow, snapshot.settings.options, self._files, snapshot.record.left_behind)
        return {unit.key: unit for unit in expansion.units()}

    def html(self, content: Content) -> Markup:
        """Show a file to whoever reviews it, with its formulas typeset."""
        return maths.with_mathml(self.html_with_tex(content))

    def html_with_tex(self, content: Content) -> Markup:
        """Show a file with its formulas as TeX. If its view cannot show it whole, it is shown plainly.

        Above it stands a line for each place where YAML may have left some of its text out.
        """
        problems = (misreading.problem for misreading in find_misreadings(content))
        warnings = Markup().join(_MISREADING.format(one.line, one.message, one.hint) for one in problems)
        with suppress(BadInput):
            if view := self.view_of(content.path):
                return warnings + self.directed(self._call_macro(view, "body", content))
        return warnings + self._plain_html(content)

    def diff(self, old: Content, new: Content) -> list[Passage]:
        """List the passages that differ between two versions, in the words that a reader sees.

        A change that the file's view does not show is looked for in its plain form.
        """
        in_views = diff_html(self.html_with_tex(old), self.html_with_tex(new))
        return [*(in_views or diff_html(self._plain_html(old), self._plain_html(new))), *diff_figures(old, new)]

    def part(self, path: str, macro: str = "body", **arguments: Any) -> Markup:
        """Call one macro of a file's view. It never falls back on the plain form, which could show the answers."""
        content, view = self._files.get(path), self.view_of(path)
        if content is None or view is None:
            raise BadInput(f"{path} is missing, or has no view under prompts/views/.")
        return self._call_macro(view, macro, content, **arguments)

    def run(self, view: str, **variables: Any) -> None:
        """Render a view for the sake of the functions that it calls, as a book's view does."""
        with _template_errors(view, "the work"):
            self._environment.get_template(view).render(**self._functions, **variables)

    def view_of(self, path: str) -> str | None:
        views = self.settings.get("files", {})
        return next((view for pattern, view in views.items() if glob_matches(pattern, path)), None)

    def _matching(self, pattern: str, shown: Content | None = None) -> Iterator[Content]:
        for path in filter_by_glob(normalize_path(pattern) or "\0", self._files.names()):
            with suppress(BadInput):
                if content := shown if shown and shown.path == path else self._files.get(path):
                    yield content

    def _number_of(self, name: object, members: Mapping[str, Member] | None = None) -> str | None:
        """Return a member's number, which is empty if no list has it. It is None if the view names no lists."""
        member = (self.members if members is None else members).get(str(name))
        return member.number if member else "" if "lists" in self.settings else None

    @cached_property
    def _labels(self) -> dict[str, Any]:
        labels = self.setting("labels")
        return labels if isinstance(labels, dict) else {}

    def _plain_html(self, content: Content) -> Markup:
        data: Any = None
        if content.text is not None and content.path.endswith(DATA_ENDINGS):
            with suppress(BadInput):
                data = data_for_display(content)
        show = vars(self._environment.get_template("plain.html").module)["show"]
        return self.with_pictures(show(data, content.shown_text, content.path.endswith(".md")), content.path)

    def _call_macro(self, view: str, macro: str, content: Content, **arguments: Any) -> Markup:
        folders = PurePosixPath(content.path).parent.parts
        variables = {**self._functions, "file": self._data(content) or {}, "path": content.path, "folders": folders}
        if content.raw and any(one.path == content.path for one in self.members.values()):
            # A draft or an earlier version may list other members than the file does now.
            members = find_members(self.settings["lists"], partial(self._matching, shown=content))
            variables["number_of"] = partial(self._number_of, members=members)
        with _template_errors(view, content.path):
            module = self._environment.get_template(view).make_module(variables)
            return self.with_pictures(markup.writable(vars(module)[macro](**arguments)), content.path)


def _solved_figures(text: object) -> Markup:
    """Return those of a text's figures that have an answer, with it drawn in."""
    blocks = (f"```figure\n{block}\n```" for block in markup.figure_blocks(str(text)))
    return Markup().join(
        solved for one in blocks if (solved := markup.markdown(one, answers=True)) != markup.markdown(one)
    )


def _without_label(title: object, kind: str) -> str:
    """Return a title without the "Chapter 2: " that it begins with, whose number may be out of date."""
    return re.sub(rf"^{re.escape(kind)}(?: [\d.]+[a-z]?)?: ", "", str(title))


@contextmanager
def _template_errors(view: str, subject: str) -> Iterator[None]:
    """Turn whatever goes wrong while a view shows `subject` into an error that names the view."""
    try:
        yield
    except jinja2.TemplateSyntaxError as error:
        name = f"prompts/views/{error.name or view}"
        raise BadInput(Problem(name, error.lineno, f"the template is broken: {error.message}", "Mend it.")) from error
    except (jinja2.TemplateError, TypeError, ValueError, LookupError, AttributeError, RecursionError) as error:
        hint = "Mend the file, so that it passes its checks, or else the view."
        raise BadInput(Problem(f"prompts/views/{view}", None, f"cannot show {subject} ({error})", hint)) from error


class _Environment(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Make `file.title` a field of the data or else undefined, and never a method of a dict or a string."""
        if type(obj) in (dict, str):
            return obj[attribute] if isinstance(obj, dict) and attribute in obj else self.undefined(name=attribute)
        return super().getattr(obj, attribute)


_ENVIRONMENT = _Environment(
    autoescape=True,
    undefined=jinja2.ChainableUndefined,
    finalize=lambda value: "" if value is None else value,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters |= {"markdown": markup.markdown, "phrase": markup.phrase, "heading": markup.heading}
_ENVIRONMENT.filters |= {"inline": markup.inline, "solved_figures": _solved_figures, "without_label": _without_label}
_ENVIRONMENT.filters |= {"direction": lambda tag: "rtl" if markup.language_of(tag)[1] else "ltr"}
_compile = lru_cache(maxsize=256)(_ENVIRONMENT.compile)


class _Loader(jinja2.BaseLoader):
    def __init__(self, library: Library) -> None:
        self._library = library

    def load(self, environment: jinja2.Environment, name: str, globals: Any = None) -> jinja2.Template:
        code = _compile(self._library.source(f"views/{name}").text, name)
        return jinja2.Template.from_code(environment, code, globals)


def _environment(project: Project) -> jinja2.Environment:
    """Return an environment that reads each of the project's views once. Only a text that is new is compiled."""
    return _ENVIRONMENT.overlay(loader=_Loader(Library(project)))
