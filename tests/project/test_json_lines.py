"""A file of JSON lines is read whole after a crash or a merge."""

from onetask.project.files import JsonLinesFile


def kinds(path):
    return [line["kind"] for line in JsonLinesFile(path, path.name, "").read()]


def test_both_sides_of_a_merge_conflict_are_kept_and_can_be_appended_to(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_bytes(b'<<<<<<< HEAD\r\n{"kind":"ours"}\n||||||| base\n=======\r\n{"kind":"theirs"}\n>>>>>>> main')
    file = JsonLinesFile(path, path.name, "")
    assert len(file.read()) == 2 and file.has_conflict_markers
    file.remove_conflict_markers()
    file.append({"kind": "later"})
    assert not file.has_conflict_markers and len(path.read_text().splitlines()) == 3
    assert kinds(path) == ["ours", "theirs", "later"]


def test_a_torn_last_line_is_replaced_by_the_next_append(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text('{"kind":"whole"}\n{"kind":"to')
    file = JsonLinesFile(path, path.name, "")
    file.read()
    file.append({"kind": "next"})
    assert kinds(path) == ["whole", "next"]
