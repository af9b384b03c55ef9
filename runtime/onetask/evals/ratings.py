"""People's own scores. Each holds for a folder's files as they then stood, and enters no score of the judge's."""

from __future__ import annotations

import os
from pathlib import Path
from statistics import fmean

from onetask.errors import BadInput, Problem
from onetask.evals.bundles import EVALS, kept_in
from onetask.project.files import digest, digest_file, now
from onetask.project.layout import Project
from onetask.project.lines import Lines

_FILE = f"{EVALS}/ratings.jsonl"
_MEND = "Remove that line."


class Ratings:
    def __init__(self, project: Project) -> None:
        self._project, self._lines = project, Lines(project.root / _FILE, _FILE, _MEND)
        self._given: dict[str, dict[str, dict[str, float]]] = {}  # by folder, content and person: the latest
        self._read()

    def add(self, folder: Path, person: str, score: float) -> None:
        with self._project.lock("ratings"):
            self._read()
            line = {"work": self._name(folder), "digest": self._digest(folder), "person": person, "score": score}
            self._lines.append({"kind": "rated", "at": now(), **line})

    def of(self, folder: Path) -> float | None:
        """The mean over people."""
        name = self._name(folder)
        by_person = self._given[name].get(self._digest(folder)) if name in self._given else None
        return fmean(by_person.values()) if by_person else None

    def _name(self, folder: Path) -> str:
        return Path(os.path.relpath(folder, self._project.root)).as_posix()

    def _digest(self, folder: Path) -> str:
        return digest({path: digest_file(folder / path) for path in kept_in(folder, self._project)})

    def _read(self) -> None:
        for line in self._lines.read():
            try:
                by_person = self._given.setdefault(line["work"], {}).setdefault(line["digest"], {})
                by_person[line["person"]] = float(line["score"])
            except (KeyError, TypeError, ValueError) as error:
                raise BadInput(Problem(_FILE, None, f"a line is damaged: {str(line)[:80]}", _MEND)) from error
