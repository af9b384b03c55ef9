"""Any server that speaks OpenAI's chat completions: vLLM, Ollama, llama.cpp and others."""

from __future__ import annotations

import json
import re
from collections.abc import AsyncIterator
from typing import Any

import httpx2

from onetask.errors import BadInput
from onetask.models.chat_body import chat_body
from onetask.models.chat_stream import ChatStream, json_or_text
from onetask.models.faults import Provider
from onetask.models.protocol import Attempt, Reply, Request, Transient
from onetask.project.files import digest

_SMALLEST_REPLY = 256
_IDLE_SECONDS = 1800  # a small machine reads a long prompt slowly, and sends nothing meanwhile


class OpenAICompatible:
    def __init__(self, base_url: str, key: str | None, *, trust_env: bool = True, prefix: str = "OPENAI") -> None:
        self._provider = Provider("The model server", prefix, "Add credit or raise the limit there.")
        self._key = key
        self._answered, self._takes_seeds = False, True
        self._room: dict[str, int] = {}  # by conversation: what the server said is left of its window for a reply
        self.client = httpx2.AsyncClient(
            base_url=base_url,
            headers={"authorization": f"Bearer {key}"} if key else {},
            timeout=httpx2.Timeout(_IDLE_SECONDS, connect=10),
            trust_env=trust_env,
        )

    async def send(self, request: Request, attempt: Attempt) -> Reply:
        stream, body = ChatStream(request), chat_body(request)
        if not self._takes_seeds:
            body.pop("seed", None)
        if self._room:
            body["max_tokens"] = self._room.get(_conversation(request), request.max_tokens)
        if self.client.base_url.host == "api.openai.com":  # which refuses the older name
            body["max_completion_tokens"] = body.pop("max_tokens")
        try:
            async with self.client.stream("POST", "chat/completions", json=body) as response:
                self._answered = True
                if response.status_code >= 300:
                    await response.aread()
                    if "seed" in body and response.status_code in (400, 422) and "seed" in response.text:
                        self._takes_seeds = False
                        return await self.send(request, attempt)
                    self._make_room(_conversation(request), response.text)
                    raise self._fault(response, json_or_text(response.text), request)
                async for chunk in _chunks(response):
                    attempt.begin(response.headers)
                    if chunk.get("error"):
                        raise self._fault(response, chunk, request)
                    stream.take(chunk)
            return stream.reply()
        except httpx2.HTTPError as error:
            if isinstance(error, httpx2.ConnectError) and not self._answered:
                variable = f"{self._provider.prefix}_BASE_URL"
                raise BadInput(f"No server answers at {variable}. Start it, or check the address.") from error
            raise Transient(f"the connection to the model server failed ({type(error).__name__})") from error
        except (TypeError, ValueError, LookupError, AttributeError) as error:
            raise Transient("the reply was garbled") from error
        finally:
            attempt.used = stream.usage

    async def close(self) -> None:
        await self.client.aclose()

    def _make_room(self, conversation: str, refusal: str) -> None:
        """vLLM and OpenAI refuse when the prompt and max_tokens together pass the window, and give both sizes."""
        window = re.search(r"maximum context length is (\d+)", refusal)
        used = re.search(r"(\d+) (?:in the messages|input tokens)", refusal)
        room = int(window[1]) - int(used[1]) if window and used else 0
        if room >= _SMALLEST_REPLY and conversation not in self._room:
            self._room[conversation] = room
            raise Transient(f"the model's window has room for a reply of only {room:,} tokens")

    def _fault(self, response: httpx2.Response, body: Any, request: Request) -> Exception:
        return self._provider.fault(response.status_code, body, response.headers, request.model, self._key)


def _conversation(request: Request) -> str:
    return digest([request.system, request.messages])


async def _chunks(response: httpx2.Response) -> AsyncIterator[Any]:
    if "json" in response.headers.get("content-type", ""):  # a server that does not stream
        yield json.loads(await response.aread())
        return
    async for event in httpx2.EventSource(response):
        if event.data not in ("", "[DONE]"):
            yield json.loads(event.data)
