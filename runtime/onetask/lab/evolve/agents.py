"""Calls the agents under prompts/evolve/ and prompts/study/, and keeps secrets from them."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

from onetask.agent import Assignment, Attachment, Result
from onetask.agent.loop import invoke_subagent
from onetask.apps.judge import READERS
from onetask.engine.pool import Pool
from onetask.errors import BadInput, OnetaskError
from onetask.events import Finished, Started
from onetask.lab.evals.scoring import until_usable
from onetask.lab.evals.work import scratch
from onetask.library.prompt import Prompt
from onetask.models import Model
from onetask.project import limits
from onetask.project.files import digest, storable, write_atomic
from onetask.sandbox.process import without_secrets
from onetask.schema import Schema, find_violations
from onetask.tools.grant import ALL_TOOLS, grant_of
from onetask.tools.scope import Scope

_MOST_LISTED = 200
_PART = limits.FILE_BYTES // 5  # characters, so that Read takes any part of a long file


@dataclass(frozen=True)
class Variant:
    """How a call differs from what its prompt's file says."""

    inputs: Mapping[str, Any] = field(default_factory=dict)
    schema: Schema | None = None
    notes: Sequence[str] = ()
    number: int = 0  # tells apart calls that send just the same


_AS_IT_IS = Variant()


@dataclass(frozen=True)
class AgentCaller:
    """Its agents have no shell, server or subagent, and their reading tools cannot leave the folder."""

    pool: Pool
    name: str  # of the change
    model: str | None
    seed: str | None = None
    shelf: str = "evolve"  # under prompts/

    def agent(self, prompt: str) -> tuple[Prompt, Model]:
        session = self.pool.session
        agent = session.library.prompt(f"{self.shelf}/{prompt}")
        if agent.output is None:
            raise BadInput(agent.problem(["output"], "needs its `output`", "Restore it from the built-in file."))
        if grant_of(agent).servers:
            raise BadInput(
                agent.problem(["tools"], "names an MCP server, which could read held-out cases", "Remove it.")
            )
        return agent, session.model_for(agent, self.model)

    async def ask(
        self,
        prompt: str,
        values: Mapping[str, Any],
        shown: Mapping[str, str],
        more: Mapping[str, str],
        vet: Callable[[Any], Sequence[str]],
        variant: Variant = _AS_IT_IS,
    ) -> Any:
        """`shown` goes into the request as far as it fits; the rest, and `more`, can be read. `vet` finds faults."""
        project, library = self.pool.session.project, self.pool.session.library
        (agent, model), who = self.agent(prompt), f"{self.name} ({prompt})"
        model.require_usable(self.pool.budget)
        folder, files = _in_parts({**more, **shown}), _within_room(shown, model)
        unshown = sorted(folder.keys() - {one.name for one in files if one.text == shown[one.name]})
        request = library.message(prompt, **values)
        notes = [library.message("to_read", paths=unshown[:_MOST_LISTED], count=len(unshown)), *variant.notes]
        key = digest(
            [agent.digest, agent.output, model.id, request, folder, *[asdict(variant)] * (variant != _AS_IT_IS)]
        )
        journals = project.private("journals", ".evolve", self.name, key)
        self.pool.session.sink(Started(who, "at work"))
        async with self.pool.branch(who) as session:
            session.seed = self.seed and f"{self.seed}/{variant.number}"

            async def once(attempt: int, problems: Sequence[str]) -> Result:
                with scratch(project) as root:
                    for path, text in folder.items():
                        write_atomic(root / path, storable(text), synced=False)
                    job = Assignment(
                        session,
                        who,
                        Scope(root),
                        files,
                        variant.schema,
                        notes=[*notes, library.message("judge_again", problems=list(problems))],
                        journal=journals / f"{attempt}.jsonl",
                        withheld=[one for one in ALL_TOOLS if one not in READERS],
                    )
                    result = await invoke_subagent(
                        agent, request, inputs=variant.inputs, model=model.name, _assignment=job
                    )
                return replace(result, problems=tuple(vet(self._whole(agent, result.data)))) if result.ok else result

            result = await until_usable(once)
        if not result.ok:
            for path in journals.glob("*.jsonl"):  # so that the same command asks afresh
                path.unlink()
            raise Unusable(
                f"{agent.file} gave no usable reply. {' '.join(result.problems)} The same command asks again."
            )
        self.pool.session.sink(Finished(who, "done"))
        return result.data

    def forget(self) -> None:
        """So that the same question is asked afresh."""
        shutil.rmtree(self.pool.session.project.private("journals", ".evolve", self.name), ignore_errors=True)

    def _whole(self, agent: Prompt, data: Any) -> Any:
        """A project's copy of the prompt may word its fields anew, but the runtime reads the built-in ones."""
        library = self.pool.session.library
        built_in = library.prompt(str(library.built_in.parent / agent.file))
        for fault in find_violations(data, built_in.output or {}):
            raise BadInput(agent.problem(["output"], f"in its reply, {fault.message}", "Restore its `output`."))
        return data


class Unusable(OnetaskError):
    """Every try was made."""


def _within_room(texts: Mapping[str, str], model: Model) -> list[Attachment]:
    """The first is never left out, though only its start may be shown."""
    room, found = min(limits.EVIDENCE_CHARACTERS, model.known_window or limits.EVIDENCE_CHARACTERS), list[Attachment]()
    for path, text in texts.items():
        if len(text) <= room or not found:
            found.append(Attachment(path, text[:room]))
            room -= len(found[-1].text)
    return found


def _in_parts(texts: Mapping[str, str]) -> dict[str, str]:
    return {
        f"{path}.part{start // _PART + 1}" if start else path: text[start : start + _PART]
        for path, text in texts.items()
        for start in range(0, len(text) or 1, _PART)
    }


MARK = "[REDACTED]"
_SHORTEST = 8
# These take harmless text too, or have a better pattern below.
_LEFT_OUT = [f"{one}Detector" for one in ("IPPublic", "Artifactory", "PrivateKey", "JwtToken", "Npm", "OpenAI")]
_NAME = r"(?:api[_-]?key|access[_-]?key|private[_-]?key|secret|token|passw(?:or)?d|credentials?)(?:[_-]\w{1,20})?"
# What the library's patterns miss, or take only the start of. The first group, if there is one, stays.
_OWN = (
    r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:.{0,20000}?-----END [A-Z0-9 ]*-----|(?:\s*[\w+/=\\]{16,})*)",
    r"\b(?:sk-|github_pat_|hf_|npm_|AIza|[rs]k_live_|xox[a-z]-)(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}",
    r"\beyJ[\w=-]{8,}\.[\w=-]{8,}\.[\w=-]*",
    r"(?i)(\b(?:bearer|authorization: *(?:basic|token)) +)(?=[\w.~+/=-]{0,200}[\d=])[\w.~+/=-]{12,}",
    r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)",
    rf"""(?i)({_NAME}\\?["']? *[:=] *\\?["'])[^"'\n\\]{{6,200}}""",
    rf"""(?i)({_NAME} *(?:=|: ) *)(?=[^\s"',;\\]{{0,200}}\d)[^\s"',;\\]{{8,}}""",
    r"""((?:KEY|TOKEN|SECRET|(?i:passw(?:or)?d))=)[^\s"'\\$]{4,}""",
)


def redact(text: str, root: Path) -> str:
    """The project's own path goes too, since no stored file may hold one."""
    harmless = without_secrets()
    values = (value for name, value in os.environ.items() if name not in harmless and not name.endswith("_URL"))
    for value in sorted((one for one in values if len(one) >= _SHORTEST), key=len, reverse=True):
        text = text.replace(value, MARK)
    for pattern in map(re.compile, _OWN):
        text = pattern.sub(rf"\g<1>{MARK}" if pattern.groups else MARK, text)
    for pattern in _known_forms():
        text = pattern.sub(MARK, text)
    return text.replace(f"{root}/", "")


@cache
def _known_forms() -> list[re.Pattern[str]]:
    every: dict[str, type] = get_mapping_from_secret_type_to_class()
    kinds = (one for one in every.values() if one.__name__ not in _LEFT_OUT)
    return [pattern for one in kinds for pattern in getattr(one, "denylist", ())]
