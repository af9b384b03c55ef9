"""The back ends for Claude on Amazon Bedrock, Google Vertex AI and Microsoft Foundry."""

import asyncio
import importlib.util
import json
import logging
import os
import re
import socket
from abc import abstractmethod
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from onetask.errors import BadInput, to_add
from onetask.models.catalog import Model
from onetask.models.claude import Claude, MessagesApi, encode
from onetask.models.faults import GARBLED, STATUS_OF_TYPE, Provider, error_details, without_keys
from onetask.models.protocol import Attempt, Reply, Request, Transient
from onetask.sandbox.process import in_thread

_FEATURES = replace(Claude.features, message_batches=False)
_SIGN_IN_SECONDS = 60
_GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_AWS_SECRETS = ("AWS_BEARER_TOKEN_BEDROCK", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
_CLAUDE_VERSION = re.compile(r"claude-(?:[a-z]+-)?(\d+)(?:-(\d\d?)(?!\d))?")  # claude-3-5-haiku, claude-opus-4-1
# AWS names its errors, in a stream or in a header, and the status that it gives these would mislead.
_STATUS_OF_AWS_ERROR = {
    "throttlingexception": 429,
    "servicequotaexceededexception": 429,
    "validationexception": 400,
    "modeltimeoutexception": 408,
    "modelerrorexception": 500,
    "modelstreamerrorexception": 500,
    "serviceunavailableexception": 503,
}
_MONEY = re.compile(r"BILLING_DISABLED|requires billing|INVALID_PAYMENT_INSTRUMENT")
_TOO_LONG = re.compile(r"input is too long|too many total text bytes|payload size exceeds", re.I)
_NO_MODEL = re.compile(
    r"model identifier is invalid|on-demand throughput|not servable in region|DeploymentNotFound|unknown_model", re.I
)


for _library in ("botocore", "google.auth"):  # with no handler, Python prints their warnings over the progress
    logging.getLogger(_library).addHandler(logging.NullHandler())


@dataclass(frozen=True, repr=False)  # so that no log shows it
class Credentials:
    place: str  # a region, or Foundry's resource
    token: str = ""
    key_id: str = ""
    key: str = ""
    project: str = ""


class _SignInUnreachable(Exception):
    """The service that hands out credentials did not answer."""


class Cloud(MessagesApi):
    """Claude on a cloud. The SDK's client is made at the first call, since only signing in may tell the region."""

    marks_only_blocks = True
    places: tuple[str, ...]  # the variables that name its region or resource
    example_place: str
    libraries: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()  # the variables that hold its keys
    how_to_sign_in: str
    check_rights: str  # what to check when it refuses the credentials
    check_model: str  # what to check when it lacks the model

    _signing_in: Future[Credentials] | None = None
    _was_reached = False

    @abstractmethod
    def find_credentials(self) -> Credentials:
        """Find credentials, or renew them if they are about to lapse. This blocks, and raises its library's errors."""

    @abstractmethod
    def make_client(self, sdk: Any, credentials: Credentials) -> Any:
        """Return the client for this cloud. `sdk` is the module `anthropic`, which is slow to import."""

    def prepare(self, body: dict[str, Any], credentials: Credentials) -> None:
        """Give the client current credentials, so that it seeks none itself, and add what the body must have here."""

    @classmethod
    def may_lack_place(cls) -> bool:
        return False

    @classmethod
    def place(cls) -> str:
        return next(filter(None, map(os.environ.get, cls.places)), "")

    @classmethod
    def require(cls, model: Model) -> None:
        address = f"{cls.features.prefix}_BASE_URL"
        if model.has_own_endpoint:
            hint = f"Take `endpoint` out of prompts/models.yaml, and set {address}."
            raise BadInput(f"'{model.name}' is on a cloud, so it can have no other endpoint. {hint}")
        if not all(map(_is_installed, cls.libraries)):
            raise BadInput(f"The model '{model.name}' needs the extra 'cloud'. {to_add('cloud')}")
        if os.environ.get(address) == "":  # the SDK would take that for the address
            raise BadInput(f"{address} is empty. Unset it, or give it an address.")
        for name in cls.places:
            if not re.fullmatch(r"[A-Za-z0-9-]*", os.environ.get(name, "")):
                raise BadInput(f"{name} must be a plain name. Write it like {cls.example_place}.")
        if not (cls.place() or cls.may_lack_place()):
            raise cls._no_place()
        for name in cls.secrets:
            if not re.fullmatch(r"[!-~]*", os.environ.get(name, "")):
                hint = "Set it again, with its value alone."
                raise BadInput(f"{name} holds a line end, a space or a curly quote. {hint}")

    async def send(self, request: Request, attempt: Attempt) -> Reply:
        with attempt.waiting():
            credentials = await self._sign_in()
        import anthropic  # only now, so that missing credentials are reported at once

        if self._client is None:
            self._client = self.make_client(anthropic, credentials)
            # These are ANTHROPIC_CUSTOM_HEADERS, which may hold Anthropic's key. To omit each by name would drop the
            # client's own header of that name too.
            self._client._custom_headers = {}
        body = json.loads(encode(self.body(request)))  # a copy, since the client rewrites it
        self.prepare(body, credentials)
        try:
            return await self._stream(self._client, attempt, body=body)
        except anthropic.APIStatusError as error:
            self._was_reached, headers = True, error.response.headers
            raise self.fault(error.status_code, error.body, headers, request.model, credentials) from None
        except anthropic.APIConnectionError as error:
            raise self._connection_fault(error) from None
        except Exception as error:
            is_bad_framing = type(error).__module__.startswith(("botocore.", "binascii", "struct"))
            if is_bad_framing or isinstance(error, GARBLED):
                raise Transient("the reply was garbled") from error
            raise
        finally:
            self._was_reached |= attempt.has_begun

    def fault(
        self, status: int, body: Any, headers: Mapping[str, str], model: str, credentials: Credentials
    ) -> Exception:
        """Return the exception for a refusal. A cloud's own form of error is first put into Anthropic's."""
        details = {key.lower(): value for key, value in error_details(body).items()}
        kind = str(headers.get("x-amzn-errortype") or details.get("type") or "").partition(":")[0]
        code, whole = details.get("code"), json.dumps(body)
        # A cloud may quote the request that it refuses, as AWS does a session token.
        keys = [*map(os.environ.get, _AWS_SECRETS), credentials.token, credentials.key]
        said = without_keys(str(details.get("message") or kind or code or ""), keys)
        if status < 300:
            status = int(str(code)) if str(code).isdecimal() else status
        status = _STATUS_OF_AWS_ERROR.get(kind.lower(), STATUS_OF_TYPE.get(kind, 500) if status < 300 else status)
        if _MONEY.search(whole):
            status = 402
        elif status == 400:
            status = 404 if _NO_MODEL.search(whole) else 413 if _TOO_LONG.search(said) else 400
        billing = "See to the billing of the cloud's account."
        provider = Provider(self.features.name, self.features.prefix, billing, self.check_rights, self.check_model)
        return provider.fault(status, {"message": said, "type": kind, "code": code}, headers, model, None)

    async def _sign_in(self) -> Credentials:
        """Return credentials, sharing one try among calls. An error's cause is dropped, since it may hold a key."""
        name = self.features.name
        if self._signing_in is None or self._signing_in.done():
            self._signing_in = in_thread(self.find_credentials)
        try:
            return await asyncio.wait_for(asyncio.wrap_future(self._signing_in), _SIGN_IN_SECONDS)
        except BadInput:
            raise
        except (_SignInUnreachable, TimeoutError):
            why = "the source of its credentials did not answer"
            if self._client:  # it has answered before, so waiting may mend it
                raise Transient(f"signing in to {name} again failed: {why}") from None
            raise BadInput(f"Cannot sign in to {name}: {why}. Check the network. {self.how_to_sign_in}") from None
        except Exception as error:  # the libraries share no base class, and a malformed file can raise anything
            said = error.args[0] if error.args and isinstance(error.args[0], str) else type(error).__name__
            why = " ".join(without_keys(said, map(os.environ.get, _AWS_SECRETS)).split())[:300].rstrip(".")
            raise BadInput(f"Cannot sign in to {name}: {why}. {self.how_to_sign_in}") from None

    def _connection_fault(self, error: Exception) -> Exception:
        name, address = self.features.name, f"{self.features.prefix}_BASE_URL"
        if not self._was_reached and _is_caused_by(error, socket.gaierror):  # more likely a typo than an outage
            variable = address if address in os.environ else self.places[0]
            return BadInput(f"{name} was not found at {self._client.base_url.host}. Check {variable}, and the network.")
        return Transient(f"the connection to {name} failed ({type(error.__cause__ or error).__name__})")

    @classmethod
    def _no_place(cls) -> BadInput:
        hint = f"Set it, like {cls.example_place}."
        return BadInput(f"{cls.features.name} needs {cls.places[0]}, which is not set. {hint}")

    @classmethod
    def _no_credentials(cls) -> BadInput:
        return BadInput(f"There are no credentials for {cls.features.name}. {cls.how_to_sign_in}")


class Bedrock(Cloud):
    """Amazon Bedrock, signed in to through boto3."""

    features = replace(_FEATURES, name="Bedrock", trace_name="aws.bedrock", prefix="ANTHROPIC_BEDROCK", web_tools=())
    variables = ("AWS_",)
    places, example_place = ("AWS_REGION", "AWS_DEFAULT_REGION"), "us-east-1"
    libraries = ("boto3", "botocore")
    secrets = ("AWS_ACCESS_KEY_ID", *_AWS_SECRETS)
    how_to_sign_in = (
        "Set AWS_PROFILE (after `aws sso login`, if it uses that), or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
        "or AWS_BEARER_TOKEN_BEDROCK."
    )
    check_rights = (
        "Check AWS_PROFILE, AWS_ACCESS_KEY_ID or AWS_BEARER_TOKEN_BEDROCK, "
        "and that it is allowed bedrock:InvokeModelWithResponseStream on this model."
    )
    check_model = (
        "Check the id and AWS_REGION. Most models need an inference profile's id, like us.anthropic.claude-..."
    )

    @classmethod
    def may_lack_place(cls) -> bool:
        """Return whether there is a file of profiles, one of which may name the region."""
        files = {"AWS_CONFIG_FILE": "~/.aws/config", "AWS_SHARED_CREDENTIALS_FILE": "~/.aws/credentials"}
        return any(Path(os.environ.get(name, usual)).expanduser().exists() for name, usual in files.items())

    def find_credentials(self) -> Credentials:
        from botocore import exceptions  # type: ignore[import-untyped]

        if not (region := self.place() or self._session.region_name):
            raise self._no_place()
        if token := os.environ.get("AWS_BEARER_TOKEN_BEDROCK"):
            return Credentials(region, token)
        try:
            if (found := self._session.get_credentials()) is None:
                raise self._no_credentials()
            frozen = found.get_frozen_credentials()
        except exceptions.BotoCoreError as error:
            if _is_caused_by(error, exceptions.ConnectionError, exceptions.HTTPClientError):
                raise _SignInUnreachable from error
            raise
        return Credentials(region, frozen.token or "", frozen.access_key, frozen.secret_key)

    def make_client(self, sdk: Any, credentials: Credentials) -> Any:
        return sdk.AsyncAnthropicBedrock(aws_region=credentials.place, max_retries=0)

    def prepare(self, body: dict[str, Any], credentials: Credentials) -> None:
        self._client.api_key = None if credentials.key else credentials.token
        self._client.aws_access_key, self._client.aws_secret_key = credentials.key_id, credentials.key
        self._client.aws_session_token = credentials.token or None
        # Only Claude 4.7 and later take the SDK's API version. An ARN that hides its model gets the older one.
        version = _CLAUDE_VERSION.search(body["model"])
        if not version or (int(version[1]), int(version[2] or 0)) < (4, 7):
            body["anthropic_version"] = "bedrock-2023-05-31"

    @cached_property
    def _session(self) -> Any:
        import boto3  # type: ignore[import-untyped]

        return boto3.Session(region_name=self.place() or None)


class Vertex(Cloud):
    """Google Vertex AI, signed in to through google-auth."""

    features = replace(
        _FEATURES, name="Vertex AI", trace_name="gcp.vertex_ai", prefix="ANTHROPIC_VERTEX", web_tools=("WebSearch",)
    )
    variables = ("CLOUD_ML_", "GOOGLE_", "CLOUDSDK_")
    places, example_place = ("CLOUD_ML_REGION",), "global or us-east5"
    libraries = ("google.auth", "requests")
    how_to_sign_in = "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS."
    check_rights = (
        "Check ANTHROPIC_VERTEX_PROJECT_ID, that the project has the Vertex AI API enabled, "
        "and that the account has the role Vertex AI User."
    )
    check_model = "Check the id and CLOUD_ML_REGION, and that the project has the model enabled in Model Garden."

    @classmethod
    def require(cls, model: Model) -> None:
        super().require(model)
        if (file := os.environ.get("GOOGLE_APPLICATION_CREDENTIALS")) and not os.path.exists(file):  # noqa: PTH110
            # Its value is not shown, since some people put the key itself there.
            raise BadInput("GOOGLE_APPLICATION_CREDENTIALS names no file. Give it the path of a key file, or unset it.")

    def find_credentials(self) -> Credentials:
        from google.auth.transport.requests import Request as GoogleRequest
        from requests import exceptions

        try:
            found, its_project = self._default_credentials
            if not (project := os.environ.get("ANTHROPIC_VERTEX_PROJECT_ID") or its_project):
                hint = "Set ANTHROPIC_VERTEX_PROJECT_ID."
                raise BadInput(f"Vertex AI needs a project, and the credentials name none. {hint}")
            if not found.valid:
                found.refresh(GoogleRequest())
        except Exception as error:
            is_unreachable = _is_caused_by(error, exceptions.ConnectionError, exceptions.Timeout)
            if is_unreachable or getattr(error, "retryable", False):
                raise _SignInUnreachable from error
            raise
        return Credentials(self.place(), found.token, project=project)

    def make_client(self, sdk: Any, credentials: Credentials) -> Any:
        return sdk.AsyncAnthropicVertex(region=credentials.place, project_id=credentials.project, max_retries=0)

    def prepare(self, body: dict[str, Any], credentials: Credentials) -> None:
        self._client.access_token = credentials.token

    @cached_property
    def _default_credentials(self) -> tuple[Any, str | None]:
        import google.auth
        from google.auth.exceptions import DefaultCredentialsError

        try:
            return google.auth.default(scopes=[_GOOGLE_SCOPE])
        except DefaultCredentialsError as error:
            if "were not found" in str(error):
                raise self._no_credentials() from None
            raise


class Foundry(Cloud):
    """Microsoft Foundry, with a key or a token from the environment."""

    features = replace(_FEATURES, name="Foundry", prefix="ANTHROPIC_FOUNDRY")
    places, example_place = ("ANTHROPIC_FOUNDRY_RESOURCE",), "my-resource, for my-resource.services.ai.azure.com"
    secrets = ("ANTHROPIC_FOUNDRY_AUTH_TOKEN",)
    how_to_sign_in = "Set ANTHROPIC_FOUNDRY_API_KEY, or put an Entra ID token in ANTHROPIC_FOUNDRY_AUTH_TOKEN."
    check_rights = "Check that ANTHROPIC_FOUNDRY_API_KEY is this resource's, or renew ANTHROPIC_FOUNDRY_AUTH_TOKEN."
    check_model = "After foundry: comes the name of a deployment. Check it, and ANTHROPIC_FOUNDRY_RESOURCE."

    @classmethod
    def may_lack_place(cls) -> bool:
        return "ANTHROPIC_FOUNDRY_BASE_URL" in os.environ

    @classmethod
    def require(cls, model: Model) -> None:
        super().require(model)
        if not (os.environ.get("ANTHROPIC_FOUNDRY_API_KEY") or os.environ.get("ANTHROPIC_FOUNDRY_AUTH_TOKEN")):
            raise cls._no_credentials()

    def find_credentials(self) -> Credentials:
        key, token = (os.environ.get(f"ANTHROPIC_FOUNDRY_{name}", "") for name in ("API_KEY", "AUTH_TOKEN"))
        return Credentials(self.place(), token, key=key)

    def make_client(self, sdk: Any, credentials: Credentials) -> Any:
        address = os.environ.get("ANTHROPIC_FOUNDRY_BASE_URL")
        where: dict[str, Any] = {"base_url": address} if address else {"resource": credentials.place}
        token = None if credentials.key else lambda: credentials.token
        return sdk.AsyncAnthropicFoundry(**where, api_key=credentials.key, azure_ad_token_provider=token, max_retries=0)


def _is_caused_by(error: BaseException | None, *kinds: type[BaseException]) -> bool:
    while error and not isinstance(error, kinds):
        error = error.__cause__ or error.__context__
    return error is not None


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:  # its parent package is missing
        return False
