"""A registered study: the hashes and the copy that fix it before its first run, and its blocks."""

import hashlib
import json
import shutil
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from onetask.agent import Session
from onetask.agent.pool import Job, Pool
from onetask.errors import BadInput, relative_path
from onetask.events import Notice, Progressed
from onetask.lab import import_extra
from onetask.lab.evals.bundles import Bundle, Data, File
from onetask.lab.evals.evaluation import CHANGED_SINCE
from onetask.lab.study.analysis import as_registered
from onetask.lab.study.blocks import Block
from onetask.lab.study.design import Design, Episode, Preregistration
from onetask.library import Library
from onetask.project import Project
from onetask.project.files import load_json, now, runtime_version, save_json
from onetask.project.paths import is_safe_name
from onetask.store.lines import changed_keys
from onetask.words import dollars, some

REGISTRATION_FILE, COPY = "registration.json", "registered"
PREREGISTRATION, EPISODES = "preregistration.yaml", "episodes/"
_PROMPTS = ("evolve/", "study/", "score/", "runtime/")
_KEYS = ("at", "sha256", "design", "model_ids", "files", "hypotheses", "level", "runtime")


class Registration:
    """The design and the hashes that were fixed before a study's first run."""

    def __init__(self, values: Data) -> None:
        self.values, self.design = values, Design(**values["design"])
        self.has_todays_hypotheses = all(values[key] == one for key, one in as_registered().items())

    @classmethod
    def of(cls, values: Data, name: str) -> Self:
        """Returns the registration, unless it no longer fits its own hash."""
        if values["sha256"] != _seal(values):
            raise BadInput(f"{name} has been edited, so that the registration no longer fits its hash. Restore it.")
        for episode in (one for one in values["design"]["splits"] if not all(map(is_safe_name, one.split("/")))):
            raise BadInput(f"{name} has the episode '{episode}', which cannot name a folder. Register the study again.")
        return cls(values)

    def require_intact(self, folder: Path) -> None:
        if changed := changed_keys(self.values["files"], _hashes(Bundle.read(folder / COPY))):
            raise BadInput(f"The registered copy in {folder.name}/{COPY}/ has changed: {some(changed)}. Restore it.")

    def changes(self, session: Session, now: Preregistration) -> list[str]:
        """Names what differs from it. Prompts are left out, since the study has its own copy of those."""
        then, found = self.values, _registered_values(session, now)
        files = [one for one in changed_keys(then["files"], found["files"]) if not one.startswith("prompts/")]
        named = [now.document.placed.source.name if one == PREREGISTRATION else one for one in files]
        named += ["onetask's hypotheses"] * (not self.has_todays_hypotheses)
        has_same_models = then["model_ids"] == found["model_ids"] and self.design.models == now.design.models
        return named or ([] if has_same_models else ["the models"])

    def edited_prompts(self, library: Library) -> list[str]:
        changed = changed_keys(self.values["files"], _hashes(_study_prompts(library)))
        return [one for one in changed if one.startswith("prompts/")]


def require_empty_folder(folder: Path) -> None:
    """Refuses a folder that holds more than what a registration that was cut short has left."""
    is_begun = (folder / COPY / PREREGISTRATION).is_file()
    own = {COPY} if is_begun or not any(one.is_file() for one in (folder / COPY).rglob("[!.]*")) else set()
    if folder.is_file() or any(one.name not in own for one in folder.glob("[!.]*")):
        hint = "Restore that, or name an empty --out."
        raise BadInput(f"{relative_path(folder)} holds files, but no {REGISTRATION_FILE}. {hint}")


def register(session: Session, preregistration: Preregistration, folder: Path) -> Registration:
    """Copies and hashes all that the study is made from. The hashes are written last, once the copy is whole."""
    shutil.rmtree(folder / COPY, ignore_errors=True)
    _files_to_register(session.library, preregistration).lay_out(folder / COPY, synced=True)
    values = {"at": now(), **_registered_values(session, preregistration), "runtime": runtime_version()}
    values = json.loads(json.dumps(values))
    save_json(folder / REGISTRATION_FILE, values := {"sha256": _seal(values), **values})
    return Registration(values)


def _registered_values(session: Session, preregistration: Preregistration) -> Data:
    design = preregistration.design
    return {
        "design": asdict(design),
        "model_ids": {name: session.catalog.find(name).id for name in (*design.models, design.referee)},
        **as_registered(),
        "files": _hashes(_files_to_register(session.library, preregistration)),
    }


def _seal(values: Data) -> str:
    sealed = {key: value for key, value in values.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(sealed, sort_keys=True).encode()).hexdigest()


def _files_to_register(library: Library, preregistration: Preregistration) -> Bundle:
    files = [File(PREREGISTRATION, preregistration.document.placed.source.text.encode())]
    for episode in preregistration.episodes:
        files += [replace(one, path=f"{EPISODES}{episode.skill}/{one.path}") for one in episode.files.values()]
    return Bundle.of([*files, *_study_prompts(library).values()])


def _study_prompts(library: Library) -> Bundle:
    found = Bundle()
    for name in (name for name in library.files() if name.startswith(_PROMPTS) and name.endswith((".md", ".yaml"))):
        found.put(f"prompts/{name}", library.source(name).text)
    return found


def _hashes(files: Bundle) -> dict[str, str]:
    """Hashes each file. Text is hashed as UTF-8 with plain line ends, so a checkout on another system is no change."""
    plain = {path: one.raw if one.text is None else one.text.encode() for path, one in sorted(files.items())}
    return {path: hashlib.sha256(raw).hexdigest() for path, raw in plain.items()}


class Study:
    """A registered study. Its blocks are in a random order, so that no skill or model has a time of day to itself."""

    def __init__(self, folder: Path, registration: Registration) -> None:
        self.folder, self.registration = folder, registration
        self.design = design = registration.design
        blocks = (Block(design, folder, episode, model) for episode in design.splits for model in design.models)
        self.blocks = sorted(blocks, key=lambda one: one.seed)

    @classmethod
    def stored(cls, folder: Path) -> Self | None:
        """Returns the study that is registered in this folder, if one is."""
        values = load_json(file := folder / REGISTRATION_FILE, *_KEYS)
        return None if values is None else cls(folder, Registration.of(values, relative_path(file)))

    @property
    def due(self) -> list[Block]:
        return [one for one in self.blocks if not one.is_done]

    def observations(self) -> list[Data]:
        """Returns the results of the blocks that are done."""
        found = filter(None, (one.stored() for one in self.blocks))
        return sorted(found, key=lambda one: (one["episode"], one["model"]))

    def episode(self, name: str) -> Episode:
        """Reads an episode as it was registered."""
        return Episode(self.folder / COPY / EPISODES / name, Project(self.folder / COPY))

    async def execute(self, pool: Pool, jobs: int) -> None:
        prompts, due = self.prompts(pool.session.library), self.due
        done, total, tell = len(self.blocks) - len(due), len(self.blocks), pool.session.sink

        async def one(block: Block) -> None:
            nonlocal done
            if not pool.remote:
                await block.execute(self.episode(block.episode), prompts, pool, jobs)
            elif await pool.remote(Job(block.name, [block.folder], {})) is None:
                return
            done += 1
            tell(Progressed(block.design.name, done, total))
            tell(Notice(f"{done} of {total} done, {dollars(pool.usd)}"))

        tell(Progressed(self.design.name, done, total))
        await pool.run_all([partial(one, block) for block in due], max(jobs // 2, 1))

    def prompts(self, library: Library) -> Bundle:
        """Returns the registered prompts that are not the built-in ones, and today's list of models for its prices."""
        built_in = Bundle.read(library.built_in, "prompts").digests()
        registered = Bundle.read(self.folder / COPY / "prompts", "prompts")
        files = registered | model_list(library)
        return Bundle.of(one for one in files.values() if one.digest != built_in.get(one.path))


def model_list(library: Library) -> Bundle:
    """Returns the project's own list of models, if it has one."""
    return Bundle.read(library.own / "models.yaml", "prompts/models.yaml")


def job_runner(pool: Pool, command: Mapping[str, Any]) -> Callable[[Job], Awaitable[Data]]:
    """Returns the function by which a worker runs each block that `agents study run` sends it."""
    import_extra("evolve")
    if (study := Study.stored(pool.session.project.root / command["folder"])) is None:
        raise BadInput(f"The study in {command['folder']} {CHANGED_SINCE}")
    blocks, prompts = {block.folder: block for block in study.blocks}, study.prompts(pool.session.library)

    async def run_job(job: Job) -> Data:
        if not (block := blocks[job.places[0]]).is_done:
            await block.execute(study.episode(block.episode), prompts, pool, pool.session.jobs)
        return {}

    return run_job
