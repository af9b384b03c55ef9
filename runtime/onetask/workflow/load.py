"""Reads a workflow file, and reports every mistake that can be seen in it and in the files that it names."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import regex

from onetask.checks import CHECK_SCHEMA, DATA_CHECKS, settings_violations
from onetask.errors import BadInput, Problem, suggest
from onetask.library import Library, templates
from onetask.library.prompt import Prompt
from onetask.project import BRIEF
from onetask.project.content import DATA_ENDINGS
from onetask.project.paths import SAFE_NAME_RULE, globs_overlap, is_glob, is_safe_name, normalize_path
from onetask.project.source import KeyPath
from onetask.schema import Schema, Violation, check_schema, find_violations
from onetask.schema.quick import REPLY_REQUIRES
from onetask.store.verdicts import Rubric
from onetask.tools.grant import grant_of
from onetask.workflow import spec
from onetask.workflow.spec import (
    FUNCTION_NAMES,
    ITEM_NAMES,
    ITERATION_NUMBER,
    Entry,
    Gate,
    Located,
    RepositorySpec,
    Step,
    Workflow,
    flag_of,
    pattern_of,
    without_templates,
)

_SETTABLE = {("when",), ("attempts",), ("rounds",), ("passes",), ("threshold",), ("plateau",), ("app", "view")}
_SETTABLE |= {("repository", "clone")}


@dataclass(frozen=True)
class Settled:
    placed: Located
    options: dict[tuple[str | int, ...], str | None]  # for each key that was a template, its option if it has just one

    @classmethod
    def of(cls, placed: Located, values: Mapping[str, Any]) -> Settled:
        """A key whose option is required, and is not given yet, is left out."""
        data, options = placed.value, dict[tuple[str | int, ...], str | None]()
        for where in (where for where in map(tuple, placed.templated) if where in _SETTABLE):
            try:
                templates.validate(text := placed.at(*where).value, values)
                names = templates.variables_in(text)
                is_known = all(values[name] is not None for name in names)
                data = templates.fill(data, [where], values) if is_known else _without(data, where)
            except templates.TemplateError as mistake:
                raise BadInput(placed.problem(mistake.message, mistake.hint, where)) from mistake
            options[where] = next(iter(names)) if len(names) == 1 else None
        return cls(Located(placed.source, placed.where, data) if options else placed, options)

    def blame(self, fault: Violation, chosen: Mapping[str, Any]) -> Problem | str:
        """The flag, if the value came from one."""
        if (option := self.options.get(tuple(fault.where))) is not None and option in chosen:
            return f"{flag_of(option)} {fault.problem.rstrip('.')}. {fault.hint}".strip()
        return self.placed.problem(fault.message, fault.hint, fault.where)


def _without(data: dict[Any, Any], where: KeyPath) -> dict[Any, Any]:
    if len(where) > 1:
        return {**data, where[0]: _without(data[where[0]], where[1:])}
    return {key: value for key, value in data.items() if key != where[0]}


def vet_paths(placed: Located) -> None:
    for key in ("each", "reads", "judges", "writes", "notes", "criteria"):
        for one in placed.each(key):
            pattern = pattern_of(one.value, placed.value.get("each", ""))
            literal = without_templates(one.value)
            if not normalize_path(pattern):
                raise BadInput(
                    one.problem(f"'{one.value}' leads out of the workspace", "Use a path inside it, with '/'.")
                )
            if key == "each" and ("{" in one.value or not ("#" in literal or is_glob(literal))):
                hint = "Write FILE#LIST, or a pattern such as notes/*.md, with no template."
                raise BadInput(one.problem(f"'{one.value}' is not a list to run over", hint))
            if key in ("writes", "judges", "notes") and "#" in literal:
                raise BadInput(one.problem(f"'{key}' takes whole files", "Remove the part after '#'."))
            if key in ("writes", "notes") and (is_glob(literal.rstrip("/")) or pattern == BRIEF):
                hint = f"Name a file other than {BRIEF}, or a folder with '/' at its end."
                raise BadInput(one.problem(f"a step cannot write '{one.value}'", hint))
            if key in ("writes", "notes") and "each" in placed.value and "{" not in one.value:
                hint = "Put {{ item.id }} in the path."
                raise BadInput(one.problem(f"every item would write '{one.value}'", hint))
            if key == "notes" and literal.endswith("/"):
                raise BadInput(one.problem("'notes' is one file", "Remove the '/' at its end."))
            if key == "criteria" and "#" not in literal:
                raise BadInput(one.problem(f"'{one.value}' selects nothing", "Write FILE#FIELD."))


def vet_places(whole: Located, entries: Sequence[Entry]) -> None:
    """Those that the runtime itself writes or serves."""
    problems: list[Problem] = []
    if "repository" in whole.value:
        folder = whole.at("repository", "folder")
        if not (_is_plain(folder.value) and folder.value.endswith("/")):
            problems.append(folder.problem("this is no folder of the workspace", "Write one such as app/."))
    for entry in entries:
        judged = [without_templates(one.value) for one in entry.placed.each("judges")]
        if entry.get("app") and not (len(judged) == 1 and judged[0].endswith("/") and not is_glob(judged[0][:-1])):
            problems.append(entry.placed.problem("an app is one folder", "Write one such as app/.", ["judges"]))
        problems += _of_reports(entry, entries) if entry.get("reports") else ()
    if problems:
        raise BadInput(*problems)


def _of_reports(gate: Entry, entries: Sequence[Entry]) -> Iterator[Problem]:
    if gate.get("each"):
        yield gate.placed.problem("a gate with 'each' has no reports", "Remove one of them.", ["reports"])
    taken = [BRIEF, *gate.judge_patterns, *(pattern for entry in entries for pattern in entry.write_patterns)]
    for kind, path in gate.get("reports").items():
        placed = gate.placed.at("reports", kind)
        if not _is_plain(path) or path.endswith("/") != (kind == "screenshots"):
            hint = "Name a folder, with '/' at its end." if kind == "screenshots" else "Name a file, with no template."
            yield placed.problem(f"'{path}' is no place for that", hint)
        elif kind == "feedback" and ITERATION_NUMBER not in path:
            yield placed.problem(
                f"every iteration would write '{path}'", f"Put {ITERATION_NUMBER} where its number goes."
            )
        elif any(globs_overlap(str(normalize_path(path)).replace(ITERATION_NUMBER, "*"), one) for one in taken):
            yield placed.problem(f"'{path}' is among the files that are written or judged", "Choose a place apart.")


def _is_plain(path: str) -> bool:
    return bool(normalize_path(path)) and not is_glob(path.rstrip("/")) and not set(path) & set("{#")


def split_reply_fields(schema: Located | None) -> tuple[Located | None, tuple[str, ...]]:
    """Returns the schema without the keyword, and the fields that it names.

    Only that schema goes into digests and checks, so naming a field here makes no finished work stale.
    """
    if schema is None or REPLY_REQUIRES not in schema.value:
        return schema, ()
    rest, known = dict(schema.value), schema.value.get("properties", {})
    names = rest.pop(REPLY_REQUIRES)
    if not isinstance(names, list):
        raise BadInput(schema.problem(f"{REPLY_REQUIRES} must be a list", "Write it as [NAME].", [REPLY_REQUIRES]))
    for name in (name for name in map(str, names) if name not in known):
        message = f"{REPLY_REQUIRES} names '{name}', which is no property"
        raise BadInput(schema.problem(message, suggest(name, known), [REPLY_REQUIRES]))
    return replace(schema, value=rest), tuple(map(str, names))


RUN_FLAGS = (
    *("milestone", "workspace", "model", "draft", "dry_run", "review", "only", "redo", "keep"),
    *("jobs", "budget", "patience", "brief"),
)
_RESERVED = (*RUN_FLAGS, "debug", "help", *ITEM_NAMES, *FUNCTION_NAMES)


def load_workflow(library: Library, name: str, chosen: Mapping[str, Any] | None = None) -> Workflow:
    """`chosen` has the options that a user has given."""
    source = library.workflow_source(name)
    whole = Located(source, (), source.load())
    _require(Settled(whole, {}), spec.WORKFLOW_SCHEMA, {})
    options, chosen = whole.value.get("options", {}), chosen or {}
    values = {option: chosen.get(option, default) for option, default in options.items()}
    top = Settled.of(whole, values)
    _require(top, spec.WORKFLOW_SCHEMA, chosen)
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


def _repository(top: Settled) -> RepositorySpec | None:
    if (given := top.placed.value.get("repository")) is None:
        return None
    option = top.options.get(("repository", "clone"))
    return RepositorySpec(
        normalize_path(given["folder"]) or "", given.get("ignore", ()), given.get("clone", ""), option
    )


@contextmanager
def collecting(problems: list[Problem | str]) -> Iterator[None]:
    """Note a mistake and go on, so that one run of `check` reports them all."""
    try:
        yield
    except BadInput as error:
        problems += error.causes


def _require(settled: Settled, schema: Schema, chosen: Mapping[str, Any]) -> None:
    placed = settled.placed
    found = [fault for fault in find_violations(placed.value, schema) if not _awaits_filling(placed, fault.where)]
    slips = {fault.hint for fault in found}  # a misspelt key is also a missing one; say it once
    found = [f for f in found if f"Did you mean {f.problem.removeprefix('lacks ')}?" not in slips]
    if found:
        raise BadInput(*(settled.blame(fault, chosen) for fault in found))


def _awaits_filling(entry: Located, where: KeyPath) -> bool:
    """Whether this is a check's setting that a template will make into a number or a list."""
    value = entry.at(*where).value if len(where) >= 3 and where[0] == "checks" else None
    return isinstance(value, str) and value.lstrip().startswith("{{") and where[2] in CHECK_SCHEMA["properties"]


def _entry(
    library: Library,
    settled: Settled,
    milestone: str,
    options: Mapping[str, Any],
    chosen: Mapping[str, Any],
    repository: RepositorySpec | None,
) -> Entry:
    placed = settled.placed
    given = placed.value if isinstance(placed.value, dict) else {}
    kind = "step" if "step" in given or not given.keys() & {"gate", "judges"} else "gate"
    _require(settled, spec.STEP_SCHEMA if kind == "step" else spec.GATE_SCHEMA, chosen)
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
        is_committed = bool(
            repository and [normalize_path(one.value) for one in placed.each("judges")] == [repository.folder]
        )
        flags = {str(where[-1]): flag_of(option) for where, option in settled.options.items() if option}
        return Gate(name, milestone, placed, agent, Rubric.of(agent, given.get("threshold")), is_committed, flags)
    schema, reply_requires = split_reply_fields(_schema(library, placed, agent, names))
    step = Step(name, milestone, placed, agent, schema, grant_of(agent), reply_requires)
    _vet_delivery(step)
    _vet_checks(step)
    return step


def _vet_templates(placed: Located, names: list[str]) -> None:
    if isinstance(placed.value, dict | list):
        for key in placed.value if isinstance(placed.value, dict) else range(len(placed.value)):
            _vet_templates(placed.at(key), names)
    elif isinstance(placed.value, str):
        try:
            templates.validate(placed.value, names)
        except templates.TemplateError as mistake:
            lacks_each = any(f"uses '{name}'" in mistake.message for name in ITEM_NAMES)
            hint = "Only an entry with 'each' has items." if lacks_each else mistake.hint
            raise BadInput(placed.problem(mistake.message, hint)) from mistake


def _schema(library: Library, placed: Located, agent: Prompt, names: list[str]) -> Located | None:
    if "schema" not in placed.value:
        return Located(agent.header.sources["output"], ("output",), agent.output) if agent.output else None
    schema = placed.at("schema")
    if isinstance(schema.value, str):
        source = library.source(schema.value, schema.problem)
        schema = Located(source, (), source.load())
    _vet_templates(schema, names)
    if found := check_schema(schema.value, templated=True):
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


def _vet_markdown_schema(schema: Located) -> None:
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
            for fault in settings_violations(kind, check.value[kind]):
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
        if writer is not reader and any(globs_overlap(reader.pattern(shown), one) for one in writer.write_patterns)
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
