"""From a step that struggled to a drafted skill, which waits for review."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from onetask.errors import BadInput
from onetask.evals.bundles import Bundle
from onetask.evals.pool import Pool
from onetask.evolve.asking import Asker
from onetask.evolve.ledger import Change, Ledger
from onetask.evolve.pressure import Strain
from onetask.evolve.raw_record import raw_record
from onetask.evolve.redacting import redact
from onetask.evolve.targets import CANDIDATE, SKILL, Target, keep, slug
from onetask.library import Library
from onetask.library.skills import REFERENCES, STEPS
from onetask.project.files import write_atomic
from onetask.project.layout import EVOLVE
from onetask.project.source import join
from onetask.record import keep_version


def waiting_draft(ledger: Ledger, step: str) -> Change | None:
    drafts = (one for one in ledger.changes.values() if one.is_draft and one.opening["step"] == step)
    return next((one for one in drafts if not one.is_closed), None)


def target_for(ledger: Ledger, library: Library, step: str) -> tuple[Target, str]:
    """The skill that a draft would make or revise, and the draft's own name."""
    drafted = {one.place: one.opening["step"] for one in ledger.changes.values() if one.is_draft}
    own = [place for place in drafted if drafted[place] == step]
    if own:
        target = Target(library, own[-1])
        return target, ledger.free_name(target.name, is_numbered=False)
    taken = [*library.skills.by_name, *(one.name for one in (library.own / "skills").glob("*")), "versions"]
    name = ledger.free_name(slug(step), is_numbered=False, taken=taken)
    return Target(library, f"prompts/skills/{name}/"), name


async def draft(ledger: Ledger, pool: Pool, strain: Strain, model: str | None) -> Change | str:
    """Returns the drafter's reason, if it finds nothing to teach."""
    library, project = pool.session.library, ledger.project
    target, name = target_for(ledger, library, strain.step)
    folder, parent, record = project.root / EVOLVE / name, target.live(), raw_record(strain)
    if (folder / SKILL).exists() and not (folder / CANDIDATE).exists():
        raise BadInput(f"{project.name_of(folder)}/ holds something else, which is not replaced. Move it away.")
    write_atomic(folder / CANDIDATE, record)
    current = {f"current/{path}": one.text for path, one in parent.items() if one.text}
    values, spent = {"step": strain.step, "current": list(current)}, (pool.spent, pool.tokens)
    asker = Asker(pool, name, model)
    reply = await asker.ask("draft", values, {CANDIDATE: record, **current}, {}, _faults)
    about = {"step": strain.step, "pressure": round(strain.pressure, 3), "reason": reply["reason"]}
    about |= {"incidents": [one.id for one in strain.incidents], "tokens": pool.tokens - spent[1]}
    about |= {"usd": round(pool.spent - spent[0], 6) if pool.is_priced else None}
    if not reply["failure_modes"].strip():
        ledger.add("declined", **about)
        asker.forget()
        return str(reply["reason"])
    files = _skill(library, target, strain.step, reply, persons := _persons_files(ledger, target, parent))
    for path in (path for path in files if (folder / path).is_file()):
        keep_version(project, project.name_of(folder / path), (folder / path).read_bytes())
    files.lay_out(folder, synced=True)
    versions = {"parent": keep(project, parent), "candidate": keep(project, files), "diff": target.diff(parent, files)}
    wrote = {path: one for path, one in files.digests().items() if path not in persons or persons[path].digest != one}
    seen = [piece.name for piece in strain.pieces if piece.incidents]
    ledger.add("drafted", change=name, target=target.place, **versions, seen=seen, wrote=wrote, **about)
    return ledger.changes[name]


def _faults(reply: Any) -> Sequence[str]:
    names = [slug(one["name"].removesuffix(".md")) for one in reply["references"]]
    empty = [key for key in ("description", "when", "when_not") if not reply[key].strip()]
    found = [f"`{key}` is empty." for key in empty] if reply["failure_modes"].strip() else []
    return found + ["Two references have one name."] * (len(set(names)) < len(names))


def _persons_files(ledger: Ledger, target: Target, live: Bundle) -> Bundle:
    """Those that are not just as an earlier draft wrote them."""
    wrote = {
        pair
        for one in ledger.of_kind("drafted")
        if one["target"] == target.place
        for pair in one.get("wrote", {}).items()
    }
    return Bundle.of(one for path, one in live.items() if (path, one.digest) not in wrote)


def _skill(library: Library, target: Target, step: str, reply: Any, others: Bundle) -> Bundle:
    """Its name and its step are the runtime's to give."""
    files = Bundle(others)
    texts = {f"{REFERENCES}{slug(one['name'].removesuffix('.md'))}.md": one["text"] for one in reply["references"]}
    steps = known.steps if (known := library.skills.by_name.get(target.name)) and known.steps else [step]
    metadata = {STEPS: ", ".join(steps), "origin": "model-authored"}
    header = {
        "name": target.name,
        "description": redact(" ".join(reply["description"].split()), library.project.root),
        "metadata": metadata,
    }
    parts = {key: reply[key].strip() for key in ("when", "when_not", "failure_modes")}
    body = library.message(
        "drafted_skill", **parts, references=[one for one in {**files, **texts} if one.startswith(REFERENCES)]
    )
    for path, text in texts.items():
        files.put(path, redact(text, library.project.root).strip() + "\n")
    files.put(SKILL, join(header, redact(body, library.project.root)))
    return files
