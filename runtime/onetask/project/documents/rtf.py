"""Reads an RTF file as markdown, with its tracked changes accepted.

Pandoc converts it. What pandoc would drop or misread is first rewritten as Unicode text or a mark: code pages,
symbol fonts, lists' numbers, text boxes, pictures and hidden text. Tables pass through it as marked paragraphs.
"""

import re
from dataclasses import dataclass, replace
from html import escape

from onetask.project import limits
from onetask.project.documents import SPLIT_HINT, Reading, Unreadable, left_out, picture
from onetask.project.documents.office import as_markdown, in_unicode, is_symbol_font
from onetask.project.pandoc import pandoc

_TOKEN = re.compile(
    rb"(?P<text>(?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}])++)|(?P<open>\{(?:\s*\\\*)?)|(?P<close>\})"
    rb"|\\(?P<word>[a-zA-Z]+)(?P<number>-?\d+)? ?|\\.",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n]")
_FONT = re.compile(rb"\\f(\d+)((?:\s*\\[a-z]+-?\d* ?|\{[^{}]*\})*+)([^;{}]*)")
_CODE_PAGES = {77: "mac-roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950", 161: "cp1253", 162: "cp1254"}
_CODE_PAGES |= {163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250"}
# What stands for a group that begins with one of these words.
_REPLACED = {"pict": picture(), "shppict": picture(), "NeXTGraphic": picture(), "mmath": left_out("equation")}
_REPLACED |= {"object": left_out("embedded object"), "do": left_out("drawing")}
_REPLACED |= dict.fromkeys(("nonshppict", "shprslt", "pn", "listtable", "listoverridetable", "info", "sn", "xe"), "")
_LABELLED = {
    "annotation": "comment",
    "footnote": "footnote",
    **{f"{kind}{page}": kind for kind in ("header", "footer") for page in ("", *"lrf")},
}
_OPENED = {"shp", "shpgrp", "shpinst", "shptxt", "listtext", "pntext", "nesttableprops"}  # their content is plain text
_RENAMED = {"striked": r"\strike", "nestcell": r"\tab", "ls": "", "ilvl": "", "ansicpg": "", "uc": ""}
_RENAMED |= {"nestrow": r"\tab", "intbl": "", "trowd": "", "cellx": ""}
_NOT_PROSE = {"fonttbl", "colortbl", "stylesheet", "fldinst", "tc", "filetbl", "revtbl"}
_CELL_END, _ROW_END = "\ufdd3", "\ufdd4"  # noncharacters, which no text holds. After a row come its cells' right edges
_TABLE = re.compile(rf"(?m)^(?:.*{_ROW_END}.*\n*)+")


@dataclass
class _Group:
    """The state that RTF restores at a group's end."""

    font: int = 0
    stand_ins: int = 1  # how many bytes follow a Unicode character, for readers that do not know it
    is_hidden: bool = False
    is_deleted: bool = False
    is_skipped: bool = False
    is_label: bool = False  # a list item's number or bullet
    is_in_table: bool = False
    is_prose: bool = True  # false for settings, such as the names of fonts
    end: str = ""


def read(raw: bytes) -> Reading:
    if raw.count(b"\\") - raw.count(b"\\'") + raw.count(b"{") > limits.DOCUMENT_MARKUP:
        raise Unreadable(f"holds more than {limits.DOCUMENT_MARKUP:,} control words", SPLIT_HINT)
    rewriter = _Rewriter(raw)
    page = pandoc(rewriter.plain().encode(), "rtf", "html").decode()
    page = re.sub(r"&amp;#(\d+);", lambda code: escape(chr(int(code[1]))), page)
    text, _ = as_markdown(page)
    text = _TABLE.sub(lambda rows: _table(rows[0]), text).replace(_CELL_END, " ").strip()
    is_corrected = not text.isascii()  # ASCII can be read in the markup as it is
    folded = text.casefold()
    kept = set(re.findall(r"\w+", folded))
    lost = [word for word in rewriter.words if word.casefold() not in kept and word.casefold() not in folded]
    return Reading(f"{text}\n\n{left_out('text', ' '.join(lost))}" if lost else text, is_corrected)


def _table(marked: str) -> str:
    """Returns marked rows as a markdown table. Empty cells follow one that spans several columns."""
    found = re.findall(rf"(.*){_ROW_END}([\d,-]*)", marked.replace("|", r"\|"))
    columns = max((edges.split(",") for _, edges in found), key=len)
    rows = []
    for line, listed in found:
        cells, edges = line.rstrip().removesuffix(_CELL_END).split(_CELL_END), listed.split(",")
        if len(edges) == len(cells) and set(edges) < set(columns):
            by_left_edge = dict(zip(["", *edges], cells, strict=False))
            cells = [by_left_edge.get(edge, "") for edge in ["", *columns[:-1]]]
        rows.append([cell.strip() for cell in cells])
    width = max(map(len, rows))
    rows.insert(1, ["---"] * width)
    return "".join(f"| {' | '.join(row + [''] * (width - len(row)))} |\n" for row in rows) + "\n"


class _Rewriter:
    def __init__(self, raw: bytes) -> None:
        self._raw, self._groups, self._out = raw, [_Group()], list[str]()
        self._opening: bytes | None = None  # a brace whose first word is yet to come
        self._unskipped, self._surrogate, self._default_font = 0, "", 0
        self._is_in_row = False
        self._edges: list[str] = []  # the right edge of each cell in the row
        self.words: dict[str, None] = {}  # those that the reading must hold, in order
        found = re.search(rb"\\ansicpg(\d+)", raw)
        self._code_page = f"cp{int(found[1])}" if found and int(found[1]) not in (0, 10000) else "cp1252"
        self._fonts: dict[int, tuple[str, str]] = {}  # each one's name and code page
        table = re.search(rb"\{\\fonttbl(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*+\})*+", raw)
        for number, settings, name in _FONT.findall(table[0] if table else b""):
            charset = re.search(rb"\\fcharset(\d+)", settings)
            code_page = _CODE_PAGES.get(int(charset[1]) if charset else 0, self._code_page)
            self._fonts[int(number)] = name.decode("latin-1").strip(), code_page

    def plain(self) -> str:
        at = 0
        while token := _TOKEN.match(self._raw, at):
            word, number = (token["word"] or b"").decode(), int(token["number"] or 1)
            at = token.end() + (max(number, 0) if word == "bin" else 0)
            if token["text"] and not token["text"].strip(b"\r\n"):
                continue
            if self._opening and self._begin(word, at):
                continue
            if token["open"]:
                self._opening = token["open"]
            elif token["close"]:
                self._out.append(self._groups.pop().end)
                if len(self._groups) == 1:
                    break
            elif token["text"]:
                self._text(token["text"])
            elif not self._groups[-1].is_skipped:
                self._control(word, number, token[0].decode("latin-1"))
        return "".join(self._out)

    def _begin(self, word: str, at: int) -> bool:
        """Opens a group. Returns whether its first word has been dealt with."""
        opening, self._opening = (self._opening or b"").decode(), None
        self._groups.append(group := replace(self._groups[-1], end=""))
        if group.is_skipped:
            return False
        if word in _REPLACED or word == "sp":  # `sp` is one property of a shape, such as its picture
            is_picture = word == "sp" and re.match(rb"\s*\{\\sn pib\}", self._raw[at : at + 20])
            self._write(picture() if is_picture else _REPLACED.get(word, ""))
            group.is_skipped = True
        elif word in _LABELLED:
            self._out.append(r"{\plain " + _escaped(f" [{_LABELLED[word]}: "))
            group.end, group.is_label = _escaped("] ") + "}", True
        elif word in _OPENED:
            self._out.append({"shptxt": "{ ", "shp": "{" + left_out("drawing")}.get(word, "{"))
            group.end, group.is_label = "}", word in ("listtext", "pntext", "shptxt")
        else:
            self._out.append(opening)
            group.is_prose &= "*" not in opening and word not in _NOT_PROSE
            group.end = "}"
            return False
        return True

    def _control(self, word: str, number: int, written: str) -> None:
        group, word = self._groups[-1], "par" if written in ("\\\n", "\\\r") else word
        if word == "u":
            self._unicode(chr(number % 0x10000))
        elif word == "plain":
            group.font, group.is_hidden, group.is_deleted = self._default_font, False, False
        elif word in ("f", "deff"):
            group.font, self._default_font = number, number if word == "deff" else self._default_font
        elif word in ("v", "deleted"):
            setattr(group, "is_hidden" if word == "v" else "is_deleted", bool(number))
        elif word == "uc":
            group.stand_ins = number
        else:
            self._follow_table(word, number)
        if word == "pard" and (group.is_label or self._is_in_row):
            return  # pandoc would end the paragraph
        if group.is_label and word in ("par", "tab", "cell", "row"):
            self._out.append(_escaped(" "))
        elif word in ("cell", "row"):
            mark = _CELL_END if word == "cell" else _ROW_END + ",".join(self._edges)
            self._out.append(rf"{{\plain {_escaped(mark)}}}" + r"\par " * (word == "row"))
        elif group.is_in_table and word in ("par", "line", "outlinelevel"):
            self._out.append(_escaped(" "))
        elif word in _RENAMED:
            self._out.append(_RENAMED[word] and f"{_RENAMED[word]}{'' if number else 0} ")
        elif word not in ("u", "v", "deleted", "bin"):
            self._out.append(written if written.endswith(" ") or not word else f"{written} ")

    def _follow_table(self, word: str, number: int) -> None:
        group = self._groups[-1]
        if word in ("intbl", "pard"):
            group.is_in_table = word == "intbl"
        elif word in ("trowd", "cellx"):
            self._edges = [*self._edges, str(number)] if word == "cellx" else []
        if word in ("intbl", "cell") and group.is_prose:
            self._is_in_row = True
        elif word == "row" or (word == "par" and group.is_prose and not (group.is_in_table or group.is_label)):
            self._is_in_row = False

    def _unicode(self, letter: str) -> None:
        self._unskipped = self._groups[-1].stand_ins
        if "\ud800" <= letter < "\udc00":
            self._surrogate = letter
            return
        pair, self._surrogate = self._surrogate + letter, ""
        self._write(pair.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), is_in_font=letter >= "\uf000")

    def _text(self, written: bytes) -> None:
        if self._groups[-1].is_skipped:
            return
        raw = _ESCAPE.sub(lambda found: bytes.fromhex(found[1].decode()) if found[1] else found[2] or b"", written)
        raw, self._unskipped = raw[self._unskipped :], 0
        font, code_page = self._fonts.get(self._groups[-1].font, ("", self._code_page))
        self._write(raw.decode("latin-1" if is_symbol_font(font) else code_page, "replace"), is_in_font=True)

    def _write(self, text: str, is_in_font: bool = False) -> None:
        group = self._groups[-1]
        text = in_unicode(text, self._fonts.get(group.font, ("", ""))[0]) if is_in_font else text
        if group.is_label:
            text = re.sub("[\ue000-\uf8ff•·]", "-", text)
        if group.is_prose and not (group.is_deleted or group.is_hidden):
            self.words |= dict.fromkeys(re.findall(r"[^\W_]+", text))
        if not group.is_deleted:
            self._out.append(_escaped(left_out("hidden text") if group.is_hidden and text.strip() else text))


def _escaped(text: str) -> str:
    """Returns ASCII that passes through pandoc unchanged, and that `read` then turns back."""
    return re.sub(r"[^ -~]|[\\{}&]", lambda letter: f"&#{ord(letter[0])};", text)
