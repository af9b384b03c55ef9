"""Amazon Bedrock, signed in to through boto3."""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from onetask.models.clouds.cloud import Access, Cloud, Unreachable, hush, is_caused_by, vet_secret

_VERSION = re.compile(r"claude-(?:[a-z]+-)?(\d+)(?:-(\d\d?)(?!\d))?")  # claude-3-5-haiku, claude-opus-4-1


class Bedrock(Cloud):
    name, prefix, settings = "Bedrock", "ANTHROPIC_BEDROCK", ("AWS_",)
    places, example_place = ("AWS_REGION", "AWS_DEFAULT_REGION"), "us-east-1"
    libraries = ("boto3", "botocore")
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
    def require(cls, model: str) -> None:
        super().require(model)
        for name in ("AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
            vet_secret(name)

    def access(self) -> Access:
        from botocore import exceptions  # type: ignore[import-untyped]

        if not (region := self.place() or self._session.region_name):
            raise self._no_place()
        if token := os.environ.get("AWS_BEARER_TOKEN_BEDROCK"):
            return Access(region, token)
        try:
            if (found := self._session.get_credentials()) is None:
                raise self._no_credentials()
            frozen = found.get_frozen_credentials()
        except exceptions.BotoCoreError as error:
            if is_caused_by(error, exceptions.ConnectionError, exceptions.HTTPClientError):
                raise Unreachable from error
            raise
        return Access(region, frozen.token or "", frozen.access_key, frozen.secret_key)

    def extra_body(self, model: str) -> dict[str, str]:
        """Only Claude 4.7 and later take the SDK's API version. An ARN that hides its model gets the older one."""
        found = _VERSION.search(model)
        is_recent = found and (int(found[1]), int(found[2] or 0)) >= (4, 7)
        return {} if is_recent else {"anthropic_version": "bedrock-2023-05-31"}

    @cached_property
    def _session(self) -> Any:
        import boto3  # type: ignore[import-untyped]

        hush("botocore")
        return boto3.Session(region_name=self.place() or None)

    @classmethod
    def _may_do_without_place(cls) -> bool:
        """A profile may name it."""
        files = {"AWS_CONFIG_FILE": "~/.aws/config", "AWS_SHARED_CREDENTIALS_FILE": "~/.aws/credentials"}
        return any(Path(os.environ.get(name, usual)).expanduser().exists() for name, usual in files.items())
