"""Reads a workflow file, and reports every mistake that can be seen in it and in the files that it names."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self
from weakref import WeakKeyDictionary

import regex

from onetask.checks import CHECK_SCHEMA, DATA_CHECKS, settings_violations
from onetask.errors import BadInput, Problem, suggest
from onetask.library import Library, templates
from onetask.library.prompt import Prompt
from onetask.project import BRIEF
from onetask.project.content import DATA_ENDINGS
from onetask.project.paths import SAFE_NAME_RULE, globs_overlap, is_glob, is_safe_name, normalize_path
from onetask.project.source import KeyPath, Source
from onetask.schema import Schema, Violation, check_schema, find_violations
from onetask.store.verdicts import Rubric
from onetask.tools.grant import grant_of
from onetask.workflow import spec
from onetask.workflow.spec import Entry, Gate, Located, PassagesSpec, RepositorySpec, Step, Workflow

REPLY_REQUIRES = "x-reply-requires"
# An option becomes a flag of `agents run` and a template variable, so it may not have the name of another.
_RUN_FLAGS = "milestone workspace model draft dry_run review only redo keep jobs budget patience brief debug help"
_RESERVED = (*_RUN_FLAGS.split(), *spec.ITEM_NAMES, *spec.FUNCTION_NAMES)
# An option may set these keys. They are filled in as the file is read, and all other templates for each unit.
_SETTINGS = (
    *("when", "attempts", "rounds", "passes", "passes_if_close", "threshold", "plateau", "model", "strict"),
    *("app.view", "repository.clone"),
)
# Like its prompts, a library's workflows are read once, since many workspaces may share one.
_loaded: WeakKeyDictionary[Library, dict[tuple[str, str, str], Workflow]] = WeakKeyDictionary()


def load_workflow(library: Library, name: str, chosen: Mapping[str, Any] | None = None) -> Workflow:
    """Read a workflow with the options that a user has `chosen`. Raises BadInput with all the mistakes in it."""
    source, loaded = library.workflow_source(name), _loaded.setdefault(library, {})
    if (key := (name, source.text, repr(chosen or {}))) not in loaded:
        loaded[key] = _read_workflow(library, name, source, chosen or {})
    return loaded[key]


def _read_workflow(library: Library, name: str, source: Source, chosen: Mapping[str, Any]) -> Workflow:
    whole = Located(source, (), source.load())
    _Configured(whole, {}, chosen).require(spec.WORKFLOW_SCHEMA)
    options = whole.value.get("options", {})
    values = {option: chosen.get(option, default) for option, default in options.items()}
    top = _Configured.of(whole, values, chosen)
    top.require(spec.WORKFLOW_SCHEMA)
    repository, has_settings = _read_repository(top), bool(top.options)
    problems: list[Problem | str] = [
        whole.problem(f"'{option}' cannot name an option", "Use another word, of letters and '_'.", ["options", option])
        for option in options
        if option in _RESERVED or not option.isidentifier()
    ]
    entries: dict[str, Entry] = {}
    left_out = []
    for milestone in whole.value["milestones"]:
        for placed in whole.at("milestones").each(milestone):
            with collecting(problems):
                configured = _Configured.of(placed, values, chosen)
                entry = _read_entry(library, configured, milestone, list(options), repository)
                has_settings |= bool(configured.options)
                if not entry.get("when", True):
                    left_out.append((entry, configured.options.get(("when",))))
                if entries.setdefault(entry.name.casefold(), entry) is not entry:
                    raise BadInput(placed.problem(f"the name '{entry.name}' is used twice", "Give each entry its own."))
    if problems := problems or list(_place_problems(top.placed, list(entries.values()))):
        raise BadInput(*problems)
    ordered = [entry for entry in _writers_first(list(entries.values())) if entry.get("when", True)]
    triage = library.prompt(whole.value["triage"], whole.at("triage").problem) if "triage" in whole.value else None
    passages = PassagesSpec(**whole.value["passages"]) if "passages" in whole.value else None
    milestones, expect = list(whole.value["milestones"]), whole.at("expect") if "expect" in whole.value else None
    return Workflow(
        name,
        options,
        milestones,
        ordered,
        repository=repository,
        left_out=left_out,
        has_settings=has_settings,
        triage=triage,
        passages=passages,
        transcribe=whole.value.get("transcribe"),
        expect=expect,
        version=whole.value.get("version", 1),
    )


@contextmanager
def collecting(problems: list[Problem | str]) -> Iterator[None]:
    """Note a mistake and go on, so that they can all be reported at once."""
    try:
        yield
    except BadInput as error:
        problems += error.causes


@dataclass(frozen=True)
class _Configured:
    """A part of the workflow file, with the keys that options set filled in."""

    placed: Located
    options: dict[tuple[str | int, ...], str | None]  # For each such key, its option if it uses just one.
    chosen: Mapping[str, Any]

    @classmethod
    def of(cls, placed: Located, values: Mapping[str, Any], chosen: Mapping[str, Any]) -> Self:
        """Fill in the settings. One whose option is required, and is not given yet, is left out."""
        data, options = placed.value, dict[tuple[str | int, ...], str | None]()
        for where in (tuple(where) for where in placed.templated if ".".join(map(str, where)) in _SETTINGS):
            if where == ("when",) and _looks_at_the_work(placed):
                continue
            try:
                templates.validate(text := placed.at(*where).value, values)
                names = templates.variables_in(text)
                is_known = all(values[name] is not None for name in names)
                data = templates.fill(data, [where], values) if is_known else _without(data, where)
            except templates.TemplateError as mistake:
                raise BadInput(placed.problem(mistake.message, mistake.hint, where)) from mistake
            options[where] = next(iter(names)) if len(names) == 1 else None
        return cls(replace(placed, value=data) if options else placed, options, chosen)

    def require(self, schema: Schema) -> None:
        violations = find_violations(self.placed.value, schema)
        found = [one for one in violations if not self._is_filled_later(one.where)]
        hints = {fault.hint for fault in found}  # A misspelt key is also a missing one, and is reported only once.
        if found := [one for one in found if f"Did you mean {one.problem.removeprefix('lacks ')}?" not in hints]:
            raise BadInput(*map(self._blame, found))

    def _is_filled_later(self, where: KeyPath) -> bool:
        """Return whether this is a `when` or a check's setting that is filled in for each unit."""
        if tuple(where) == ("when",):
            return _looks_at_the_work(self.placed)
        value = self.placed.at(*where).value if len(where) >= 3 and where[0] == "checks" else None
        return isinstance(value, str) and value.lstrip().startswith("{{") and where[2] in CHECK_SCHEMA["properties"]

    def _blame(self, fault: Violation) -> Problem | str:
        """Name the flag that the bad value came from, or else its line."""
        if (option := self.options.get(tuple(fault.where))) is not None and option in self.chosen:
            return f"{spec.flag_of(option)} {fault.problem.rstrip('.')}. {fault.hint}".strip()
        return self.placed.problem(fault.message, fault.hint, fault.where)


def _looks_at_the_work(placed: Located) -> bool:
    """Return whether an entry's `when` depends on files or on its item, and not on options alone."""
    when = placed.value.get("when")
    return isinstance(when, str) and (spec.is_per_item(when) or bool(regex.search(r"\{.*\bvalues?\(", when, regex.S)))


def _without(data: dict[Any, Any], where: KeyPath) -> dict[Any, Any]:
    if len(where) > 1:
        return {**data, where[0]: _without(data[where[0]], where[1:])}
    return {key: value for key, value in data.items() if key != where[0]}


def _read_repository(top: _Configured) -> RepositorySpec | None:
    if (given := top.placed.value.get("repository")) is None:
        return None
    folder, option = normalize_path(given["folder"]) or "", top.options.get(("repository", "clone"))
    return RepositorySpec(folder, given.get("ignore", ()), given.get("clone", ""), option)


def _read_entry(
    library: Library, configured: _Configured, milestone: str, options: list[str], repository: RepositorySpec | None
) -> Entry:
    placed = configured.placed
    given = placed.value if isinstance(placed.value, dict) else {}
    kind = "step" if "step" in given or not given.keys() & {"gate", "judges"} else "gate"
    configured.require(spec.STEP_SCHEMA if kind == "step" else spec.GATE_SCHEMA)
    if not is_safe_name(name := given[kind]):
        raise BadInput(placed.problem(f"'{name}' cannot name a {kind}", SAFE_NAME_RULE))
    variables = [*options, *(spec.ITEM_NAMES if "each" in given else ()), *spec.FUNCTION_NAMES]
    _validate_templates(placed, variables)
    for key in ("each", "reads", "judges", "writes", "notes", "criteria"):
        for reference in placed.each(key):
            if mistake := _reference_mistake(key, reference.value, given.get("each", "")):
                raise BadInput(reference.problem(*mistake))
    named = placed.at("agent" if kind == "step" else "gate")
    agent = library.prompt(named.value if kind == "step" else f"gates/{name}", named.problem)
    for needed in (key for key, default in agent.inputs.items() if default is None and key not in variables):
        hint = f"Add it to the workflow's options, or give it a default in {agent.file}."
        raise BadInput(named.problem(f"{agent.file} needs the input '{needed}'", hint))
    if kind == "gate":
        judged = [normalize_path(one.value) for one in placed.each("judges")]
        is_committed = repository is not None and judged == [repository.folder]
        flags = {str(where[-1]): spec.flag_of(option) for where, option in configured.options.items() if option}
        gate = Gate(name, milestone, placed, agent, Rubric.of(agent, given.get("threshold")), is_committed, flags)
        _validate_gate(gate)
        return gate
    schema, reply_requires = _split_reply_fields(_read_schema(library, placed, agent, variables))
    step = Step(name, milestone, placed, agent, schema, grant_of(agent), reply_requires)
    _validate_output(step)
    _validate_checks(step)
    return step


def _validate_gate(gate: Gate) -> None:
    placed = gate.placed
    if gate.must_iterate and not gate.iterates:
        message = "a gate must iterate if it has a 'plateau' or an 'app', or judges the repository"
        raise BadInput(placed.problem(message, "Write 'iterate: true'.", ["iterate"]))
    for key in (key for key in ("strict", "solve") if gate.get(key) and gate.iterates):
        raise BadInput(placed.problem(f"a gate that iterates cannot have '{key}'", "Leave it out.", [key]))
    for one in placed.each("solve"):
        is_a_list = one.value.keys() == {"questions"} and "#" in spec.without_templates(one.value["questions"])
        if not (is_a_list or one.value.keys() - {"under"} == {"sheet", "key"}):
            hint = "Write {questions: FILE#FIELD}, or {sheet: FILE, key: FILE, under: HEADING}."
            raise BadInput(one.problem("it does not say what to solve", hint))
        if "under" not in one.value and not is_a_list and one.value["sheet"] == one.value["key"]:
            raise BadInput(one.problem("the solver would see the key", "Name the answers' heading with 'under'."))


def _validate_templates(placed: Located, variables: list[str]) -> None:
    for where in placed.templated:
        try:
            templates.validate(placed.at(*where).value, variables)
        except templates.TemplateError as mistake:
            lacks_each = any(f"uses '{name}'" in mistake.message for name in spec.ITEM_NAMES)
            hint = "Only an entry with 'each' has items." if lacks_each else mistake.hint
            raise BadInput(placed.problem(mistake.message, hint, where)) from mistake


def _reference_mistake(key: str, reference: str, each: str) -> tuple[str, str] | None:
    """Return what is wrong with a reference to files under this key, if anything, and how to fix it."""
    pattern, literal = spec.pattern_of(reference, each), spec.without_templates(reference)
    is_output = key in ("writes", "notes")
    if not normalize_path(pattern):
        return f"'{reference}' leads out of the workspace", "Use a path inside it, with '/'."
    if key == "each" and ("{" in reference or not ("#" in literal or is_glob(literal))):
        hint = "Write FILE#LIST, or a pattern such as notes/*.md, with no template."
        return f"'{reference}' is not a list to run over", hint
    if (is_output or key == "judges") and "#" in literal:
        return f"'{key}' takes whole files", "Remove the part after '#'."
    if is_output and (is_glob(literal.rstrip("/")) or pattern == BRIEF):
        return f"a step cannot write '{reference}'", f"Name a file other than {BRIEF}, or a folder with '/' at its end."
    if is_output and each and "{" not in reference:
        return f"every item would write '{reference}'", "Put {{ item.id }} in the path."
    if key == "notes" and literal.endswith("/"):
        return "'notes' is one file", "Remove the '/' at its end."
    if key == "criteria" and "#" not in literal:
        return f"'{reference}' selects nothing", "Write FILE#FIELD."
    return None


def _read_schema(library: Library, placed: Located, agent: Prompt, variables: list[str]) -> Located | None:
    """Return a step's schema: the one that it states, the file that it names, or else its agent's `output`."""
    if "schema" not in placed.value:
        return Located(agent.header.sources["output"], ("output",), agent.output) if agent.output else None
    schema = placed.at("schema")
    if isinstance(schema.value, str):
        source = library.source(schema.value, schema.problem)
        schema = Located(source, (), source.load())
    _validate_templates(schema, variables)
    if found := check_schema(schema.value, templated=True):
        raise BadInput(*(schema.problem(fault.message, fault.hint, fault.where) for fault in found))
    return schema


def _split_reply_fields(schema: Located | None) -> tuple[Located | None, tuple[str, ...]]:
    """Return a schema without `x-reply-requires`, and the fields that this names.

    Only that schema goes into digests and checks, so to name a field there makes no finished work stale.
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


def _validate_output(step: Step) -> None:
    """Require that a step's agent can deliver its files, and that its schema suits them."""
    writes, schema = step.placed.at("writes"), step.schema
    if not step.is_one_file and not step.uses_tools:
        message = f"{step.agent.file} has no tool that writes, so its reply can be only one file"
        raise BadInput(writes.problem(message, "Name one file, or give the agent the Write tool."))
    if schema and not (step.is_one_file and step.write_patterns[0].endswith((*DATA_ENDINGS, "*"))):
        raise BadInput(writes.problem("a step with a schema writes one file of data", suggest("", DATA_ENDINGS)))
    if step.get("adopt") and not (schema and step.write_patterns[0].endswith(".md") and not step.uses_tools):
        message = "only a step whose reply is a markdown file with a schema can adopt a person's text"
        raise BadInput(step.placed.problem(message, "Remove 'adopt'.", ["adopt"]))
    if schema and step.write_patterns[0].endswith(".md"):
        if schema.value.get("type") != "object":
            raise BadInput(schema.problem("the schema of a markdown file must be an object", "Add 'type: object'."))
        body = schema.value.get("properties", {}).get("body")
        if isinstance(body, dict) and body.get("type", "string") != "string":
            message = "'body' is the text of a markdown file"
            raise BadInput(schema.problem(message, "Make it 'type: string', or rename it.", ["properties", "body"]))


def _validate_checks(step: Step) -> None:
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


def _place_problems(whole: Located, entries: Sequence[Entry]) -> Iterator[Problem]:
    """Yield the mistakes in the paths that the runtime itself writes or serves: the repository, apps and reports."""
    if "repository" in whole.value:
        folder = whole.at("repository", "folder")
        if not (_is_plain_path(folder.value) and folder.value.endswith("/")):
            yield folder.problem("this is no folder of the workspace", "Write one such as app/.")
    for entry in entries:
        judged = [spec.without_templates(one.value) for one in entry.placed.each("judges")]
        if entry.get("app") and not (len(judged) == 1 and judged[0].endswith("/") and not is_glob(judged[0][:-1])):
            yield entry.placed.problem("an app is one folder", "Write one such as app/.", ["judges"])
        if entry.get("reports"):
            yield from _report_problems(entry, entries)


def _report_problems(gate: Entry, entries: Sequence[Entry]) -> Iterator[Problem]:
    if gate.get("each"):
        yield gate.placed.problem("a gate with 'each' has no reports", "Remove one of them.", ["reports"])
    taken = [BRIEF, *gate.judge_patterns, *(pattern for entry in entries for pattern in entry.write_patterns)]
    for kind, path in gate.get("reports").items():
        placed = gate.placed.at("reports", kind)
        if not _is_plain_path(path) or path.endswith("/") != (kind == "screenshots"):
            hint = "Name a folder, with '/' at its end." if kind == "screenshots" else "Name a file, with no template."
            yield placed.problem(f"'{path}' is no place for that", hint)
        elif kind == "feedback" and spec.ITERATION_NUMBER not in path:
            hint = f"Put {spec.ITERATION_NUMBER} where its number goes."
            yield placed.problem(f"every iteration would write '{path}'", hint)
        elif any(globs_overlap(str(normalize_path(path)).replace(spec.ITERATION_NUMBER, "*"), one) for one in taken):
            yield placed.problem(f"'{path}' is among the files that are written or judged", "Choose a place apart.")


def _is_plain_path(path: str) -> bool:
    return bool(normalize_path(path)) and not is_glob(path.rstrip("/")) and not set(path) & set("{#")


def _writers_first(entries: list[Entry]) -> list[Entry]:
    """Return the entries in their listed order, but with a writer ahead of any in its milestone that reads it."""
    needs: dict[Entry, list[Entry]] = {entry: [] for entry in entries}

    def with_needs(entry: Entry, ordered: list[Entry]) -> list[Entry]:
        """Add an entry to the list, after all that it depends on."""
        if entry not in ordered:
            for need in needs[entry]:
                with_needs(need, ordered)
            ordered.append(entry)
        return ordered

    links = [
        (entries.index(writer) > index, reader, shown, writer)
        for index, reader in enumerate(entries)
        for shown in reader.shown
        for writer in entries
        if writer is not reader and any(globs_overlap(reader.pattern(shown), one) for one in writer.write_patterns)
    ]
    for is_later, reader, shown, writer in sorted(links, key=lambda link: link[0]):
        if not is_later or (writer.milestone == reader.milestone and reader not in with_needs(writer, [])):
            needs[reader].append(writer)
        elif reader.pattern(shown) in writer.write_patterns and "*" not in shown.value:
            message = f"'{shown.value}' is written by '{writer.name}', which can run only after '{reader.name}'"
            raise BadInput(shown.problem(message, "Read another file, or move the writer ahead."))
    ordered: list[Entry] = []
    for entry in entries:
        with_needs(entry, ordered)
    return ordered
