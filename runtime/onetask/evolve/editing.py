"""Candidates: small edits, made by an agent that has seen only the triggering cases."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from onetask.errors import BadInput
from onetask.evals.bundles import Bundle
from onetask.evolve import guards
from onetask.evolve.asking import Asker, Unusable, Variant
from onetask.evolve.bench import Bench
from onetask.evolve.contract import Contract
from onetask.evolve.diagnosis import heard
from onetask.evolve.evidence import Evidence
from onetask.evolve.targets import keep, version_of
from onetask.library.header import read_keys
from onetask.project.content import Content
from onetask.project.files import encoding_of, storable
from onetask.project.lines import Line
from onetask.project.source import Source
from onetask.task.briefing import INLINE


@dataclass(frozen=True)
class Editor:
    bench: Bench
    asker: Asker
    contract: Contract

    async def propose(self, evidence: Evidence) -> None:
        """Up to the contract's number, or until the editor has no more to offer."""
        change, target, parent = self.bench.change, self.bench.target, self.bench.parent
        while len(earlier := change.all("proposed")) < self.contract.candidates:
            if earlier and earlier[-1]["candidate"] is None:
                return
            try:
                reply = await (self._rewrite if guards.ELICITATION in change.without else self._edit)(evidence)
            except Unusable as error:
                if not earlier:
                    raise
                reply = {"summary": str(error), "edits": []}
            files = self._edited(reply["edits"])[0]
            version = keep(change.ledger.project, files) if reply["edits"] else None
            size = {"diff": target.diff(parent, files), "words": changed_words(parent, files)}
            said = {key: reply[key] for key in ("summary", "hypothesis") if key in reply}
            change.add("proposed", candidate=version, **said, **size)

    @property
    def _earlier(self) -> list[Line]:
        return [] if guards.LEDGER in self.bench.change.without else self.bench.change.all("proposed")

    async def _edit(self, evidence: Evidence) -> Any:
        change, found = self.bench.change, self.bench.change.last("diagnosed")
        assumed = [one for one in found["decisions"] if one["id"] in found["assumed"]]
        values = {**heard(change), **self.contract.said, "evidence": found["evidence"], "assumed": assumed}
        values |= {"earlier": [one["diff"] for one in self._earlier]}
        values |= {"problem": "", "target": ""} if guards.CONTRACT in change.without else {}
        notes = [self._order_to_edit] if self._order_to_edit else ()
        variant = Variant(notes=notes, number=len(change.all("proposed")) - len(self._earlier))
        return await self.asker.ask("edit", values, evidence.shown, evidence.more, self._faults, variant)

    @property
    def _order_to_edit(self) -> str:
        is_forced = guards.NO_CHANGE in self.bench.change.without and not self._earlier
        return self.bench.pool.session.library.message("must_edit") if is_forced else ""

    async def _rewrite(self, evidence: Evidence) -> Any:
        """Its text is taken as one edit of all below the frontmatter. Before a gate, it states a hypothesis."""
        change, target = self.bench.change, self.bench.target
        path, schema = target.home + target.main, self.asker.agent("rewrite")[0].output or {}
        body = Source(path, self.bench.parent[target.main].text or "").split()[1].text.strip()
        keys = {
            key: one
            for key, one in schema["properties"].items()
            if key != "hypothesis" or guards.GATE not in change.without
        }

        def as_edit(reply: Any) -> Any:
            new = reply["text"].strip()
            return {**reply, "edits": [{"file": path, "old": body, "new": new}] if new not in ("", body) else []}

        values = {"request": change.opening["request"], "file": path, "earlier": [one["diff"] for one in self._earlier]}
        variant = Variant(schema={**schema, "properties": keys, "required": list(keys)})
        return as_edit(
            await self.asker.ask(
                "rewrite", values, evidence.shown, evidence.more, lambda one: self._faults(as_edit(one)), variant
            )
        )

    def _faults(self, reply: Any) -> Sequence[str]:
        if not reply["edits"]:
            return [self._order_to_edit] if self._order_to_edit else []
        files, found = self._edited(reply["edits"])
        return found or list(self._faults_of(files)) or self.bench.vet(files)

    def _edited(self, edits: Sequence[dict[str, str]]) -> tuple[Bundle, list[str]]:
        files, home, scope, found = (
            Bundle(self.bench.parent),
            self.bench.target.home,
            self.contract.said["scope"]["files"],
            [],
        )
        for edit in edits:
            path, old, new = edit["file"].removeprefix(home), edit["old"], storable(edit["new"])
            if home + path not in scope or path not in files or (text := files[path].text) is None:
                found.append(f"{edit['file']} may not be edited. These may: {', '.join(scope)}.")
            elif old and text.count(old) != 1:
                found.append(
                    f"This must stand exactly once in {edit['file']}, and stands {text.count(old)} times: {old}"
                )
            else:
                text = text.replace(old, new) if old else f"{text.rstrip()}\n\n{new.strip()}\n"
                files[path] = replace(files[path], raw=_saved_alike(text, files[path]))
        return files, found

    def _faults_of(self, files: Bundle) -> Iterator[str]:
        parent, most = self.bench.parent, self.contract.said["scope"]["words"]
        if (size := changed_words(parent, files)) > most:
            yield f"The edits add and remove {size} words in all, and may {most}."
        if not size or version_of(files) in {one["candidate"] for one in self._earlier}:
            yield "The edits change nothing, or are an earlier candidate's."
        yield from (f"These words must stay: {one}" for one in self.contract.lost_words(files))
        for path in (path for path in files if path.endswith(".md") and files[path] != parent[path]):
            before, after = (one[path].text or "" for one in (parent, files))
            if self._rights(path, before) != self._rights(path, after):
                yield f"The frontmatter of {path} must stay as it is, but for a skill's `description`."
            if not {*INLINE.findall(after)} <= {*INLINE.findall(before)}:
                yield "An edit may not add an inline command."

    def _rights(self, path: str, text: str) -> object:
        """Its frontmatter, which grants tools and picks the model. A skill's description only says when to load it."""
        try:
            head = Source(path, text).split()[0]
            values = read_keys(head).values if head else {}
        except BadInput:
            return None
        return {key: one for key, one in values.items() if not (self.bench.target.is_skill and key == "description")}


def changed_words(old: Bundle, new: Bundle) -> int:
    """Those added and those removed."""
    total = 0
    for path in {*old, *new}:
        before, after = ((one[path].text or "").split() if path in one else [] for one in (old, new))
        same = sum(
            one.size for one in difflib.SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
        )
        total += len(before) + len(after) - 2 * same
    return total


def _saved_alike(text: str, original: Content) -> bytes:
    """With the line ends that a person's editor gave it, and its encoding if that has every letter."""
    encoding = encoding_of(original.raw) or "utf-8"
    text = text.replace("\n", "\r\n") if "\r\n" in original.raw.decode(encoding, "replace") else text
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        return text.encode()
