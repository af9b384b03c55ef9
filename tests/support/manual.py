"""The parts of docs/ that are drawn from the code. Run as a script, it rewrites them."""

import re
from pathlib import Path

import click

from onetask.cli import agents
from onetask.engine import rules as routing
from onetask.tools.grant import TOOL_ALIASES

DOCS = Path(__file__).parents[2] / "docs"


def table(rules):
    rows = [f"| {rule.reason} | {rule.provided} | {rule.move.value} |" for rule in rules]
    return "\n".join(["| If | And | Then |", "|---|---|---|", *rows])


def tool_names():
    meanings = ((" and ".join(tools) or "part of Bash", written.split()) for tools, written in TOOL_ALIASES.items())
    rows = [f"| {tools} | {', '.join(f'`{one}`' for one in written)} |" for tools, written in meanings]
    return "\n".join(["| Tools | Also called |", "|---|---|", *rows])


def helps(group, lead):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        context = click.Context(command, info_name=f"{lead} {name}", terminal_width=110, help_option_names=[])
        yield command.get_help(context).partition("\n\nCommands:")[0]
        yield from helps(command, f"{lead} {name}") if isinstance(command, click.Group) else ()


def commands():
    own = (re.sub(r"\n  (-C DIR|--debug|-h, --help|--help) .*", "", text) for text in helps(agents, "agents"))
    blocks = ((re.match(r"Usage: ([a-z ]+) ", text)[1], text.removesuffix("\n\nOptions:")) for text in own)
    return "\n\n".join(f"### {name}\n\n```\n{text}\n```" for name, text in blocks)


def refreshed(text):
    parts = {"steps": table(routing.STEP_TRANSITIONS), "gates": table(routing.GATE_TRANSITIONS), "commands": commands()}
    parts["tools"] = tool_names()
    generated = r"(?s)(<!-- generated: (\w+) -->\n).*?(<!-- end -->)"
    return re.sub(generated, lambda found: f"{found[1]}{parts[found[2]]}\n{found[3]}", text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(refreshed(page.read_text()))
