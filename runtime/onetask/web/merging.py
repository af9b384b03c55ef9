"""Merges two changes to the same data or text: theirs, which is in the file, and mine, which is typed."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product
from typing import Any

Where = tuple[str | int, ...]  # The keys and indexes that lead to a value in the data.
Members = dict[Hashable, Any]  # A list's members, by what tells each from the others in every version.
ABSENT: Any = type("Absent", (), {"__repr__": lambda self: "ABSENT"})()  # What a version has for a value that it lacks.
_ALIKE = 0.5  # Two members that share this much of their words are taken for versions of one.
_MOST_COMPARED = 60  # A longer run of changed lines is one change.


@dataclass(frozen=True)
class Overlap:
    """Something that both changed, each in their own way. In a text, it is only the lines in question."""

    where: Where  # Its place in mine, or the place of its list if mine has removed it.
    base: Any
    theirs: Any
    mine: Any
    line: int | None = None  # In a text, the index of the first of these lines in the base.


Choose = Callable[[Overlap], Any]
Picks = Collection[tuple[Any, Any]]  # The key of each value that names members of a list beside it, and that list's.


def merge(base: Any, theirs: Any, mine: Any, choose: Choose, picks: Picks = (), where: Where = ()) -> Any:
    """Return the base with both changes made. Where they overlap, or may, `choose` gives the value."""
    if theirs in (base, mine):
        return mine
    if mine == base:
        return theirs
    if isinstance(theirs, dict | list) and base is ABSENT:
        base = type(theirs)()
    versions = (base, theirs, mine)
    if all(isinstance(one, dict) for one in versions):
        for among in dict.fromkeys(among for _pick, among in picks):
            if all(isinstance(one.get(among), list) for one in versions):
                keys = [pick for pick, each in picks if each == among]
                versions = _with_list_merged(versions, among, keys, choose, (*where, among))
        return _merge_members(versions, choose, picks, {key: (*where, key) for key in (*mine, *theirs)})
    if all(isinstance(one, list) for one in versions):
        return list(_merge_lists(_keyed(versions), choose, picks, where).values())
    if all(isinstance(one, str) for one in versions):
        return _merge_texts(base, theirs, mine, choose, where)
    return choose(Overlap(where, base, theirs, mine))


def _merge_members(
    versions: Sequence[Members], choose: Choose, picks: Picks, places: dict[Any, Where], doubted: Collection[Any] = ()
) -> Members:
    merged = {}
    for key, place in places.items():
        was, their, my = (one.get(key, ABSENT) for one in versions)
        is_asked = key in doubted
        merged[key] = (
            choose(Overlap(place, was, their, my)) if is_asked else merge(was, their, my, choose, picks, place)
        )
    return {key: value for key, value in merged.items() if value is not ABSENT}


def _with_list_merged(groups: Sequence[Members], among: str, picks: list[str], choose: Choose, where: Where) -> Any:
    """Give each version of a group the merged list, and its own picks in that list's wording.

    A member that one has picked, and the other has removed or written anew, is asked about.
    """
    old, their, my = keyed = _keyed([one[among] for one in groups])
    held = [[value for pick in picks for value in _as_list(one.get(pick))] for one in groups]
    was_picked, they_pick, i_pick = (
        {key for key in members if members[key] in values} for members, values in zip(keyed, held, strict=True)
    )
    doubted = {
        key
        for key in old.keys() & (they_pick ^ i_pick) - was_picked
        if (other := (their if key in i_pick else my).get(key, "")) != old[key]
        and _likeness(str(old[key]), str(other)) <= _ALIKE
    }
    merged, changed = _merge_lists(keyed, choose, (), where, doubted), []
    for group, members in zip(map(dict, groups), keyed, strict=True):
        wording = {str(members[key]): merged[key] for key in members.keys() & merged.keys()}
        for pick in group.keys() & picks:
            now = [wording.get(str(one), one) for one in _as_list(group[pick])]
            group[pick] = now if isinstance(group[pick], list) else now[0]
        changed.append(group | {among: list(merged.values())})
    return changed


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _merge_lists(
    keyed: Sequence[Members], choose: Choose, picks: Picks, where: Where, doubted: Collection[Any] = ()
) -> Members:
    old, their, my = keyed
    places = dict.fromkeys(their, where) | {key: (*where, index) for index, key in enumerate(my)}
    shared = old.keys() & their.keys() & my.keys()
    both_changed = (key for key in shared if old[key] != their[key] != my[key] != old[key])
    unsure = (key for key in both_changed if not _is_one_member(key, keyed))
    merged = _merge_members(keyed, choose, picks, places, {*doubted, *unsure})
    old_order, their_order, my_order = ([key for key in one if key in shared] for one in (old, their, my))
    follows_theirs = my_order == old_order != their_order
    if old_order != their_order != my_order != old_order:
        listed = [[old[key] for key in one] for one in (old_order, their_order, my_order)]
        orders = Overlap(where, listed[0], listed[1], listed[2])
        follows_theirs = choose(orders) is orders.theirs
    order, others = (list(their), my) if follows_theirs else (list(my), their)
    at = 0
    for key in others:  # What only the other has goes after the member that it follows there.
        if key not in order:
            order.insert(at, key)
        at = order.index(key) + 1
    return {key: merged[key] for key in order if key in merged}


def _is_one_member(key: Hashable, keyed: Sequence[Members]) -> bool:
    """Return whether its versions may be merged part by part: it is a text, or has an id or a name all its own."""
    if isinstance(key, str) or isinstance(keyed[0][key], str):
        return True
    name = _name(keyed[0][key])
    return all([each for each, one in members.items() if _name(one) == name] == [key] for members in keyed)


def _name(member: Any) -> str:
    """Return the first of a member's texts that is no code, such as `c1`. Numbers and codes are shared by chance."""
    texts = (one for one in (member.values() if isinstance(member, dict) else [member]) if isinstance(one, str))
    return next((one for one in texts if not re.fullmatch(r"[A-Za-z][\w-]*\d|", one, re.A)), _values(member))


def _values(member: Any) -> str:
    return str(list(member.values()) if isinstance(member, dict) else member)


def _keyed(versions: Sequence[list[Any]]) -> list[Members]:
    return [_by_identity(one, versions[0], all(map(_has_ids, versions))) for one in versions]


def _has_ids(members: list[Any]) -> bool:
    return len({str(one["id"]) for one in members if isinstance(one, dict) and "id" in one}) == len(members)


def _by_identity(members: list[Any], base: list[Any], has_ids: bool) -> Members:
    """Key members by their ids, or else by the index in the base of the member that each is a version of."""
    if has_ids:
        return {str(one["id"]): one for one in members}
    new, old = ([json.dumps(one, ensure_ascii=False, sort_keys=True) for one in version] for version in (members, base))
    found: dict[int, Any] = {}
    free = set(range(len(old)))

    def pair(candidates: Iterable[tuple[int, Any]]) -> None:
        for index, place in candidates:
            if index not in found and place in free:
                found[index] = place
                free.remove(place)

    pair((index, place) for index, place in product(range(len(new)), range(len(old))) if new[index] == old[place])
    changed = [index for index in range(len(new)) if index not in found]
    alike = {(at, place): _likeness(_name(members[at]), _name(base[place])) for at in changed for place in sorted(free)}
    pair(one for one in sorted(alike, key=alike.__getitem__, reverse=True) if alike[one] > _ALIKE)
    # One that was rewritten altogether still stands where it stood.
    pair((index, found[index - 1] + 1 if index else 0) for index in changed if index == 0 or index - 1 in found)
    repeats = Counter[str]()
    for index in (index for index in range(len(new)) if index not in found):
        repeats[new[index]] += 1
        found[index] = (new[index], repeats[new[index]])
    return {found[index]: one for index, one in enumerate(members)}


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, re.findall(r"\w+", one), re.findall(r"\w+", other), autojunk=False).ratio()


@dataclass(frozen=True)
class _Edit:
    """The base's lines from `start` up to `end` are replaced by `lines`."""

    start: int
    end: int
    lines: list[str]
    is_mine: bool


def _merge_texts(base: str, theirs: str, mine: str, choose: Choose, where: Where) -> str:
    old = base.split("\n")
    edits = [*_edits(old, theirs.split("\n"), is_mine=False), *_edits(old, mine.split("\n"), is_mine=True)]
    edits.sort(key=lambda edit: (edit.start, edit.end))
    merged, done = [], 0
    while edits:
        group = [edits.pop(0)]
        start, end = group[0].start, group[0].end
        while edits and (edits[0].start < end or start == edits[0].end):
            group.append(edits.pop(0))
            end = max(end, group[-1].end)
        was, their, my = (
            _edited(old, start, end, [edit for edit in group if edit.is_mine is side]) for side in (None, False, True)
        )
        lines = my if their in (was, my) else their
        if was != their != my != was:
            texts = ["\n".join(one) if one else ABSENT for one in (was, their, my)]
            chosen = choose(Overlap(where, texts[0], texts[1], texts[2], start))
            lines = [] if chosen is ABSENT else [chosen]
        merged += [*old[done:start], *lines]
        done = end
    return "\n".join([*merged, *old[done:]])


def _edits(old: list[str], new: list[str], is_mine: bool) -> list[_Edit]:
    """List the runs of lines that differ. Empty lines are all alike, so they do not decide which lines correspond."""
    steps = SequenceMatcher(lambda line: not line.strip(), old, new, autojunk=False).get_opcodes()
    edits = []
    for start, end, first, last in (step[1:] for step in steps if step[0] != "equal"):
        before, after = old[start:end], new[first:last]
        if _is_line_for_line(before, after):
            pairs = enumerate(zip(before, after, strict=True), start)
            edits += [_Edit(at, at + 1, [line], is_mine) for at, (was, line) in pairs if was != line]
        else:
            edits.append(_Edit(start, end, after, is_mine))
    return edits


def _is_line_for_line(before: list[str], after: list[str]) -> bool:
    """Return whether each line was rewritten in its place, which it was not if it is more like another."""
    return len(before) == len(after) <= _MOST_COMPARED and all(
        _likeness(was, line) >= _likeness(other, line)
        for was, line in zip(before, after, strict=True)
        for other in before
        if line.strip() or was.strip()
    )


def _edited(old: list[str], start: int, end: int, edits: list[_Edit]) -> list[str]:
    lines = []
    for edit in edits:
        lines += [*old[start : edit.start], *edit.lines]
        start = edit.end
    return [*lines, *old[start:end]]
