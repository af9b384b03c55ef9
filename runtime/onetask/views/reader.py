"""Shows a workspace's files, steps and gates to a reader, by the workflow's views under `prompts/views/`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from onetask.engine.status import Row
from onetask.errors import BadInput, Problem
from onetask.library import Library
from onetask.project import Project
from onetask.project.content import DATA_ENDINGS, Content, Selection, flatten, select
from onetask.project.misreadings import data_for_display, find_misreadings
from onetask.project.paths import filter_by_glob, glob_matches, natural_order, normalize_path
from onetask.schema import find_violations, object_schema
from onetask.store.files import Files
from onetask.views import markup
from onetask.workflow.spec import Gate

_TEXT = {"type": "string"}
_TEXTS = {"type": "object", "additionalProperties": _TEXT}
_SETTINGS = object_schema(
    **dict.fromkeys(("noun", "brief", "title", "credit", "language", "labels", "book"), _TEXT),
    milestones=_TEXTS,
    names=_TEXTS,
    files=_TEXTS,
)
_PLAIN = "plain.html"
_FLAG = Markup('<p class="flag" dir="ltr">On line {} of the file, {}. {}</p>')


def settings_of(library: Library, workflow: str) -> dict[str, Any]:
    """What `prompts/views/<workflow>.yaml` says, if there is one."""
    if (name := f"views/{workflow}.yaml") not in library.files():
        return {}
    source = library.source(name)
    if found := find_violations(settings := source.load(), _SETTINGS):
        raise BadInput(*(source.problem(fault.where, fault.message, fault.hint) for fault in found))
    return dict(settings)


def vet(library: Library, name: str) -> None:
    """Raise unless this file under `prompts/views/` can be read."""
    if name.endswith(".yaml"):
        settings = settings_of(library, name.removesuffix(".yaml"))
        for view in filter(None, (*settings.get("files", {}).values(), settings.get("book"))):
            library.source(f"views/{view}")
    elif name.endswith(".html"):
        with _blaming(name, name):
            _environment(library.project).get_template(name)


class Reader:
    def __init__(
        self,
        library: Library,
        workflow: str,
        files: Files,
        arrange: Callable[[Any, str], Any] = lambda data, path: data,
    ) -> None:
        """`arrange` takes a file's data and its path, and returns that data in the order in which views show it."""
        self.settings, self.files, self._arrange = settings_of(library, workflow), files, arrange
        self._environment = _environment(library.project)
        self._shown: dict[tuple[str, str], Any] = {}

    def values(self, reference: str) -> list[Any]:
        """What `FILE#SELECTOR` picks. A file that is missing or cannot be read gives nothing."""
        pattern, _, selector = str(reference).partition("#")
        found: list[Selection] = []
        for path in sorted(filter_by_glob(normalize_path(pattern) or "\0", self.files.names()), key=natural_order):
            with suppress(BadInput):
                found += (
                    select(Selection(self._data(content)), selector, False) if (content := self.files.get(path)) else ()
                )
        return [one.value for one in flatten(found)]

    def value(self, reference: str, default: Any = "") -> Any:
        return next(iter(self.values(reference)), default)

    def said(self, key: str) -> Any:
        """The value that a setting such as `title` points to."""
        return self.value(self.settings[key]) if key in self.settings else ""

    @cached_property
    def language(self) -> tuple[str, bool]:
        """Its tag, and whether it runs from right to left."""
        return markup.language_of(self.said("language"), self.said("title"))

    def directed(self, html: str) -> Markup:
        return markup.sums_left_to_right(html) if self.language[1] else Markup(html)

    def label(self, english: str) -> str:
        return str(self._labels.get(english) or english)

    def title(self, path: str) -> str:
        content = self.files.get(path) or Content(path, b"")
        with suppress(BadInput):
            if view := self.view_of(path):
                return Markup(self._call(view, "title", content)).striptags() or path
        return path

    def html(self, content: Content) -> Markup:
        """For whoever reviews it: a file that its view cannot show whole is shown plainly.

        Above it stands a line for each place where YAML may have left some of its text out.
        """
        problems = (doubt.problem for doubt in find_misreadings(content))
        flags = Markup().join(_FLAG.format(one.line, one.message, one.hint) for one in problems)
        with suppress(BadInput):
            if view := self.view_of(content.path):
                return flags + self.directed(self._call(view, "body", content))
        return flags + self.plainly(content)

    def plainly(self, content: Content) -> Markup:
        data: Any = None
        with suppress(BadInput):
            data = (
                data_for_display(content) if content.text is not None and content.path.endswith(DATA_ENDINGS) else None
            )
        module = self._environment.get_template(_PLAIN).module
        return Markup(vars(module)["show"](data, content.shown_text, content.path.endswith(".md")))

    def part(self, path: str, macro: str = "body", **arguments: Any) -> Markup:
        """One macro of a file's view, with no falling back: the plain file would show all that it holds."""
        content, view = self.files.get(path), self.view_of(path)
        if content is None or view is None:
            raise BadInput(f"{path} is missing, or has no view under prompts/views/.")
        return self._call(view, macro, content, **arguments)

    def run(self, view: str, **variables: Any) -> None:
        with _blaming(view, "the work"):
            self._environment.get_template(view).render(**self._functions, **variables)

    def view_of(self, path: str) -> str | None:
        return next(
            (view for pattern, view in self.settings.get("files", {}).items() if glob_matches(pattern, path)), None
        )

    @cached_property
    def _labels(self) -> dict[str, Any]:
        return labels if isinstance(labels := self.said("labels"), dict) else {}

    @cached_property
    def _functions(self) -> dict[str, Any]:
        return {"value": self.value, "values": self.values, "t": self.label, "title_of": self.title}

    def _data(self, content: Content) -> Any:
        """Returns a file's data as every view and export shows it."""
        if (key := (content.path, content.digest)) not in self._shown:
            self._shown[key] = self._arrange(data_for_display(content), content.path)
        return self._shown[key]

    def _call(self, view: str, macro: str, content: Content, **arguments: Any) -> Markup:
        place = {
            "file": self._data(content) or {},
            "path": content.path,
            "folders": PurePosixPath(content.path).parent.parts,
        }
        with _blaming(view, content.path):
            module = self._environment.get_template(view).make_module({**self._functions, **place})
            return Markup(markup.writable(vars(module)[macro](**arguments)))


@contextmanager
def _blaming(view: str, shown: str) -> Iterator[None]:
    try:
        yield
    except jinja2.TemplateSyntaxError as error:
        name = f"prompts/views/{error.name or view}"
        raise BadInput(Problem(name, error.lineno, f"the template is broken: {error.message}", "Mend it.")) from error
    except (jinja2.TemplateError, TypeError, ValueError, LookupError, AttributeError, RecursionError) as error:
        hint = "Mend the file, so that it passes its checks, or else the view."
        raise BadInput(Problem(f"prompts/views/{view}", None, f"cannot show {shown} ({error})", hint)) from error


class _Environment(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        # `file.title` is a field or is missing, and is never a method of a dict or of a string.
        if type(obj) in (dict, str):
            return obj[attribute] if isinstance(obj, dict) and attribute in obj else self.undefined(name=attribute)
        return super().getattr(obj, attribute)


@lru_cache(maxsize=8)
def _environment(project: Project) -> jinja2.Environment:
    library = Library(project)

    def load(name: str) -> tuple[str, None, Any]:
        text = library.source(f"views/{name}").text
        return text, None, lambda: library.source(f"views/{name}").text == text

    environment = _Environment(
        loader=jinja2.FunctionLoader(load),
        autoescape=True,
        undefined=jinja2.ChainableUndefined,
        finalize=lambda value: "" if value is None else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"markdown": markup.markdown, "phrase": markup.phrase, "heading": markup.heading}
    return environment


_COMMAND = re.compile(r"\s*[^.\n]*: agents [a-z]+ .*")  # as in "Go on first: agents run ..."
_BUDGET_ADVICE = re.compile(r"(The same command goes on[^.]*\. )?Raise it with --budget[^.]*\.")
_PATH = re.compile(r"[\w./-]*\w\.\w+(#[\w.]*\w)?")


class Names:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._titles: dict[str, str] = {}

    def of_file(self, path: str) -> str:
        if path not in self._titles:
            self._titles[path] = self._reader.title(path)
        return self._titles[path]

    def of_row(self, row: Row) -> str:
        entry, item = row.unit.entry, row.key.partition("/")[2].strip("*")
        name = str(self._reader.settings.get("names", {}).get(entry.name) or entry.name.replace("-", " ").capitalize())
        if not isinstance(entry, Gate) and row.unit.writes:
            return self.of_file(row.unit.writes[0])
        title = item and self._reader.value(f"{entry.get('each')}[{item}].title", item)
        return f"{name}: {title}" if title else name

    def plainly(self, text: str) -> str:
        """The runtime's words, with files called by their titles, and no advice that needs a terminal."""

        def title(found: re.Match[str]) -> str:
            path = found[0].partition("#")[0]
            return self.of_file(path) if self._reader.view_of(path) else found[0]

        return _PATH.sub(title, without_commands(text))


def without_commands(text: str) -> str:
    return _BUDGET_ADVICE.sub("Raise the spending limit to go on.", _COMMAND.sub("", text))
