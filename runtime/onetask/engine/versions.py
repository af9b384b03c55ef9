"""Lets finished work stand when its workflow's `version` is raised, so that better prompts do not buy it again.

Only the workflow's own side of each digest moves: its prompts, tasks, schemas and checks. Work that was out of date
because a file or the model had changed still is.
"""

from functools import cache

from onetask.engine.snapshot import Snapshot
from onetask.library import Library
from onetask.store import lines
from onetask.workflow.expand import Expansion
from onetask.workflow.spec import Entry, Gate, Step


def carry_over(snapshot: Snapshot) -> lines.Versioned:
    """Return the line that takes a workspace's work as made under its workflow's present version."""
    record, steps, checks, gates = snapshot.record, {}, {}, {}
    expansion = Expansion(snapshot.workflow, snapshot.settings.options, snapshot.files, record.left_behind)
    units = [unit for unit in expansion.units() if unit.is_whole and not unit.is_list]
    as_checked = record.files_as_checked({unit.key: unit.writes for unit in units})
    users_own = cache(lambda entry: _users_own(snapshot.session.library, entry))
    for unit in units:
        if isinstance(unit.entry, Gate):
            if (verdicts := snapshot.verdicts(unit.key)) and not users_own(unit.entry):
                kept = record.kept_verdicts.get(unit.key)
                earlier = {verdicts[-1].prompt, *([kept.prompt] if kept else []), *record.same_judge.get(unit.key, ())}
                gates[unit.key] = dict.fromkeys(sorted(earlier), unit.judge_digest)
        elif unit.key in record.wrote or unit.key in record.found:
            steps[unit.key] = {name: one for name, one in unit.made_from.items() if name not in users_own(unit.entry)}
            files = {content.path: content.digest for content in snapshot.outputs(unit)}
            if as_checked.get(unit.key) == files:
                checks[unit.key] = unit.digest_as_checked(files)
    return lines.Versioned(version=snapshot.workflow.version, steps=steps, checks=checks, gates=gates)


def _users_own(library: Library, entry: Entry) -> list[str]:
    """Name the prompt and the schema that a user has put under a built-in workflow, whose version cannot cover them."""
    if not library.is_built_in(entry.placed.source):
        return []
    prompts = [part.source.name for part in entry.agent.parts]
    is_built_in = all(name.startswith("prompts/") and library.is_built_in(library.source(name)) for name in prompts)
    has_own_schema = isinstance(entry, Step) and entry.schema and not library.is_built_in(entry.schema.source)
    return [*([] if is_built_in else [entry.agent.file]), *(["the schema"] if has_own_schema else [])]
