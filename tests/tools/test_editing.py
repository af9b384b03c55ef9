"""Write and Edit change a file's text and nothing else, and a failed Edit says why."""

import codecs

import pytest

from support.wire import use

SAVED = {
    "utf-8": lambda text: text.encode(),
    "with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16, big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16, unmarked": lambda text: text.encode("utf-16-le"),
    "cp1252": lambda text: text.encode("cp1252"),
}


def edit(old, new="new", **more):
    return use("Edit", file_path="a", old_string=old, new_string=new, **more)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_line_ends_encoding_and_mode_are_kept(home, calls, saved, end):
    home.write("a", saved(f"café{end}two{end}"))
    (file := home.root / "a").chmod(0o751)
    calls(
        use("Write", file_path="a", content="thé\none\ntwo\n"),
        edit("one\ntwo", "né\nthree"),
        header="tools: Write, Edit",
    )
    assert file.read_bytes() == saved(f"thé{end}né{end}three{end}") and file.stat().st_mode & 0o777 == 0o751


def test_an_edit_leaves_mixed_line_ends_and_stray_bytes_where_they_are(home, calls):
    home.write("a", "größer für\r\nold\nend ".encode() + b"\x80\r\n")
    calls(edit("old"))
    assert (home.root / "a").read_bytes() == "größer für\r\nnew\nend ".encode() + b"\x80\r\n"


@pytest.mark.parametrize(
    ("call", "why"),
    [
        (edit("é"), "occurs 2 times in a, at lines 1, 3"),
        (edit("2\t\treturn one"), "the line numbers that Read adds"),
        (
            edit("café():\n    return one"),
            "spaces, tabs or line breaks differ. The file has:\n1\tdef café():\n2\t\treturn",
        ),
        (edit("print('x')", "return one"), "may have been made already"),
        (edit("return ones", "x = 1"), "The nearest is:\n2\t\treturn one"),
        (edit("nothing like it", "x = 1"), "Read the file"),
        (edit(""), "old_string is empty"),
        (edit("one", "one"), "are the same"),
        (edit("one", "一"), "which has no 一"),
    ],
)
def test_a_failed_edit_says_why_and_changes_nothing(home, calls, call, why):
    home.write("a", before := "def café():\n\treturn one\n# thé\n".encode("cp1252"))
    [said] = calls(call, header="tools: Edit")
    assert said.startswith("!") and why in said and (home.root / "a").read_bytes() == before
