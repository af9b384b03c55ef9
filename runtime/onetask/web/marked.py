"""Shows a file with its changes, findings and comments in their places, and answers the buttons that stand there."""

from collections.abc import Mapping, Sequence

from flask import request
from werkzeug import Response

from onetask.api import Target
from onetask.errors import BadInput
from onetask.project.content import Content
from onetask.project.files import digest
from onetask.store.comments import Comment
from onetask.store.history import ChangedMeanwhile
from onetask.typeset import maths
from onetask.views.diffs import mark_changes
from onetask.views.highlights import Part, Selection, highlight
from onetask.web import form_text, redirect_to, require_fresh
from onetask.web.findings import FindingCard, decide_finding
from onetask.web.language import _
from onetask.web.presenter import Presenter
from onetask.web.remarks import RemarkCard, change_remark, on_passage
from onetask.web.unseen import Earlier, remember

ACTIONS = ("dismiss", "mend", "withdraw", "correct", "passage", "look", "seen")  # What those buttons send.


class MarkedFile:
    """A file as its view shows it. A finding or a comment stands under its passage, if that can be found."""

    def __init__(
        self,
        workspace: Presenter,
        content: Content,
        cards: Sequence[FindingCard],
        remarks: Sequence[RemarkCard],
        earlier: Earlier | None,
    ) -> None:
        reader, old = workspace.reader, earlier and earlier.content
        self.path, self.id, self.seen, self.earlier = content.path, digest(content.path), content.digest, earlier
        self.takes_comments = not content.is_image and workspace.status.writer_of(self.path) is not None
        self.cards = {card.id: card for card in cards if card.path == content.path}
        self.remarks = {one.id: one for one in remarks}
        quotations: dict[str, str | Selection] = {
            **{card.id: card.quote for card in self.cards.values() if card.quote and not card.is_changed},
            **{one.id: one.selection for one in remarks if one.selection and one.stands},
        }
        html = workspace.html(content) if content.is_image else reader.html_with_tex(content)
        changed = mark_changes(reader.html_with_tex(old), html) if old and not content.is_image else None
        self.has_marked_changes = changed is not None
        self.hidden_changes = reader.diff(old, content) if old and changed is None else []
        parts = highlight(changed or html, content.shown_text if quotations else "", quotations)
        self.parts = [Part(maths.with_mathml(part.html), part.names) for part in parts]
        names = [name for part in parts for name in part.names]
        self.placed = [self.cards[name] for name in names if name in self.cards]
        self.unplaced = [card for card in self.cards.values() if card.id not in names]
        self.other_remarks = [one for one in remarks if one.id not in names]


def act_in_place(
    workspace: Presenter, files: Mapping[str, Content], cards: Sequence[FindingCard], remarks: Sequence[RemarkCard]
) -> Response:
    """Do what was posted from a page that showed these, and go back to that page."""
    done, anchor = form_text("do"), None
    if done in ("dismiss", "mend"):
        decide_finding(workspace, cards)
        anchor = f"at-{form_text('finding')}" if done == "mend" else None
    elif done in ("withdraw", "correct"):
        done = change_remark(workspace, remarks)
    elif (content := files.get(form_text("file"))) is None:
        raise ChangedMeanwhile(_("Nothing was done: that file is no longer here."))
    else:
        require_fresh(content.digest)
        if done == "look":  # A folded file was opened.
            remember(workspace, content)
            return Response(status=204)
        if done == "seen":
            remember(workspace, content, is_marked=True)
            anchor = f"file-{digest(content.path)}"
        else:
            anchor = f"at-{_comment_on_passage(workspace, content.path).key}"
    return redirect_to(str(request.endpoint), **(request.view_args or {}), done=done, _anchor=anchor)


def _comment_on_passage(workspace: Presenter, path: str) -> Comment:
    if not form_text("passage").strip():
        raise BadInput(_("Select a passage first, or copy its words here."))
    if not form_text("words").strip():
        raise BadInput(_("Write what should change."))
    return leave_comment(workspace, path, on_passage(form_text("passage"), form_text("place"), form_text("words")))


def leave_comment(workspace: Presenter, path: str, text: str) -> Comment:
    """Leave a comment for a file's writer. If the same one waits already, it was a double click."""
    if not (same := [one for one in workspace.snapshot.unanswered(path) if one.text == text.strip()]):
        name = workspace.decisions().comment(Target(workspace.name, path, is_file=True), text).comment
        same = [one for one in workspace.snapshot.comments_on(path) if one.name == name]
    return same[0]
