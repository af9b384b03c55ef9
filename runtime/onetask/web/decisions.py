"""The pages on which a person decides: a gate, and a proposed change to a prompt or a skill."""

import asyncio
from functools import cached_property
from typing import NamedTuple

from flask import Blueprint, abort, g, request
from flask.typing import ResponseReturnValue

from onetask.api import Row, Target
from onetask.errors import BadInput
from onetask.lab.evolve import report, versions
from onetask.lab.evolve.contract import CONTRACT_FILE
from onetask.lab.evolve.ledger import CLARIFY, CONTRACT, PROMOTE, REPAIR, RETAIN, Change, Ledger
from onetask.project.files import digest, read_text
from onetask.project.paths import resolve_inside
from onetask.store.comments import Comment
from onetask.store.verdicts import Rubric, Verdict
from onetask.web import current_project, form_text, redirect_to, refusable, render, require_fresh, signatures
from onetask.web.findings import by_file, closed_findings, open_cards
from onetask.web.language import N_, _
from onetask.web.marked import ACTIONS, MarkedFile, act_in_place
from onetask.web.presenter import Entry, Presenter, is_blocked, is_signed
from onetask.web.remarks import remarks_at_gate, remarks_on_file
from onetask.web.unseen import earlier_version, last_other_round, remember
from onetask.workflow.expand import ShownFile
from onetask.workflow.spec import Gate

blueprint = Blueprint("decisions", __name__)

_OUTCOMES = {"pass": N_("passed"), "revise": N_("did not pass"), "escalate": N_("asks you"), "error": N_("no result")}
_MOST_UNFOLDED = 3  # Of more files than this, only those that need a look are unfolded.
# A command with one of these words does what a button on the page does, so the page does not mention it.
_BUTTON_COMMANDS = {"comment", "promote", "discard", "--promote", "--discard"}


class Score(NamedTuple):
    """A cell in a gate's table of scores."""

    value: float | None
    note: str  # For a criterion, the floor that it misses. For a total, the outcome.


def _score(value: float | None, floor: float) -> Score:
    return Score(value, _("needs %(floor)s", floor=format(floor, "g")) if value is not None and value < floor else "")


def _total(verdict: Verdict, rubric: Rubric) -> Score:
    outcome = _("did not start") if verdict.boot == "failed" else _(_OUTCOMES[verdict.outcome(rubric)])
    return Score(rubric.total(verdict.scores) if verdict.passes else None, outcome)


class JudgedFile:
    """One of the files that a gate judges. `change` says whether it is "new" or "changed" to this person."""

    def __init__(self, workspace: Presenter, shown: ShownFile, last_round: dict[str, str], review: str) -> None:
        self.path, self.content, self.review = shown.label, shown.content, review
        self.has_writer = workspace.status.writer_of(self.path) is not None
        self.has_waiting_comment = any(one.kind == "note" for one in workspace.snapshot.unanswered(self.path))
        self.remarks = remarks_on_file(workspace, self.path)
        self.earlier = earlier_version(workspace, shown.content, last_round)
        self.change = "changed" if self.earlier else "new" if last_round and self.path not in last_round else ""


class GatePage:
    """What the page of one gate shows."""

    def __init__(self, workspace: Presenter, row: Row) -> None:
        self._workspace, self._snapshot, self._row = workspace, workspace.snapshot, row
        self._comments = self._snapshot.gate_comments.get(row.key, [])
        self._digests = {shown.label: shown.digest for shown in row.unit.judged}
        self._earlier_digests = last_other_round(workspace, row)
        self._verdicts = self._snapshot.verdicts(row.key)
        self._verdict = row.verdict or (self._verdicts[-1] if self._verdicts else None)
        gate, last = row.unit.entry, workspace.readiness.sign_off
        self.lists_all_findings = last is not None and last.key == row.key
        self.cards = open_cards(workspace, gate=None if self.lists_all_findings else row.key)
        self.cards_by_file = by_file(self.cards)
        self.closed_findings = closed_findings(workspace, row.key)
        writers = workspace.status.writers_under(row.unit)

        self.entry = workspace.entry(row)
        self.description = workspace.reader.with_own_nouns(str(gate.agent.get("description") or ""))
        self.report_path = gate.get("reports", {}).get("summary", "")
        self.is_sign_off = is_signed(row)
        self.lapse = signatures.why_lapsed(workspace, row)
        self.remarks = remarks_at_gate(workspace, row)
        self.takes_notes = row.judge_needs_comment
        self.is_review_current = row.verdict is not None
        self.is_blocked = is_blocked(row)
        self.is_carried = row.carried is not None
        self.is_of_changes = bool(self._verdict and self._verdict.since)
        self.reviews_of_changes = [number for number, one in enumerate(self._verdicts, 1) if one.since]
        self.review_summary = self._verdict.summary if self._verdict else ""
        self.threshold = row.unit.rubric.threshold
        self.problems = [problem for writer in writers for problem in workspace.readiness.problems(writer)]
        self.open_points = workspace.before_signing(row)
        self.solved = self._verdict.solved if self._verdict else 0
        self.is_unsolved = bool(self._verdict and self._verdict.is_unsolved)
        self.passes = self._verdict.passes if self._verdict else 0
        tried = self.passes + (self._verdict.dropped if self._verdict else 0)
        self.had_further_passes = isinstance(gate, Gate) and gate.passes < tried <= gate.passes_if_close
        self.removed_paths = [path for path in self._earlier_digests if path not in row.unit.will_judge]

    @property
    def seen(self) -> str:
        """A digest of all that a decision rests on, so that one made on a stale page can be refused."""
        unanswered = [note for path in self._digests for note in self._snapshot.unanswered(path)]
        comments = [comment.key for comment in (*self._comments, *unanswered)]
        read = [shown.digest for shown in self._row.unit.reads]
        points = self._workspace.readiness.before_signing(self._row)
        return digest([self._digests, read, comments, points, [card.seen for card in self.cards]])

    @property
    def approval(self) -> Comment | None:
        """The approval that holds, if one does."""
        holding = (one.comment for one in reversed(self.remarks) if one.comment.kind == "approval" and not one.lapse)
        return next(holding, None)

    @property
    def waiting_notes(self) -> list[Comment]:
        """The notes with which files were sent back, and which an approval would withdraw."""
        return self._workspace.decisions().waiting_rejections(Target(self._workspace.name, self._row.key, False))

    @property
    def unfinished(self) -> list[Entry]:
        """If this is the sign-off, the other steps and gates that keep the work from being signed off."""
        rows = self._workspace.readiness.in_the_way() if self.lists_all_findings else []
        return [self._workspace.entry(row) for row in rows if row.key != self._row.key]

    def marked(self, file: JudgedFile) -> MarkedFile:
        """Show a file with its remarks, apart from those that are listed as the gate's own."""
        remarks = [one for one in file.remarks if one.comment.name not in {own.comment.name for own in self.remarks}]
        return MarkedFile(self._workspace, file.content, self.cards, remarks, file.earlier)

    def is_unfolded(self, file: JudgedFile) -> bool:
        is_faulted = file.path in self.cards_by_file or any(one.file == file.path for one in self.problems)
        is_asked_of = any(one.stands and not one.has_reached for one in file.remarks)
        is_acted_on = request.form.get("file") == file.path
        return len(self.files) <= _MOST_UNFOLDED or is_faulted or is_asked_of or is_acted_on or bool(file.change)

    def rulings(self) -> list[tuple[int, dict[str, str]]]:
        """List the last ruling on each disagreement between the solver and a key, with the number of its review."""
        numbered = enumerate(self._verdicts, 1)
        return list({one["id"]: (number, one) for number, verdict in numbered for one in verdict.rulings}.values())

    def scores(self) -> list[tuple[str, list[Score]]]:
        """List each criterion's description, with its score in each review."""
        worded = self._workspace.reader.with_own_nouns
        return [
            (worded(criterion.description), [_score(one.scores.get(name), criterion.floor) for one in self._verdicts])
            for name, criterion in self._row.unit.rubric.criteria.items()
        ]

    def totals(self) -> list[Score]:
        return [_total(verdict, self._row.unit.rubric) for verdict in self._verdicts]

    @cached_property
    def files(self) -> list[JudgedFile]:
        """List the judged files. Of a repository that was cloned, only those that have changed since are listed."""
        cloned, judged = self._snapshot.record.cloned_files(), self._row.unit.judged
        changed = [shown for shown in judged if cloned.get(shown.label) != shown.digest]
        return [
            JudgedFile(self._workspace, shown, self._earlier_digests, self._describe_review(shown))
            for shown in changed or judged[:1]
        ]

    def paths_to_send_back(self) -> list[str]:
        """Guess which files a note is for. Each that goes back is paid for, so the guess is a narrow one."""
        unit = self._row.unit
        faulted = {card.path for card in self.cards if card.finding.severity != "minor"}
        written_in_milestone = [
            path
            for writer in self._workspace.status.writers_under(unit)
            if writer.unit.entry.milestone == unit.entry.milestone
            for path in writer.unit.writes
        ]
        only_file = written_in_milestone if len(written_in_milestone) == 1 else []
        return [path for path in unit.will_judge if path in faulted] or only_file

    def _describe_review(self, shown: ShownFile) -> str:
        """Say how far the verdict holds for a file. "No fault" is said only of text that the judge read whole."""
        verdict, path, is_app = self._verdict, shown.label, bool(self._row.unit.app)
        has_findings = path in self.cards_by_file
        if verdict is None:
            return ""
        if not verdict.passes or path not in verdict.judged:
            return _("The reviewer has not judged this file.")
        if verdict.judged[path] != shown.digest:
            changed = _("This has changed since the review, and is not judged as it stands.")
            return " ".join([changed, *([_("These findings are on the earlier text.")] if has_findings else [])])
        if self.is_blocked and path in self._row.blamed:
            return _("This is as it was when the reviewer faulted it. Edit it, comment on it, or approve it.")
        if not self.is_review_current:
            return _("The review is out of date, though this file has not changed.")
        if shown.content.is_unreadable and not is_app:
            return _("The reviewer was not shown this file, since it has no text or picture that can be read.")
        if path in verdict.unseen:
            return _("The reviewer was not shown this file, since it may hold secrets.")
        if path in verdict.shortened:
            return _("The reviewer read only a part of this file.")
        if self.is_carried:
            return _("This is as it was at the earlier review, and was not judged again.")
        if verdict.since:
            return _("The last review was only of what had changed in these files.")
        if not has_findings and any(one.file == path for one in verdict.dismissed):
            return _("What the reviewer found here has been dismissed.")
        return "" if has_findings or is_app else _("The reviewer found no fault here.")


@blueprint.route("/w/<name>/gate/<path:key>", methods=["GET", "POST"])
def gate(name: str, key: str) -> ResponseReturnValue:
    """Show a gate's files, findings and scores, and take a person's decision on them."""
    workspace = Presenter.open(name)
    row = workspace.status.rows.get(key)
    if row is None or not isinstance(row.unit.entry, Gate) or row.unit.is_list:
        abort(404)
    if not row.unit.is_whole:
        raise BadInput(_("There is nothing to decide on here yet. Its files have to be written first."))
    page = GatePage(workspace, row)
    if request.method == "POST":
        with refusable():
            if form_text("do") in ACTIONS:
                files = {file.path: file.content for file in page.files}
                remarks = [*page.remarks, *(one for file in page.files for one in file.remarks)]
                return act_in_place(workspace, files, page.cards, remarks)
            require_fresh(page.seen)
            _decide_gate(workspace, key, form_text("do"), form_text("note"))
            for file in page.files:
                remember(workspace, file.content, is_marked=True)
            return redirect_to("workspaces.overview", name=name, done=form_text("do"))
    for file in filter(page.is_unfolded, page.files):
        remember(workspace, file.content)
    is_refused = "refusal" in g and form_text("do") not in ACTIONS
    ticked = request.form.getlist("file") if is_refused else page.paths_to_send_back()
    return render("gate.html", workspace=workspace, gate=page, ticked=ticked, is_decision_refused=is_refused)


def _decide_gate(workspace: Presenter, key: str, action: str, note: str) -> None:
    target = Target(workspace.name, key, is_file=False)
    if action == "approve":
        asyncio.run(workspace.decisions().approve(target, note))
    elif action not in ("reject", "comment"):
        abort(400)
    elif not note.strip():
        raise BadInput(_("Write a note first, to say what should change."))
    elif action == "comment":
        workspace.decisions().comment(target, note)
    elif paths := request.form.getlist("file"):
        workspace.decisions().reject(target, note, paths)
    else:
        raise BadInput(_("Tick each file that should go back with your note."))


@blueprint.route("/review/<name>", methods=["GET", "POST"])
def review(name: str) -> ResponseReturnValue:
    """Show a drafted skill or a change to a prompt, with what its trial found, and take a person's decision on it."""
    change = Ledger(current_project()).changes.get(name) or abort(404)
    texts = _texts_to_review(change)
    seen = digest([texts, change.stage, change.last("diagnosed", "tried")])
    if request.method == "POST":
        with refusable():
            require_fresh(seen)
            _decide_change(change, form_text("do"))
            report.write_report(change)
            return redirect_to(".review", name=name)
    opening = change.opening
    questions = change.unanswered() if change.stage == CLARIFY else []
    return render(
        "review.html",
        name=name,
        seen=seen,
        heading=_("A skill for %(step)s", step=opening["step"])
        if change.is_draft
        else _("A change to %(place)s", place=change.place),
        purpose=opening["reason" if change.is_draft else "request"],
        draft_folder=change.address if change.is_draft else "",
        is_waiting=change.waits,
        is_closed=change.is_closed,
        stage=report.describe_stage(change),
        spending=report.describe_spending(change),
        sections={
            _("Diagnosis"): [*report.describe_diagnosis(change)],
            _("The trial"): [*report.describe_trial(change)],
        },
        texts=texts,
        questions={f"q{question['number']}": report.describe_question(question) for question in questions},
        takes_answers=not change.is_draft and change.stage in (CLARIFY, CONTRACT, REPAIR, RETAIN),
        can_promote=not change.is_closed and (change.is_draft or change.stage == PROMOTE),
        lacks_evidence=report.lacks_evidence(change),
        commands=[one for one in report.next_commands(change) if _BUTTON_COMMANDS.isdisjoint(one.split())],
    )


def _texts_to_review(change: Change) -> dict[str, str]:
    """Return the files and the diffs that a reviewer should read, by their headings."""
    project, names, texts = current_project(), [], {}
    if change.is_draft and (change.folder / versions.SKILL).is_file():
        names += sorted(path for path, content in versions.draft_of(change).items() if content.text)
    if change.is_draft:
        names.append(versions.VALIDATION)
    if change.stage == CONTRACT:
        names.append(CONTRACT_FILE)
    for name in names:
        if (path := resolve_inside(project.root, change.folder / name)) and path.is_file():
            texts[name] = read_text(path, f"{change.address}/{name}")
    if change.is_draft and versions.SKILL in texts and change.opening["parent"] != versions.NO_VERSION:
        parent = versions.load_version(project, change.opening["parent"])
        target = versions.Target(project, change.place)
        texts[_("What it changes in the skill that you have")] = target.diff(parent, versions.draft_of(change))
    if not change.is_draft and (diff := change.last("tried").get("diff")):
        texts[_("The edit")] = diff
    return texts


def _decide_change(change: Change, action: str) -> None:
    reviewer = versions.Reviewer(change.ledger, form_text("note"))
    if action in ("promote", "anyway"):
        reviewer.promote(change, anyway=action == "anyway")
    elif action == "discard":
        reviewer.discard(change)
    elif action == "answer":
        numbers = [None, *(question["number"] for question in change.unanswered())]
        answers = {number: text for number in numbers if (text := form_text(f"q{number or ''}").strip())}
        if not answers:
            raise BadInput(_("Write an answer first."))
        for number, text in answers.items():
            change.add_comment(number, text, reviewer.author)
    else:
        abort(400)
