"""Candidates: small edits, made by an agent that has seen only the triggering cases."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from onetask.errors import BadInput
from onetask.evals.bundles import Bundle
from onetask.evolve.asking import Asker, Unusable
from onetask.evolve.bench import Bench
from onetask.evolve.contract import Contract
from onetask.evolve.diagnosis import heard
from onetask.evolve.evidence import Evidence
from onetask.evolve.targets import keep, version_of
from onetask.library.header import read_keys
from onetask.project.content import Content
from onetask.project.files import encoding_of, storable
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
        found = change.last("diagnosed")
        assumed = [one for one in found["decisions"] if one["id"] in found["assumed"]]
        while len(earlier := change.all("proposed")) < self.contract.candidates:
            if earlier and earlier[-1]["candidate"] is None:
                return
            values = {**heard(change), **self.contract.said, "evidence": found["evidence"], "assumed": assumed}
            values |= {"earlier": [one["diff"] for one in earlier]}
            try:
                reply = await self.asker.ask("edit", values, evidence.shown, evidence.more, self._faults)
            except Unusable as error:
                if not earlier:
                    raise
                reply = {"summary": str(error), "edits": []}
            files = self._edited(reply["edits"])[0]
            version = keep(change.ledger.project, files) if reply["edits"] else None
            size = {"diff": target.diff(parent, files), "words": changed_words(parent, files)}
            change.add("proposed", candidate=version, summary=reply["summary"], **size)

    def _faults(self, reply: Any) -> Sequence[str]:
        files, found = self._edited(reply["edits"])
        if found or not reply["edits"]:
            return found
        return list(self._faults_of(files)) or self.bench.vet(files)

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
        change, parent, most = self.bench.change, self.bench.parent, self.contract.said["scope"]["words"]
        if (size := changed_words(parent, files)) > most:
            yield f"The edits add and remove {size} words in all, and may {most}."
        if not size or version_of(files) in {one["candidate"] for one in change.all("proposed")}:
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
    text = text.replace("\n", "\r\n") if "\r\n" in original.raw.decode(encoding) else text
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        return text.encode()
