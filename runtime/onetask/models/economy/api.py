"""The Message Batches API, through the anthropic SDK. Nothing here retries."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import quote

import anthropic

from onetask.errors import BadInput
from onetask.models.claude import Claude
from onetask.models.claude_stream import USAGE_FIELDS
from onetask.models.protocol import Backend, NoSuchModel, Reply, Transient, Usage, refusal_reason

Result = dict[str, Any]
_PATH = "/v1/messages/batches"


class Unreached(Transient):
    """No connection was made, so the server has seen nothing."""


class Missing(Exception):
    """The server has no such batch, or no batches at all."""


class Status(NamedTuple):
    id: str
    size: int
    has_ended: bool
    is_archived: bool
    results_url: str


class Api:
    def __init__(self, backend: Backend) -> None:
        assert isinstance(backend, Claude)
        self._client, self._provider = backend._client, backend._provider

    async def create(self, requests: Iterable[tuple[str, bytes]]) -> str:
        """Takes each request's id and its encoded params, and returns the batch's id."""
        entries = b",".join(b'{"custom_id":"%s","params":%s}' % (name.encode(), params) for name, params in requests)
        with self._sorting_faults():
            return _status(await self._client.post(_PATH, content=b'{"requests":[%s]}' % entries, cast_to=object)).id

    async def status(self, batch: str) -> Status:
        with self._sorting_faults():
            return _status(await self._client.get(f"{_PATH}/{quote(batch, safe='')}", cast_to=object))

    async def created(self, since: float, until: float) -> list[Status]:
        """The account's batches of that time, which is by this machine's clock, however wrong that is."""
        found: list[Status] = []
        after: str | anthropic.Omit = anthropic.omit
        with self._sorting_faults():
            while True:
                response = await self._client.messages.batches.with_raw_response.list(limit=100, after_id=after)
                page, date = response.http_response.json(), response.headers.get("date")
                ahead = parsedate_to_datetime(date).timestamp() - time.time() if date else 0
                for batch in page["data"]:  # the newest first
                    if (at := datetime.fromisoformat(batch["created_at"]).timestamp() - ahead) < since:
                        return found
                    found += [_status(batch)] if at <= until else []
                if not page.get("has_more"):
                    return found
                after = page["data"][-1]["id"]

    async def results(self, batch: Status) -> dict[str, Result]:
        """By the ids of their requests. The key goes to no other server, wherever the batch says that they are."""
        is_here = batch.results_url.startswith(f"{str(self._client.base_url).rstrip('/')}/")
        address = batch.results_url if is_here else f"{_PATH}/{quote(batch.id, safe='')}/results"
        with self._sorting_faults():
            raw = await self._client.get(address, cast_to=bytes, options={"headers": {"Accept": "application/binary"}})
            lines = [json.loads(line) for line in raw.splitlines() if line.strip()]
            if len(lines) < batch.size:
                raise Transient("the results ended early")
            return {line["custom_id"]: {"type": line["result"]["type"], **line["result"]} for line in lines}

    def reply(self, result: Result, model: str) -> Reply:
        """Raises as a back end does."""
        if result["type"] == "errored":  # like an error in a stream, it has a type and no status
            raise self._provider.fault(200, result.get("error"), {}, model, self._key)
        if result["type"] != "succeeded":
            raise Transient(f"the request {result['type']}")
        with self._sorting_faults():
            message = result["message"]
            usage = message.get("usage") or {}
            fresh, written, cache_read, cache_write = (int(usage.get(name) or 0) for name in USAGE_FIELDS)
            searches = (usage.get("server_tool_use") or {}).get("web_search_requests") or 0
            stop = message.get("stop_reason") or "none"
            used = Usage(fresh, written, cache_read, cache_write)
            return Reply(list(message["content"]), stop, used, searches, refusal_reason(message))

    @property
    def _key(self) -> str | None:
        return self._client.api_key or self._client.auth_token

    @contextmanager
    def _sorting_faults(self) -> Iterator[None]:
        try:
            yield
        except anthropic.APIStatusError as error:
            fault = self._provider.fault(error.status_code, error.body, error.response.headers, "", self._key)
            raise (Missing() if isinstance(fault, NoSuchModel) or error.status_code == 405 else fault) from error
        except anthropic.APIConnectionError as error:
            cause = type(error.__cause__ or error).__name__
            kind = Unreached if cause in ("ConnectError", "ConnectTimeout") else Transient
            raise kind(f"the connection to Anthropic failed ({cause})") from error
        except (anthropic.AnthropicError, TypeError, ValueError, LookupError, AttributeError) as error:
            if isinstance(error, anthropic.AnthropicError) or "authentication" in str(error):
                mend = f"Set {self._provider.prefix}_API_KEY."
                raise BadInput(f"The anthropic SDK cannot sign in: {str(error).rstrip('.')}. {mend}") from error
            raise Transient("the reply was garbled") from error


def _status(batch: Any) -> Status:
    size, has_ended = sum((batch.get("request_counts") or {}).values()), batch["processing_status"] == "ended"
    return Status(str(batch["id"]), size, has_ended, bool(batch.get("archived_at")), batch.get("results_url") or "")
