"""Reading a workflow file, and finding every mistake that can be seen in it and in the files that it names."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import regex

from onetask.checks import CHECK, DATA_CHECKS, check_mistakes
from onetask.errors import BadInput, Problem, suggest
from onetask.library import Library, Prompt, templates
from onetask.project.content import DATA_ENDINGS
from onetask.project.paths import SAFE_NAME_RULE, is_safe_name, overlap, tidy
from onetask.project.source import Where
from onetask.review import Rubric
from onetask.schema import Schema, faults, mistakes
from onetask.tools import grant_of
from onetask.workflow import keys
from onetask.workflow.places import vet_paths, vet_places
from onetask.workflow.reply_fields import split_reply_fields
from onetask.workflow.settings import Settled
from onetask.workflow.spec import (
    FUNCTION_NAMES,
    ITEM_NAMES,
    Entry,
    Gate,
    Kept,
    Placed,
    Step,
    Workflow,
    flag_of,
)

RUN_FLAGS = (
    *("milestone", "workspace", "model", "draft", "dry_run", "review", "only", "redo", "keep"),
    *("jobs", "budget", "patience", "brief"),
)
_RESERVED = (*RUN_FLAGS, "debug", "help", *ITEM_NAMES, *FUNCTION_NAMES)


def load_workflow(library: Library, name: str, chosen: Mapping[str, Any] | None = None) -> Workflow:
    """`chosen` has the options that a user has given."""
    source = library.workflow_source(name)
    whole = Placed(source, (), source.load())
    _require(Settled(whole, {}), keys.FILE, {})
    options, chosen = whole.value.get("options", {}), chosen or {}
    values = {option: chosen.get(option, default) for option, default in options.items()}
    top = Settled.of(whole, values)
    _require(top, keys.FILE, chosen)
    repository, has_settings, left_out = _repository(top), bool(top.options), list[tuple[Entry, str | None]]()
    problems: list[Problem | str] = [
        whole.problem(f"'{option}' cannot name an option", "Use another word, of letters and '_'.", ["options", option])
        for option in options
        if option in _RESERVED or not option.isidentifier()
    ]
    entries: dict[str, Entry] = {}
    for milestone in whole.value["milestones"]:
        for placed in whole.at("milestones").each(milestone):
            with collecting(problems):
                settled = Settled.of(placed, values)
                entry = _entry(library, settled, milestone, options, chosen, repository)
                has_settings |= bool(settled.options)
                left_out += [] if entry.get("when", True) else [(entry, settled.options.get(("when",)))]
                if entries.setdefault(entry.name.casefold(), entry) is not entry:
                    raise BadInput(placed.problem(f"the name '{entry.name}' is used twice", "Give each entry its own."))
    if problems:
        raise BadInput(*problems)
    vet_places(top.placed, list(entries.values()))
    ordered = [entry for entry in _writers_first(list(entries.values())) if entry.get("when", True)]
    return Workflow(name, options, list(whole.value["milestones"]), ordered, repository, left_out, has_settings)


def _repository(top: Settled) -> Kept | None:
    if (given := top.placed.value.get("repository")) is None:
        return None
    option = top.options.get(("repository", "clone"))
    return Kept(tidy(given["folder"]) or "", given.get("ignore", ()), given.get("clone", ""), option)


@contextmanager
def collecting(problems: list[Problem | str]) -> Iterator[None]:
    """Note a mistake and go on, so that one run of `check` reports them all."""
    try:
        yield
    except BadInput as error:
        problems += error.causes


def _require(settled: Settled, schema: Schema, chosen: Mapping[str, Any]) -> None:
    placed = settled.placed
    found = [fault for fault in faults(placed.value, schema) if not _awaits_filling(placed, fault.where)]
    slips = {fault.hint for fault in found}  # a misspelt key is also a missing one; say it once
    found = [f for f in found if f"Did you mean {f.problem.removeprefix('lacks ')}?" not in slips]
    if found:
        raise BadInput(*(settled.blame(fault, chosen) for fault in found))


def _awaits_filling(entry: Placed, where: Where) -> bool:
    """Whether this is a check's setting that a template will make into a number or a list."""
    value = entry.at(*where).value if len(where) >= 3 and where[0] == "checks" else None
    return isinstance(value, str) and value.lstrip().startswith("{{") and where[2] in CHECK["properties"]


def _entry(
    library: Library,
    settled: Settled,
    milestone: str,
    options: Mapping[str, Any],
    chosen: Mapping[str, Any],
    repository: Kept | None,
) -> Entry:
    placed = settled.placed
    given = placed.value if isinstance(placed.value, dict) else {}
    kind = "step" if "step" in given or not given.keys() & {"gate", "judges"} else "gate"
    _require(settled, keys.STEP if kind == "step" else keys.GATE, chosen)
    name = given[kind]
    if not is_safe_name(name):
        raise BadInput(placed.problem(f"'{name}' cannot name a {kind}", SAFE_NAME_RULE))
    names = [*options, *(ITEM_NAMES if "each" in given else ()), *FUNCTION_NAMES]
    _vet_templates(placed, names)
    vet_paths(placed)
    named = placed.at("agent" if kind == "step" else "gate")
    agent = library.prompt(named.value if kind == "step" else f"gates/{name}", named.problem)
    for needed in (key for key, default in agent.inputs.items() if default is None and key not in names):
        hint = f"Add it to the workflow's options, or give it a default in {agent.file}."
        raise BadInput(named.problem(f"{agent.file} needs the input '{needed}'", hint))
    if kind == "gate":
        is_committed = bool(repository and [tidy(one.value) for one in placed.each("judges")] == [repository.folder])
        flags = {str(where[-1]): flag_of(option) for where, option in settled.options.items() if option}
        return Gate(name, milestone, placed, agent, Rubric.of(agent, given.get("threshold")), is_committed, flags)
    schema, reply_requires = split_reply_fields(_schema(library, placed, agent, names))
    step = Step(name, milestone, placed, agent, schema, grant_of(agent), reply_requires)
    _vet_delivery(step)
    _vet_checks(step)
    return step


def _vet_templates(placed: Placed, names: list[str]) -> None:
    if isinstance(placed.value, dict | list):
        for key in placed.value if isinstance(placed.value, dict) else range(len(placed.value)):
            _vet_templates(placed.at(key), names)
    elif isinstance(placed.value, str):
        try:
            templates.vet(placed.value, names)
        except templates.TemplateMistake as mistake:
            lacks_each = any(f"uses '{name}'" in mistake.message for name in ITEM_NAMES)
            hint = "Only an entry with 'each' has items." if lacks_each else mistake.hint
            raise BadInput(placed.problem(mistake.message, hint)) from mistake


def _schema(library: Library, placed: Placed, agent: Prompt, names: list[str]) -> Placed | None:
    if "schema" not in placed.value:
        return Placed(agent.header.sources["output"], ("output",), agent.output) if agent.output else None
    schema = placed.at("schema")
    if isinstance(schema.value, str):
        source = library.source(schema.value, schema.problem)
        schema = Placed(source, (), source.load())
    _vet_templates(schema, names)
    if found := mistakes(schema.value, templated=True):
        raise BadInput(*(schema.problem(fault.message, fault.hint, fault.where) for fault in found))
    return schema


def _vet_delivery(step: Step) -> None:
    patterns, writes, is_one_file = step.write_patterns, step.placed.at("writes"), step.is_one_file
    if not is_one_file and not step.uses_tools:
        message = f"{step.agent.file} has no tool that writes, so its reply can be only one file"
        raise BadInput(writes.problem(message, "Name one file, or give the agent the Write tool."))
    if step.schema and not (is_one_file and patterns[0].endswith((*DATA_ENDINGS, "*"))):
        raise BadInput(writes.problem("a step with a schema writes one file of data", suggest("", DATA_ENDINGS)))
    if step.schema and patterns[0].endswith(".md"):
        _vet_markdown_schema(step.schema)


def _vet_markdown_schema(schema: Placed) -> None:
    if schema.value.get("type") != "object":
        raise BadInput(schema.problem("the schema of a markdown file must be an object", "Add 'type: object'."))
    body = schema.value.get("properties", {}).get("body")
    if isinstance(body, dict) and body.get("type", "string") != "string":
        message = "'body' is the text of a markdown file"
        raise BadInput(schema.problem(message, "Make it 'type: string', or rename it.", ["properties", "body"]))


def _vet_checks(step: Step) -> None:
    has_data = any(pattern.endswith((*DATA_ENDINGS, "*", "/")) for pattern in step.write_patterns)
    for check in step.placed.each("checks"):
        if not has_data and check.value.keys() & DATA_CHECKS.keys():
            raise BadInput(check.problem("this check needs a file of data", suggest("", DATA_ENDINGS)))
        for kind in (kind for kind in check.value if "{{" not in str(check.value[kind])):
            for fault in check_mistakes(kind, check.value[kind]):
                raise BadInput(check.problem(fault.message, fault.hint, fault.where))
        cited = check.at("quote").each("pattern") if isinstance(check.value.get("quote"), dict) else []
        for pattern in (*check.each("forbid"), *cited):
            try:
                regex.compile(regex.sub(r"\{\{.*?\}\}", "x", str(pattern.value)))
            except regex.error as error:
                hint = "Put a backslash before a literal ( [ * + or ?."
                raise BadInput(pattern.problem(f"'{pattern.value}' is no regular expression: {error}", hint)) from error


def _writers_first(entries: list[Entry]) -> list[Entry]:
    """The entries in their listed order, but with a writer brought ahead of an entry of its milestone that reads it."""
    needs: dict[Entry, list[Entry]] = {entry: [] for entry in entries}

    def depends(one: Entry, on: Entry) -> bool:
        reached = [one]
        for entry in reached:
            reached += [need for need in needs[entry] if need not in reached]
        return on in reached

    links = [
        (entries.index(writer) > index, reader, shown, writer)
        for index, reader in enumerate(entries)
        for shown in reader.shown
        for writer in entries
        if writer is not reader and any(overlap(reader.pattern(shown), one) for one in writer.write_patterns)
    ]
    for is_later, reader, shown, writer in sorted(links, key=lambda link: link[0]):
        if not is_later or (writer.milestone == reader.milestone and not depends(writer, reader)):
            needs[reader].append(writer)
        elif reader.pattern(shown) in writer.write_patterns and "*" not in shown.value:
            message = f"'{shown.value}' is written by '{writer.name}', which can run only after '{reader.name}'"
            raise BadInput(shown.problem(message, "Read another file, or move the writer ahead."))
    ordered: list[Entry] = []

    def place(entry: Entry) -> None:
        if entry not in ordered:
            for need in needs[entry]:
                place(need)
            ordered.append(entry)

    for entry in entries:
        place(entry)
    return ordered
