"""Text is read in whatever encoding it was saved in, or the person is told."""

import random

import pytest

from onetask.project.files import decode, digest, digest_bytes
from support.wire import use

ENGLISH = "Make a course for Year 4. It has six lessons of forty minutes, and starts from sharing food.\n"
TEXTS = [
    ("cp1251", "Дроби для четвёртого класса"),
    ("cp1251", ENGLISH + "Дроби для четвёртого класса"),
    ("koi8-r", "Дроби для четвёртого класса"),
    ("gbk", "四年级分数课程"),
    ("big5", "四年級的分數課程"),
    ("shift_jis", "分数の授業、四年生"),
    ("euc_kr", "4학년 분수 수업"),
    ("cp1250", "Ułamki dla klasy czwartej, część pierwsza"),
    ("cp1253", "Κλάσματα της τετάρτης τάξης"),
    ("cp1256", "الكسور للصف الرابع"),
    ("cp1252", "The daily need is 150 µg of iodine."),
    *(("cp1252", one) for one in ("Teach ½ and ¼ to Year 4.", "Price: £5 per pupil", "Dose: 5 µg", "naïve")),
    ("cp1252", ENGLISH * 3000 + "It costs £5."),
    ("utf-16", "四年级"),
    ("utf-16-le", "Дроби для четвёртого класса"),
    ("utf-32", "é"),
]


@pytest.mark.parametrize(("encoding", "text"), TEXTS, ids=[encoding for encoding, _ in TEXTS])
def test_a_text_and_its_digest_are_the_same_in_any_encoding(encoding, text):
    assert decode(text.encode(encoding)) == text and digest_bytes(text.encode(encoding)) == digest(text)


@pytest.mark.parametrize(
    "text",
    ["", "é", "\x01\x02\x1b[0m é", "+ZeVnLIqe-", "~{<:Ky~}", "x" * 300_000 + "ж", "# coding: cp1251\né"],
    ids=len,
)
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    "raw", [bytes(99), b"%PDF-1.7 plain", b"text " * 99 + b"\0", random.Random(1).randbytes(999)], ids=len
)
def test_what_is_not_text_stays_binary(raw):
    assert decode(raw) is None


@pytest.mark.parametrize(("encoding", "text"), [TEXTS[0], TEXTS[3], TEXTS[5]])
def test_an_edit_keeps_the_encoding(home, calls, encoding, text):
    home.write("a", f"{text}\nold\n".encode(encoding))
    calls(use("Edit", file_path="a", old_string="old", new_string=text[:2]))
    assert (home.root / "a").read_bytes() == f"{text}\n{text[:2]}\n".encode(encoding)


def test_a_brief_in_another_encoding_reaches_the_writer(home):
    home.write("in.txt", "Дроби для четвёртого класса".encode("cp1251"))
    home.run("--workspace", "new", "--brief", "in.txt", "--milestone", "m1")
    assert "Дроби для четвёртого класса" in home.sent[0].text


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1252", "It\u2019s a \u201cshort\u201d course."), ("utf-16", "Größe")]
)
def test_a_brief_that_cannot_be_misread_gets_no_warning(home, encoding, text):
    home.write("in.txt", text.encode(encoding))
    home.run("--workspace", "new", "--brief", "in.txt", "--milestone", "m1")
    assert text in home.sent[0].text and "warning" not in home.err


@pytest.mark.parametrize(
    ("raw", "said"),
    [
        ("brief\n3 \u00d7 4 ÷ 2".encode("cp1252"), "brief.md:2: is read as koi8-u, which may be wrong"),
        ((ENGLISH * 200 + "Дроби для класса").encode("cp1251"), "brief.md:201: is read as cp1252, which may be wrong"),
        ((ENGLISH * 20 + "Read Dvořák and Čapek.").encode("cp1250"), "brief.md:21: is read as"),
    ],
    ids=["few words", "a line among pages", "foreign names"],
)
def test_a_doubtful_guess_is_quoted_in_a_warning(home, raw, said):
    home.write("workspaces/guide/brief.md", raw)
    home.run("--dry-run")
    assert said in home.err


def test_a_file_in_two_encodings_is_refused_with_the_line_to_mend(home):
    home.write("in.txt", "Größe für Schüler\n".encode() + "5 € each".encode("cp1252"))
    assert home.run("--workspace", "new", "--brief", "in.txt", exits=2) == []
    assert "in.txt:2: is UTF-8 but for text in another encoding" in home.err


def test_such_a_file_in_the_workspace_is_not_paid_for(home):
    home.write("workspaces/guide/brief.md", "150 µg at 37 °C. ".encode() + ("5 €" + ENGLISH * 30).encode("cp1252"))
    assert home.run(exits=2) == [] and "brief.md:1: is UTF-8 but" in home.err
