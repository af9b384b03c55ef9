"""Calls the agents under prompts/evolve/ and prompts/study/, and keeps secrets from them."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from onetask.agent import Attachment, Environment, Result, Task
from onetask.agent.loop import invoke_subagent
from onetask.agent.pool import Pool
from onetask.apps.judge import READERS
from onetask.errors import BadInput, OnetaskError
from onetask.events import Finished, Started
from onetask.lab.evals.scoring import ask_until_usable, require_output
from onetask.library.prompt import Prompt
from onetask.models import Model
from onetask.project import limits
from onetask.project.files import digest, storable, write_atomic
from onetask.sandbox.process import without_secrets
from onetask.schema import Schema, find_violations
from onetask.tools.grant import ALL_TOOLS, grant_of

_MOST_LISTED = 200
_PART_CHARACTERS = limits.FILE_BYTES // 5  # so that Read takes any part of a long file
REDACTED = "[REDACTED]"
_SHORTEST_SECRET = 8
# These take harmless text too, or have a better pattern below.
_UNUSED_DETECTORS = [f"{one}Detector" for one in ("IPPublic", "Artifactory", "PrivateKey", "JwtToken", "Npm", "OpenAI")]
_SECRET_NAME = (
    r"(?:api[_-]?key|access[_-]?key|private[_-]?key|secret|token|passw(?:or)?d|credentials?)(?:[_-]\w{1,20})?"
)
# What the library's patterns miss, or take only the start of. The first group, if there is one, stays.
_OWN_PATTERNS = (
    r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:.{0,20000}?-----END [A-Z0-9 ]*-----|(?:\s*[\w+/=\\]{16,})*)",
    r"\b(?:sk-|github_pat_|hf_|npm_|AIza|[rs]k_live_|xox[a-z]-)(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}",
    r"\beyJ[\w=-]{8,}\.[\w=-]{8,}\.[\w=-]*",
    r"(?i)(\b(?:bearer|authorization: *(?:basic|token)) +)(?=[\w.~+/=-]{0,200}[\d=])[\w.~+/=-]{12,}",
    r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)",
    rf"""(?i)({_SECRET_NAME}\\?["']? *[:=] *\\?["'])[^"'\n\\]{{6,200}}""",
    rf"""(?i)({_SECRET_NAME} *(?:=|: ) *)(?=[^\s"',;\\]{{0,200}}\d)[^\s"',;\\]{{8,}}""",
    r"""((?:KEY|TOKEN|SECRET|(?i:passw(?:or)?d))=)[^\s"'\\$]{4,}""",
)


@dataclass(frozen=True)
class Variant:
    """How a call differs from what its prompt's file says. The names of these fields go into a journal's name."""

    inputs: Mapping[str, Any] = field(default_factory=dict)
    schema: Schema | None = None
    notes: Sequence[str] = ()
    number: int = 0  # tells apart calls that send just the same


@dataclass(frozen=True)
class Evidence:
    """The files that an agent may know, as text by path."""

    shown: dict[str, str]  # these go into the request as far as they fit, so the most useful come first
    more: dict[str, str]  # these can only be read with tools


@dataclass(frozen=True)
class AgentCaller:
    """Calls an agent in a scratch folder that holds all that it may know. It gets no shell, server or subagent."""

    pool: Pool
    name: str  # of the change
    model: str | None
    seed: str | None = None
    folder: str = "evolve"  # under prompts/

    def agent(self, prompt: str) -> tuple[Prompt, Model]:
        agent = require_output(self.pool.session.library.prompt(f"{self.folder}/{prompt}"))
        if grant_of(agent).servers:
            message = "names an MCP server, which could read held-out cases"
            raise BadInput(agent.problem(["tools"], message, "Remove it."))
        return agent, self.pool.session.model_for(agent, self.model)

    async def ask(
        self,
        prompt: str,
        values: Mapping[str, Any],
        validate: Callable[[Any], Iterable[str]],
        evidence: Evidence | None = None,
        variant: Variant | None = None,
    ) -> Any:
        """Returns the data of the first reply in which `validate` finds no fault. Raises Unusable if none comes."""
        project, library = self.pool.session.project, self.pool.session.library
        evidence, variant = evidence or Evidence({}, {}), variant or Variant()
        agent, model = self.agent(prompt)
        model.require_usable(self.pool.session.budget.stated)
        readable, attached = _in_parts(evidence.more | evidence.shown), _attachments(evidence.shown, model)
        unshown = sorted(readable.keys() - {one.name for one in attached if one.text == evidence.shown[one.name]})
        request = library.message(prompt, **values)
        notes = [library.message("to_read", paths=unshown[:_MOST_LISTED], count=len(unshown)), *variant.notes]
        varied = [] if variant == Variant() else [asdict(variant)]
        key = digest([agent.digest, agent.output, model.id, request, readable, *varied])
        journals, who = project.private("journals", ".evolve", self.name, key), f"{self.name} ({prompt})"
        invoke = partial(invoke_subagent, agent, inputs=variant.inputs, model=model.name)

        async def ask_once(task: Task, environment: Environment) -> Result:
            for path, text in readable.items():
                write_atomic(environment.scope.root / path, storable(text), synced=False)
            reading_only = replace(environment, withheld=[one for one in ALL_TOOLS if one not in READERS])
            result = await invoke(task, environment=reading_only)
            if not result.ok:
                return result
            self._require_built_in_fields(agent, result.data)
            return replace(result, problems=tuple(validate(result.data)))

        self.pool.session.sink(Started(who, "at work"))
        async with self.pool.branch(who) as session:
            session.seed = self.seed and f"{self.seed}/{variant.number}"
            task = Task(request, attached, notes, variant.schema)
            result = await ask_until_usable(ask_once, task, session, who, f"{journals}/")
        if not result.ok:
            shutil.rmtree(journals, ignore_errors=True)
            problems = " ".join(result.problems)
            raise Unusable(f"{agent.file} gave no usable reply. {problems} The same command asks again.")
        self.pool.session.sink(Finished(who, "done"))
        return result.data

    def forget(self) -> None:
        """Deletes the change's journals, so that the same question is asked afresh."""
        shutil.rmtree(self.pool.session.project.private("journals", ".evolve", self.name), ignore_errors=True)

    def _require_built_in_fields(self, agent: Prompt, data: Any) -> None:
        """A project's copy of the prompt may describe its fields anew, but the runtime reads the built-in ones."""
        library = self.pool.session.library
        built_in = library.prompt(str(library.built_in.parent / agent.file))
        for violation in find_violations(data, built_in.output or {}):
            raise BadInput(agent.problem(["output"], f"in its reply, {violation.message}", "Restore its `output`."))


class Unusable(OnetaskError):
    """An agent gave no usable reply in any of its tries."""


def _attachments(texts: Mapping[str, str], model: Model) -> list[Attachment]:
    """Returns the texts that fit in a request. The first is never left out, though only its start may be shown."""
    room, found = min(limits.EVIDENCE_CHARACTERS, model.known_window or limits.EVIDENCE_CHARACTERS), list[Attachment]()
    for path, text in texts.items():
        if len(text) <= room or not found:
            found.append(Attachment(path, text[:room]))
            room -= len(found[-1].text)
    return found


def _in_parts(texts: Mapping[str, str]) -> dict[str, str]:
    return {
        f"{path}.part{start // _PART_CHARACTERS + 1}" if start else path: text[start : start + _PART_CHARACTERS]
        for path, text in texts.items()
        for start in range(0, len(text) or 1, _PART_CHARACTERS)
    }


def redact(text: str, root: Path) -> str:
    """Takes secrets out of text that is stored or shown to another model, and the project's own path too."""
    harmless = without_secrets()
    values = (value for name, value in os.environ.items() if name not in harmless and not name.endswith("_URL"))
    for value in sorted((one for one in values if len(one) >= _SHORTEST_SECRET), key=len, reverse=True):
        text = text.replace(value, REDACTED)
    return _redact_by_patterns(text).replace(f"{root}{os.sep}", "")


@lru_cache(maxsize=128)  # every diagnosis and every edit is given the same prompts
def _redact_by_patterns(text: str) -> str:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    for pattern in map(re.compile, _OWN_PATTERNS):
        text = pattern.sub(rf"\g<1>{REDACTED}" if pattern.groups else REDACTED, text)
    every: dict[str, type] = get_mapping_from_secret_type_to_class()
    for detector in (one for one in every.values() if one.__name__ not in _UNUSED_DETECTORS):
        for pattern in getattr(detector, "denylist", ()):
            text = pattern.sub(REDACTED, text)
    return text
