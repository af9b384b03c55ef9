"""Lets finished work stand when its workflow's `version` is raised, so that better prompts do not buy it again.

Only the workflow's own side of each digest moves: its prompts, tasks, schemas and checks. Work that was out of date
because a file or the model had changed still is.
"""

from onetask.engine.snapshot import Snapshot
from onetask.store import lines
from onetask.workflow.expand import Expansion
from onetask.workflow.spec import Gate


def carry_over(snapshot: Snapshot) -> lines.Versioned:
    """Return the line that takes all of a workspace's work as made under its workflow's present version."""
    record, steps, checks, gates = snapshot.record, {}, {}, {}
    expansion = Expansion(snapshot.workflow, snapshot.settings.options, snapshot.files, record.left_behind)
    units = [unit for unit in expansion.units() if unit.is_whole and not unit.is_list]
    as_checked = record.files_as_checked({unit.key: unit.writes for unit in units})
    for unit in units:
        if isinstance(unit.entry, Gate):
            if verdicts := snapshot.verdicts(unit.key):
                kept = record.kept_verdicts.get(unit.key)
                earlier = {verdicts[-1].prompt, *([kept.prompt] if kept else []), *record.same_judge.get(unit.key, ())}
                gates[unit.key] = dict.fromkeys(sorted(earlier), unit.judge_digest)
        elif unit.key in record.wrote or unit.key in record.found:
            steps[unit.key] = unit.made_from
            files = {content.path: content.digest for content in snapshot.outputs(unit)}
            if as_checked.get(unit.key) == files:
                checks[unit.key] = unit.digest_as_checked(files)
    return lines.Versioned(version=snapshot.workflow.version, steps=steps, checks=checks, gates=gates)
