"""Drafts a skill from the record of a step that struggled, and checks its claims for the person who reviews it."""

import json
import re
import shlex
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markdown_it import MarkdownIt

from onetask.agent.pool import Pool
from onetask.errors import BadInput, nearest
from onetask.lab.evals.bundles import Bundle, Data, list_work_files
from onetask.lab.evolve.agents import AgentCaller, Evidence, redact
from onetask.lab.evolve.history import PastItem, StepHistory
from onetask.lab.evolve.ledger import Change, Ledger
from onetask.lab.evolve.versions import CANDIDATE, SKILL, VALIDATION, Target, draft_of, slug, store_version
from onetask.library import Library
from onetask.library.discovery import REFERENCES, STEPS_KEY, steps_in
from onetask.library.prompt import read_keys
from onetask.project import EVOLVE
from onetask.project.files import decode, write_atomic
from onetask.project.paths import glob_matches, globs_overlap, is_glob, walk_files
from onetask.project.source import Source, dump_yaml, with_frontmatter
from onetask.schema import Schema, find_violations, map_subschemas, subschemas
from onetask.store.comments import as_text, fenced
from onetask.store.record import save_version
from onetask.words import count
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Step, flag_of

_WORTH_POINTING_AT = 400  # characters
# An example is a fragment with made-up values, so it is not held to these rules of a schema.
_RULES_NOT_HELD = ("required", "minItems", "minLength", "minProperties", "pattern", "$ref")
_FIELD = re.compile(r"([a-z]\w*(?:(?:\[\w*\])?\.[a-z_]\w*)*)(?:\[\w*\])?(?::\s+(.+))?")
Commands = Mapping[str, Collection[str]]  # each of `agents`, with its flags
_SHELLS, _DATA = ("sh", "bash", "shell", "zsh", "console"), ("yaml", "yml", "json")
_SHELL_WORDS = {"cd", "export", "set", "source", ".", "exit", "if", "then", "else", "fi", "for", "while", "do", "done"}
_WELL_KNOWN = {"agents", "make", "npm", "npx", "node", "git", "python", "python3", "pytest", "pip", "bash", "sh"}
_ENDINGS = "md|ya?ml|json|txt|csv|html|css|[cm]?jsx?|tsx?|py|sh|toml|pdf|docx|xlsx|png|svg"
_PATH = re.compile(rf"(?:\./)?(?:[\w*.-]+/)*[\w*.-]+\.(?:{_ENDINGS})|(?:[\w*.-]+/)+")
_PLACEHOLDER = re.compile(r"<[\w -]+>|\{\{.*?\}\}|\{\w+\}|\$\{?\w+\}?")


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
    if own := [place for place in drafted if drafted[place] == step]:
        target = Target(library.project, own[-1])
        return target, ledger.free_name(target.name, is_numbered=False)
    taken = [*library.skills.by_name, *(one.name for one in (library.own / "skills").glob("*")), "versions"]
    name = ledger.free_name(slug(step), is_numbered=False, taken=taken)
    return Target(library.project, f"prompts/skills/{name}/"), name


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
    versions = {"parent": store_version(project, parent), "candidate": store_version(project, files)}
    versions["diff"] = target.diff(parent, files)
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


@dataclass(frozen=True)
class Claim:
    """A file, command, flag or field that a skill names, and what the project says against it, if anything."""

    place: str  # a file and a line
    kind: str
    text: str
    objection: str | None

    def __str__(self) -> str:
        return f"{self.place}, {self.kind} {self.text}" + (f": {self.objection}" if self.objection else "")


def check_claims(change: Change, library: Library, commands: Commands) -> list[Claim]:
    """Checks the draft as it stands, and returns the claims that are contradicted."""
    files = draft_of(change)
    claims = list(dict.fromkeys(_ClaimChecker(library, change.opening["step"], files, commands).claims()))
    wrong = [one for one in claims if one.objection]
    parts = [
        f"# What the project says of {as_text(change.name)}",
        f"{count(len(claims), 'claim')} checked, and {len(wrong)} contradicted. This is advice, and blocks nothing: "
        "the skill may name a thing in order to warn of it. Nothing was run, and its reasoning was not checked.",
    ]
    for title, listed in (("Contradicted", wrong), ("Not contradicted", [one for one in claims if one not in wrong])):
        parts += [f"## {title}", "\n".join(f"- {as_text(str(one))}" for one in listed)] if listed else []
    write_atomic(change.folder / VALIDATION, "\n\n".join(parts) + "\n")
    return wrong


class _ClaimChecker:
    """Finds the claims in a skill's markdown. Its helpers yield each as a kind, a text and an objection."""

    def __init__(self, library: Library, step_name: str, files: Bundle, commands: Commands) -> None:
        self.library, self.step_name, self.files, self.commands = library, step_name, files, commands
        name, _, step = step_name.partition("/")
        workflow = None
        with suppress(BadInput):
            workflow = load_workflow(library, name)
        entries, options = (workflow.entries, workflow.options) if workflow else ([], {})
        steps = [one for one in entries if isinstance(one, Step)]
        self._step = next((one for one in steps if one.name == step), None)
        read = (one.pattern(shown) for one in entries for shown in one.shown)
        self._patterns = [one for one in read if not is_glob(one.rstrip("/"))]  # a pattern would let anything by
        self._patterns += [pattern for one in steps for pattern in one.write_patterns]
        own_first = sorted(steps, key=lambda one: one is not self._step)
        self._schemas = _SchemaChecker([one.schema.value for one in own_first if one.schema])
        has_no_shell = self._step and "Bash" not in self._step.grant.tools
        self._lack_of_shell = "the step's agent has no shell to run it in" if has_no_shell else None
        self._options = ["--source", *(flag_of(one) for option in options for one in (option, f"no_{option}"))]
        own = re.findall(r"--[\w-]+", f"{self._step.placed.value} {self._step.agent.body}") if self._step else []
        self._all_flags = [*own, *self._options, *(flag for flags in commands.values() for flag in flags)]

    def claims(self) -> Iterator[Claim]:
        yield Claim(f"{SKILL}:1", "the step", self.step_name, self._objection_to_the_header())
        for path, text in ((path, one.text) for path, one in self.files.items() if path.endswith(".md") and one.text):
            for token in MarkdownIt(options_update={"html": False}).parse(text):
                start, rows = (token.map or [0])[0] + 1, token.content.split("\n")
                if token.type == "fence":
                    yield from self._of_block(path, start, token.info.strip().lower(), token.content)
                for child in token.children or ():
                    phrase = str(child.attrs.get("href", child.content))
                    place = f"{path}:{start + next((n for n, row in enumerate(rows) if phrase in row), 0)}"
                    yield from (Claim(place, *one) for one in self._of_phrase(child.type, phrase.strip()))

    def _objection_to_the_header(self) -> str | None:
        try:
            head = Source(SKILL, self.files[SKILL].text or "").split()[0]
            steps = steps_in(read_keys(head).values if head else {})
        except BadInput as error:
            return f"no run can load it: {error}"
        if self.step_name not in steps:
            lacking = f"metadata: {{{STEPS_KEY}: {self.step_name}}}"
            return f"it will not be given the skill, whose frontmatter lacks {lacking}"
        return None if self._step else "there is no such step"

    def _of_block(self, path: str, start: int, language: str, text: str) -> Iterator[Claim]:
        if language in _DATA and self._step and self._step.schema:
            objections: list[str | None] = [*self._schemas.of_example(text, language)]
            yield from (Claim(f"{path}:{start}", "the data", f"in {language}", one) for one in objections or [None])
        for number, row in enumerate(text.replace("\\\n", " ").split("\n") if language in _SHELLS else (), 1):
            if language != "console" or row.startswith("$ "):
                yield from (Claim(f"{path}:{start + number}", *one) for one in self._of_line(row.removeprefix("$ ")))

    def _of_phrase(self, kind: str, text: str) -> Iterator[tuple[str, str, str | None]]:
        first, plain = text.partition(" ")[0], _PLACEHOLDER.sub("*", text).partition("#")[0]
        if kind == "text":  # in prose, only a path with a folder and an ending is surely one
            words = (word.strip("().,;:'\"") for word in text.split())
            paths = (one for one in words if "/" in one.rstrip("/") and "." in one and _PATH.fullmatch(one))
            yield from map(self._file, paths)
        elif kind not in ("code_inline", "link_open"):
            return
        elif _PATH.fullmatch(plain):
            yield self._file(plain)
        elif " " in text and (first in _WELL_KNOWN or re.match(r"\./|[a-z][\w-]* --?[a-z]", text)):
            yield from self._of_line(text)
        elif re.match(r"--[a-z]", first):
            yield self._flag(first, self._all_flags, "no command of onetask's, and no check of the step,")
        elif self._step and self._step.schema and self._schemas.names_a_field(text):
            yield "the field", text, self._schemas.of_field(text)

    def _of_line(self, line: str) -> Iterator[tuple[str, str, str | None]]:
        for part in re.split(r"&&|\|\||[;|]", _PLACEHOLDER.sub("*", line)):
            with suppress(ValueError):
                words = [one for one in shlex.split(part, comments=True) if not re.match(r"[A-Z_]+=", one)]
                if words and words[0] not in _SHELL_WORDS:
                    yield "the command", part.strip(), self._objection_to(words)
                    yield from self._flags_of(words)
                    if words[0] in _WELL_KNOWN:
                        yield from map(self._file, filter(_PATH.fullmatch, words[1:2]))

    def _objection_to(self, words: list[str]) -> str | None:
        program, first = words[0], next((one for one in words[1:] if not one.startswith("-")), "*")
        if program == "agents":
            return _lacking(first, self.commands, "onetask has no such command")
        if "/" in program:
            return self._file(program)[2] or self._lack_of_shell
        if program == "make" and "*" not in first:
            targets = [one for text in self._texts("Makefile") for one in re.findall(r"(?m)^([\w.-]+) *:", text)]
            return _lacking(first, targets, "no Makefile has that target") or self._lack_of_shell
        if program == "npm" and first == "run" and words[2:]:
            return _lacking(words[2], self._npm_scripts(), "no package.json has that script") or self._lack_of_shell
        return self._lack_of_shell if shutil.which(program) else f"{program} is not on this machine's PATH"

    def _flags_of(self, words: list[str]) -> Iterator[tuple[str, str, str | None]]:
        """Checks the flags of onetask's commands and the project's scripts. Another program would have to be run."""
        flags, second = [one for one in words if re.match(r"--[a-z]", one)], "".join(words[1:2])
        script = second if words[0] in _WELL_KNOWN and second else words[0]
        if words[0] == "agents" and second in self.commands:
            known = [*self.commands[second], *(self._options if second == "run" else ())]
            yield from (self._flag(one, known, f"`agents {second}` never") for one in flags)
        elif texts := self._texts(re.sub(r"^(\.\.?/)+", "", script)):
            known = re.findall(r"--[\w-]+", " ".join(texts))
            yield from (self._flag(one, known, f"{script} never") for one in flags)

    def _flag(self, given: str, known: Collection[str], who: str) -> tuple[str, str, str | None]:
        return "the flag", given, _lacking(given.partition("=")[0], known, f"{who} names it")

    def _file(self, given: str) -> tuple[str, str, str | None]:
        path = re.sub(r"^(\.\.?/)+", "", given)
        is_there = any(glob_matches(tail, one) for tail in (path, f"**/{path}") for one in self._paths)
        files = (one for one in self._patterns if not one.endswith("/"))
        is_to_come = any(globs_overlap(path, one) or one.rpartition("/")[2] == path for one in files)
        objection = _lacking(path, [*self._patterns, *self.files], "it is nowhere in the project")
        return "the file", given, None if is_there or is_to_come else objection

    @cached_property
    def _paths(self) -> list[str]:
        project = self.library.project
        paths = [one for one in list_work_files(project.root, project) if not one.startswith(("evolve/", ".onetask/"))]
        for name in project.workspace_names():
            paths += [f"workspaces/{name}/{one}" for one in list_work_files(project.workspace(name).folder, project)]
        return [*self.files, *paths, *(f"prompts/{one}" for one in walk_files(self.library.built_in))]

    def _texts(self, name: str) -> list[str]:
        """Returns the text of every file of that name in the skill or the project."""
        root, named = self.library.project.root, [one for one in self._paths if f"/{one}".endswith(f"/{name}")]
        own = [self.files[one].raw for one in named if one in self.files]
        others = [(root / one).read_bytes() for one in named if one not in self.files and (root / one).is_file()]
        return list(filter(None, map(decode, [*own, *others])))

    def _npm_scripts(self) -> list[str]:
        found: list[str] = []
        for text in self._texts("package.json"):
            with suppress(ValueError, AttributeError, TypeError):
                found += json.loads(text).get("scripts", ())
        return found


def _lacking(name: str, known: Collection[str], objection: str) -> str | None:
    """Returns the objection, with the nearest known name, unless the name is known."""
    if name in known or name == "*":
        return None
    return f"{objection}; the nearest is {close}" if (close := nearest(name, known, 0.75)) else objection


class _SchemaChecker:
    """Holds a skill's examples and field names to a workflow's schemas, of which the step's own comes first."""

    def __init__(self, schemas: Sequence[Schema]) -> None:
        loosened = (map_subschemas(one, _loosened) for one in schemas)
        parts = [[part for _, part in subschemas(one) if part.get("properties")] for one in loosened]
        self._own, self._objects = next(iter(parts), []), [part for some in parts for part in some]
        self._names = {name for part in self._objects for name in part["properties"]}

    def of_example(self, text: str, language: str) -> list[str]:
        try:
            data = Source(f"example.{language}", text).load()
        except BadInput:
            return [] if "..." in text or "…" in text else [f"it is not valid {language.upper()}"]
        examples = [one for one in (data if isinstance(data, list) else [data]) if isinstance(one, dict)]
        return [objection for one in examples for objection in self._of_object(one)]

    def _of_object(self, data: Data) -> list[str]:
        """Returns the objections by whichever part of a schema the data fits best."""
        most = max((len(data.keys() & one["properties"].keys()) for one in self._objects), default=0)
        alike = [one for one in self._objects if len(data.keys() & one["properties"].keys()) == most]
        alike = [one for one in alike if one in self._own] or alike
        if not most:
            return [f"no schema has any of its keys ({', '.join(map(str, data))})"] if data else []
        fewest = min((find_violations(data, one) for one in alike), key=len)
        return [f"{fault.message}. {fault.hint}".strip() for fault in fewest]

    def names_a_field(self, text: str) -> bool:
        """True if the text seems to name a field. A plain word may be anything, unless a schema has it."""
        found = _FIELD.fullmatch(text)
        head = re.split(r"\W", text)[0]
        return bool(found and (head in self._names or "_" in head or (found[2] and nearest(head, self._names, 0.8))))

    def of_field(self, text: str) -> str | None:
        found = _FIELD.fullmatch(text)
        assert found
        holders = self._objects
        for name in (path := re.sub(r"\[\w*\]", "", found[1]).split(".")):
            known = [key for one in holders for key in one.get("properties", {})]
            if name not in known:
                close = nearest(name, known)
                return f"the schemas have no `{name}` there{f'; the nearest is `{close}`' if close else ''}"
            parts = [one["properties"][name] for one in holders if name in one.get("properties", {})]
            holders = [one.get("items", one) for one in parts if isinstance(one, dict)]
        is_a_value = found[2] and not re.search(r"<.*>|\.\.\.|…", found[2])
        return next(iter(self.of_example(f"{path[-1]}: {found[2]}", "yaml")), None) if is_a_value else None


def _loosened(part: Schema) -> Schema:
    """Drops the rules that an example is not held to, and those that a template fills in."""

    def is_held(key: str, value: Any) -> bool:
        return key not in _RULES_NOT_HELD and (key in ("properties", "items") or not re.search(r"\{[{%]", str(value)))

    return {key: value for key, value in part.items() if is_held(key, value)}
