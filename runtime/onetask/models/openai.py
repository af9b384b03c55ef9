"""Any server that speaks OpenAI's chat completions: vLLM, Ollama, llama.cpp and others."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator
from typing import Any

import httpx2

from onetask.errors import BadInput
from onetask.models.chat_body import chat_body
from onetask.models.chat_quirks import MAX_COMPLETION_TOKENS, Body, Quirk, quirk_for, with_quirks
from onetask.models.chat_stream import ChatStream
from onetask.models.faults import LONGEST_SILENCE, Adjustments, Provider, json_or_text, read_stream
from onetask.models.protocol import Attempt, Reply, Request, Transient, Unacceptable

_PATH = "chat/completions"


class OpenAICompatible:
    def __init__(self, base_url: str, key: str | None, *, trust_env: bool = True, prefix: str = "OPENAI") -> None:
        self._provider = Provider("The model server", prefix, "Add credit or raise the limit there.")
        self._key, self._answered = key, False
        self._adjustments = Adjustments()
        self._quirks: dict[str, frozenset[Quirk]] = {}  # by model
        url = httpx2.URL(base_url)  # Azure's portal gives it with the path of chat completions, and a query
        self._usual_quirks = frozenset([MAX_COMPLETION_TOKENS] if url.host == "api.openai.com" else [])
        headers = {"authorization": f"Bearer {key}"} if key else {}
        self.client = httpx2.AsyncClient(
            base_url=url.copy_with(path=url.path.rstrip("/").removesuffix(_PATH), query=None),
            params=url.params,
            headers=headers | ({"api-key": key} if key and "api-version" in url.params else {}),
            timeout=httpx2.Timeout(LONGEST_SILENCE, connect=10),  # a small machine is silent as it reads a long prompt
            trust_env=trust_env,
        )

    async def send(self, request: Request, attempt: Attempt) -> Reply:
        return await self._adjustments.send(request, lambda adjusted: self._send_with_quirks(adjusted, attempt))

    async def close(self) -> None:
        await self.client.aclose()

    async def _send_with_quirks(self, request: Request, attempt: Attempt) -> Reply:
        while True:
            quirks = self._quirks.setdefault(request.model, self._usual_quirks)
            body = with_quirks(chat_body(request), quirks)
            try:
                return await self._post(request, body, attempt)
            except Unacceptable as refusal:
                if not (quirk := quirk_for(refusal.said, body, quirks)):
                    raise
                self._quirks[request.model] |= {quirk}

    async def _post(self, request: Request, body: Body, attempt: Attempt) -> Reply:
        stream = ChatStream(request)

        def take(chunk: Any) -> None:
            holders = chunk if isinstance(chunk, list) else [chunk, *(chunk.get("choices") or ())]
            for failed in (one for one in holders if one.get("error")):
                raise self._fault(response, failed, request)
            attempt.begin(response.headers)
            stream.take(chunk)

        try:
            async with self.client.stream("POST", _PATH, json=body) as response:
                self._answered = True
                if response.status_code >= 300:
                    await response.aread()
                    raise self._fault(response, json_or_text(response.text), request)
                await read_stream(_chunks(response), take, stream, attempt.patience)
            return stream.reply()
        except httpx2.HTTPError as error:
            if isinstance(error, httpx2.ConnectError) and not self._answered:
                variable = f"{self._provider.prefix}_BASE_URL"
                raise BadInput(f"No server answers at {variable}. Start it, or check the address.") from error
            raise Transient(f"the connection to the model server failed ({type(error).__name__})") from error
        except (TypeError, ValueError, LookupError, AttributeError) as error:
            raise Transient("the reply was garbled") from error
        finally:
            if attempt.has_begun:
                attempt.used = stream.usage

    def _fault(self, response: httpx2.Response, body: Any, request: Request) -> Exception:
        return self._provider.fault(response.status_code, body, response.headers, request.model, self._key)


async def _chunks(response: httpx2.Response) -> AsyncIterator[Any]:
    if "json" in response.headers.get("content-type", ""):  # a server that does not stream
        yield json.loads(await response.aread())
        return
    async for event in httpx2.EventSource(response):
        if event.data not in ("", "[DONE]"):
            yield json.loads(event.data)
