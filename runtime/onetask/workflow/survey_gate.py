"""The facts of one gate, and the job that its rule calls for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from onetask.project.files import digest
from onetask.review import Comment, Verdict
from onetask.workflow import routing
from onetask.workflow.iterations import Iterations
from onetask.workflow.routing import Move
from onetask.workflow.rows import MODEL, Judge, Row, SendBack, changed, differing, misread_documents, verdict_id
from onetask.workflow.sending import Sending
from onetask.workflow.spec import Gate
from onetask.workflow.state import State
from onetask.workflow.unit import Shown, Unit


class GateSurvey:
    def __init__(self, state: State, unit: Unit, gate: Gate, writer_of: Callable[[str], Unit | None]) -> None:
        self.state, self.unit, self.gate, self.writer_of = state, unit, gate, writer_of
        self.comments = state.gate_comments.get(unit.key, [])
        self.verdicts = state.verdicts(unit.key)
        model, record = state.model_of(gate).name, state.record
        self.latest = self.verdicts[-1] if self.verdicts else None
        # Another model's rounds and findings, such as a draft's on `tiny`, are not this judge's.
        self.last = self.latest if self.latest and self._as_upheld(self.latest).model == model else None
        on_folders = (comment for folder in unit.folders for comment in state.comments_on(folder))
        self.words = [one for one in (*on_folders, *self._on(unit.judged), *self.comments) if one.is_persons]
        every_word = [*self.words, *(comment for comment in self._on(unit.reads) if comment.is_persons)]
        self.redo = record.rejudge.get(unit.key)
        redone = {self.redo, *(record.redone.get(shown.content.path) for shown in (*unit.judged, *unit.reads))}
        self.heard = sorted({comment.key for comment in every_word} | set(filter(None, redone)))
        self.unheard = [comment for comment in every_word if self.last and comment.key not in self.last.heard]
        self._read = {shown.label: shown.digest for shown in unit.reads}
        self._iterations = Iterations(state, unit, gate, self.verdicts) if gate.iterates and self.verdicts else None
        self.blank = Verdict(
            self._round(),
            model,
            unit.judge_digest,
            {shown.label: shown.digest for shown in unit.judged},
            self._read,
            self.heard,
            iteration=max(len(self.verdicts), self.latest.iteration if self.latest else 0) + 1 if gate.iterates else 0,
        )
        self.verdict = next(filter(self._holds, reversed(self.verdicts)), None)

    def _round(self) -> int:
        if (last := self.last) is None:
            return 1
        has_word = bool(set(self.heard) - set(last.heard))
        if self._iterations and not has_word and last.outcome(self.unit.rubric) != "pass":
            return 1 if self._has_new_brief(self._as_upheld(last)) else self._iterations.next_round()
        number = routing.next_round(last.round, last.outcome(self.unit.rubric) == "pass", has_word)
        # Trying a judge's prompt again uses up no round, since no writer has had a turn.
        is_trial = self.state.only and verdict_id(last) not in self.state.record.sent.get(self.unit.key, ())
        return min(number, last.round) if is_trial else number

    def _has_new_brief(self, last: Verdict) -> bool:
        """Scores are compared only under one prompt and one set of references. The writer's own notes are none."""
        writers = {writer.key for path in self.unit.will_judge if (writer := self.writer_of(path))}
        changed = (self.writer_of(label.partition("#")[0]) for label in self._differing(last.read, self._read))
        return last.prompt != self.unit.judge_digest or any(one is None or one.key not in writers for one in changed)

    @property
    def _moment(self) -> str:
        record = self.state.record
        return digest([sum(record.turns[who] for who in record.wrote), self.heard])

    def _holds(self, verdict: Verdict) -> bool:
        upheld = self._as_upheld(verdict)
        if upheld is not verdict and self._is_current(upheld) and self.unit.rubric.is_scored_by(verdict.scores):
            return True
        return self._is_current(verdict) and not self._is_disowned(verdict)

    def _is_disowned(self, verdict: Verdict) -> bool:
        return self.redo is not None and self.redo not in verdict.heard

    def _is_current(self, verdict: Verdict) -> bool:
        """A verdict holds for its prompt, its model, and the files that it judged and read."""
        now, is_same = self.blank, self.state.files.is_same
        is_same_judge = (verdict.prompt, verdict.model) == (now.prompt, now.model)
        return is_same_judge and is_same(verdict.judged, now.judged) and is_same(verdict.read, now.read)

    def _differing(self, stored: dict[str, str], now: dict[str, str]) -> list[str]:
        return differing(self.state.files.comparable(stored, now), now)

    def _as_upheld(self, verdict: Verdict) -> Verdict:
        """As if it had been given on what `--keep` took it to hold for."""
        kept = self.state.record.upheld.get(self.unit.key)
        if kept is None or kept["verdict"] != verdict_id(verdict):
            return verdict
        return replace(verdict, prompt=kept["prompt"], model=kept["model"], read=kept["read"])

    def to_uphold(self) -> dict[str, object] | None:
        """What `--keep` records. No verdict is upheld for content that it never judged, or criteria that it lacks."""
        now, rubric = self.blank, self.unit.rubric
        alike = (one for one in self.verdicts if self.state.files.is_same(one.judged, now.judged))
        fit = [one for one in alike if rubric.is_scored_by(one.scores)]
        if self.verdict or not fit:
            return None
        mended = {label.partition("#")[0] for label in self._differing(fit[-1].read, now.read)}
        if any(finding.file in mended for finding in fit[-1].upstream):
            return None
        return {"verdict": verdict_id(fit[-1]), "prompt": now.prompt, "model": now.model, "read": now.read}

    def _on(self, files: list[Shown]) -> list[Comment]:
        return [comment for shown in files for comment in self.state.comments_on(shown.content.path)]

    def row(self, clean: bool) -> Row:
        verdict, gate, sent = self.verdict, self.gate, self.state.record.sent.get(self.unit.key, [])
        decision = self._decision()
        outcome = verdict.outcome(self.unit.rubric) if verdict else None
        sending = Sending(self.state, self.unit, verdict, self.writer_of) if verdict and outcome != "pass" else None
        untouchable = sending.untouchable() if sending else {}
        returned = [one for one in self.verdicts if sent and verdict_id(one) in sent]
        unheeded = [one for one in returned if set(self.heard) <= set(one.heard)]
        facts = routing.GateFacts(
            draft=self.state.draft,
            human=gate.human,
            clean=clean,
            approved=decision == "approval",
            rejected=decision == "rejection",
            outcome=outcome,
            answered=any(comment.kind == "note" and comment in self.comments for comment in self.unheard),
            upstream=bool(verdict and verdict.upstream),
            sent=verdict in returned and not (self.state.draft and self._is_owed()),
            rounds_left=bool(verdict and verdict.round < gate.rounds),
            looping=len(unheeded) >= gate.rounds * routing.ROUNDS_WITHOUT_A_WORD,
            untouchable=bool(untouchable),
        )
        if self._iterations:
            facts = self._iterations.amend(facts, verdict, self.heard, self._moment)
        rule = routing.route(routing.GATES, facts)
        row = Row(self.unit, rule.move, rule.name, rule.reason, verdict=verdict, done_before=bool(self.verdicts))
        if rule.move is Move.JUDGE:
            same = verdict if rule.name == "repeated" and verdict and verdict.passes and not self.unheard else None
            row.job = replace(self._judge(), same=same)
            if rule.name == "unjudged" and self.latest:
                row.changed = self._changes_since(self._as_upheld(self.latest))
                row.is_asked_for = self._is_disowned(self.latest)
                row.misread = misread_documents(self.unit, self.latest.read)
                row.reason = "--redo asks for a new verdict" if row.is_asked_for else changed(row.changed, row.misread)
            elif approvals := [one for one in self.comments if one.kind == "approval"]:
                row.changed = self._differing(approvals[-1].files, self.blank.judged)
        elif rule.move is Move.SEND_BACK and verdict and sending:
            account = self._iterations.account(verdict) if self._iterations and verdict.passes else ""
            row.job = SendBack(self.verdicts[-1] if self._iterations else verdict, sending.feedback(account))
        elif rule.move is Move.GO_BACK and self._iterations:
            row.job = self._iterations.way_back()
        elif rule.name == "error" and verdict and verdict.summary:
            row.reason = f"{rule.reason}. {verdict.summary}"
        elif rule.name == "upstream" and verdict:
            row.blamed = list(dict.fromkeys(finding.file for finding in verdict.upstream))
            row.reason = f"a critical finding is on {', '.join(row.blamed)}, which the gate only reads"
        elif rule.name == "untouchable":
            row.blamed = list(untouchable)
            row.reason = f"the verdict fails, and {'; '.join(f'{path} is {why}' for path, why in untouchable.items())}"
        return row

    def _is_owed(self) -> bool:
        """Whether findings that this gate sent back have yet to reach a writer."""
        return any(one.gate == self.unit.key for notes in self.state.record.feedback.values() for one in notes)

    def _changes_since(self, verdict: Verdict) -> list[str]:
        def basis(one: Verdict) -> dict[str, object]:
            judged = {path: ("judged", value) for path, value in one.judged.items()}
            return {**one.read, **judged, self.gate.agent.file: one.prompt, MODEL: one.model}

        now, comparable = self.blank, self.state.files.comparable
        then = replace(verdict, judged=comparable(verdict.judged, now.judged), read=comparable(verdict.read, now.read))
        return differing(basis(then), basis(now))

    def _decision(self) -> str | None:
        """A person's last decision on the judged files as they now stand."""
        now = self.blank.judged
        for comment in (one for one in reversed(self.comments) if one.is_persons):
            files = self.state.files.comparable(comment.files, now)
            if comment.kind == "approval" and files == now:
                return comment.kind
            if comment.kind == "rejection" and files and files.items() <= now.items():
                return comment.kind
        return None

    def afresh(self) -> Judge:
        """The job that `--redo` would give it, to be shown and not run."""
        return replace(self._judge(), last=None)

    def _judge(self) -> Judge:
        turn = [self.unit.key, self.state.record.turns[self.unit.key], len(self.verdicts)]
        last = self.last if self.last and self.last.outcome(self.unit.rubric) != "pass" else None
        last = None if last and self._is_disowned(last) else last
        journal, words = digest([turn, self.blank.request]), [one for one in self.words if one.text]
        if not self.gate.iterates:
            return Judge(self.blank, journal, last, words)
        before = self._iterations.last_scored() if self._iterations and self.last else None
        if before and self._as_upheld(before).prompt != self.blank.prompt:  # as in another view of an app
            before = None
        return Judge(self.blank, journal, before if last else None, words, before, moment=self._moment)
