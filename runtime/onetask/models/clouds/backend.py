"""Claude on a cloud, through the anthropic SDK's client for it."""

from __future__ import annotations

import asyncio
import concurrent.futures
import json
import os
import socket
import threading
from typing import Any

import anthropic

from onetask.errors import BadInput
from onetask.models.claude_stream import CloudClient, encode, streamed
from onetask.models.clouds.bedrock import Bedrock
from onetask.models.clouds.cloud import Access, Cloud, Unreachable, is_caused_by
from onetask.models.clouds.faults import cloud_fault, scrubber
from onetask.models.clouds.vertex import Vertex
from onetask.models.faults import Adjustments
from onetask.models.protocol import Attempt, Reply, Request, Transient

_SIGN_IN_SECONDS = 60


class ClaudeOnCloud:
    """The client is made at the first call, since only signing in may tell the region or the project."""

    def __init__(self, cloud: Cloud) -> None:
        self._cloud, self._is_reached = cloud, False
        self._client: CloudClient | None = None
        self._signing_in: concurrent.futures.Future[Access] | None = None
        self._adjustments = Adjustments()

    async def send(self, request: Request, attempt: Attempt) -> Reply:
        with attempt.waiting():
            access = await self._sign_in()
        return await self._adjustments.send(request, lambda adjusted: self._read(adjusted, access, attempt))

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def _sign_in(self) -> Access:
        """Calls share one try, in a thread that does not hold up the exit. No cause is kept: it may hold a key."""
        cloud = self._cloud
        if self._signing_in is None or self._signing_in.done():
            self._signing_in = _in_thread(cloud)
        try:
            return await asyncio.wait_for(asyncio.wrap_future(self._signing_in), _SIGN_IN_SECONDS)
        except BadInput:
            raise
        except (Unreachable, TimeoutError):
            why = "the source of its credentials did not answer"
            if self._client:  # they have been had once, so waiting may mend it
                raise Transient(f"signing in to {cloud.name} again failed: {why}") from None
            raise BadInput(
                f"Cannot sign in to {cloud.name}: {why}. Check the network. {cloud.how_to_sign_in}"
            ) from None
        except Exception as error:  # the libraries share no base class, and a malformed file can raise anything
            said = error.args[0] if error.args and isinstance(error.args[0], str) else type(error).__name__
            why = " ".join(scrubber(None)(said).split())[:300].rstrip(".")
            raise BadInput(f"Cannot sign in to {cloud.name}: {why}. {cloud.how_to_sign_in}") from None

    async def _read(self, request: Request, access: Access, attempt: Attempt) -> Reply:
        cloud = self._cloud
        self._client = self._client or _cloud_client(cloud, access)
        _renew(self._client, access)
        body = json.loads(encode(request, on_cloud=True))  # as data, since the client rewrites it
        try:
            return await streamed(self._client, attempt, body=body | cloud.extra_body(request.model))
        except anthropic.APIStatusError as error:
            self._is_reached, headers = True, error.response.headers
            raise cloud_fault(cloud, error.status_code, error.body, headers, request.model, scrubber(access)) from None
        except anthropic.APIConnectionError as error:
            if not self._is_reached and is_caused_by(error, socket.gaierror):  # a slip in a name, more than an outage
                named = name if (name := f"{cloud.prefix}_BASE_URL") in os.environ else cloud.places[0]
                host = self._client.base_url.host
                raise BadInput(f"{cloud.name} was not found at {host}. Check {named}, and the network.") from None
            cause = type(error.__cause__ or error).__name__
            raise Transient(f"the connection to {cloud.name} failed ({cause})") from error
        except Exception as error:
            is_of_framing = type(error).__module__.startswith(("botocore.", "binascii", "struct"))
            if is_of_framing or isinstance(error, TypeError | ValueError | LookupError | AttributeError):
                raise Transient("the reply was garbled") from error
            raise
        finally:
            self._is_reached |= attempt.has_begun


def _in_thread(cloud: Cloud) -> concurrent.futures.Future[Access]:
    outcome = concurrent.futures.Future[Access]()
    outcome.set_running_or_notify_cancel()  # so that a call that gives up does not cancel it for the others

    def run() -> None:
        try:
            outcome.set_result(cloud.access())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def _cloud_client(cloud: Cloud, access: Access) -> CloudClient:
    client: CloudClient
    if isinstance(cloud, Bedrock):
        client = anthropic.AsyncAnthropicBedrock(aws_region=access.place, max_retries=0)
    elif isinstance(cloud, Vertex):
        client = anthropic.AsyncAnthropicVertex(region=access.place, project_id=access.project, max_retries=0)
    else:
        address = os.environ.get(f"{cloud.prefix}_BASE_URL")
        where: dict[str, Any] = {"base_url": address} if address else {"resource": access.place}
        token = None if access.key else lambda: access.token
        client = anthropic.AsyncAnthropicFoundry(
            **where, api_key=access.key, azure_ad_token_provider=token, max_retries=0
        )
    # These are ANTHROPIC_CUSTOM_HEADERS, which may hold Anthropic's key. To omit each by name would drop the client's
    # own header of that name too.
    client._custom_headers = {}
    return client


def _renew(client: CloudClient, access: Access) -> None:
    """Given these, the client looks for none itself, so none of its errors is about signing in."""
    if isinstance(client, anthropic.AsyncAnthropicVertex):
        client.access_token = access.token
    elif isinstance(client, anthropic.AsyncAnthropicBedrock):
        client.api_key = None if access.key else access.token
        client.aws_access_key, client.aws_secret_key = access.key_id, access.key
        client.aws_session_token = access.token or None
