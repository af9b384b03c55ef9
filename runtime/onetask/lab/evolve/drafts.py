"""Drafts a skill from the record of a step that struggled. The draft then waits for a person's review."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from onetask.api import Pool
from onetask.errors import BadInput
from onetask.lab.evals.bundles import Bundle
from onetask.lab.evolve.agents import AgentCaller, Evidence, redact
from onetask.lab.evolve.history import PastItem, StepHistory
from onetask.lab.evolve.ledger import Change, Ledger
from onetask.lab.evolve.versions import CANDIDATE, SKILL, Target, slug, store_version
from onetask.library import Library
from onetask.library.discovery import REFERENCES, STEPS_KEY
from onetask.project import EVOLVE
from onetask.project.files import write_atomic
from onetask.project.source import dump_yaml, with_frontmatter
from onetask.store.comments import as_text, fenced
from onetask.store.record import save_version
from onetask.workflow.spec import Step

_WORTH_POINTING_AT = 400  # characters


class _Blocks:
    """Formats titled blocks of text. A long text that comes again, as a prompt does, is only pointed to."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, title: str, text: str) -> str:
        if len(text) < _WORTH_POINTING_AT:
            return f"{as_text(title)}:\n\n{fenced(text)}"
        if text in self._numbers:
            return f"{as_text(title)}: the same as text {self._numbers[text]}."
        self._numbers[text] = len(self._numbers) + 1
        return f"{as_text(title)} (text {self._numbers[text]}):\n\n{fenced(text)}"


def _raw_record(history: StepHistory) -> str:
    """Returns CANDIDATE.md: all that is on record of the work that struggled. A summary would drop what matters."""
    struggled, block = [one for one in history.items if one.incidents], _Blocks()
    step, project = struggled[0].unit.entry, struggled[0].state.workspace.project
    assert isinstance(step, Step)
    parts = [
        f"# The raw record of {as_text(history.step)}",
        f"Its pressure is {history.pressure:.2f}. Of its {len(history.items)} pieces of work, these {len(struggled)} "
        "met trouble. Nothing on record is summarised or left out, but for pictures and secrets.",
        "## The step, as it is now",
        block(step.placed.source.name, dump_yaml(step.placed.value)),
        block(step.agent.file, step.agent.body),
        block("Its tools", ", ".join(step.grant.names) or "none"),
        *([block(step.schema.source.name, dump_yaml(step.schema.value))] if step.schema else []),
    ]
    for item in struggled:
        parts.append(f"## What went wrong in {as_text(item.name)}")
        parts += [block(one.kind, one.text) for one in item.incidents]
    for item in struggled:
        parts += [f"## All of {as_text(item.name)}", *_everything_about(item, block)]
    return redact("\n\n".join(parts), project.root) + "\n"


def _everything_about(item: PastItem, block: _Blocks) -> Iterator[str]:
    state, paths = item.state, set(item.paths)
    yield block("Its lines in the record", state.record.excerpt(item.unit.key, paths))
    on_gates = (one for comments in state.gate_comments.values() for one in comments)
    about = (one for one in on_gates if paths & {*one.files, *one.header.get("digests", {}).get("judged", ())})
    for comment in (*about, *(one for path in sorted(paths) for one in state.comments_on(path))):
        yield block(f"{comment.name} ({comment.kind})", comment.text)
    if not item.conversations:
        yield "Its conversations are not on this machine: they are under .onetask/, which a clone leaves behind."
    for number, conversation in enumerate(item.conversations, 1):
        yield f"### Conversation {number}: {as_text(conversation.title())}"
        for role, text in conversation.turns:
            # It is cut after each file, since the files come again in other conversations and the task does not.
            yield from (block(role, passage) for passage in re.split(r"(?<=\n</file>)\n\n", text))
    yield "### Its files now"
    yield from (block(one.path, one.shown_text) for one in state.outputs(item.unit))


def waiting_draft(ledger: Ledger, step: str) -> Change | None:
    drafts = (one for one in ledger.changes.values() if one.is_draft and one.opening["step"] == step)
    return next((one for one in drafts if not one.is_closed), None)


def target_for(ledger: Ledger, library: Library, step: str) -> tuple[Target, str]:
    """Returns the skill that a draft would make or revise, and the draft's own name."""
    drafted = {one.place: one.opening["step"] for one in ledger.changes.values() if one.is_draft}
    own = [place for place in drafted if drafted[place] == step]
    if own:
        target = Target(library, own[-1])
        return target, ledger.free_name(target.name, is_numbered=False)
    taken = [*library.skills.by_name, *(one.name for one in (library.own / "skills").glob("*")), "versions"]
    name = ledger.free_name(slug(step), is_numbered=False, taken=taken)
    return Target(library, f"prompts/skills/{name}/"), name


async def draft_skill(ledger: Ledger, pool: Pool, history: StepHistory, model: str | None) -> Change | str:
    """Returns the new draft, or the drafter's reason if it finds nothing to teach."""
    library, project = pool.session.library, ledger.project
    target, name = target_for(ledger, library, history.step)
    folder, parent, record = project.root / EVOLVE / name, target.live(), _raw_record(history)
    if (folder / SKILL).exists() and not (folder / CANDIDATE).exists():
        raise BadInput(f"{project.name_of(folder)}/ holds something else, which is not replaced. Move it away.")
    write_atomic(folder / CANDIDATE, record)
    current = {f"current/{path}": one.text for path, one in parent.items() if one.text}
    values, spent = {"step": history.step, "current": list(current)}, (pool.spent, pool.tokens)
    caller = AgentCaller(pool, name, model)
    reply = await caller.ask("draft", values, _problems, Evidence({CANDIDATE: record, **current}, {}))
    about = {"step": history.step, "pressure": round(history.pressure, 3), "reason": reply["reason"]}
    about |= {"incidents": [one.id for one in history.incidents], "tokens": pool.tokens - spent[1]}
    about |= {"usd": round(pool.spent - spent[0], 6) if pool.is_priced else None}
    if not reply["failure_modes"].strip():
        ledger.add("declined", **about)
        caller.forget()
        return str(reply["reason"])
    files = _build_skill(library, target, history.step, reply, persons := _persons_files(ledger, target, parent))
    for path in (path for path in files if (folder / path).is_file()):
        save_version(project, project.name_of(folder / path), (folder / path).read_bytes())
    files.lay_out(folder, synced=True)
    versions = {
        "parent": store_version(project, parent),
        "candidate": store_version(project, files),
        "diff": target.diff(parent, files),
    }
    wrote = {path: one for path, one in files.digests().items() if path not in persons or persons[path].digest != one}
    seen = [item.name for item in history.items if item.incidents]
    ledger.add("drafted", change=name, target=target.place, **versions, seen=seen, wrote=wrote, **about)
    return ledger.changes[name]


def _problems(reply: Any) -> Sequence[str]:
    names = [slug(one["name"].removesuffix(".md")) for one in reply["references"]]
    empty = [key for key in ("description", "when", "when_not") if not reply[key].strip()]
    found = [f"`{key}` is empty." for key in empty] if reply["failure_modes"].strip() else []
    return found + ["Two references have one name."] * (len(set(names)) < len(names))


def _persons_files(ledger: Ledger, target: Target, live: Bundle) -> Bundle:
    """Returns the live skill's files that are not just as an earlier draft wrote them."""
    drafts = (line for line in ledger.of_kind("drafted") if line["target"] == target.place)
    wrote = {pair for line in drafts for pair in line.get("wrote", {}).items()}
    return Bundle.of(one for path, one in live.items() if (path, one.digest) not in wrote)


def _build_skill(library: Library, target: Target, step: str, reply: Any, others: Bundle) -> Bundle:
    """Makes a skill's files from the drafter's reply. The runtime, and not the drafter, gives its name and step."""
    files = Bundle(others)
    texts = {f"{REFERENCES}{slug(one['name'].removesuffix('.md'))}.md": one["text"] for one in reply["references"]}
    steps = known.steps if (known := library.skills.by_name.get(target.name)) and known.steps else [step]
    metadata = {STEPS_KEY: ", ".join(steps), "origin": "model-authored"}
    description = redact(" ".join(reply["description"].split()), library.project.root)
    header = {"name": target.name, "description": description, "metadata": metadata}
    parts = {key: reply[key].strip() for key in ("when", "when_not", "failure_modes")}
    references = [path for path in {**files, **texts} if path.startswith(REFERENCES)]
    body = library.message("drafted_skill", **parts, references=references)
    for path, text in texts.items():
        files.put(path, redact(text, library.project.root).strip() + "\n")
    files.put(SKILL, with_frontmatter(header, redact(body, library.project.root)))
    return files
