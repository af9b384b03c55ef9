"""Arranges a workspace's files as its reader thinks of them: by the members of the lists that its view names."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from onetask.api import Row
from onetask.typeset import maths
from onetask.views.lists import Member
from onetask.web.presenter import Entry, Presenter
from onetask.web.unseen import has_unseen_changes

_WORTH_A_BADGE = ("needs you", "at work", "stale")


class Link(NamedTuple):
    label: str
    entry: Entry
    badge: str  # Its state if that matters, or else whether it has changed since the person last read it.


@dataclass(frozen=True)
class Part:
    """The whole work, or one member of it, with its files and the members within it."""

    member: Member | None
    title: str
    amounts: dict[str, object]  # Its numbers that add up to a total, by their keys.
    opening: list[Link]
    lists: dict[str, list["Part"]]  # By their nouns.
    ending: list[Link]  # Its last files, and then any gate of its own that is at work or waits for a person.


def contents_of(workspace: Presenter) -> Part | None:
    """Return the whole work as a part, or None if its view does not say how, or there is nothing to show yet."""
    settings, reader = workspace.reader.settings, workspace.reader
    rows: dict[str, dict[str, Row]] = defaultdict(dict)  # By the item, and then by the name of the step or gate.
    for row in workspace.rows:
        rows[row.key.partition("/")[2]][row.unit.entry.name] = row
    within: dict[str, list[Member]] = defaultdict(list)
    for member in (one for one in reader.members.values() if "opens_with" in settings["lists"][one.noun]):
        within[member.parent].append(member)

    def links(item: str, labels: Mapping[str, str]) -> list[Link]:
        entries = ((labels[name], workspace.entry(rows[item][name])) for name in labels if name in rows[item])
        found = (Link(label, entry, _badge_of(workspace, entry)) for label, entry in entries)
        return [link for link in found if link.badge or (link.entry.target and not link.entry.is_gate)]

    def lists_in(item: str) -> dict[str, list[Part]]:
        found: dict[str, list[Part]] = {}
        for member in within[item]:
            own = settings["lists"][member.noun]
            gates = {name: settings.get("names", {}).get(name, name) for name, row in rows[member.id].items()}
            gates = {name: label for name, label in gates.items() if not rows[member.id][name].unit.writes}
            amounts = {key: member.data[key] for key in own.get("adds_to", {}) if key in member.data}
            opening, ending = links(member.id, own["opens_with"]), links(member.id, own.get("ends_with", {}) | gates)
            part = Part(member, _title_of(workspace, member, opening), amounts, opening, lists_in(member.id), ending)
            found.setdefault(member.noun, []).append(part)
        return found

    whole = Part(None, "", {}, links("", settings.get("contents", {})), lists_in(""), [])
    return whole if whole.opening or whole.lists else None


def _title_of(workspace: Presenter, member: Member, opening: list[Link]) -> str:
    """Return the title in a member's first file, where a person may have changed it, or else that in its list."""
    own = workspace.reader.value(f"{opening[0].entry.target}#title") if opening and opening[0].entry.target else ""
    return maths.as_text(str(own)) or member.title


def _badge_of(workspace: Presenter, entry: Entry) -> str:
    if entry.state in _WORTH_A_BADGE:
        return entry.state
    return "changed" if entry.target and not entry.is_gate and has_unseen_changes(workspace, entry.target) else ""
