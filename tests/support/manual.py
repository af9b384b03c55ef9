"""The parts of docs/ that are drawn from the code, and the page's catalogue. Run as a script, it rewrites them."""

import io
import re
from pathlib import Path

import click
from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import write_po

from onetask.cli import agents
from onetask.engine import rules as routing
from onetask.tools.grant import TOOL_ALIASES

DOCS = Path(__file__).parents[2] / "docs"
CATALOGUE = DOCS.parent / "runtime/onetask/web/page.pot"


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


def catalogue():
    """The page's own words, each with the files that use it."""
    found = Catalog()
    methods, options = [("**.py", "python"), ("**.html", "jinja2")], {"**.html": {"trimmed": "true", "silent": "false"}}
    for file, _, message, _, _ in extract_from_dir(CATALOGUE.parent, methods, options):
        found.add(message, locations=[(file, None)])
    write_po(written := io.BytesIO(), found, width=120, omit_header=True, sort_by_file=True)
    return written.getvalue().decode()


def refreshed(text):
    parts = {"steps": table(routing.STEP_TRANSITIONS), "gates": table(routing.GATE_TRANSITIONS), "commands": commands()}
    parts["tools"] = tool_names()
    generated = r"(?s)(<!-- generated: (\w+) -->\n).*?(<!-- end -->)"
    return re.sub(generated, lambda found: f"{found[1]}{parts[found[2]]}\n{found[3]}", text)


if __name__ == "__main__":
    CATALOGUE.write_text(catalogue())
    for page in DOCS.glob("*.md"):
        page.write_text(refreshed(page.read_text()))
