"""Takes a change as far as it can go without a person: diagnosis, contract, candidates and trial."""

from __future__ import annotations

import difflib
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from onetask.agent import Session
from onetask.agent.tool_calls import INLINE_COMMAND
from onetask.engine.pool import Pool
from onetask.errors import BadInput
from onetask.lab.evals.bundles import Bundle
from onetask.lab.evals.evaluation import Evaluation
from onetask.lab.evals.runs import Run
from onetask.lab.evals.suite import LOCKED, TRIGGER, Suite, find_file, read_suite
from onetask.lab.evolve import contract
from onetask.lab.evolve import contract as guards
from onetask.lab.evolve.agents import AgentCaller, Unusable, Variant
from onetask.lab.evolve.contract import (
    DEFAULT_CANDIDATES,
    DEFAULT_ROLLOUTS,
    DEFAULT_WORDS,
    MOST_WORDS,
    VALIDATION,
    Contract,
    Slices,
    Terms,
)
from onetask.lab.evolve.diagnosis import Evidence, diagnose, heard, require_apart
from onetask.lab.evolve.history import CASES_FILE, PastItem, case_name, draw, pieces_for
from onetask.lab.evolve.ledger import CONTRACT, INSUFFICIENT, REPAIR, RETAIN, REVISE, Change, Ledger, has_news
from onetask.lab.evolve.report import where_cases_come_from
from onetask.lab.evolve.trial import Bench, Trial, earlier_looks
from onetask.lab.evolve.versions import Target, draft_of, require_same_parent, save_bundle, version_of
from onetask.library.prompt import read_keys
from onetask.project.content import Content
from onetask.project.files import Line, encoding_of, storable
from onetask.project.source import Source
from onetask.words import count, dollars


@dataclass(frozen=True)
class Editor:
    bench: Bench
    asker: AgentCaller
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
            version = save_bundle(change.ledger.project, files) if reply["edits"] else None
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
            if not {*INLINE_COMMAND.findall(after)} <= {*INLINE_COMMAND.findall(before)}:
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


_TARGETS_WEIGHT = 4  # for drawn cases, whose own assertions weigh 4 and may not measure what was asked


@dataclass
class ContractDraft:
    bench: Bench
    slices: Slices

    def __post_init__(self) -> None:
        self._change, self._library = self.bench.change, self.bench.pool.session.library
        self.file = self._change.folder / contract.CONTRACT_FILE

    @property
    def _files(self) -> Bundle:
        return draft_of(self._change) if self._change.is_draft else self.bench.parent

    def persons_part(self) -> dict[str, Any]:
        """What they have changed in its file, which a new diagnosis must not undo."""
        drafts = [one for one in self._change.all("diagnosed") if one["decision"] == REVISE]
        if not (drafts and self.file.is_file()):
            return {}
        proposed, said = self._proposed(drafts[-1]), Contract.of(self._library, self._change).said
        return {key: one for key, one in said.items() if one != proposed[key]}

    def write(self, diagnosis: Line, persons_part: dict[str, Any]) -> None:
        contract.write_contract(self._change, self._proposed(diagnosis) | persons_part)

    def _proposed(self, diagnosis: Line) -> dict[str, Any]:
        change, paths = self._change, [self.bench.target.home + path for path in self._files if path.endswith(".md")]
        values: dict[str, Any] = {
            "owner": "skill",
            "scope": {"files": paths, "words": DEFAULT_WORDS},
            **asdict(Terms()),
            "target_weight": 0 if change.settings.get("cases") else _TARGETS_WEIGHT,
            "candidates": DEFAULT_CANDIDATES,
            "repeats": self.bench.suite.repeats,
        }
        values |= {key: one for key, one in change.settings.items() if key in values or key == "rollouts"}
        if change.is_draft:
            values |= self._for_a_draft()
            values["scope"]["words"] = max(changed_words(self.bench.parent, self._files), 1)
        else:
            values |= diagnosis["contract"]
        if contract.CONTRACT in change.without:
            values["invariants"] = []
        if {contract.SIZE_LIMIT, contract.ELICITATION} & {*change.without}:
            values["scope"]["words"] = MOST_WORDS
        needed = self._runs(values["repeats"], values["candidates"])
        return {"rollouts": max(needed * 3 // 2, DEFAULT_ROLLOUTS), **values}

    def _for_a_draft(self) -> dict[str, Any]:
        """No agent states its aim, since a skill must not be scored on its own opinions."""
        return {
            "problem": f"The step {self._change.opening['step']} has struggled; see CANDIDATE.md.",
            "target": "The step's work scores higher on cases that the drafter never saw.",
            "invariants": [],
            "hypothesis": "Told of its failure modes, the agent avoids them.",
            "target_weight": 0,
            "candidates": 1,
        }

    def _runs(self, repeats: int, candidates: int) -> int:
        return contract.count_rollouts(
            repeats, len(self.slices.among(*VALIDATION)), len(self.slices.among(LOCKED)), candidates
        )

    def vetted(self) -> Contract:
        agreed, target, name = (
            Contract.of(self._library, self._change),
            self.bench.target,
            f"{self._change.address}/{contract.CONTRACT_FILE}",
        )
        for path in (
            one for one in agreed.said["scope"]["files"] if one not in [target.home + own for own in self._files]
        ):
            raise BadInput(f"{name}: {path} is no part of {target.place}. Remove it from `scope`.")
        for words in agreed.lost_words(self._files):
            raise BadInput(f"{name}: an invariant keeps words that {target.place} lacks: {words}. Copy them exactly.")
        self.bench.assessor.require_programs([agreed.invariants])
        return agreed

    def outlook(self) -> list[str]:
        """What confirming it would lead to."""
        agreed, cases = self.vetted(), self.slices.among(*VALIDATION)
        candidates = 1 if self._change.is_draft else agreed.candidates
        triggers, locked = (len(self.slices.among(kind)) for kind in (TRIGGER, LOCKED))
        sizes = f"Cases: {triggers} triggering, {len(cases)} for validation, {locked} locked."
        earlier = earlier_looks(self._change, self.slices)
        fewest, said = agreed.terms.fewest_cases(candidates + earlier), [sizes]
        if len(cases) < fewest:
            lack = f"With under {fewest} for validation, no run is made for {count(candidates, 'candidate')}."
            said.append(f"{lack} {where_cases_come_from(self._change)}")
            if len(cases) < agreed.terms.fewest_cases(1 + earlier):
                return said
            said.append("There are enough for fewer, so it is run if --candidates is lower or the editor offers fewer.")
        runs, each = self._runs(agreed.repeats, candidates), self._change.last("diagnosed").get("usd_per_run")
        cost = f", at about {dollars(each * runs)}" if each else ""
        return [
            *said,
            f"The trial of {count(candidates, 'candidate')} takes {count(runs, 'run')}{cost}. "
            "Judging invariants, and running a regression again, come on top.",
        ]


class Improvement:
    def __init__(self, session: Session, change: Change, jobs: int, suite: Suite | None = None) -> None:
        """A `suite` stands in for the file that the change's settings name."""
        self.session, self.change, settings = session, change, change.settings
        require_same_parent(change, Target(session.library, change.place))
        self._is_drawn = not settings.get("cases")
        if self._is_drawn and (not change.all("confirmed") or change.stage == INSUFFICIENT):
            draw(change, self._past)
        if suite is None:
            path = change.folder / CASES_FILE if self._is_drawn else _suite_file(session, settings["cases"])
            suite = read_suite(session.library, path, settings.get("model"))
        self.suite = suite
        self.pool = Pool(session, settings.get("budget"), change.spent_file)
        self.bench = Bench(change, self.pool, self.suite, jobs)
        self.slices = Slices.of(change, self.suite.cases)
        require_apart(self.bench, self.slices)
        self._asker = AgentCaller(self.pool, change.name, settings.get("model"), settings.get("seed"))

    @cached_property
    def _past(self) -> list[PastItem]:
        return pieces_for(self.session, self.change)

    @property
    def agreement(self) -> ContractDraft:
        return ContractDraft(self.bench, self.slices)

    async def advance(self) -> None:
        change = self.change
        if change.all("confirmed"):
            await self._try()
            return
        if self._needs_a_diagnosis():
            await self._diagnose()
        self.slices.record(change)
        if change.stage == CONTRACT and not self.agreement.file.is_file():
            self.agreement.write(change.last("diagnosed"), {})

    def _needs_a_diagnosis(self) -> bool:
        """It does again after a person's word, or once the check or the data that it blamed has been mended."""
        change, last = self.change, self.change.last("diagnosed")
        if change.is_draft or not last:
            return not change.is_draft
        has_turns = last["stopped"] == "turn_limit" and change.settings.get("turns", 0) > last["turns"]
        is_mended = change.stage in (REPAIR, RETAIN) and last["triggers"] != self.slices.digests[TRIGGER]
        return has_turns or is_mended or has_news(change) or not self.slices.among(TRIGGER)

    def require_means(self) -> None:
        """For the calls that come after runs have been paid for."""
        for prompt in ("diagnose", "edit"):
            self._asker.agent(prompt)[1].require_usable(self.pool.budget)

    async def _diagnose(self) -> None:
        change, bench = self.change, self.bench
        self.require_means()
        persons_part = self.agreement.persons_part()
        if not self.slices.among(TRIGGER):
            if not (cases := self.slices.among(None, *VALIDATION)):
                raise BadInput("Every case is locked, so there is none to diagnose from. Mark one `slice: trigger`.")
            screen = await bench.carry_out(bench.evaluation("diagnosis", {}, cases, 1))
            self.slices = self.slices.screened({run.staged.case.name: _value(screen, run) for run in screen.runs})
        self.slices.record(change)
        triggers = await self._triggers()
        line = await diagnose(change, self._asker, self._evidence(triggers))
        if line["decision"] == REVISE:
            self.agreement.write(line, persons_part)
        change.add(
            "diagnosed",
            **line,
            triggers=self.slices.digests[TRIGGER],
            turns=change.settings.get("turns", 0),
            usd_per_run=triggers.mean_cost(),
            **self._spent(),
        )

    async def _triggers(self) -> Evaluation:
        return await self.bench.carry_out(
            self.bench.evaluation("diagnosis", {}, self.slices.among(TRIGGER), self.suite.repeats)
        )

    def _evidence(self, triggers: Evaluation) -> Evidence:
        history = {case_name(one): one.incidents for one in self._past} if self._is_drawn else {}
        return Evidence.of(self.bench, self.slices, triggers, history)

    def _spent(self) -> dict[str, Any]:
        """On this change so far."""
        return {"tokens": self.pool.tokens, "usd": round(self.pool.spent, 6) if self.pool.is_priced else None}

    def confirm(self, author: str) -> None:
        change = self.change
        if change.stage != CONTRACT or self._needs_a_diagnosis() or not self.agreement.file.is_file():
            raise BadInput(f"{change.name} has no contract that is ready to confirm. Leave out --confirm to go on.")
        agreed = self.agreement.vetted()
        self.slices.record(change)
        change.add("confirmed", contract=agreed.said, slices=self.slices.digests, author=author)

    async def _try(self) -> None:
        change, bench, agreed = self.change, self.bench, Contract.of(self.session.library, self.change)
        self.slices.record(change)
        if change.is_draft:
            files = draft_of(change)
            if (version := save_bundle(self.session.project, files)) != change.last("proposed").get("candidate"):
                change.add(
                    "proposed", candidate=version, summary="The draft.", diff=bench.target.diff(bench.parent, files)
                )
        elif not change.all("tried"):
            await Editor(bench, self._asker, agreed).propose(self._evidence(await self._triggers()))
        proposed = [one for one in change.all("proposed") if one["candidate"]]
        numbered = enumerate(dict.fromkeys(one["candidate"] for one in proposed), 1)
        versions = {
            f"candidate-{n}": one for n, one in numbered if not change.is_draft or one == proposed[-1]["candidate"]
        }
        past = [one for one in change.all("tried") if not change.is_draft or one["candidate"] in versions.values()]
        if not past or self._is_open(past[-1]):
            found = await Trial(bench, agreed, self.slices, versions).carry_out()
            diff = next((one["diff"] for one in proposed if one["candidate"] == found["candidate"]), "")
            change.add(
                "tried", target=change.place, parent=change.opening["parent"], diff=diff, **found, **self._spent()
            )

    def _is_open(self, tried: Line) -> bool:
        has_more_cases = tried["slices"]["validation"] != self.slices.digests["validation"]
        return bool(tried["outcome"] == INSUFFICIENT and (has_more_cases or tried["why"] == "unscored"))


def rehearse(session: Session, opening: Line, given: dict[str, Any]) -> None:
    """Meets what is wrong with a change's cases or models, before the ledger hears of them."""
    ledger = Ledger(session.project)
    ledger.lines += [] if opening["change"] in ledger.changes else [{"kind": "opened", **opening}]
    ledger.lines.append({"kind": "settings", "change": opening["change"], "given": given})
    change = ledger.changes[opening["change"]]
    is_new = not change.folder.exists()
    try:
        improvement = Improvement(session, change, 1)
        if not change.is_draft:
            improvement.require_means()
    except BaseException:
        if is_new:
            shutil.rmtree(change.folder, ignore_errors=True)
        raise


def _suite_file(session: Session, name: str) -> Path:
    """By its path from the project, or a built-in one by its name."""
    return path if (path := session.project.root / name).is_file() else find_file(session.project, name)


def _value(evaluation: Evaluation, run: Run) -> float:
    score = evaluation.score_of(run)
    return 1.0 if score is None or score.value is None else score.value
