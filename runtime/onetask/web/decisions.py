"""The pages on which a person decides: a gate, and a proposed change to a prompt or a skill."""

import asyncio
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
from onetask.store.verdicts import Rubric, Verdict
from onetask.web import current_project, form_text, redirect_to, refusable, render, require_fresh
from onetask.web.findings import ACTIONS, MarkedFile, by_file, closed_findings, decide_finding, open_cards
from onetask.web.presenter import Presenter, Remark, is_blocked
from onetask.workflow.expand import ShownFile
from onetask.workflow.spec import Gate

blueprint = Blueprint("decisions", __name__)

_OUTCOMES = {"escalate": "asks you", "error": "no verdict"}
# A command with one of these words does what a button on the page does, so the page does not mention it.
_BUTTON_COMMANDS = {"comment", "promote", "discard", "--promote", "--discard"}


class Score(NamedTuple):
    """A cell in a gate's table of scores."""

    value: float | None
    note: str  # For a criterion, the floor that it misses. For a total, the outcome.


def _score(value: float | None, floor: float) -> Score:
    return Score(value, f"needs {floor:g}" if value is not None and value < floor else "")


def _total(verdict: Verdict, rubric: Rubric) -> Score:
    outcome = "did not boot" if verdict.boot == "failed" else verdict.outcome(rubric)
    return Score(rubric.total(verdict.scores) if verdict.passes else None, _OUTCOMES.get(outcome, outcome))


class JudgedFile:
    """One of the files that a gate judges. `change` says whether it is "new" or "changed" since the last round."""

    def __init__(self, workspace: Presenter, shown: ShownFile, earlier_digests: dict[str, str], review: str) -> None:
        self.path, self.content, self.review = shown.label, shown.content, review
        self.has_writer = workspace.status.writer_of(self.path) is not None
        self.has_waiting_comment = any(one.kind == "note" for one in workspace.snapshot.unanswered(self.path))
        self.change, self.diff = "", None
        if earlier_digests and self.path not in earlier_digests:
            self.change = "new"
        elif earlier_digests and earlier_digests[self.path] != shown.digest:
            self.change, earlier = "changed", workspace.saved_version(self.path, earlier_digests[self.path])
            self.diff = workspace.reader.diff(earlier, shown.content) if earlier else None


class GatePage:
    """What the page of one gate shows."""

    def __init__(self, workspace: Presenter, row: Row) -> None:
        self._workspace, self._snapshot, self._row = workspace, workspace.snapshot, row
        self._comments = self._snapshot.gate_comments.get(row.key, [])
        self._digests = {shown.label: shown.digest for shown in row.unit.judged}
        self._earlier_digests = self._last_other_round()
        self._verdicts = self._snapshot.verdicts(row.key)
        self._verdict = row.verdict or (self._verdicts[-1] if self._verdicts else None)
        gate, last = row.unit.entry, workspace.readiness.sign_off
        self.lists_all_findings = last is not None and last.key == row.key
        self.cards = open_cards(workspace, gate=None if self.lists_all_findings else row.key)
        self.cards_by_file = by_file(self.cards)
        self.closed_findings = closed_findings(workspace, row.key)
        writers = workspace.status.writers_under(row.unit)

        self.entry = workspace.entry(row)
        self.description = gate.agent.get("description") or ""
        self.report_path = gate.get("reports", {}).get("summary", "")
        self.is_sign_off = gate.get("human") == "always"
        self.takes_notes = row.judge_needs_comment
        self.is_review_current = row.verdict is not None
        self.is_blocked = is_blocked(row)
        self.is_carried = row.carried is not None
        self.is_of_changes = bool(self._verdict and self._verdict.since)
        self.reviews_of_changes = [number for number, one in enumerate(self._verdicts, 1) if one.since]
        self.review_summary = self._verdict.summary if self._verdict else ""
        self.threshold = row.unit.rubric.threshold
        self.problems = [problem for writer in writers for problem in workspace.readiness.problems(writer)]
        self.open_points = workspace.readiness.before_signing(row, workspace.reader)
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

    def marked(self, file: JudgedFile) -> MarkedFile:
        return MarkedFile(self._workspace, file.content, self.cards)

    def rulings(self) -> list[tuple[int, dict[str, str]]]:
        """List the last ruling on each disagreement between the solver and a key, with the number of its review."""
        numbered = enumerate(self._verdicts, 1)
        return list({one["id"]: (number, one) for number, verdict in numbered for one in verdict.rulings}.values())

    def scores(self) -> list[tuple[str, list[Score]]]:
        """List each criterion's description, with its score in each review."""
        return [
            (criterion.description, [_score(one.scores.get(name), criterion.floor) for one in self._verdicts])
            for name, criterion in self._row.unit.rubric.criteria.items()
        ]

    def totals(self) -> list[Score]:
        return [_total(verdict, self._row.unit.rubric) for verdict in self._verdicts]

    def remarks(self) -> list[Remark]:
        remarks = []
        for comment in (one for one in self._comments if one.is_persons):
            is_outdated = comment.kind == "approval" and not self._snapshot.files.is_same(comment.files, self._digests)
            remarks.append(Remark(comment, "That was for earlier versions" if is_outdated else ""))
        return remarks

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

    def _last_other_round(self) -> dict[str, str]:
        """Return the digests of the last files to be judged or approved that differ from today's, if any did."""
        for comment in reversed(self._comments):
            if comment.kind in ("verdict", "approval") and comment.name not in self._snapshot.record.undone_verdicts:
                stored = Verdict.stored(comment).judged if comment.kind == "verdict" else comment.files
                if (digests := self._snapshot.files.comparable(stored, self._digests)) != self._digests:
                    return digests
        return {}

    def _describe_review(self, shown: ShownFile) -> str:
        """Say how far the verdict holds for a file. "No fault" is said only of text that the judge read whole."""
        verdict, path, is_app = self._verdict, shown.label, bool(self._row.unit.app)
        has_findings = path in self.cards_by_file
        if verdict is None:
            return ""
        if not verdict.passes or path not in verdict.judged:
            return "The reviewer has not judged this file."
        if verdict.judged[path] != shown.digest:
            changed = "This has changed since the review, and is not judged as it stands."
            return f"{changed} These findings are on the earlier text." if has_findings else changed
        if self.is_blocked and path in self._row.blamed:
            return "This is as it was when the reviewer faulted it. Edit it or comment on it, or approve it as it is."
        if not self.is_review_current:
            return "The review is out of date, though this file has not changed."
        if shown.content.is_unreadable and not is_app:
            return "The reviewer was not shown this file, since it has no text or picture that can be read."
        if path in verdict.unseen:
            return "The reviewer was not shown this file, since it may hold secrets."
        if path in verdict.shortened:
            return "The reviewer read only a part of this file."
        if self.is_carried:
            return "This is as it was at the earlier review, and was not judged again."
        if verdict.since:
            return "The last review was only of what had changed in these files."
        if not has_findings and any(one.file == path for one in verdict.dismissed):
            return "What the reviewer found here has been dismissed."
        return "" if has_findings or is_app else "The reviewer found no fault here."


@blueprint.route("/w/<name>/gate/<path:key>", methods=["GET", "POST"])
def gate(name: str, key: str) -> ResponseReturnValue:
    """Show a gate's files, findings and scores, and take a person's decision on them."""
    workspace = Presenter.open(name)
    row = workspace.status.rows.get(key)
    if row is None or not isinstance(row.unit.entry, Gate) or row.unit.is_list:
        abort(404)
    if not row.unit.is_whole:
        raise BadInput(f"There is nothing to decide on here yet: {row.reason}")
    page = GatePage(workspace, row)
    if request.method == "POST":
        with refusable():
            if form_text("do") in ACTIONS:
                return decide_finding(workspace, page.cards)
            require_fresh(page.seen, "the files or their review")
            _decide_gate(workspace, key, form_text("do"), form_text("note"))
            return redirect_to("workspaces.overview", name=name, done=form_text("do"))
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
        raise BadInput("Write a note first, to say what should change.")
    elif action == "comment":
        workspace.decisions().comment(target, note)
    elif paths := request.form.getlist("file"):
        workspace.decisions().reject(target, note, paths)
    else:
        raise BadInput("Tick each file that should go back with your note.")


@blueprint.route("/review/<name>", methods=["GET", "POST"])
def review(name: str) -> ResponseReturnValue:
    """Show a drafted skill or a change to a prompt, with what its trial found, and take a person's decision on it."""
    change = Ledger(current_project()).changes.get(name) or abort(404)
    texts = _texts_to_review(change)
    seen = digest([texts, change.stage, change.last("diagnosed", "tried")])
    if request.method == "POST":
        with refusable():
            require_fresh(seen, "the draft or its trial")
            _decide_change(change, form_text("do"))
            report.write_report(change)
            return redirect_to(".review", name=name)
    opening = change.opening
    questions = change.unanswered() if change.stage == CLARIFY else []
    return render(
        "review.html",
        name=name,
        seen=seen,
        heading=f"A skill for {opening['step']}" if change.is_draft else f"A change to {change.place}",
        purpose=opening["reason" if change.is_draft else "request"],
        draft_folder=change.address if change.is_draft else "",
        is_waiting=change.waits,
        is_closed=change.is_closed,
        stage=report.describe_stage(change),
        spending=report.describe_spending(change),
        sections={"Diagnosis": [*report.describe_diagnosis(change)], "The trial": [*report.describe_trial(change)]},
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
        texts["What it changes in the skill that you have"] = target.diff(parent, versions.draft_of(change))
    if not change.is_draft and (diff := change.last("tried").get("diff")):
        texts["The edit"] = diff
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
            raise BadInput("Write an answer first.")
        for number, text in answers.items():
            change.add_comment(number, text, reviewer.author)
    else:
        abort(400)
