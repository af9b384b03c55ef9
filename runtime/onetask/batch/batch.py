"""A batch: which workspaces it has, where each stands, and carrying them all out under one pool."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial

from onetask.batch.advancing import Goal, advance
from onetask.batch.briefs import Brief
from onetask.batch.enrolling import Registrar
from onetask.batch.handing import Handed
from onetask.batch.outcome import DONE, DUE, REFUSED, Outcome
from onetask.batch.roll import Roll
from onetask.errors import OnetaskError
from onetask.evals.pool import Lost, Pool, Share
from onetask.events import Advanced, Finished
from onetask.library import Prompt
from onetask.models import Model
from onetask.project.trust import Permission
from onetask.record import Record
from onetask.workflow import holding, permissions
from onetask.workflow.forecast import Forecast, forecast
from onetask.workflow.ledger import Ledger
from onetask.workflow.state import State


@dataclass
class Batch:
    briefs: Sequence[Brief]
    registrar: Registrar
    goal: Goal
    roll: Roll
    is_afar: bool = False
    outcomes: list[Outcome] = field(default_factory=list)  # one for each brief
    _at_work: set[int] = field(default_factory=set)

    def look(self) -> None:
        """Find where each stands and what is to come. It writes nothing."""
        self.outcomes, self.coming = [], Forecast()
        self.models: dict[str, Model] = {}  # of the work that is due
        self._agents: dict[tuple[str, str], tuple[Prompt, Model]] = {}
        self._permissions: dict[Permission, None] = {}
        self.due: list[int] = []
        self._unstored: list[int] = []
        for index, brief in enumerate(self.briefs):
            try:
                self.outcomes.append(self._look_at(index, brief))
            except (OnetaskError, OSError) as error:
                self.outcomes.append(self._counted(Outcome(brief.workspace, REFUSED)).after(error))
        self.dropped = [one for name in self.roll.dropped if (one := self._counted(Outcome(name, DONE))).calls]
        self.before = self.everything

    @property
    def everything(self) -> list[Outcome]:
        """All whose spending counts against the budget."""
        return [*self.outcomes, *self.dropped]

    def _counted(self, outcome: Outcome) -> Outcome:
        """From its record alone, which can be read when the rest cannot."""
        session = self.registrar.session
        with suppress(OnetaskError, OSError):
            record = Record(session.project.workspace(outcome.workspace))
            if Handed.last(record).brief:  # or else it only has the name of other work
                return outcome.counted(Ledger(record.calls.values(), session.catalog))
        return outcome

    def _look_at(self, index: int, brief: Brief) -> Outcome:
        look, milestones = self.registrar.look(brief), self.registrar.milestones
        state, outcome = look.state, Outcome.of(look.state, look.survey, milestones)
        if outcome.state == DUE:
            self.registrar.vet(state)
            self.coming.add(forecast(state, look.survey, look.survey.within(milestones)))
            entries = [entry for entry in state.workflow.entries if entry.milestone in milestones]
            for entry, model in zip(entries, map(state.model_of, entries), strict=True):
                self.models[model.name], self._agents[entry.name, model.name] = model, (entry.agent, model)
            self._permissions |= dict.fromkeys(permissions.for_networks(state.session, entries))
        self._permissions |= dict.fromkeys(permissions.for_workspace(state, has_work=outcome.state == DUE))
        if not look.is_stored:
            self._unstored.append(index)
        if outcome.state == DUE or _has_loose_ends(state) or (outcome.state != DONE and not self.is_afar):
            self.due.append(index)
        return outcome

    def require_consent(self) -> None:
        """Ask once for all workspaces."""
        self.registrar.session.require_consent(self._agents.values(), self._permissions)

    def store(self) -> None:
        self.roll.save()
        for index in self._unstored:
            try:
                self.registrar.store(self.briefs[index])
            except OnetaskError as error:
                self.outcomes[index] = self.outcomes[index].after(error)
                self.due = [one for one in self.due if one != index]

    def recount(self) -> None:
        """After an interruption, which leaves the outcomes of those at work behind the times."""
        for index in self._at_work:
            with suppress(OnetaskError, OSError):
                look = self.registrar.look(self.briefs[index])
                self.outcomes[index] = Outcome.of(look.state, look.survey, self.registrar.milestones)

    async def carry_out(self, pool: Pool, at_once: int) -> None:
        self._tally = Counter(one.state for one in self.outcomes)
        self._tell(pool)
        await pool.carry_out((partial(self._one, pool, index) for index in self.due), at_once)

    async def _one(self, pool: Pool, index: int) -> None:
        before = self.outcomes[index]
        self._at_work.add(index)
        after = await self._advance(pool, before)
        self._at_work.remove(index)
        self.outcomes[index] = after
        self._tally.subtract([before.state])
        self._tally.update([after.state])
        if before.state != after.state:
            pool.session.sink(Finished(after.workspace, after.in_words, after.state == DONE))
        self._tell(pool)

    async def _advance(self, pool: Pool, before: Outcome) -> Outcome:
        if not pool.afar:
            return await advance(pool, self.goal, before)
        places = pool.session.project.workspace(before.workspace).places
        try:
            found = await pool.afar(Share(before.workspace, places, asdict(before)))
        except Lost as error:
            return self._counted(before).after(error)
        return Outcome(**found) if found else self._counted(before)

    def _tell(self, pool: Pool) -> None:
        held = ", ".join(f"{n} {state}" for state, n in self._tally.items() if n and state not in (DONE, DUE))
        label = self.registrar.milestones[-1] + (f" ({held})" if held else "")
        pool.session.sink(Advanced(label, self._tally[DONE], len(self.outcomes)))


def _has_loose_ends(state: State) -> bool:
    """Whether a run has something left to tidy or hand back, though no call is due."""
    kept = state.workflow.repository
    return bool((kept and state.record.base) or state.record.stopped or holding.mark_of(state.workspace).exists())
