"""Writes what is printed or projected: a PDF and a Word file for each page, packs, the Word book and slides."""

from dataclasses import replace
from functools import cache
from itertools import groupby

from onetask.exports import powerpoint, word, word_template
from onetask.exports.book import Book, NothingToExport, Page
from onetask.typeset import document, maths, pdf
from onetask.typeset.document import Formula, Picture, Sheet
from onetask.typeset.pictures import SVG
from onetask.typeset.slide_theme import first_usable_theme
from onetask.words import count

Files = dict[str, bytes]
_Key = tuple[str, str, str, bool]


def _key(page: Page, is_large: bool) -> _Key:
    """A view may give a page of one name more text in the teacher's edition."""
    return page.name, page.title, page.html, is_large


class Printer:
    """Serves one export. A page that both editions have is laid out only once."""

    def __init__(self, notes: list[str], has_packs: bool) -> None:
        self._notes, self._has_packs = notes, has_packs
        self._blocks = cache(document.read_html)
        self._made: dict[_Key, Sheet] = {}
        self._pdfs: dict[_Key, bytes] = {}
        self._words: dict[_Key, bytes] = {}
        self.sides: dict[str, str] = {}  # How many sides each PDF has, in words, by its file's name.

    def pdf_files(self, book: Book) -> Files:
        sheets, files = self._sheets(book), {}
        for name, (page, sheet) in sheets.items():
            if (key := _key(page, sheet.is_large)) not in self._pdfs:
                self._pdfs[key] = pdf.write_pdf(sheet)
                self.sides[f"{name}.pdf"] = count(pdf.count_sides(self._pdfs[key]), "side")
            files[f"{name}.pdf"] = self._pdfs[key]
        for pack, pages in groupby(book.pages if book.is_teachers and self._has_packs else (), lambda page: page.pack):
            if len(members := list(pages)) > 1 and pack:
                parts = [files[f"{page.name}.pdf"] for page in members]
                files[f"{pack}.pdf"] = pdf.joined(parts, members[0].title, double_sided=True, language=book.language)
        if letters := pdf.missing_letters("".join(self._letters(book))):
            listed = " ".join(sorted(letters)[:20])
            self._notes.append(f"PDF: no font on this computer has {listed}. Install one that does, such as Noto Sans.")
        return files

    def word_files(self, book: Book) -> Files:
        files = {}
        for name, (page, sheet) in self._sheets(book).items():
            if (key := _key(page, sheet.is_large)) not in self._words:
                self._words[key] = self._word_file(book, page, sheet)
            files[f"{name}.docx"] = self._words[key]
        return files

    def word_book(self, book: Book) -> bytes:
        pages = self._sheets(book)
        cover = Sheet(book.title, self._blocks(book.cover), book.language, book.is_rtl, mark=book.edition)
        sheets = [replace(cover, footer=book.title), *(pages[page.name][1] for page in book.pages)]
        contents = word.Contents(book.contents, ["", *(page.section for page in book.pages)])
        return word.write_word(sheets, book.title, book.credit, contents)

    def slide_files(self, book: Book) -> Files:
        if not book.decks:
            raise NothingToExport("There are no slides. A run makes them if the brief or --slides asks for them.")
        theme, refusals = first_usable_theme(book.themes)
        self._notes += refusals
        decks = {name: read() for name, read in book.decks.items()}
        maths.prepare(formula for deck in decks.values() for formula in deck.formulas)
        write = powerpoint.write_powerpoint
        return {
            f"{name}.pptx": write(one, theme, book.language, book.is_rtl, book.credit) for name, one in decks.items()
        }

    def _sheets(self, book: Book) -> dict[str, tuple[Page, Sheet]]:
        """Return each sheet by the name of its file, and convert all their formulas at once."""
        sheets = {}
        for page in book.pages:
            mark, blocks = book.edition if page.is_teachers else "", self._blocks(page.html)
            sheet = Sheet(page.title, blocks, book.language, book.is_rtl, page.is_wide, mark=mark, footer=book.title)
            sheets[page.name] = page, self._made.setdefault(_key(page, False), sheet)
            if book.has_large_print and not page.is_teachers:
                sheets[f"{page.name}-large"] = (
                    page,
                    self._made.setdefault(_key(page, True), replace(sheet, is_large=True)),
                )
        parts = (part for page in book.pages for part in document.walk(self._blocks(page.html)))
        maths.prepare(part for part in parts if isinstance(part, Formula))
        return sheets

    def _letters(self, book: Book) -> set[str]:
        """Return every letter of the book's pages, and of the labels in their figures."""
        parts = (part for page in book.pages for part in document.walk(self._blocks(page.html)))
        drawings = {part.raw.decode() for part in parts if isinstance(part, Picture) and part.media_type == SVG}
        return set("".join([*drawings, *(page.title + page.html for page in book.pages)]))

    def _word_file(self, book: Book, page: Page, sheet: Sheet) -> bytes:
        if page.template:
            return word_template.fill_template(page.template.raw, page.template.headings, sheet)
        return word.write_word([sheet], page.title, book.credit)
