"""Says which signatures and approvals a change would end, and which have lapsed."""

from onetask.api import Row
from onetask.web import wording
from onetask.web.language import _
from onetask.web.presenter import Presenter, is_signed


def warning_for(workspace: Presenter, *paths: str) -> str:
    """Say what a change to these files would end, or nothing if no approval covers them."""
    gates = [gate for path in paths for gate in workspace.approvals_of(path)]
    reviews = wording.listed([gate.title for gate in gates])
    if any(is_signed(workspace.status.rows[gate.key]) for gate in gates):
        return _("This is signed, in %(reviews)s. Once it is changed, that signature lapses.", reviews=reviews)
    if gates:
        return _("This is approved, in %(reviews)s. Once it is changed, that approval lapses.", reviews=reviews)
    return ""


def why_lapsed(workspace: Presenter, row: Row, path: str | None = None) -> str:
    """Say that a gate's last approval has lapsed, and why. Say nothing if it holds, or never covered this `path`."""
    approval = workspace.lapsed_approval(row)
    if approval is None or path not in (None, *approval.files):
        return ""
    changed = workspace.snapshot.files.changed(approval.files, {one.label: one.digest for one in row.unit.judged})
    names = {"name": approval.author, "review": workspace.reader.of_row(row)}
    if not changed:
        return _("The approval of “%(review)s” by %(name)s does not hold while a file fails its checks.", **names)
    names["files"] = wording.listed(list(map(workspace.reader.title, changed)))
    if is_signed(row):
        return _("The signature of %(name)s on “%(review)s” has lapsed, after a change to %(files)s.", **names)
    return _("The approval of “%(review)s” by %(name)s has lapsed, after a change to %(files)s.", **names)
