"""The command `agents run`. It turns flags into a call of `Workspace.run`, and the result into words.

A workflow adds a flag for each of its options, so those are read here and not by click. `agents batch` does the same.
"""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, astuple
from functools import partial
from pathlib import Path
from typing import Any, Literal

import click

from onetask import cli
from onetask.api import Move, Plan, RunResult, Workspace
from onetask.cli import CONSENT_FLAGS, ListedOnly, Shared, terminal
from onetask.cli.terminal import Progress, can_ask, say, say_error, say_lines
from onetask.errors import BadInput, nearest
from onetask.library import Library
from onetask.models import has_claude_credentials
from onetask.project.source import stable_yaml
from onetask.project.trust import Permission
from onetask.reports.costs import Forecast, cost_line, describe_estimate, estimate_lines
from onetask.reports.gates import kept_lines, next_line, open_lines, revision_line
from onetask.reports.progress import describe_row, table_lines, visible_rows, work_lines
from onetask.sandbox import Consent
from onetask.store.intake import BRIEF_ENDINGS
from onetask.words import count
from onetask.workflow.load import load_workflow
from onetask.workflow.spec import Workflow, flag_of, option_value

_MOST_REASONS = 5
_LONGEST_FILE_NAME = 200  # bytes
_YES_OR_NO = ("true", "false", "yes", "no", "on", "off", "1", "0")
_BATCH_FLAGS = ("--economy", "--temporal")

draft_option = click.option(
    "--draft", is_flag=True, help="A cheap first look: checks and gates report, and nothing is revised."
)
keep_option = click.option("--keep", is_flag=True, help="Take stale work as current, with no call, and go on.")
# It is only listed in the help, since `split_options` reads it.
source_option = partial(click.option, "--source", cls=ListedOnly, metavar="FILE", expose_value=False)


class WithWorkflow(click.Command):
    """A command that takes a workflow. Its help also lists the flags of the one that is named before --help."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.ensure_object(Shared).as_json = "--json" in args  # so that a mistake in another flag is reported as JSON
        ctx.meta["workflow"] = args[0] if args and not args[0].startswith("-") else None
        return super().parse_args(ctx, args)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if name := ctx.meta.get("workflow"):
            with suppress(BadInput):
                options = load_workflow(Library(ctx.ensure_object(Shared).project()), name).options
                rows = [
                    (flag_of(option), "[required]" if default is None else f"[default: {json.dumps(default)}]")
                    for option, default in options.items()
                ]
                with formatter.section(f"Options of {name}"):
                    formatter.write_dl(rows or [("none", "")])


@click.command(cls=WithWorkflow, context_settings={"ignore_unknown_options": True})
@click.argument("name", metavar="WORKFLOW")
@click.argument("rest", metavar="[BRIEF]", nargs=-1, type=click.UNPROCESSED)
@click.option("--brief", metavar="FILE", help="Read the brief from a text file or a document.")
@source_option(help="Copy a supporting file, such as standards or a reading, into sources/. May be repeated.")
@click.option("--milestone", metavar="M", help="Stop after this milestone.  [default: the last]")
@click.option("--workspace", metavar="NAME", help="The folder under workspaces/.  [default: the workflow's name]")
@cli.model_option
@draft_option
@click.option("--dry-run", is_flag=True, help="Say what would be done, and do nothing.")
@click.option("--review", is_flag=True, help="Pause after each milestone.")
@click.option(
    "--only",
    metavar="ENTRY[/ITEM]",
    multiple=True,
    help="Run just this step or gate, on the other files as they are. With --dry-run, print its request. "
    "May be repeated.",
)
@click.option(
    "--redo", metavar="ENTRY[/ITEM]", multiple=True, help="Make or judge this afresh, whoever made it. May be repeated."
)
@keep_option
@cli.exact_option
@cli.jobs_option
@cli.budget_option
@cli.patience_option
@click.option("--json", cls=ListedOnly, is_flag=True, expose_value=False, help="Print the result as one JSON document.")
@cli.consent_options(is_parsed=False)
@cli.pass_shared
def run(shared: Shared, /, name: str, rest: tuple[str, ...], **flags: Any) -> int:
    """Bring a workspace up to a milestone, doing only what is out of date.

    WORKFLOW is `course`, `build`, or one of your own under prompts/workflows/. BRIEF says what to make; without it,
    the workspace's brief.md does.

    Each of the workflow's options is a flag too, and `agents run WORKFLOW --help` lists them. The workspace remembers
    them, --model and an amount given to --budget.
    """
    library = Library(shared.project())
    workflow = load_workflow(library, name)
    shared.as_json &= "json" not in workflow.options
    words, options, sources, consent = split_options(workflow, rest, ["--json"] if shared.as_json else [])
    passed_on = ("milestone", "model", "budget", "draft", "review", "only", "redo", "keep", "exact")
    choices = {key: flags[key] for key in passed_on}
    choices |= {"brief": _brief(words, flags["brief"]), "sources": sources, "options": options, "consent": consent}
    workspace_name = workflow.name if flags["workspace"] is None else flags["workspace"]
    workspace = Workspace(workspace_name, library.project, _library=library)

    if flags["dry_run"]:
        plan = workspace.plan(workflow, on_event=Progress(), **choices)
        (_say_plan_as_json if shared.as_json else _say_requests if flags["only"] else _say_plan)(shared, plan)
        return 0

    try:
        with terminal.showing_progress() as progress:

            def ask_before_work(permissions: Sequence[Permission]) -> bool | None:
                return None if progress.is_at_work else terminal.ask_consent(permissions)

            work = workspace.run(
                workflow,
                jobs=flags["jobs"],
                patience=flags["patience"],
                on_event=progress,
                ask_consent=ask_before_work,
                confirm=ask_about_redoing if can_ask() else None,
                **choices,
            )
            result = terminal.until_stopped(work)
    except KeyboardInterrupt:
        if workspace.last_result:
            with suppress(OSError):  # its terminal may be gone
                (_say_result_as_json if shared.as_json else _say_work)(shared, workspace.last_result)
        raise

    if shared.as_json:
        _say_result_as_json(shared, result)
    elif result.was_declined:
        say("Nothing was done. --dry-run lists it all, and --only tries one entry.")
    else:
        _say_result(shared, workspace, result, flags, consent)
    if result.error:
        raise result.error
    return result.exit_code


def split_options(
    workflow: Workflow, given: Sequence[str], handled: Sequence[str] = ()
) -> tuple[list[str], dict[str, Any], list[str], Consent]:
    """Sorts the words that click left into plain words, the workflow's options, the files of --source, and consent.

    Flags in `handled` are passed over. A consent flag gives no consent if the workflow has an option of that name.
    """
    words, options, sources = [], {}, []
    flags = {flag_of(name): name for name in workflow.options}
    switches = {flag_of(f"no_{name}"): name for name, default in workflow.options.items() if isinstance(default, bool)}
    consents = [flag for flag in CONSENT_FLAGS if flag in given and flag not in flags and flag not in switches]
    rest = [word for word in given if word not in consents and word not in handled]
    while rest:
        word = rest.pop(0)
        flag, has_value, value = word.partition("=")
        if not flag.startswith("-") or len(flag.split()) != 1:
            words.append(word)
        elif flag in flags:
            default = workflow.options[flags[flag]]
            options[flags[flag]] = option_value(flag, value if has_value else _next_value(flag, default, rest), default)
        elif word in switches:
            options[switches[word]] = False
        elif flag == "--source":
            sources.append(value if has_value else _next_value(flag, "", rest))
        elif flag in _BATCH_FLAGS:
            raise BadInput(f"{flag} is an option of `agents batch`, which also takes a folder with just one brief.")
        else:
            command = click.get_current_context().command
            close = nearest(flag, [*flags, *(name for one in command.params for name in one.opts if "--" in name)])
            hint = f"Did you mean {close}?" if close else f"The workflow's own are: {', '.join(flags) or 'none'}."
            raise BadInput(f"Neither `{command.name}` nor the workflow '{workflow.name}' has the option {flag}. {hint}")
    return words, options, sources, Consent(*(flag in consents for flag in CONSENT_FLAGS))


def _next_value(flag: str, default: object, rest: list[str]) -> str:
    if isinstance(default, bool):
        return rest.pop(0) if rest and rest[0].lower() in _YES_OR_NO else "true"
    if not rest or rest[0].startswith("--"):
        raise BadInput(f"{flag} needs a value.")
    return rest.pop(0)


def _brief(words: list[str], file: str | None) -> str | Path | None:
    """Returns the brief's text or its file, whichever was given."""
    if len(words) + (file is not None) > 1:
        raise BadInput("Give one brief: either one text, in quotes, or --brief FILE.")
    if file is not None:
        return Path(file)
    if words and _looks_like_a_file(words[0]):
        raise BadInput(f"'{words[0]}' looks like a file's name. To use its text, write: --brief {words[0]}")
    return words[0].strip() if words else None


def _looks_like_a_file(word: str) -> bool:
    is_short = len(word.encode(errors="replace")) < _LONGEST_FILE_NAME
    has_ending = len(word.split()) == 1 and word.lower().endswith(BRIEF_ENDINGS)
    return has_ending or (is_short and Path(word).is_file())


def ask_about_redoing(coming: Forecast, can_keep: bool) -> Literal["yes", "no", "keep"]:
    """Says why much finished work would be redone, and asks whether to go on."""
    say_error(f"This may redo finished work: up to {describe_estimate(coming.finished)}.")
    reasons = Counter(row.reason for row in coming.stale)
    for reason, times in reasons.most_common(_MOST_REASONS):
        example = next(row.key for row in coming.stale if row.reason == reason)
        say_error(f"  {example}{f' and {times - 1} more' if times > 1 else ''}: {reason}")
    if len(reasons) > _MOST_REASONS:
        say_error(f"  and for {count(len(reasons) - _MOST_REASONS, 'other reason')}, which --dry-run lists")
    if later := coming.finished.calls - sum(row.calls for row in coming.stale):
        say_error(f"  {count(later, 'call')} only if what they are shown comes out changed")
    if coming.triage.calls:
        triage = describe_estimate(coming.triage)
        say_error(f"A triage goes first ({triage}). What it is asked about is paid only if it is affected.")
    while True:
        match terminal.read_answer(f"Go on? [y]es, [n]o{', or [k]eep the stale work as it is' if can_keep else ''}"):
            case "y" | "yes":
                return "yes"
            case "n" | "no" | "":
                return "no"
            case "k" | "keep" if can_keep:
                return "keep"


def _say_plan(shared: Shared, plan: Plan) -> None:
    rows = [
        row
        for row in visible_rows(plan.rows)
        if not row.closed and (row.job or row.unit.is_list or row.move in (Move.PAUSE, Move.FAIL))
    ]
    if rows:
        say(f"A run would take up these, in {plan.snapshot.workspace.name}:")
    else:
        say(f"Nothing to do up to {plan.milestones[-1]}.")
    say_lines(table_lines(rows))
    say_lines(kept_lines(plan.detail, plan.rows, shared.program))
    say_lines(estimate_lines(plan.snapshot, plan.forecast))


def _say_requests(shared: Shared, plan: Plan) -> None:
    """Prints the body of each first request as a YAML document. All else is a comment, so a program can read it."""

    def say_comment(text: str) -> None:
        say(f"# {' '.join(text.split())}")

    for row, body, is_due in plan.requests():
        where = ": ".join(filter(None, (row.key, *describe_row(row))))
        if body is None:
            say_comment(f"{where}. It has no request yet.")
            continue
        say_comment(f"{where}. {'It' if is_due else 'It needs no call now. With --redo it'} would send this.")
        say(f"---\n{stable_yaml(body)}")
    for line in estimate_lines(plan.snapshot, plan.forecast):
        say_comment(line)


def _say_plan_as_json(shared: Shared, plan: Plan) -> None:
    data = {
        "workspace": plan.snapshot.workspace.name,
        "state": plan.state,
        "exit_code": 0,
        "entries": [asdict(entry) for entry in plan.entries],
        "estimate": plan.forecast.as_data(),
        "requests": {row.key: body for row, body, _ in plan.requests()},
    }
    shared.say_json(data)


def _say_result_as_json(shared: Shared, result: RunResult) -> None:
    data = result.as_data()
    for waiting in data["waiting"]:
        waiting["commands"] = [shared.command(one) for one in waiting["commands"]]
    shared.say_json(data)


def _say_work(shared: Shared, result: RunResult) -> None:
    """Prints what the run made and what it cost. A gate's report, if there is one, says both."""
    snapshot, reports = result.status.snapshot, result.reports
    calls_before = len(snapshot.record.calls) - result.calls
    for board, place in reports:
        say("\n".join([*board.for_a_terminal(), f"This report is in {snapshot.workspace.file_name(place)}"]))
    if not reports:
        say_lines(work_lines(result.status.detail, result.work))
    if not reports or calls_before:
        say(cost_line(snapshot, result.cost))


def _say_result(
    shared: Shared, workspace: Workspace, result: RunResult, flags: dict[str, Any], consent: Consent
) -> None:
    """Prints what the run did, what it left open, and the command to type next."""
    status = result.status
    _say_work(shared, result)
    say_lines(open_lines(status.detail, status.rows, shared.program))
    if flags["only"]:
        if not (result.calls or flags["keep"]) and all(row.closed for row in status.rows):
            say("It needs no call. To have it afresh, name it after --redo as well.")
        tried, status = status.snapshot.settings, workspace.status(draft=flags["draft"])
        if (tried.model, tried.options) != (status.snapshot.settings.model, status.snapshot.settings.options):
            say("With --only, a model or an option is tried and not remembered.")
    if workspace.paths.revision_file.exists():
        say(revision_line(workspace.name, shared.program))
    if result.paused_after:
        say(f"Paused after {result.paused_after}, for your review.")

    more = "".join(f" {flag}" for flag, is_given in zip(CONSENT_FLAGS, astuple(consent), strict=True) if is_given)
    if flags["draft"] and (result.error or result.paused_after):
        more += " --draft"
    if flags["exact"] and result.state != "done":
        more += " --exact"
    is_tiny_draft = flags["draft"] and status.snapshot.settings.model == "tiny"
    if flags["review"]:
        more += " --review"
    elif is_tiny_draft and not result.error and not has_claude_credentials():
        more += " --model local\n  tiny writes nonsense. With ANTHROPIC_API_KEY set, leave out --model to use Claude."
    say(next_line(status.detail, flags["milestone"], shared.program, more))
