"""Takes a change as far as it can go without a person: diagnosis, contract, candidates and trial."""

import difflib
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

from onetask.agent import Session
from onetask.agent.pool import Pool
from onetask.agent.request import INLINE_COMMAND
from onetask.errors import BadInput
from onetask.lab.evals.bundles import Bundle, Data
from onetask.lab.evals.criteria import require_programs
from onetask.lab.evals.evaluation import Evaluation
from onetask.lab.evals.suite import LOCKED, TRIGGER, Suite, find_file, read_suite
from onetask.lab.evolve import contract
from onetask.lab.evolve.agents import AgentCaller, Evidence, Unusable, Variant
from onetask.lab.evolve.contract import CONTRACT_FILE, VALIDATION, Contract, Slices, Terms
from onetask.lab.evolve.diagnosis import diagnose, gather_evidence, request_and_answers, require_cases_outside_skill
from onetask.lab.evolve.history import CASES_FILE, PastItem, draw_cases, past_work_using
from onetask.lab.evolve.ledger import CONTRACT, INSUFFICIENT, REPAIR, RETAIN, REVISE, Change, Guard, Ledger
from onetask.lab.evolve.report import where_cases_come_from
from onetask.lab.evolve.trial import Bench, Trial, earlier_looks
from onetask.lab.evolve.versions import Target, draft_of, require_same_parent, store_version, version_of
from onetask.library.prompt import read_keys
from onetask.project.files import Line, storable
from onetask.project.source import Source
from onetask.tools.files import with_text
from onetask.words import count, dollars

_TARGETS_WEIGHT = 4  # for drawn cases, whose own assertions weigh 4 and may not measure what was asked


class Editor:
    """Proposes candidates: small edits, made by an agent that has seen only the triggering cases."""

    def __init__(self, bench: Bench, caller: AgentCaller, contract: Contract) -> None:
        self.bench, self.caller, self.contract = bench, caller, contract

    async def propose(self, evidence: Evidence) -> None:
        """Adds candidates to the ledger, up to the contract's number or until the agent has no more to offer."""
        change, target, parent = self.bench.change, self.bench.target, self.bench.parent
        while len(earlier := change.all("proposed")) < self.contract.candidates:
            if earlier and earlier[-1]["candidate"] is None:
                return
            try:
                reply = await (self._rewrite if change.lacks(Guard.ELICITATION) else self._edit)(evidence)
            except Unusable as error:
                if not earlier:
                    raise
                reply = {"summary": str(error), "edits": []}
            files = self._apply(reply["edits"])[0]
            version = store_version(change.ledger.project, files) if reply["edits"] else None
            size = {"diff": target.diff(parent, files), "words": changed_words(parent, files)}
            reasons = {key: reply[key] for key in ("summary", "hypothesis") if key in reply}
            change.add("proposed", candidate=version, **reasons, **size)

    @property
    def _earlier(self) -> list[Line]:
        return [] if self.bench.change.lacks(Guard.LEDGER) else self.bench.change.all("proposed")

    async def _edit(self, evidence: Evidence) -> Any:
        change, found = self.bench.change, self.bench.change.last("diagnosed")
        assumed = [one for one in found["decisions"] if one["id"] in found["assumed"]]
        values = request_and_answers(change) | self.contract.values
        values |= {"evidence": found["evidence"], "assumed": assumed, "earlier": [one["diff"] for one in self._earlier]}
        values |= {"problem": "", "target": ""} if change.lacks(Guard.CONTRACT) else {}
        variant = Variant(notes=self._demands(), number=len(change.all("proposed")) - len(self._earlier))
        return await self.caller.ask("edit", values, self._problems, evidence, variant)

    def _demands(self) -> Sequence[str]:
        """Returns the demand for an edit, if a study has ruled out making none."""
        is_forced = self.bench.change.lacks(Guard.NO_CHANGE) and not self._earlier
        return [self.bench.pool.session.library.message("must_edit")] if is_forced else ()

    async def _rewrite(self, evidence: Evidence) -> Any:
        """Asks for a whole new text, and takes it as one edit of all below the frontmatter."""
        change, target = self.bench.change, self.bench.target
        path, schema = target.home + target.main, self.caller.agent("rewrite")[0].output or {}
        body = Source(path, self.bench.parent[target.main].text or "").split()[1].text.strip()
        keys = dict(schema["properties"])
        if change.lacks(Guard.GATE):
            keys.pop("hypothesis", None)

        def as_edit(reply: Any) -> Any:
            new = reply["text"].strip()
            return {**reply, "edits": [{"file": path, "old": body, "new": new}] if new not in ("", body) else []}

        values = {"request": change.opening["request"], "file": path, "earlier": [one["diff"] for one in self._earlier]}
        variant = Variant(schema={**schema, "properties": keys, "required": list(keys)})
        reply = await self.caller.ask("rewrite", values, lambda one: self._problems(as_edit(one)), evidence, variant)
        return as_edit(reply)

    def _problems(self, reply: Any) -> Sequence[str]:
        if not reply["edits"]:
            return self._demands()
        files, found = self._apply(reply["edits"])
        return found or list(self._breaches_of_contract(files)) or self.bench.problems_of(files)

    def _apply(self, edits: Sequence[dict[str, str]]) -> tuple[Bundle, list[str]]:
        """Returns the files after these edits, and why any edit could not be made."""
        home, scope = self.bench.target.home, self.contract.values["scope"]["files"]
        files, found = Bundle(self.bench.parent), []
        for edit in edits:
            path, old, new = edit["file"].removeprefix(home), edit["old"], storable(edit["new"])
            if home + path not in scope or path not in files or (text := files[path].text) is None:
                found.append(f"{edit['file']} may not be edited. These may: {', '.join(scope)}.")
            elif old and (times := text.count(old)) != 1:
                found.append(f"This must stand exactly once in {edit['file']}, and stands {times} times: {old}")
            else:
                text = text.replace(old, new) if old else f"{text.rstrip()}\n\n{new.strip()}\n"
                files[path] = replace(files[path], raw=with_text(files[path].raw, text))
        return files, found

    def _breaches_of_contract(self, files: Bundle) -> Iterator[str]:
        parent, most = self.bench.parent, self.contract.values["scope"]["words"]
        if (size := changed_words(parent, files)) > most:
            yield f"The edits add and remove {size} words in all, and may {most}."
        if not size or version_of(files) in {one["candidate"] for one in self._earlier}:
            yield "The edits change nothing, or are an earlier candidate's."
        yield from (f"These words must stay: {one}" for one in self.contract.lost_words(files))
        for path in (path for path in files if path.endswith(".md") and files[path] != parent[path]):
            before, after = (one[path].text or "" for one in (parent, files))
            if self._frontmatter(path, before) != self._frontmatter(path, after):
                yield f"The frontmatter of {path} must stay as it is, but for a skill's `description`."
            if not {*INLINE_COMMAND.findall(after)} <= {*INLINE_COMMAND.findall(before)}:
                yield "An edit may not add an inline command."

    def _frontmatter(self, path: str, text: str) -> object:
        """Returns the keys that an edit must not change. A skill's description only says when to load it."""
        try:
            head = Source(path, text).split()[0]
            values = read_keys(head).values if head else {}
        except BadInput:
            return None
        return {key: one for key, one in values.items() if not (self.bench.target.is_skill and key == "description")}


def changed_words(old: Bundle, new: Bundle) -> int:
    """Counts the words that were added and those that were removed."""
    total = 0
    for path in {*old, *new}:
        before, after = ((one[path].text or "").split() if path in one else [] for one in (old, new))
        matches = difflib.SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
        total += len(before) + len(after) - 2 * sum(match.size for match in matches)
    return total


class ContractDraft:
    """Drafts the contract, checks it against the cases, and says what confirming it would cost."""

    def __init__(self, bench: Bench, slices: Slices) -> None:
        self.bench, self.slices = bench, slices
        self._change, self._library = bench.change, bench.pool.session.library
        self._files, self.file = bench.starting_files, bench.change.folder / CONTRACT_FILE

    def persons_edits(self) -> Data:
        """Returns the keys that a person has changed in the file, which a new diagnosis must not undo."""
        drafts = [one for one in self._change.all("diagnosed") if one["decision"] == REVISE]
        if not (drafts and self.file.is_file()):
            return {}
        proposed, stated = self._proposal(drafts[-1]), Contract(self._library, self._change).values
        return {key: one for key, one in stated.items() if one != proposed[key]}

    def write(self, diagnosis: Line, persons_edits: Data) -> None:
        contract.write_contract(self._change, self._proposal(diagnosis) | persons_edits)

    def _proposal(self, diagnosis: Line) -> Data:
        change, paths = self._change, [self.bench.target.home + path for path in self._files if path.endswith(".md")]
        values: Data = {
            "owner": "skill",
            "scope": {"files": paths, "words": contract.DEFAULT_WORDS},
            **asdict(Terms()),
            "target_weight": 0 if change.settings.get("cases") else _TARGETS_WEIGHT,
            "candidates": contract.DEFAULT_CANDIDATES,
            "repeats": self.bench.suite.repeats,
        }
        values |= {key: one for key, one in change.settings.items() if key in values or key == "rollouts"}
        if change.is_draft:  # no agent states its terms, so that it is not scored on its own opinions
            values |= {
                "problem": f"The step {change.opening['step']} has struggled; see CANDIDATE.md.",
                "target": "The step's work scores higher on cases that the drafter never saw.",
                "invariants": [],
                "hypothesis": "Told of its failure modes, the agent avoids them.",
                "target_weight": 0,
                "candidates": 1,
            }
            values["scope"]["words"] = max(changed_words(self.bench.parent, self._files), 1)
        else:
            values |= diagnosis["contract"]
        if change.lacks(Guard.CONTRACT):
            values["invariants"] = []
        if change.lacks(Guard.SIZE_LIMIT, Guard.ELICITATION):
            values["scope"]["words"] = contract.MOST_WORDS
        needed = self._count_runs(values["repeats"], values["candidates"])
        return {"rollouts": max(needed * 3 // 2, contract.DEFAULT_ROLLOUTS), **values}

    def _count_runs(self, repeats: int, candidates: int) -> int:
        validation, locked = len(self.slices.validation), len(self.slices.of_kind(LOCKED))
        return contract.count_rollouts(repeats, validation, locked, candidates)

    def validated(self) -> Contract:
        """Reads the contract's file, and checks it against the target."""
        agreed, target = Contract(self._library, self._change), self.bench.target
        name = f"{self._change.address}/{CONTRACT_FILE}"
        for path in agreed.values["scope"]["files"]:
            if path not in [target.home + own for own in self._files]:
                raise BadInput(f"{name}: {path} is no part of {target.place}. Remove it from `scope`.")
        for words in agreed.lost_words(self._files):
            raise BadInput(f"{name}: an invariant keeps words that {target.place} lacks: {words}. Copy them exactly.")
        require_programs([agreed.invariants])
        return agreed

    def outlook(self) -> list[str]:
        """Returns lines that say what confirming the contract would lead to."""
        agreed, cases = self.validated(), self.slices.validation
        candidates = 1 if self._change.is_draft else agreed.candidates
        triggers, locked = (len(self.slices.of_kind(kind)) for kind in (TRIGGER, LOCKED))
        sizes = f"Cases: {triggers} triggering, {len(cases)} for validation, {locked} locked."
        earlier = earlier_looks(self._change, self.slices)
        fewest, lines = agreed.terms.fewest_cases(candidates + earlier), [sizes]
        if len(cases) < fewest:
            lack = f"With under {fewest} for validation, no run is made for {count(candidates, 'candidate')}."
            lines.append(f"{lack} {where_cases_come_from(self._change)}")
            if len(cases) < agreed.terms.fewest_cases(1 + earlier):
                return lines
            advice = "There are enough for fewer, so it is run if --candidates is lower or the editor offers fewer."
            lines.append(advice)
        runs, each = self._count_runs(agreed.repeats, candidates), self._change.last("diagnosed").get("usd_per_run")
        cost = f", at about {dollars(each * runs)}" if each else ""
        trial = f"The trial of {count(candidates, 'candidate')} takes {count(runs, 'run')}{cost}."
        return [*lines, f"{trial} Judging invariants, and running a regression again, come on top."]


class Improvement:
    """One change, with all that it takes to move it on."""

    def __init__(self, session: Session, change: Change, jobs: int, suite: Suite | None = None) -> None:
        """A `suite` stands in for the file that the change's settings name."""
        self.session, self.change, settings = session, change, change.settings
        require_same_parent(change, Target(session.project, change.place))
        self._is_drawn = not settings.get("cases")
        if self._is_drawn and (not change.is_confirmed or change.stage == INSUFFICIENT):
            draw_cases(change, self._past)
        if suite is None:
            path = change.folder / CASES_FILE if self._is_drawn else session.project.root / settings["cases"]
            if not (self._is_drawn or path.is_file()):  # a built-in suite is stored by its name
                path = find_file(session.project, settings["cases"])
            suite = read_suite(session.library, path, settings.get("model"))
        self.pool = Pool(session, settings.get("budget"), change.spent_file)
        self.bench = Bench(change, self.pool, suite, jobs)
        self.slices = Slices.of(change, suite.cases)
        require_cases_outside_skill(self.bench, self.slices)
        self._caller = AgentCaller(self.pool, change.name, settings.get("model"), settings.get("seed"))

    @cached_property
    def _past(self) -> list[PastItem]:
        return past_work_using(self.session, self.change)

    @property
    def contract_draft(self) -> ContractDraft:
        return ContractDraft(self.bench, self.slices)

    async def advance(self) -> None:
        """Works until the change needs a person, or has an outcome."""
        change = self.change
        if change.is_confirmed:
            await self._run_trial()
            return
        if self._needs_a_diagnosis():
            await self._diagnose()
        self.slices.record(change)
        if change.stage == CONTRACT and not self.contract_draft.file.is_file():
            self.contract_draft.write(change.last("diagnosed"), {})

    def _needs_a_diagnosis(self) -> bool:
        """True at first, after a person's word, and once the check or the data that was blamed has been mended."""
        change, last = self.change, self.change.last("diagnosed")
        if change.is_draft or not last:
            return not change.is_draft
        has_turns = last["stopped"] == "turn_limit" and change.settings.get("turns", 0) > last["turns"]
        is_mended = change.stage in (REPAIR, RETAIN) and last["triggers"] != self.slices.digests[TRIGGER]
        return has_turns or is_mended or change.has_new_answers() or not self.slices.of_kind(TRIGGER)

    def preflight(self) -> None:
        """Checks the models of the calls that come after runs have been paid for."""
        for prompt in ("diagnose", "edit"):
            self._caller.agent(prompt)[1].require_usable(self.pool.session.budget.stated)

    async def _diagnose(self) -> None:
        change, bench = self.change, self.bench
        self.preflight()
        persons_edits = self.contract_draft.persons_edits()
        if not self.slices.of_kind(TRIGGER):
            if not (cases := self.slices.of_kind(None, *VALIDATION)):
                raise BadInput("Every case is locked, so there is none to diagnose from. Mark one `slice: trigger`.")
            screen = await bench.execute(bench.evaluation("diagnosis", {}, cases, 1))
            self.slices = self.slices.screened({run.case.name: screen.value_of(run) for run in screen.runs})
        self.slices.record(change)
        triggers = await self._run_triggers()
        line = await diagnose(change, self._caller, self._evidence(triggers))
        if line["decision"] == REVISE:
            self.contract_draft.write(line, persons_edits)
        line |= {"triggers": self.slices.digests[TRIGGER], "turns": change.settings.get("turns", 0)}
        change.add("diagnosed", **line, usd_per_run=triggers.mean_cost(), **self._spent())

    async def _run_triggers(self) -> Evaluation:
        cases = self.slices.of_kind(TRIGGER)
        return await self.bench.execute(self.bench.evaluation("diagnosis", {}, cases, self.bench.suite.repeats))

    def _evidence(self, triggers: Evaluation) -> Evidence:
        history = {one.case_name: one.incidents for one in self._past} if self._is_drawn else {}
        return gather_evidence(self.bench, self.slices, triggers, history)

    def _spent(self) -> Data:
        """Returns what the change has cost so far."""
        return {"tokens": self.pool.tokens, "usd": round(self.pool.spent, 6) if self.pool.is_priced else None}

    def confirm(self, author: str) -> None:
        change = self.change
        if change.stage != CONTRACT or self._needs_a_diagnosis() or not self.contract_draft.file.is_file():
            raise BadInput(f"{change.name} has no contract that is ready to confirm. Leave out --confirm to go on.")
        agreed = self.contract_draft.validated()
        self.slices.record(change)
        change.add("confirmed", contract=agreed.values, slices=self.slices.digests, author=author)

    async def _run_trial(self) -> None:
        change, bench, agreed = self.change, self.bench, Contract(self.session.library, self.change)
        self.slices.record(change)
        if change.is_draft:
            files = draft_of(change)
            if (version := store_version(self.session.project, files)) != change.last("proposed").get("candidate"):
                diff = bench.target.diff(bench.parent, files)
                change.add("proposed", candidate=version, summary="The draft.", diff=diff)
        elif not change.all("tried"):
            await Editor(bench, self._caller, agreed).propose(self._evidence(await self._run_triggers()))
        diffs = {line["candidate"]: line["diff"] for line in change.candidates}
        versions, past = {f"candidate-{number}": one for number, one in enumerate(diffs, 1)}, change.all("tried")
        if change.is_draft:  # only the draft as it now stands is tried
            versions = {name: one for name, one in versions.items() if one == version}
            past = [line for line in past if line["candidate"] == version]
        if not past or self._can_be_tried_again(past[-1]):
            found = await Trial(bench, agreed, self.slices, versions).execute()
            about = {"target": change.place, "parent": change.opening["parent"]}
            change.add("tried", **about, diff=diffs.get(found["candidate"], ""), **found, **self._spent())

    def _can_be_tried_again(self, tried: Line) -> bool:
        has_more_cases = tried["slices"]["validation"] != self.slices.digests["validation"]
        return bool(tried["outcome"] == INSUFFICIENT and (has_more_cases or tried["why"] == "unscored"))


def validate_change(session: Session, opening: Line, given: Data) -> None:
    """Raises BadInput for a mistake in a change's cases or models, before the ledger is told of them."""
    ledger = Ledger(session.project)
    ledger.lines += [] if opening["change"] in ledger.changes else [{"kind": "opened", **opening}]
    ledger.lines.append({"kind": "settings", "change": opening["change"], "given": given})
    change = ledger.changes[opening["change"]]
    is_new = not change.folder.exists()
    try:
        improvement = Improvement(session, change, 1)
        if not change.is_draft:
            improvement.preflight()
    except BaseException:
        if is_new:
            shutil.rmtree(change.folder, ignore_errors=True)
        raise
