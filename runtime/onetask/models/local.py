"""The back end for a model that llama.cpp serves on this machine. It fetches the server and the weights if need be."""

from __future__ import annotations

import asyncio
import contextlib
import importlib.util
import io
import json
import re
import secrets
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from filelock import FileLock

from onetask.errors import BadInput, OnetaskError, Remedy, to_add
from onetask.events import Downloading, Event, Notice, Sink
from onetask.models.catalog import Model
from onetask.models.faults import LONGEST_SILENCE
from onetask.models.openai import OpenAICompatible
from onetask.models.protocol import Attempt, Features, Reply, Request, Transient, Unacceptable
from onetask.project import cache_folder
from onetask.sandbox.process import ChildProcess, free_port, in_thread, without_secrets
from onetask.schema import Schema
from onetask.schema.adapt import tighten

if TYPE_CHECKING:
    import gguf

T = TypeVar("T")
DEFAULT_WINDOW = 32_768
_START_SECONDS = 600
_SERVER = "Library/bin/llama-server.exe" if sys.platform == "win32" else "bin/llama-server"
_CONVERTIBLE = re.compile(r"HuggingFaceTB/SmolLM2-[^/]+-Instruct")
_SOURCES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


class LocalServer(OpenAICompatible):
    """Starts llama-server at the first call, and talks to it as to any OpenAI-compatible server."""

    features = Features(name="llama-server", trace_name="llama.cpp", prefix="OPENAI", is_local=True)

    def __init__(self, model: Model, root: Path, sink: Sink) -> None:
        super().__init__(model, root, sink, ("http://127.0.0.1/v1", secrets.token_urlsafe(24)))
        self._window = model.window or DEFAULT_WINDOW
        self._server: ChildProcess | None = None
        self._failure: OnetaskError | None = None
        self._sees_images = False

    @classmethod
    def require(cls, model: Model) -> None:
        if not all(map(importlib.util.find_spec, ("gguf", "huggingface_hub", "rattler"))):
            raise BadInput(f"The model '{model.name}' needs the extra 'local'. {to_add('local')}")

    @classmethod
    def endpoint_key(cls, model: Model, root: Path) -> object:
        return [str(root), model.id]

    @classmethod
    def shows_schema(cls, model: Model, schema: Schema, has_tools: bool) -> bool:
        return model.longest_text is not None and not has_tools  # a tiny model can follow only the grammar

    @classmethod
    def fit(cls, model: Model, request: Request) -> Request:
        """Bound a tiny model's strings. The window is checked in `send`, by the server's own count of tokens."""
        if request.schema and model.longest_text:
            return replace(request, schema=tighten(request.schema, model.longest_text))
        return request

    async def send(self, request: Request, attempt: Attempt) -> Reply:
        with attempt.waiting():
            await self._ready()
        fitted = request.within(self._window, await self._count_tokens(request))
        attempt.patience = LONGEST_SILENCE  # a slow processor is no outage
        return replace(await super().send(fitted, attempt), max_tokens=fitted.max_tokens)

    async def close(self) -> None:
        if self._server:
            self._server.stop()
        await super().close()

    async def _ready(self) -> None:
        if self._failure:
            raise self._failure
        try:
            if self._server is None:
                await self._start()
            self._require_running()
        except OnetaskError as error:
            self._failure = error
            raise

    async def _start(self) -> None:
        import httpx2

        loop = asyncio.get_running_loop()

        def from_thread(event: Event) -> None:
            loop.call_soon_threadsafe(self.sink, event)

        weights = await asyncio.wrap_future(in_thread(lambda: find_weights(self.model.id, self.root, from_thread)))
        program = await asyncio.wrap_future(in_thread(lambda: find_server(from_thread)))
        self.sink(Notice(f"Starting {self.model.name} on this machine"))
        port = free_port()
        command = [str(program), "--model", str(weights), "--ctx-size", str(self._window), "--parallel", "1", "--jinja"]
        command += [*self.model.server_arguments, "--host", "127.0.0.1", "--port", str(port), "--no-webui"]
        # The key is not an argument, which other users could read.
        self._server = ChildProcess(command, {**without_secrets(), "LLAMA_API_KEY": str(self._key)})
        self._client.base_url = self._client.base_url.copy_with(port=port)
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            self._require_running()
            with contextlib.suppress(httpx2.HTTPError):
                if (answer := await self._client.get(self._client.base_url.join("/props"))).is_success:
                    facts = answer.json()
                    self._window = facts.get("default_generation_settings", {}).get("n_ctx") or self._window
                    self._sees_images = bool(facts.get("modalities", {}).get("vision"))
                    return
            await asyncio.sleep(0.1)
        raise OnetaskError(f"llama-server was not ready after {_START_SECONDS} seconds. Try a smaller model.")

    def _require_running(self) -> None:
        if self._server and self._server.exit_code is not None:
            last_words = "\n".join(self._server.stop().split("\n")[-6:])
            hint = "Check the model file and the free memory; prompts/models.yaml sets the window."
            raise OnetaskError(f"llama-server has stopped. {hint} Its last words:\n{last_words}")

    async def _count_tokens(self, request: Request) -> int:
        import httpx2

        body, address = self.body(replace(request, schema=None)), self._client.base_url.join
        if not self._sees_images and any(isinstance(turn["content"], list) for turn in body["messages"]):
            remedy = Remedy("choose_model", "Choose one that can.", "Choose one that can, with --model.")
            raise Unacceptable(f"The model '{self.model.name}' cannot see images.", remedy)
        try:
            laid_out = (await self._client.post(address("/apply-template"), json=body)).json()
            if "prompt" not in laid_out:
                raise OnetaskError(f"llama-server cannot lay out this conversation: {laid_out}. Try another model.")
            counted = await self._client.post(address("/tokenize"), json={"content": laid_out["prompt"]})
        except httpx2.HTTPError as error:
            raise Transient(f"the connection to llama-server failed ({type(error).__name__})") from error
        return len(counted.json()["tokens"])


def find_server(sink: Sink) -> Path:
    """Return llama-server from PATH, or else from the cache, where it is installed on first use."""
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
    import rattler

    packages = await rattler.solve(["conda-forge"], ["llama.cpp"], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, folder, show_progress=False)


def find_weights(name: str, root: Path, sink: Sink) -> Path:
    """Return the GGUF file at a path in the project, or at `owner/repo[/file.gguf]` on Hugging Face."""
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
            sources = [_download(repository, name, sink) for name in _SOURCES]
            _convert(sources[0].parent, target.with_suffix(".part"))
            target.with_suffix(".part").replace(target)
    return target


def _choose_file(repository: str) -> str:
    import huggingface_hub

    names = _from_hub(repository, lambda: huggingface_hub.list_repo_files(repository))
    whole = sorted(name for name in names if name.endswith(".gguf") and not re.search(r"mmproj|-\d+-of-\d+", name))
    if not whole:
        raise BadInput(f"{repository} has no single .gguf file. Name a repository that has; most end in -GGUF.")
    return next((name for size in ("q4_k_m", "q8_0") for name in whole if size in name.lower()), whole[0])


def _download(repository: str, file: str, sink: Sink) -> Path:
    import huggingface_hub
    from tqdm import tqdm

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
        check = "Check the name and the network"
        remedy = Remedy("run", f"{check}.", f"{check}, or download a .gguf file yourself and pass --model local:FILE.")
        raise BadInput(f"{repository} could not be fetched from Hugging Face: {why}.", remedy=remedy) from error


def _convert(folder: Path, destination: Path) -> None:
    """Convert SmolLM2's published weights into the GGUF file that llama.cpp loads."""
    import gguf
    from gguf.utility import SafetensorsLocal

    config, tokenizer, tokenizer_config = (json.loads((folder / name).read_bytes()) for name in _SOURCES[:3])
    writer = gguf.GGUFWriter(destination, "llama")
    _describe_model(writer, config)
    _describe_tokenizer(writer, config, tokenizer)
    writer.add_chat_template(tokenizer_config["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with SafetensorsLocal(folder / _SOURCES[3]) as tensors:
        for name, tensor in tensors.items():
            raw = tensor.mmap_bytes().reshape(*tensor.shape[:-1], -1)
            weights = gguf.dequantize(raw, gguf.GGMLQuantizationType[tensor.dtype])
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                weights = _pair_for_rotation(weights, config["hidden_size"] // config["num_attention_heads"])
            stored = gguf.GGMLQuantizationType.Q8_0 if weights.ndim > 1 else gguf.GGMLQuantizationType.F32
            new_name = names.get_name(name, try_suffixes=(".weight",))
            writer.add_tensor(str(new_name), gguf.quantize(weights, stored), raw_dtype=stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _pair_for_rotation(weights: Any, head_size: int) -> Any:
    """Reorder the rows: Transformers rotates row i of a head with row i + half, and llama.cpp its neighbour."""
    by_head_and_half = weights.reshape(-1, 2, head_size // 2, *weights.shape[1:])
    return by_head_and_half.swapaxes(1, 2).reshape(weights.shape)


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _describe_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    from gguf import TokenType

    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([TokenType.CONTROL if one in special else TokenType.NORMAL for one in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
