"""A registered study: the hashes and the copy that fix it before its first run, and its blocks."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from onetask.agent import Session
from onetask.engine.pool import Job, Pool
from onetask.errors import BadInput
from onetask.events import Notice, Progressed
from onetask.lab.evals.bundles import Bundle, File, load, save
from onetask.lab.evals.runs import runtime_version
from onetask.lab.study.analysis import as_registered
from onetask.lab.study.blocks import Block
from onetask.lab.study.design import Design, Episode, Preregistration
from onetask.library import Library
from onetask.project import Project
from onetask.project.files import now
from onetask.project.paths import is_safe_name
from onetask.words import dollars, some

REGISTRATION_FILE, COPY = "registration.json", "registered"
PREREGISTRATION, EPISODES = "preregistration.yaml", "episodes/"
_PROMPTS = ("evolve/", "study/", "score/", "runtime/")
_KEYS = ("at", "sha256", "design", "model_ids", "files", "hypotheses", "level", "runtime")


@dataclass(frozen=True)
class Registration:
    said: dict[str, Any]

    @classmethod
    def stored(cls, folder: Path) -> Registration | None:
        said = load(folder / REGISTRATION_FILE, *_KEYS)
        return None if said is None else cls.of(said, os.path.relpath(folder / REGISTRATION_FILE))

    @classmethod
    def of(cls, said: dict[str, Any], name: str) -> Registration:
        if said["sha256"] != _seal(said):
            raise BadInput(f"{name} has been edited, so that the registration no longer fits its hash. Restore it.")
        for episode in (one for one in said["design"]["splits"] if not all(map(is_safe_name, one.split("/")))):
            raise BadInput(f"{name} has the episode '{episode}', which cannot name a folder. Register the study again.")
        return cls(said)

    @property
    def design(self) -> Design:
        return Design(**self.said["design"])

    @property
    def has_todays_hypotheses(self) -> bool:
        return all(self.said[key] == one for key, one in as_registered().items())

    def require_intact(self, folder: Path) -> None:
        if changed := _differing(
            self.said["files"], _hashes(Bundle.read(folder / COPY) if (folder / COPY).is_dir() else Bundle())
        ):
            raise BadInput(f"The registered copy in {folder.name}/{COPY}/ has changed: {some(changed)}. Restore it.")

    def changes(self, session: Session, now: Preregistration) -> list[str]:
        """What differs from it, prompts apart: the study has its own copy of those."""
        then, found = self.said, _said(session, now)
        files = [one for one in _differing(then["files"], found["files"]) if not one.startswith("prompts/")]
        named = [now.document.placed.source.name if one == PREREGISTRATION else one for one in files]
        named += ["onetask's hypotheses"] * (not self.has_todays_hypotheses)
        return named or ["the models"] * (
            then["model_ids"] != found["model_ids"] or self.design.models != now.design.models
        )

    def edited_prompts(self, library: Library) -> list[str]:
        return [one for one in _differing(self.said["files"], _hashes(_prompts(library))) if one.startswith("prompts/")]


def require_free(folder: Path) -> None:
    """Only what a registration that was cut short has left may be there."""
    is_begun = (folder / COPY / PREREGISTRATION).is_file()
    own = {COPY} if is_begun or not any(one.is_file() for one in (folder / COPY).rglob("[!.]*")) else set()
    if folder.is_file() or any(one.name not in own for one in folder.glob("[!.]*")):
        raise BadInput(
            f"{os.path.relpath(folder)} holds files, but no {REGISTRATION_FILE}. Restore that, or name an empty --out."
        )


def register(session: Session, preregistration: Preregistration, folder: Path) -> Registration:
    """Its file comes last, so a study that has one has its whole copy."""
    shutil.rmtree(folder / COPY, ignore_errors=True)
    _files(session.library, preregistration).lay_out(folder / COPY, synced=True)
    said = {"at": now(), **_said(session, preregistration), "runtime": runtime_version()}
    said = json.loads(json.dumps(said))
    save(folder / REGISTRATION_FILE, said := {"sha256": _seal(said), **said})
    return Registration(said)


def _said(session: Session, preregistration: Preregistration) -> dict[str, Any]:
    design = preregistration.design
    return {
        "design": asdict(design),
        "model_ids": {name: session.catalog.find(name).id for name in (*design.models, design.referee)},
        **as_registered(),
        "files": _hashes(_files(session.library, preregistration)),
    }


def _seal(said: dict[str, Any]) -> str:
    return hashlib.sha256(
        json.dumps({k: v for k, v in said.items() if k != "sha256"}, sort_keys=True).encode()
    ).hexdigest()


def _files(library: Library, preregistration: Preregistration) -> Bundle:
    def of_episodes() -> Iterator[File]:
        for episode in preregistration.episodes:
            yield from (replace(one, path=f"{EPISODES}{episode.skill}/{one.path}") for one in episode.files.values())

    first = File(PREREGISTRATION, preregistration.document.placed.source.text.encode())
    return Bundle.of([first, *of_episodes(), *_prompts(library).values()])


def _prompts(library: Library) -> Bundle:
    found = Bundle()
    for name in (name for name in library.files() if name.startswith(_PROMPTS) and name.endswith((".md", ".yaml"))):
        found.put(f"prompts/{name}", library.source(name).text)
    return found


def _hashes(files: Bundle) -> dict[str, str]:
    """Text is hashed as UTF-8 with plain line ends, so that a checkout on another system is no change."""
    return {
        path: hashlib.sha256(one.raw if one.text is None else one.text.encode()).hexdigest()
        for path, one in sorted(files.items())
    }


def _differing(then: dict[str, str], found: dict[str, str]) -> list[str]:
    return sorted(path for path in {*then, *found} if then.get(path) != found.get(path))


SPENT = "spent.jsonl"


@dataclass(frozen=True)
class Study:
    folder: Path
    registration: Registration

    @cached_property
    def blocks(self) -> list[Block]:
        """In a random order, so that no skill or model has a time of day to itself."""
        design = self.registration.design
        found = (Block(design, self.folder, episode, model) for episode in design.splits for model in design.models)
        return sorted(found, key=lambda one: one.seed)

    @property
    def due(self) -> list[Block]:
        return [one for one in self.blocks if not one.is_done]

    def observations(self) -> list[dict[str, Any]]:
        found = filter(None, (one.stored() for one in self.blocks))
        return sorted(found, key=lambda one: (one["episode"], one["model"]))

    def episode(self, name: str) -> Episode:
        """As it was registered."""
        return Episode.read(self.folder / COPY / EPISODES / name, Project(self.folder / COPY))

    async def carry_out(self, pool: Pool, jobs: int) -> None:
        prompts, due = self.prompts(pool.session.library), self.due
        done, total, tell = len(self.blocks) - len(due), len(self.blocks), pool.session.sink

        async def one(block: Block) -> None:
            nonlocal done
            if not pool.afar:
                await block.carry_out(self.episode(block.episode), prompts, pool, jobs)
            elif await pool.afar(Job(block.name, [block.folder], {})) is None:
                return
            done += 1
            tell(Progressed(block.design.name, done, total))
            tell(Notice(f"{done} of {total} done, {dollars(pool.usd)}"))

        tell(Progressed(self.registration.design.name, done, total))
        await pool.carry_out([partial(one, block) for block in due], max(jobs // 2, 1))

    def prompts(self, library: Library) -> Bundle:
        """The registered ones, where they are not the built-in ones. The list of models is today's, for its prices."""
        built_in = Bundle.read(library.built_in, "prompts").digests()
        registered = Bundle.read(self.folder / COPY / "prompts", "prompts")
        own = Bundle.read(file, "prompts/models.yaml") if (file := library.own / "models.yaml").is_file() else {}
        return Bundle.of(one for one in (registered | own).values() if one.digest != built_in.get(one.path))
