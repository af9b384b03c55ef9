"""Presents what people have said of a file or at a gate, and lets them withdraw or correct it."""

import re
from collections.abc import Sequence

from onetask.api import Move, Row
from onetask.errors import BadInput
from onetask.store.comments import Comment, withdrawals
from onetask.store.history import ChangedMeanwhile
from onetask.typeset import maths
from onetask.views.highlights import Selection
from onetask.web import form_text
from onetask.web.language import _
from onetask.web.presenter import Presenter
from onetask.words import one_line

# What the page puts before a person's own words: the passage with its place, or the finding that is to be mended.
_OPENING = re.compile(
    r"> (?P<passage>.+)\n(?:> — (?P<place>.+)\n)?\n|Mend the reviewer's finding (?P<finding>\S+)\.\n|"
)


def on_passage(passage: str, place: str, words: str) -> str:
    """Return the text of a comment on a passage, which begins with that as a markdown quotation."""
    quoted = [f"> {one_line(passage)}", *([f"> — {one_line(place)}"] if place.strip() else [])]
    return "\n".join([*quoted, "", words.strip()])


class RemarkCard:
    """A person's comment or decision, with what has become of it."""

    def __init__(self, workspace: Presenter, comment: Comment, paths: Sequence[str], lapse: str = "") -> None:
        """`paths` are the files whose writers it is for. `lapse` says why a decision no longer holds."""
        snapshot, opening = workspace.snapshot, _OPENING.match(comment.text)
        assert opening
        self.comment, self.id, self.paths, self.lapse = comment, comment.key, paths, lapse
        self.opening, self.words, self.finding = opening[0], comment.text[opening.end() :], opening["finding"]
        if change := comment.header.get("follows"):  # The page wrote its text, which is meant for a model.
            self.words = _("Bring this into line with a change: %(change)s", change=change)
        self.selection = Selection(opening["passage"], opening["place"] or "") if opening["passage"] else None
        self.passage = maths.as_text(opening["passage"] or "")
        self.withdrawal = withdrawals(snapshot.comments.on(comment.target)).get(comment.name)
        is_passed_on = not paths or any(comment in snapshot.notes_on(path) for path in paths)
        self.stands = comment.is_request and is_passed_on and not self.withdrawal
        self.has_reached = comment.is_request and workspace.decisions().has_reached(comment)

    @property
    def is_withdrawn(self) -> bool:
        return self.comment.is_request and not self.stands

    @property
    def standing(self) -> str:
        """A sentence or two on whether it still counts."""
        if self.stands and not self.paths:
            return _("The reviewer has read it.") if self.has_reached else _("The reviewer has not read it yet.")
        if self.stands and self.has_reached:
            return _("Its writer has had it, and goes on following it.")
        if self.stands:
            return _("It has not reached the writer yet.")
        if not self.is_withdrawn:
            return self.lapse
        if self.withdrawal is None:
            return _("A later approval withdrew it before it reached the writer.")
        if self.withdrawal.kind != "withdrawal":
            return _("%(name)s corrected it.", name=self.withdrawal.author)
        if self.has_reached:
            return _("%(name)s withdrew it. What was already rewritten stays.", name=self.withdrawal.author)
        return _("%(name)s withdrew it before it was acted on.", name=self.withdrawal.author)


def remarks_on_file(workspace: Presenter, path: str) -> list[RemarkCard]:
    """List the comments on a file, the notes with which it was sent back, and the times that it was let stand."""
    snapshot, content = workspace.snapshot, workspace.snapshot.files.get(path)
    own = snapshot.comments.on(snapshot.workspace.file_name(path))
    gates = (snapshot.workspace.gate_name(row.key) for row in workspace.rows if path in row.unit.will_judge)
    sent = (one for gate in gates for one in snapshot.comments.on(gate) if one.is_request and path in one.files)
    cards = []
    for comment in sorted([*own, *sent], key=lambda one: one.time or 0):
        if comment.is_request:
            cards.append(RemarkCard(workspace, comment, [path]))
        elif comment.kind == "waiver":
            holds = content and comment.files.get(path) == content.digest
            cards.append(RemarkCard(workspace, comment, [], "" if holds else _("That was for an earlier version.")))
    return cards


def remarks_at_gate(workspace: Presenter, row: Row) -> list[RemarkCard]:
    """List the decisions that people have made at a gate, and their notes for its reviewer."""
    snapshot, cards = workspace.snapshot, []
    digests = {shown.label: shown.digest for shown in row.unit.judged}
    for comment in snapshot.comments.on(snapshot.workspace.gate_name(row.key)):
        lapse = ""
        if comment.kind == "approval" and not snapshot.files.is_same(comment.files, digests):
            lapse = _("That was for earlier versions, so it has lapsed.")
        elif comment.kind == "approval" and row.move is not Move.APPROVED:
            lapse = _("It has lapsed, since a file was sent back or fails a check.")
        if comment.is_persons and comment.kind != "withdrawal":
            cards.append(RemarkCard(workspace, comment, list(comment.files) if comment.is_request else [], lapse))
    return cards


def change_remark(workspace: Presenter, cards: Sequence[RemarkCard]) -> str:
    """Withdraw or correct the posted comment, and return the word for what was done."""
    card, words = next((one for one in cards if one.id == form_text("remark")), None), form_text("words").strip()
    if card is None or not card.comment.is_request:
        raise ChangedMeanwhile(_("Nothing was done: that comment has been changed or deleted."))
    if form_text("do") == "withdraw":
        if card.withdrawal and card.withdrawal.kind != "withdrawal":
            raise ChangedMeanwhile(_("Nothing was done: that comment has been corrected since you opened this page."))
        if card.stands:  # Otherwise it was a double click.
            workspace.decisions().withdraw(card.comment)
        return "withdraw-late" if card.has_reached else "withdraw"
    if not words:
        raise BadInput(_("Write the comment as it should be, or withdraw it."))
    text = card.opening + words
    if text == (card.withdrawal or card.comment).text:
        return "correct" if card.withdrawal else "same"
    if not card.stands:
        raise ChangedMeanwhile(_("Nothing was done: that comment has been withdrawn or corrected since."))
    workspace.decisions().correct(card.comment, text)
    return "correct"
