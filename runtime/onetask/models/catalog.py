"""What a model's name means: its back end, its id and its price."""

import os
import pkgutil
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from onetask.errors import BadInput, Remedy, nearest
from onetask.models.protocol import Backend, Features, Usage
from onetask.project import starter_folder
from onetask.project.source import Source
from onetask.project.trust import Permission, trust_folder
from onetask.schema import COUNT, object_schema

DEFAULT = "sonnet"
CLOUDS = ("bedrock", "vertex", "foundry")
IN_ECONOMY = " (economy)"  # follows the model's name in a bill that has no price, so that a later price is halved
_BACKENDS = {
    "claude": "onetask.models.claude:Claude",
    "bedrock": "onetask.models.clouds:Bedrock",
    "vertex": "onetask.models.clouds:Vertex",
    "foundry": "onetask.models.clouds:Foundry",
    "openai": "onetask.models.openai:OpenAICompatible",
    "local": "onetask.models.local:LocalServer",
}
_SEARCH_PRICE = 0.01
_COPILOTS_NAME = re.compile(r"claude-(.*\..*|[a-z]+-4)")  # no id has these forms
_FAMILIES = ("fable", "opus", "sonnet", "haiku")
_TOKEN_KINDS = ("input", "output", "cache_read", "cache_write")
# Two prices are compared on a short and a long call of each kind of token.
_SAMPLE_CALLS = [Usage(**{f"{kind}_tokens": tokens}) for kind in _TOKEN_KINDS for tokens in (1_000, 1_000_000)]
_PRICE = {"type": "number", "minimum": 0}
MODEL_ENTRY = object_schema(
    id={"type": "string"},
    price=object_schema(
        "input",
        "output",
        **dict.fromkeys((*_TOKEN_KINDS, "search"), _PRICE),
        long=object_schema("over", "times", over=COUNT, times=_PRICE),
    ),
    window=COUNT,
    endpoint={"type": "string", "pattern": "^[A-Z][A-Z0-9_]*$"},
    longest_text=COUNT,
    edits={"type": "boolean"},
    vision={"type": "boolean"},
    server_arguments={"type": "array", "items": {"type": "string"}},
)
WAYS_TO_A_MODEL = Remedy(
    "choose_model",
    "Choose another model.",
    """Choose one of these:
  Claude:           give your key under Settings in `agents serve`, or set the variable ANTHROPIC_API_KEY
  through a cloud:  add --model bedrock:ID, vertex:ID or foundry:ID
  your own server:  set the variable OPENAI_BASE_URL to its address, such as http://127.0.0.1:11434/v1,
                    and add --model openai:NAME
  no key:           add --model local, which downloads a model and runs it here (--model tiny is a smoke test)""",
)
# The page hands its runs a key in this variable when the keyring will not do. A run takes it out of its environment at
# once, so that no file of a project can name it.
HELD_KEY = "ANTHROPIC_KEY_FROM_PAGE"
_INHERITED_KEY = os.environ.pop(HELD_KEY, "")


@dataclass(frozen=True)
class Model:
    """A model, with its entry in `prompts/models.yaml`."""

    name: str  # as the user wrote it
    backend: str  # claude, openai or local
    id: str  # as its server knows it
    price: Mapping[str, Any] | None = None  # dollars for a million tokens of each kind
    window: int | None = None
    longest_text: int | None = None  # the longest string that a tiny model may put in a reply
    server_arguments: list[str] = field(default_factory=list)  # for llama-server
    endpoint: str | None = None  # the prefix of its variables, if that is not the usual one
    cloud: str | None = None  # one of CLOUDS; None for Anthropic's own API
    edits: bool | None = None  # see `revises_by_edits`
    vision: bool | None = None  # see `is_blind`

    @property
    def revises_by_edits(self) -> bool:
        """False if it is asked for whole files. Unless its entry says otherwise, that is so of a local model."""
        return not self.features.is_local if self.edits is None else self.edits

    @cached_property
    def backend_class(self) -> type[Backend]:
        found: type[Backend] = pkgutil.resolve_name(_BACKENDS[self.cloud or self.backend])
        return found

    @property
    def features(self) -> Features:
        return self.backend_class.features

    @property
    def is_claude(self) -> bool:
        return self.backend == "claude"

    @property
    def prefix(self) -> str:
        """How the names of the variables with its server's address and key begin."""
        return self.endpoint or self.features.prefix

    @property
    def has_own_endpoint(self) -> bool:
        return not self.features.is_local and self.prefix != self.features.prefix

    @property
    def known_window(self) -> int | None:
        return self.window or self.features.window

    @property
    def is_blind(self) -> bool:
        """True if it is known not to see images. Of a user's own server, only its entry can say that."""
        has_projector = any(word.startswith(("--mmproj", "-mm")) for word in self.server_arguments)
        return self.features.is_local and not has_projector if self.vision is None else not self.vision

    @property
    def permissions(self) -> list[Permission]:
        """What the user must allow: llama-server is not sandboxed, and arguments can make it write or connect."""
        if not (self.server_arguments and self.features.is_local):
            return []
        if any(self.server_arguments == entry.get("server_arguments") for entry in _built_in().values()):
            return []
        action = "start llama-server outside the sandbox with these arguments"
        return [Permission("prompts/models.yaml", action, (shlex.join(self.server_arguments),))]

    def priced(self, usage: Usage, searches: int = 0) -> Usage:
        """Return the usage with its cost, which is None if the model has no price."""
        if self.price is None:
            return replace(usage, usd=0.0 if self.features.is_local else None)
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
    def at_half_price(self) -> Self:
        """This model as Message Batches bill it. A web search costs what it always does."""
        if self.price is None:
            return self
        halved = {kind: rate / 2 for kind, rate in self.price.items() if kind in _TOKEN_KINDS}
        return replace(self, price={**self.price, **halved})

    @cached_property
    def at_cautious_price(self) -> Self:
        """This model as the default budget counts it, which a missing price or a project's own table cannot undo.

        With no price it counts as the default model. A Claude model counts at no less than its built-in price.
        """
        if self.features.is_local:
            return self
        if self.price is None:
            return replace(self, price=_built_in()[DEFAULT]["price"])
        entries = (entry for entry in _built_in().values() if "price" in entry and _contains_id(self.id, entry["id"]))
        listed = replace(self, price=next((entry["price"] for entry in entries), self.price))
        is_lower = any((self.priced(call).usd or 0) < (listed.priced(call).usd or 0) for call in _SAMPLE_CALLS)
        return listed if is_lower else self

    def require_usable(self, budget: float | None) -> None:
        """Raise BadInput if this machine plainly has no way to the model, or a budget could not be kept to."""
        if not self.features.is_local:
            _check_variables(self.prefix)
        self.backend_class.require(self)
        if budget is not None and self.priced(Usage()).usd is None:
            raise BadInput(f"A budget needs a price, and '{self.name}' has none. Add it to prompts/models.yaml.")

    def require_variables(self, *endings: str) -> None:
        """Raise BadInput unless these variables of the model's own endpoint are set."""
        names = (f"{self.prefix}_{ending}" for ending in endings)
        if unset := [name for name in names if not os.environ.get(name)]:
            raise BadInput(f"Set {' and '.join(unset)}: prompts/models.yaml gives '{self.name}' that endpoint.")


class UnknownModel(BadInput):
    def __init__(self, name: str, hint: str) -> None:
        super().__init__(f"There is no model '{name}'. {hint}")
        self.name, self.hint = name, hint


class Catalog:
    """Finds models by name, given the entries of `prompts/models.yaml`."""

    def __init__(self, entries: Mapping[str, Mapping[str, Any]]) -> None:
        self._entries = entries

    def find(self, name: str | None) -> Model:
        """Return the model of that name or id. Raises UnknownModel."""
        name = DEFAULT if name in (None, "inherit") else str(name)
        by_id = (entry for entry in self._entries.values() if entry.get("id") == name)
        entry = dict(self._entries.get(name) or next(by_id, {}))
        target = entry.pop("id", name)
        kind, _, rest = target.partition(":")
        if kind in ("openai", "local") and rest:
            return Model(name, kind, rest, **entry)
        if kind in CLOUDS and rest:
            return Model(name, "claude", rest, cloud=kind, **{**self._price_and_window(rest), **entry})
        if kind in CLOUDS or (rest and _is_like_a_cloud(kind)):
            raise UnknownModel(target, f"Write it as {nearest(kind, CLOUDS)}:ID, with the cloud's id for the model.")
        if target.startswith("claude-") or (name in self._entries and target != name):
            return Model(name, "claude", target, **entry)
        if name in self._entries:
            raise UnknownModel(name, "Give its entry in prompts/models.yaml an id.")
        if close := nearest(name, self._entries):
            raise UnknownModel(name, f"Did you mean '{close}'?")
        choices = f"Use {', '.join(self._entries)}, a claude-... id, openai:NAME or local:REPO_OR_FILE."
        raise UnknownModel(name, f"{choices} On a cloud, it is bedrock:ID, vertex:ID or foundry:ID.")

    def on_same_cloud(self, model: Model, other: Model) -> Model | None:
        """Return Anthropic's `model` on the cloud of `other`, if an entry names it there. Ids cannot be guessed."""
        start = f"{other.cloud}:"
        names = (name for name, entry in self._entries.items() if str(entry.get("id", name)).startswith(start))
        return next((one for one in (other, *map(self.find, names)) if _contains_id(one.id, model.id)), None)

    def first_known(self, names: Sequence[str]) -> Model | None:
        """Return the first that is known, as it stands or as another tool's name for Claude. A typo is an error."""
        listed = {*self._entries, *(entry.get("id") for entry in self._entries.values())}
        for name in names:
            family = next((word for word in re.findall("[a-z]+", name.lower()) if word in _FAMILIES), None)
            if family and _COPILOTS_NAME.fullmatch(name) and name not in listed:
                return self.find(family)
            try:
                return self.find(name)
            except UnknownModel:
                if ":" in name and _is_like_a_cloud(name.partition(":")[0]):  # to go on would leave that cloud
                    raise
                if family or name.lower() == "default":
                    return self.find(family)
                if name in self._entries or nearest(name, self._entries, 0.75):
                    raise
        return None

    def _price_and_window(self, cloud_id: str) -> dict[str, Any]:
        """Return those of the longest Claude id within a cloud's id. A project may have reused that entry's name."""
        matches = []
        for name, entry in (*self._entries.items(), *_built_in().items()):
            claude_id = str(entry.get("id", name))
            if claude_id.startswith("claude-") and _contains_id(cloud_id, claude_id) and "endpoint" not in entry:
                matches.append((len(claude_id), entry))
        best = max(matches, key=lambda match: match[0])[1] if matches else {}
        return {key: best[key] for key in ("price", "window") if key in best}


def has_claude_credentials() -> bool:
    """Return whether there is anything to sign in with. Asking the SDK or the keyring would cost seconds."""
    on_windows = os.environ.get("APPDATA")
    profiles = Path(on_windows, "Anthropic") if on_windows else Path.home() / ".config/anthropic"
    return has_claude_variables() or bool(held_key()) or saved_key_mark().exists() or profiles.is_dir()


def has_claude_variables() -> bool:
    """Return whether the environment tells the anthropic SDK how to sign in."""
    names = ("API_KEY", "AUTH_TOKEN", "PROFILE", "CONFIG_DIR", "FEDERATION_RULE_ID", "CUSTOM_HEADERS")
    return any(os.environ.get(f"ANTHROPIC_{name}") for name in names)


def held_key() -> str:
    """Return the key that the page holds until it stops, if there is one."""
    return os.environ.get(HELD_KEY, _INHERITED_KEY)


def saved_key_mark() -> Path:
    """Return the empty file which says that the system's keyring has a key. Without it, the keyring is never opened."""
    return trust_folder().with_name("key-in-keyring")


@cache
def _built_in() -> dict[str, Mapping[str, Any]]:
    name = "prompts/models.yaml"
    return dict(Source(name, (starter_folder() / name).read_text(encoding="utf-8")).load())


def _contains_id(cloud_id: str, claude_id: str) -> bool:
    """Return whether both name one model: claude-opus-5 is in claude-opus-5-20260101, but not in claude-opus-5-6."""
    other_version = r"\d" if re.search(r"\d-\d+$", claude_id) else r"\d|-\d\d?(?!\d)"
    return re.search(rf"{re.escape(claude_id)}(?!{other_version})", cloud_id, re.I) is not None


def _is_like_a_cloud(word: str) -> bool:
    return nearest(word, CLOUDS, 0.75) is not None


def _check_variables(prefix: str) -> None:
    """Raise BadInput for a malformed key or address, which would otherwise look like a network fault."""
    if not re.fullmatch(r"[ -~]*(?<! )", os.environ.get(f"{prefix}_API_KEY", "")):
        hint = "Set it again, with the key alone."
        raise BadInput(f"{prefix}_API_KEY holds a line end, a space or a curly quote. {hint}")
    address = os.environ.get(f"{prefix}_BASE_URL")
    if address and not re.fullmatch(r"https?://([^/@\s]*@)?([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/\S*)?", address):
        hint = "Write it like http://127.0.0.1:8080, with any path after it."
        raise BadInput(f"{prefix}_BASE_URL is not an address. {hint}")
