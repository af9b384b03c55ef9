"""Getting llama-server and a model's weights onto this machine."""

from __future__ import annotations

import asyncio
import concurrent.futures
import io
import re
import shutil
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import huggingface_hub
import rattler
from filelock import FileLock
from tqdm import tqdm

from onetask.errors import BadInput, OnetaskError
from onetask.events import Downloading, Event, Notice, Sink
from onetask.models.embedded import convert
from onetask.project import cache_folder

T = TypeVar("T")
_SERVER = "Library/bin/llama-server.exe" if sys.platform == "win32" else "bin/llama-server"
_CONVERTIBLE = re.compile(r"HuggingFaceTB/SmolLM2-[^/]+-Instruct")


async def in_background(work: Callable[[Sink], T], sink: Sink) -> T:
    """Run blocking work in a thread that, unlike an executor's, does not hold up the exit after Ctrl-C."""
    loop = asyncio.get_running_loop()
    outcome: concurrent.futures.Future[T] = concurrent.futures.Future()
    outcome.set_running_or_notify_cancel()

    def tell(event: Event) -> None:
        loop.call_soon_threadsafe(sink, event)

    def run() -> None:
        try:
            outcome.set_result(work(tell))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


def server_program(sink: Sink) -> Path:
    if on_path := shutil.which("llama-server"):
        return Path(on_path)
    folder = cache_folder() / "llama.cpp"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name("install.lock")):
        if not ((folder / "installed").exists() and (folder / _SERVER).exists()):
            sink(Notice(f"Installing llama.cpp from conda-forge into {folder}"))
            try:
                asyncio.run(_install(folder))
            except Exception as error:  # rattler's errors share no base class
                hint = "Check the network, or put llama-server on PATH."
                raise OnetaskError(f"llama.cpp could not be installed: {error}. {hint}") from error
            (folder / "installed").touch()
    return folder / _SERVER


async def _install(folder: Path) -> None:
    packages = await rattler.solve(["conda-forge"], ["llama.cpp"], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, folder, show_progress=False)


def weights(name: str, root: Path, sink: Sink) -> Path:
    """The GGUF file for a path from the project, an `owner/repo/file.gguf`, or an `owner/repo` on Hugging Face."""
    if (root / name).is_file():
        return root / name
    if not (named := re.fullmatch(r"(\w[\w.-]*/\w[\w.-]*)(?:/(.+\.gguf))?", name)) or named[1].endswith(".gguf"):
        raise BadInput(f"There is no model file {name}. Name a .gguf file, or OWNER/REPO/FILE.gguf on Hugging Face.")
    repository, file = named.groups()
    if file is None and _CONVERTIBLE.fullmatch(repository):
        return _converted(repository, sink)
    return _download(repository, file or _choose_file(repository), sink)


def _converted(repository: str, sink: Sink) -> Path:
    target = cache_folder() / "models" / f"{repository.replace('/', '--')}.gguf"
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            sources = [_download(repository, name, sink) for name in convert.SOURCES]
            convert.convert(sources[0].parent, target.with_suffix(".part"))
            target.with_suffix(".part").replace(target)
    return target


def _choose_file(repository: str) -> str:
    names = _from_hub(repository, lambda: huggingface_hub.list_repo_files(repository))
    whole = sorted(name for name in names if name.endswith(".gguf") and not re.search(r"mmproj|-\d+-of-\d+", name))
    if not whole:
        raise BadInput(f"{repository} has no single .gguf file. Name a repository that has; most end in -GGUF.")
    return next((name for size in ("q4_k_m", "q8_0") for name in whole if size in name.lower()), whole[0])


def _download(repository: str, file: str, sink: Sink) -> Path:
    if isinstance(cached := huggingface_hub.try_to_load_from_cache(repository, file), str):
        return Path(cached)

    class Progress(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(**{**options, "file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            if (self.total or 0) > 10**7:
                sink(Downloading(f"{repository}/{file}", int(self.n), int(self.total or 0)))

    return Path(_from_hub(repository, lambda: huggingface_hub.hf_hub_download(repository, file, tqdm_class=Progress)))


def _from_hub(repository: str, ask: Callable[[], T]) -> T:
    try:
        return ask()
    except Exception as error:  # the hub raises its own errors, its HTTP client's and the system's
        why = str(error.__cause__ or error).strip().split("\n")[0].rstrip(".")
        hint = "Check the name and the network, or download a .gguf file yourself and pass --model local:FILE."
        raise BadInput(f"{repository} could not be fetched from Hugging Face: {why}. {hint}") from error
