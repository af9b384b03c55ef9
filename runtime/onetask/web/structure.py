"""The page on which a person adds, removes or moves a member of one of the work's lists."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from onetask.errors import BadInput
from onetask.project import limits
from onetask.project.files import digest
from onetask.store import revisions
from onetask.store.history import ChangedMeanwhile
from onetask.views.lists import Member, unused_id
from onetask.web import form_text, redirect_to, refusable, render
from onetask.web.contents import contents_of
from onetask.web.language import _
from onetask.web.presenter import Presenter
from onetask.web.rearranging import Rearrangement, Wish, ids_in, siblings_of
from onetask.web.revisions import stage_of

blueprint = Blueprint("structure", __name__, url_prefix="/w/<name>")
blueprint.add_app_template_global(contents_of)

_LOCK_SECONDS = 0.5
_MOST_DIGITS = 6


class Field(NamedTuple):
    """Something that a new member must have."""

    key: str
    label: str
    schema: Mapping[str, Any]
    choices: list[Member]  # What it may name, if it is a list of ids.
    typed: Any
    value: Any  # What was typed, or something to stand in for it if that will not do.
    fault: str


@blueprint.route("/<any(add, remove, move):action>/<item>", methods=["GET", "POST"])
def change(name: str, action: str, item: str) -> ResponseReturnValue:
    """Show all that would follow, and do it once that is confirmed. For `add`, `item` is any member of the list."""
    workspace = Presenter.open(name)
    member, lists = workspace.reader.members.get(item), workspace.reader.settings.get("lists", {})
    if member is None or "opens_with" not in lists[member.noun]:
        abort(404)
    siblings = siblings_of(workspace, member)
    if action != "add" and len(siblings) == 1:
        raise BadInput(_("This is the only %(noun)s here. Add another first.", noun=member.noun))
    fields = list(_fields(workspace, member)) if action == "add" else []
    plan = Rearrangement(workspace, _wish(workspace, action, member, fields))
    changed = [*plan.edited, *plan.put_away]
    approvals = list(dict.fromkeys(one.title for path in changed for one in workspace.approvals_of(path)))
    seen = digest([content.digest for path in workspace.snapshot.files.names() if (content := workspace.file(path))])
    shown = digest([plan.numbers, plan.put_away, plan.followers, approvals, bool(plan.problems)])
    if request.method == "POST":
        with refusable():
            if form_text("seen") != seen:
                raise ChangedMeanwhile(_("Nothing was done: the work changed after you opened this page. Look again."))
            if faults := [field.fault for field in fields if field.fault]:
                raise BadInput(" ".join(faults))
            if plan.problems and not plan.leaves_a_number:
                raise BadInput(_("Nothing was done, since it would leave a mistake in the work. It is shown below."))
            if form_text("do") == "confirm" and form_text("shown") == shown:
                with _held(workspace):
                    plan.carry_out(_in_words(plan))
                    workspace.publish()
                return redirect_to("workspaces.overview", name=name, done="rearrange")
    return render(
        "structure.html",
        workspace=workspace,
        plan=plan,
        fields=fields,
        approvals=approvals,
        seen=seen,
        shown=shown,
        obstacle=_obstacle(workspace),
        has_lists_within=any(one.parent == member.id for one in workspace.reader.members.values()),
    )


def _wish(workspace: Presenter, action: str, member: Member, fields: list[Field]) -> Wish:
    siblings = siblings_of(workspace, member)
    now, last = siblings.index(member), len(siblings) - (action != "add")
    place = request.form.get("place", now + 1 if action == "add" else now - 1 if now else 1, type=int)
    if action == "add":
        prefix, taken = re.sub(r"\d+$", "", member.id), workspace.reader.members
        new_id = unused_id(workspace.snapshot, [f"{prefix}{one + 1}" for one in range(limits.EACH_ITEMS)], taken)
        member = replace(member, id=str(new_id), data={"id": new_id, **{field.key: field.value for field in fields}})
    heirs = {key.removeprefix("heir:"): heir for key, heir in request.form.items() if key.startswith("heir:")}
    ticks = {key: key in request.form.getlist("tick") for key in request.form.getlist("offered")}
    return Wish(action, member, min(max(place, 0), last), heirs, ticks)


def _fields(workspace: Presenter, beside: Member) -> Iterator[Field]:
    """Yield what the schema requires of a new member. Its numbers and choices begin as those of the one beside it."""
    settings, writer = workspace.reader.settings, workspace.status.writer_of(beside.path)
    own = settings["lists"][beside.noun]
    whole = (writer and writer.unit.schema) or {}
    schema = whole.get("properties", {}).get(own["in"].partition("#")[2], {}).get("items", {})
    for key in (key for key in schema.get("required", ["title"]) if key != "id"):
        label = settings.get("fields", {}).get(key) or key.replace("_", " ").capitalize()
        rule, noun = schema.get("properties", {}).get(key, {}), own.get("covers", {}).get(key)
        members = workspace.reader.members.values()
        choices = [one for one in members if one.noun == noun and one.parent in ("", beside.parent)]
        if noun:
            given = request.form.getlist(f"new:{key}") if request.form else ids_in(beside.data, key)
            value = [one.id for one in choices if one.id in given]
            fault = "" if value else _("Tick at least one under “%(field)s”.", field=label)
            yield Field(key, label, rule, choices, value, value or [one.id for one in choices[:1]], fault)
        elif rule.get("type") == "integer":
            typed = form_text(f"new:{key}").strip() if request.form else str(beside.data.get(key, ""))
            least = rule.get("minimum", 0)
            is_good = typed.isdecimal() and len(typed) <= _MOST_DIGITS and int(typed) >= least
            fault = _("Give a whole number of at least %(least)s under “%(field)s”.", least=least, field=label)
            yield Field(key, label, rule, [], typed, int(typed) if is_good else least, "" if is_good else fault)
        else:
            typed = form_text(f"new:{key}").strip()
            fault = _fault_in_text(typed, rule, label)
            yield Field(key, label, rule, [], typed, "…" * rule.get("minLength", 1) if fault else typed, fault)


def _fault_in_text(text: str, rule: Mapping[str, Any], label: str) -> str:
    if len(text) < rule.get("minLength", 1):
        return _("Write a few words under “%(field)s”.", field=label)
    if len(text) > rule.get("maxLength", len(text)):
        return _("“%(field)s” may have at most %(most)s characters.", field=label, most=rule["maxLength"])
    return ""


def _in_words(plan: Rearrangement) -> str:
    member = plan.wish.member
    now = plan.reader_after.name_of(member.id)
    if plan.wish.action == "add":
        return _("Added %(name)s: %(title)s", name=now, title=member.title)
    if plan.wish.action == "move":
        return _("Moved “%(title)s”, which is now %(name)s", name=now, title=member.title)
    return _("Removed the %(noun)s “%(title)s”", noun=member.noun, title=member.title)


def _obstacle(workspace: Presenter) -> str:
    """Say why nothing can be rearranged now, if that is so."""
    if workspace.is_running:
        return _("A run is at work here. Stop it, or wait until it has ended.")
    if stage_of(workspace.snapshot.workspace):
        return _("A change that you asked for is under way. Finish or drop it first.")
    return "" if workspace.snapshot.record.settings else _("Start the work first.")


@contextmanager
def _held(workspace: Presenter) -> Iterator[None]:
    """Hold the workspace as a run does, unless anything has happened in it since it was looked at."""
    snapshot, length = workspace.snapshot, workspace.snapshot.record.length
    if obstacle := _obstacle(workspace):
        raise ChangedMeanwhile(_("Nothing was done. %(reason)s", reason=obstacle))
    busy = ChangedMeanwhile(_("Nothing was done: the work changed after you opened this page. Look again."))
    lock = snapshot.workspace.project.lock(f"runs/{workspace.name}")
    try:
        lock.acquire(_LOCK_SECONDS)
    except TimeoutError:
        raise busy from None
    try:
        snapshot.record.refresh()
        revisions.finish(snapshot.files, snapshot.record)  # A kill may have cut an earlier one short.
        if snapshot.record.length != length:
            raise busy
        yield
    finally:
        lock.release()
