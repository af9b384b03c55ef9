"""The state machine stands apart: it does no I/O, no code spells its rules' names, and it needs no app."""

import ast
import re
import sys
from pathlib import Path

from onetask.engine import rules
from support.home import EVERYONE, REPOSITORY, failing, first

RUNTIME = REPOSITORY / "runtime/onetask"


def test_the_rules_import_nothing_that_reads_a_workspace():
    nodes = ast.parse(Path(rules.__file__).read_text()).body
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    readers = r"os|io|pathlib|asyncio|onetask\.(engine|agent|apps|store\.(record|files|comments))"
    assert not [module for module in modules if re.match(rf"({readers})\b", module)]


def test_no_code_compares_a_rule_with_a_string():
    files = [*RUNTIME.rglob("*.py"), *RUNTIME.rglob("*.html")]
    comparison = re.compile(r"""\.rule(\.value)? (==|!=|in|not in) [(\[{]?["']""")
    assert [file.name for file in files if comparison.search(file.read_text())] == []


def test_every_rule_is_a_row_of_a_table_or_applies_before_them():
    in_tables = {row.rule for row in (*rules.STEP_TRANSITIONS, *rules.GATE_TRANSITIONS)}
    assert set(rules.Rule) - in_tables == {rules.Rule.BROKEN, rules.Rule.LIST, rules.Rule.LEFT_OUT}


def test_a_workflow_with_no_app_never_imports_the_apps(home, monkeypatch):
    for name in ("", ".boot", ".git", ".judge", ".repository"):
        monkeypatch.setitem(sys.modules, f"onetask.apps{name}", None)
    home.scripts["critic p1"] = first(failing)
    assert set(home.run()) == set(EVERYONE)
    home.agents("status", "guide")
