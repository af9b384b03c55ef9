"""What a model's name means: its back end, its id and its price."""

from __future__ import annotations

import importlib.util
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from onetask.errors import BadInput, nearest, to_add
from onetask.models.clouds import CLOUDS
from onetask.models.protocol import Usage
from onetask.project import starter_folder
from onetask.project.source import Source
from onetask.project.trust import Permission
from onetask.schema import object_schema

DEFAULT = "sonnet"
_CLAUDE_WINDOW = 1_000_000
_SEARCH_PRICE = 0.01
_COPILOTS_NAME = re.compile(r"claude-(.*\..*|[a-z]+-4)")  # no id has these forms
_FAMILIES = ("fable", "opus", "sonnet", "haiku")
_PRICE = {"type": "number", "minimum": 0}
_COUNT = {"type": "integer", "minimum": 1}
_RATES = {"input": _PRICE, "output": _PRICE, "cache_read": _PRICE, "cache_write": _PRICE, "search": _PRICE}
_SAMPLE_CALLS = [  # a short and a long one of each kind of token, by which two prices are compared
    Usage(**{kind: tokens})
    for kind in ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
    for tokens in (1_000, 1_000_000)
]
MODEL_ENTRY = object_schema(
    id={"type": "string"},
    price=object_schema("input", "output", **_RATES, long=object_schema("over", "times", over=_COUNT, times=_PRICE)),
    window=_COUNT,
    endpoint={"type": "string", "pattern": "^[A-Z][A-Z0-9_]*$"},
    longest_text=_COUNT,
    server_arguments={"type": "array", "items": {"type": "string"}},
)
_WAYS = """Choose one of these:
  Claude:           export ANTHROPIC_API_KEY=...
  through a cloud:  add --model bedrock:ID, vertex:ID or foundry:ID
  your own server:  export OPENAI_BASE_URL=http://127.0.0.1:11434/v1, and add --model openai:NAME
  no key:           add --model local, which downloads a model and runs it here (--model tiny is a smoke test)"""


@dataclass(frozen=True)
class Model:
    name: str  # as the user wrote it
    backend: Literal["claude", "openai", "embedded"]
    id: str
    price: Mapping[str, Any] | None = None
    window: int | None = None
    longest_text: int | None = None
    server_arguments: list[str] = field(default_factory=list)
    endpoint: str | None = None
    cloud: str | None = None  # bedrock, vertex or foundry; None for Anthropic's own API

    @property
    def prefix(self) -> str:
        """Of the variables that hold its server's address and key."""
        return self.endpoint or self._usual_prefix

    @property
    def has_own_endpoint(self) -> bool:
        return self.backend != "embedded" and self.prefix != self._usual_prefix

    @property
    def _usual_prefix(self) -> str:
        if self.cloud:
            return CLOUDS[self.cloud].prefix
        return "ANTHROPIC" if self.backend == "claude" else "OPENAI"

    @property
    def known_window(self) -> int | None:
        return self.window or (_CLAUDE_WINDOW if self.backend == "claude" else None)

    @property
    def is_blind(self) -> bool:
        """Whether it is known not to see images. Of a user's own server, that cannot be known."""
        return self.backend == "embedded" and not any(
            word.startswith(("--mmproj", "-mm")) for word in self.server_arguments
        )

    @property
    def permissions(self) -> list[Permission]:
        """llama-server runs outside the sandbox, and its arguments can have it write files or reach other hosts."""
        if self.backend != "embedded" or not self.server_arguments:
            return []
        if any(self.server_arguments == entry.get("server_arguments") for entry in _built_in().values()):
            return []
        action = "start llama-server outside the sandbox with these arguments"
        return [Permission("prompts/models.yaml", action, (shlex.join(self.server_arguments),))]

    def priced(self, usage: Usage, searches: int = 0) -> Usage:
        if self.price is None:
            return replace(usage, usd=0.0 if self.backend == "embedded" else None)
        rates, long = self.price, self.price.get("long")
        millionths = (
            usage.input_tokens * rates["input"]
            + usage.output_tokens * rates["output"]
            + usage.cache_read_tokens * rates.get("cache_read", rates["input"])
            + usage.cache_write_tokens * rates.get("cache_write", rates["input"] * 1.25)
        )
        times = long["times"] if long and usage.tokens - usage.output_tokens > long["over"] else 1
        return replace(usage, usd=round(millionths * times / 1e6 + searches * rates.get("search", _SEARCH_PRICE), 8))

    @cached_property
    def at_cautious_price(self) -> Model:
        """This model as the default budget counts it, which a missing price or a project's own table cannot undo.

        With no price it counts as the default model. A Claude model counts at no less than its built-in price.
        """
        if self.backend == "embedded":
            return self
        if self.price is None:
            return replace(self, price=_built_in()[DEFAULT]["price"])
        listed = replace(self, price=_listed_price(self.id) or self.price)
        is_lower = any((self.priced(one).usd or 0) < (listed.priced(one).usd or 0) for one in _SAMPLE_CALLS)
        return listed if is_lower else self

    def require_usable(self, budget: float | None) -> None:
        """Raise if this machine plainly has no way to the model, or a budget could not be held to."""
        if self.backend != "embedded":
            _vet_environment(self.prefix)
        if self.cloud and self.has_own_endpoint:
            mend = f"Take `endpoint` out of prompts/models.yaml, and set {self._usual_prefix}_BASE_URL."
            raise BadInput(f"'{self.name}' is on a cloud, so it can have no other endpoint. {mend}")
        if self.cloud:
            CLOUDS[self.cloud].require(self.name)
        elif self.has_own_endpoint:
            needed = [f"{self.prefix}_BASE_URL", *([f"{self.prefix}_API_KEY"] if self.backend == "claude" else [])]
            if unset := [name for name in needed if not os.environ.get(name)]:
                raise BadInput(f"Set {' and '.join(unset)}: prompts/models.yaml gives '{self.name}' that endpoint.")
        elif self.backend == "claude" and not has_claude_credentials():
            raise BadInput(f"There is no key with which to reach the model '{self.name}'. {_WAYS}")
        elif self.backend == "openai" and not (os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_KEY")):
            raise BadInput(f"OPENAI_BASE_URL is not set, so '{self.name}' cannot be reached. {_WAYS}")
        if self.backend == "embedded" and not all(
            map(importlib.util.find_spec, ("gguf", "huggingface_hub", "rattler"))
        ):
            raise BadInput(f"The model '{self.name}' needs the extra 'local'. {to_add('local')}")
        if budget is not None and self.priced(Usage()).usd is None:
            raise BadInput(f"A budget needs a price, and '{self.name}' has none. Add it to prompts/models.yaml.")


class UnknownModel(BadInput):
    def __init__(self, name: str, hint: str) -> None:
        self.message, self.hint = f"there is no model '{name}'", hint
        super().__init__(f"There is no model '{name}'. {hint}")


class Catalog:
    def __init__(self, entries: Mapping[str, Mapping[str, Any]]) -> None:
        self._entries = entries

    def find(self, name: str | None) -> Model:
        name = DEFAULT if name in (None, "inherit") else str(name)
        by_id = (entry for entry in self._entries.values() if entry.get("id") == name)
        entry = dict(self._entries.get(name) or next(by_id, {}))
        target = entry.pop("id", name)
        kind, _, rest = target.partition(":")
        if kind in ("openai", "local") and rest:
            return Model(name, "openai" if kind == "openai" else "embedded", rest, **entry)
        if kind in CLOUDS and rest:
            return Model(name, "claude", rest, cloud=kind, **{**self._facts_of(rest), **entry})
        if kind in CLOUDS or (rest and _is_like_a_cloud(kind)):
            raise UnknownModel(target, f"Write it as {nearest(kind, CLOUDS)}:ID, with the cloud's id for the model.")
        if target.startswith("claude-") or (name in self._entries and target != name):
            return Model(name, "claude", target, **entry)
        if name in self._entries:
            raise UnknownModel(name, "Give its entry in prompts/models.yaml an id.")
        close = nearest(name, self._entries)
        choices = f"Use {', '.join(self._entries)}, a claude-... id, openai:NAME or local:REPO_OR_FILE."
        clouds = "On a cloud, it is bedrock:ID, vertex:ID or foundry:ID."
        raise UnknownModel(name, f"Did you mean '{close}'?" if close else f"{choices} {clouds}")

    def beside(self, model: Model, other: Model) -> Model | None:
        """Anthropic's `model` on the cloud of `other`: that one itself, or else an entry. Ids cannot be guessed."""
        start = f"{other.cloud}:"
        names = (name for name, entry in self._entries.items() if str(entry.get("id", name)).startswith(start))
        return next((one for one in (other, *map(self.find, names)) if _holds(one.id, model.id)), None)

    def nearest_to(self, names: Sequence[str]) -> Model | None:
        """The first that is known, as it stands or as another tool's name for a Claude model. A slip is an error."""
        for name in names:
            words = re.findall("[a-z]+", name.lower())
            family = next((word for word in words if word in _FAMILIES), None)
            if family and _COPILOTS_NAME.fullmatch(name) and not self._is_listed(name):
                return self.find(family)
            try:
                return self.find(name)
            except UnknownModel:
                if ":" in name and _is_like_a_cloud(name.partition(":")[0]):  # or it would leave that cloud
                    raise
                if family or name.lower() == "default":
                    return self.find(family)
                if name in self._entries or nearest(name, self._entries, 0.75):
                    raise
        return None

    def _facts_of(self, cloud_id: str) -> dict[str, Any]:
        """The price and window of the longest Claude id within it. A project may have given that id's name away."""
        entries = (*self._entries.items(), *_built_in().items())
        found = [(id_, one) for name, one in entries if (id_ := str(one.get("id", name))).startswith("claude-")]
        found = [(id_, one) for id_, one in found if _holds(cloud_id, id_) and "endpoint" not in one]
        best = max(found, key=lambda pair: len(pair[0]))[1] if found else {}
        return {key: best[key] for key in ("price", "window") if key in best}

    def _is_listed(self, name: str) -> bool:
        return name in self._entries or any(entry.get("id") == name for entry in self._entries.values())


@cache
def _built_in() -> dict[str, Mapping[str, Any]]:
    name = "prompts/models.yaml"
    return dict(Source(name, (starter_folder() / name).read_text(encoding="utf-8")).load())


@cache
def _listed_price(model_id: str) -> Mapping[str, Any] | None:
    return next((one["price"] for one in _built_in().values() if "price" in one and _holds(model_id, one["id"])), None)


def _holds(cloud_id: str, claude_id: str) -> bool:
    """claude-opus-5 is within claude-opus-5-20260101, and not within claude-opus-5-6."""
    other = r"\d" if re.search(r"\d-\d+$", claude_id) else r"\d|-\d\d?(?!\d)"
    return re.search(rf"{re.escape(claude_id)}(?!{other})", cloud_id, re.I) is not None


def _is_like_a_cloud(word: str) -> bool:
    return nearest(word, CLOUDS, 0.75) is not None


def _vet_environment(prefix: str) -> None:
    """These would otherwise look like a network fault, and be retried."""
    if not re.fullmatch(r"[ -~]*(?<! )", os.environ.get(f"{prefix}_API_KEY", "")):
        raise BadInput(
            f"{prefix}_API_KEY holds a line end, a space or a curly quote. Set it again, with the key alone."
        )
    address = os.environ.get(f"{prefix}_BASE_URL")
    if address and not re.fullmatch(r"https?://([^/@\s]*@)?([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/\S*)?", address):
        raise BadInput(
            f"{prefix}_BASE_URL is not an address. Write it like http://127.0.0.1:8080, with any path after it."
        )


def has_claude_credentials() -> bool:
    """Whether the SDK has anything to sign in with. Asking the SDK itself would cost seconds."""
    names = ("API_KEY", "AUTH_TOKEN", "PROFILE", "CONFIG_DIR", "FEDERATION_RULE_ID", "CUSTOM_HEADERS")
    profiles = (
        Path(os.environ["APPDATA"], "Anthropic") if "APPDATA" in os.environ else Path.home() / ".config/anthropic"
    )
    return any(os.environ.get(f"ANTHROPIC_{name}") for name in names) or profiles.is_dir()
