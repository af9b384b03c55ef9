"""The record's lines, as they are stored."""

import json

import msgspec
import pytest

from onetask.errors import BadInput
from onetask.project import Project
from onetask.store import lines
from onetask.store.record import Record
from support.home import REPOSITORY

REVIEW = '{"format":1,"kind":"review","at":"2026-01-01T00:00:00Z","on":true}'


def record_with(tmp_path, text):
    workspace = Project(tmp_path).workspace("w")
    workspace.record_file.parent.mkdir(exist_ok=True)
    workspace.record_file.write_text(text)
    return Record(workspace)


def test_every_stored_line_is_written_back_the_same():
    files = sorted((REPOSITORY / "tests/stored").rglob("*.record.jsonl"))
    assert files
    for text in (line for file in files for line in file.read_text().splitlines()):
        stored = json.loads(text)
        line = lines.from_json(stored)
        assert json.loads(json.dumps({"format": 1, **msgspec.to_builtins(line)})) == stored


def test_unknown_kinds_and_keys_are_ignored(tmp_path):
    record = record_with(tmp_path, f'{{"format":1,"kind":"later","who":7}}\n{REVIEW[:-1]},"more":[]}}\n')
    assert record.reviewing and record.length == 2


def test_a_torn_last_line_is_replaced_by_the_next(tmp_path):
    record = record_with(tmp_path, f"{REVIEW}\n{REVIEW[:30]}")
    record.append(lines.Ended(reason="budget"))
    again = Record(Project(tmp_path).workspace("w"))
    assert again.length == 2 and again.stop.reason == "budget"


@pytest.mark.parametrize("damaged", ['{"kind":"review"}', '{"kind":"settled","notes":3}', "{", "[]"])
def test_a_damaged_line_is_named(tmp_path, damaged):
    with pytest.raises(BadInput, match=r"w\.record\.jsonl:2: this line is damaged"):
        record_with(tmp_path, f"{REVIEW}\n{damaged}\n{REVIEW}\n")
