"""The flags that `run` has only because its workflow does."""

from __future__ import annotations

from typing import Any

from onetask.errors import BadInput, nearest
from onetask.sandbox import Consent
from onetask.workflow.load import RUN_FLAGS
from onetask.workflow.options import option_value
from onetask.workflow.spec import Workflow, flag_of

_YES_OR_NO = ("true", "false", "yes", "no", "on", "off", "1", "0")


def own_flags(workflow: Workflow) -> list[str]:
    return [*map(flag_of, workflow.options), *_switches(workflow)]


def _switches(workflow: Workflow) -> dict[str, str]:
    return {flag_of(f"no_{name}"): name for name, default in workflow.options.items() if isinstance(default, bool)}


def split_options(workflow: Workflow, rest: list[str]) -> tuple[list[str], dict[str, Any], list[str]]:
    """The words that are no flag, the workflow's own options, and the files of --source unless that is one of them."""
    words, options, sources = [], {}, []
    flags = {flag_of(name): name for name in workflow.options}
    switches = _switches(workflow)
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
        else:
            close = nearest(flag, [*flags, *map(flag_of, (*RUN_FLAGS, "source", *vars(Consent())))])
            hint = f"Did you mean {close}?" if close else f"The workflow's own are: {', '.join(flags) or 'none'}."
            raise BadInput(f"Neither `run` nor the workflow '{workflow.name}' has the option {flag}. {hint}")
    return words, options, sources


def _next_value(flag: str, default: object, rest: list[str]) -> str:
    if isinstance(default, bool):
        return rest.pop(0) if rest and rest[0].lower() in _YES_OR_NO else "true"
    if not rest or rest[0].startswith("--"):
        raise BadInput(f"{flag} needs a value.")
    return rest.pop(0)
