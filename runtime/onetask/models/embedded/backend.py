"""Starts llama-server at the first call, and talks to it as to any OpenAI-compatible server."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
import socket
import time
from dataclasses import replace
from pathlib import Path

import httpx2

from onetask.errors import OnetaskError
from onetask.events import Notice, Sink
from onetask.models.catalog import Model
from onetask.models.chat_body import chat_body
from onetask.models.embedded import fetch
from onetask.models.faults import LONGEST_SILENCE
from onetask.models.openai import OpenAICompatible
from onetask.models.protocol import Attempt, Reply, Request, Transient, Unacceptable
from onetask.sandbox.process import ChildProcess, without_secrets

DEFAULT_WINDOW = 32_768
_START_SECONDS = 600


class Embedded:
    """Takes one call at a time, which the gateway sees to."""

    def __init__(self, model: Model, root: Path, sink: Sink) -> None:
        self._model, self._root, self._sink = model, root, sink
        self._window = model.window or DEFAULT_WINDOW
        self._server: ChildProcess | None = None
        self._chat: OpenAICompatible | None = None
        self._failure: OnetaskError | None = None
        self._sees_images = False

    async def send(self, request: Request, attempt: Attempt) -> Reply:
        with attempt.waiting():
            chat = await self._ready()
        tokens = await self._measure(chat, request)
        attempt.patience = LONGEST_SILENCE  # a slow processor is no outage
        return await chat.send(request.within(self._window, tokens), attempt)

    async def close(self) -> None:
        if self._server:
            self._server.stop()
        if self._chat:
            await self._chat.close()

    async def _ready(self) -> OpenAICompatible:
        try:
            if self._failure:
                raise self._failure
            if self._chat is None:
                return await self._start()
            self._require_running()
        except OnetaskError as error:
            self._failure = error
            raise
        return self._chat

    async def _start(self) -> OpenAICompatible:
        weights = await fetch.in_background(lambda sink: fetch.weights(self._model.id, self._root, sink), self._sink)
        program = await fetch.in_background(fetch.server_program, self._sink)
        self._sink(Notice(f"Starting {self._model.name} on this machine"))
        key, port = secrets.token_urlsafe(24), _free_port()
        command = [str(program), "--model", str(weights), "--ctx-size", str(self._window), "--parallel", "1", "--jinja"]
        command += [*self._model.server_arguments, "--host", "127.0.0.1", "--port", str(port), "--no-webui"]
        # The key is not an argument, which other users could read.
        self._server = ChildProcess(command, {**without_secrets(), "LLAMA_API_KEY": key})
        self._chat = chat = OpenAICompatible(f"http://127.0.0.1:{port}/v1", key, trust_env=False)
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            self._require_running()
            with contextlib.suppress(httpx2.HTTPError):
                if (answer := await chat.client.get(chat.client.base_url.join("/props"))).is_success:
                    facts = answer.json()
                    self._window = facts.get("default_generation_settings", {}).get("n_ctx") or self._window
                    self._sees_images = bool(facts.get("modalities", {}).get("vision"))
                    return chat
            await asyncio.sleep(0.1)
        raise OnetaskError(f"llama-server was not ready after {_START_SECONDS} seconds. Try a smaller model.")

    def _require_running(self) -> None:
        if self._server and self._server.exit_code is not None:
            last_words = "\n".join(self._server.stop().split("\n")[-6:])
            hint = "Check the model file and the free memory; prompts/models.yaml sets the window."
            raise OnetaskError(f"llama-server has stopped. {hint} Its last words:\n{last_words}")

    async def _measure(self, chat: OpenAICompatible, request: Request) -> int:
        body, address = chat_body(replace(request, schema=None)), chat.client.base_url.join
        if not self._sees_images and any(isinstance(turn["content"], list) for turn in body["messages"]):
            raise Unacceptable(f"The model '{self._model.name}' cannot see images. Choose one that can, with --model.")
        try:
            laid_out = (await chat.client.post(address("/apply-template"), json=body)).json()
            if "prompt" not in laid_out:
                raise OnetaskError(f"llama-server cannot lay out this conversation: {laid_out}. Try another model.")
            counted = await chat.client.post(address("/tokenize"), json={"content": laid_out["prompt"]})
        except httpx2.HTTPError as error:
            raise Transient(f"the connection to llama-server failed ({type(error).__name__})") from error
        return len(counted.json()["tokens"])


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
