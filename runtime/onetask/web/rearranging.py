"""Works out all that follows from adding, removing or moving a member of a list, and carries it out.

It calls no model. It is recorded as a revision, so that a crash leaves all of it or none, and so that it can be undone.
"""

import secrets
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import getitem
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import msgspec

from onetask.api import Row, keepable_work
from onetask.checks import DATA_CHECKS, file_problems
from onetask.errors import Problem
from onetask.project import BRIEF
from onetask.project.content import Content, Selection, select
from onetask.project.splice import with_comments_of, with_data
from onetask.store import lines, revisions
from onetask.store.comments import Comments, local_author
from onetask.store.record import save_version
from onetask.tools.files import with_text
from onetask.views.lists import Member
from onetask.views.reader import Reader
from onetask.web.presenter import Presenter
from onetask.workflow.expand import Unit

_SCHEMA = "the schema"  # Its name among a step's inputs.


@dataclass(frozen=True)
class Wish:
    """What a person asks for."""

    action: str  # `add`, `remove` or `move`.
    member: Member  # For `add`, it is not in its list yet.
    place: int = 0  # Where it is to stand, from 0.
    heirs: Mapping[str, str] = field(default_factory=dict)  # Who takes on each id that only it covers. "" drops it.
    ticks: Mapping[str, bool] = field(default_factory=dict)  # The answer to each offer that has been shown.


class Number(NamedTuple):
    """A count or a total that follows from the list."""

    offer: str
    path: str
    field: str
    owner: str  # The id of the member that it belongs to, or nothing if it is the whole work's.
    was: float
    now: float


class Rearrangement:
    """One wish, with all that follows from it. Nothing is changed until `carry_out`."""

    def __init__(self, workspace: Presenter, wish: Wish) -> None:
        self._workspace, self.wish, member = workspace, wish, wish.member
        self._members, self._lists = workspace.reader.members, workspace.reader.settings["lists"]
        self._settings = self._lists[member.noun]
        self._data: dict[str, Any] = {}  # The new data of each file that is touched.
        self.others = [one for one in siblings_of(workspace, member) if one.id != member.id]
        self.offers: dict[str, bool] = {}  # Whether each thing that is offered is to be done.

        self._change_list()
        self.heirs = dict(self._hand_on()) if wish.action == "remove" else {}
        self.numbers = list(self._change_numbers()) if wish.action != "move" else []
        if workspace.has_file(BRIEF) and self._offer("brief", wish.action != "move"):
            brief = self._data_of(BRIEF)
            brief["body"] = f"{brief.get('body', '')}\n\n{self.note}".strip()
        self.edited = {one.path: one for one in map(self._as_file, self._data) if one != self._now(one.path)}

        after = Presenter.open(workspace.name)  # It sees the files as they would be.
        for content in self.edited.values():
            after.snapshot.files.suppose(content)
        self._status_after = status = after.status.again()
        self.reader_after = Reader(after.snapshot, lambda data, _: data)

        before = workspace.status.rows
        steps = [row for row in status.rows.values() if row.unit.writes]
        self._departed = [row for row in before.values() if row.unit.is_item and self._leaves(row.unit)]
        self.put_away = [one.path for row in self._departed for one in workspace.snapshot.outputs(row.unit)]
        self.new = [row.unit.writes[0] for row in steps if row.key not in before and row.unit.is_item]
        self._finished = [row for row in steps if row.key in before and before[row.key].done_before]
        self.followers = dict(self._find_followers())  # For each file to revise, whether that needs the person's word.
        self.rewordable = [path for path in self.edited if status.writer_of(path)]
        self.to_revise = [
            *(path for path, is_theirs in self.followers.items() if not is_theirs or self._offer(f"revise:{path}")),
            *(path for path in self.rewordable if self._offer(f"reword:{path}")),
        ]

    @cached_property
    def note(self) -> str:
        """What writers and judges are told of the change."""
        wish, parent = self.wish, self._members.get(self.wish.member.parent)
        return self._workspace.snapshot.session.library.message(
            "rearranged",
            action=wish.action,
            noun=wish.member.noun,
            title=" ".join(wish.member.title.split()),
            within=f'the {parent.noun} "{parent.title}"' if parent else "",
            count=len(self.others) + (wish.action != "remove"),
        )

    @cached_property
    def problems(self) -> list[Problem]:
        """The checks that the changed files would fail, unless a file fails some already."""
        found: list[Problem] = []
        for path in dict.fromkeys([*self.edited, *(number.path for number in self.numbers)]):
            was, now = self._workspace.status.writer_of(path), self._status_after.writer_of(path)
            if was and now and not self._workspace.status.static_problems(was.unit, self._now(path)):
                found += [one for one in now.unit.problems if isinstance(one, Problem)]
                found += self._status_after.static_problems(now.unit, self.edited.get(path) or self._now(path))
        return found

    @property
    def leaves_a_number(self) -> bool:
        """Whether the person has chosen to put a count or a total right by themselves."""
        return not all(self.offers[number.offer] for number in self.numbers)

    def carry_out(self, request: str) -> None:
        """Change the files. The caller holds the workspace's lock. `request` says in words what was done."""
        snapshot, swaps, author = self._workspace.snapshot, {}, local_author()
        record, made = snapshot.record, self._lines()
        for path in (*self.edited, *self.put_away):
            record.save_edit(now := self._now(path))
            swaps[path] = self._copy_to_history(now), self._copy_to_history(self.edited.get(path))
        apart = revisions.working_copy(snapshot.workspace)  # The revision brings its comments in from there.
        text = snapshot.session.library.message("follow_rearranged", note=self.note)
        comments = Comments(apart.project)
        names = (comments.add(apart.file_name(path), "note", text, author, follows=request) for path in self.to_revise)
        notes = {name.split("/", 3)[-1]: (apart.project.root / name).read_text(encoding="utf-8") for name in names}
        given: dict[str, Any] = {"files": swaps, "notes": notes, "made": msgspec.to_builtins(made)}
        record.append(lines.Revised(id=secrets.token_hex(6), request=request, author=author, **given))
        revisions.finish(snapshot.files, record)

    # The changes to the files.

    def _change_list(self) -> None:
        wish, listed = self.wish, self._list_of(self.wish.member)
        moved = dict(wish.member.data) if wish.action == "add" else _take(listed, wish.member.id)
        if wish.action != "remove":
            listed.insert(wish.place, moved)

    def _hand_on(self) -> Iterator[tuple[str, str]]:
        """Drop, or give to another member, each id that only the departing one covers. Yield it with its heir."""
        member = self.wish.member
        earlier = siblings_of(self._workspace, member).index(member) - 1
        neighbour = self.others[max(earlier, 0)].id
        for key in self._settings.get("covers", {}):
            covered = [name for one in self.others for name in ids_in(one.data, key)]
            for name in (name for name in ids_in(member.data, key) if name in self._members and name not in covered):
                left = self._members[name]
                heir = self.wish.heirs.get(name, "" if self._lists[left.noun].get("optional") else neighbour)
                if taker := next((one for one in self._list_of(member) if _id_of(one) == heir and heir), None):
                    taker[key] = [*ids_in(taker, key), name]
                else:
                    _take(self._list_of(left), name)
                yield name, heir if taker else ""

    def _change_numbers(self) -> Iterator[Number]:
        member, sign = self.wish.member, 1 if self.wish.action == "add" else -1
        amounts: list[tuple[str, Any]] = [(place, 1) for place in self._settings.get("counted_in", ())]
        for key, places in self._settings.get("adds_to", {}).items():
            amounts += [(place, member.data.get(key)) for place in places]
        for place, amount in amounts:
            path, _, selector = place.replace("[*]", f"[{member.parent}]").partition("#")
            data = self._data_of(path) if self._workspace.has_file(path) else {}
            for found in select(Selection(data), selector, strict=False)[:1]:
                if type(found.value) in (int, float) and type(amount) in (int, float):
                    (*above, key), was = found.where, found.value
                    owner = member.parent if "[*]" in place else ""
                    number = Number(f"number:{place}", path, str(key), owner, was, was + sign * amount)
                    if self._offer(number.offer):
                        reduce(getitem, above, data)[key] = number.now
                    yield number

    def _offer(self, key: str, default: bool = True) -> bool:
        self.offers[key] = self.wish.ticks.get(key, default)
        return self.offers[key]

    def _list_of(self, member: Member) -> list[Any]:
        listed: list[Any] = self._data_of(member.path)[self._lists[member.noun]["in"].partition("#")[2]]
        return listed

    def _data_of(self, path: str) -> Any:
        if path not in self._data:
            self._data[path] = deepcopy(self._now(path).data)
        return self._data[path]

    def _now(self, path: str) -> Content:
        return self._workspace.snapshot.files.get(path) or Content(path, b"")

    def _as_file(self, path: str) -> Content:
        now = self._now(path)
        if self._data[path] == now.data:
            return now
        text = with_data(now, self._data[path])
        if self.wish.action == "move":  # The member is written anew, without the comments that were inside it.
            text = with_comments_of(now, text)
        return Content(path, with_text(now.raw, text))

    # What becomes of the rest of the work.

    def _leaves(self, unit: Unit) -> bool:
        """Return whether a unit's item is the departing member, or belongs to it."""
        name = unit.key.partition("/")[2]
        while name in self._members and name != self.wish.member.id:
            name = self._members[name].parent
        return self.wish.action == "remove" and name == self.wish.member.id

    def _find_followers(self) -> Iterator[tuple[str, bool]]:
        """Yield each finished file that cannot stay as it is, and whether a person has edited or approved it."""
        items: dict[str, str] = {}  # By the files found so far.
        for row in (row for row in self._finished if row.unit.writes[0] not in self.edited):
            path, item, was = row.unit.writes[0], row.key.partition("/")[2], self._workspace.status.rows[row.key]
            is_broken = row.unit.is_whole and was.unit.is_whole and self._fails(row.unit) and not self._fails(was.unit)
            is_left_behind = item and was.protected and any(items.get(one) == item for one in row.unit.needs)
            if is_broken or is_left_behind or path in self._settings.get("described_in", ()):
                items[path] = item
                yield path, was.protected

    def _fails(self, unit: Unit) -> bool:
        """Return whether a step's file fails its schema or a check on its data. No list bears on the other checks."""
        checks = [check for check in unit.checks if check.kind in DATA_CHECKS]
        return bool(file_problems(self._now(unit.writes[0]), unit.schema, checks, bool, self._now, strict=False))

    def _lines(self) -> list[lines.Line]:
        """Return what the record must know, so that the next run redoes little and waits for nobody."""
        snapshot, before = self._workspace.snapshot, self._workspace.status.rows
        theirs = [one for one in map(self._now, self.put_away) if not snapshot.record.is_own(one.path, one.digest)]
        edited = [row for row in self._finished if row.unit.writes[0] in self.edited]
        kept = keepable_work(self._status_after, edited)
        kept.steps.update(filter(None, (self._with_new_schema(row) for row in self._finished if row not in edited)))
        spared = [row.key for row in self._finished if row in edited or before[row.key].protected]
        return [
            *(lines.Saved(path=one.path, digest=one.digest) for one in (*self.edited.values(), *theirs)),
            *(
                lines.Retired(who=row.key, files=[one.path for one in snapshot.outputs(row.unit)], kept=[])
                for row in self._departed
            ),
            kept,
            lines.Excused(
                steps=[key for key in spared if key in kept.steps or not before[key].unsettled],
                files={path: content.digest for path, content in self.edited.items()},
                until=snapshot.workflow.entries[-1].name,
            ),
        ]

    def _with_new_schema(self, row: Row) -> tuple[str, lines.KeptStep] | None:
        """Take a file as made for its new schema if it fits that. A triage still looks at the files that changed."""
        record, was = self._workspace.snapshot.record, self._workspace.status.rows[row.key].unit
        made = record.wrote.get(row.key) or record.found.get(row.key)
        if not (made and row.unit.is_whole and was.is_whole) or row.key in (*record.redo, *record.missed):
            return None
        old, new = was.made_from[_SCHEMA], row.unit.made_from[_SCHEMA]
        if old == new or made.inputs.get(_SCHEMA) != old or self._fails(row.unit):
            return None
        return row.key, lines.KeptStep({**made.inputs, _SCHEMA: new}, list(made.files))

    def _copy_to_history(self, content: Content | None) -> str | None:
        paths = self._workspace.snapshot.workspace
        if content is None:
            return None
        return PurePosixPath(save_version(paths.project, paths.file_name(content.path), content.raw)).name


def siblings_of(workspace: Presenter, member: Member) -> list[Member]:
    """Return the members of a member's list, in order."""
    return [one for one in workspace.reader.members.values() if (one.noun, one.path) == (member.noun, member.path)]


def _id_of(data: object) -> str:
    return str(data.get("id", "")) if isinstance(data, dict) else ""


def _take(listed: list[Any], name: str) -> Any:
    return listed.pop([_id_of(one) for one in listed].index(name))


def ids_in(data: Mapping[str, Any], key: str) -> list[str]:
    return list(dict.fromkeys(str(one.value) for one in Selection(data.get(key) or []).members()))
