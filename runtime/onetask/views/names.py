"""The names by which a reader knows steps, gates and files."""

from __future__ import annotations

import re

from onetask.views.reader import Reader
from onetask.workflow.rows import Row
from onetask.workflow.spec import Gate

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
