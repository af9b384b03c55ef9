"""Writes a book as a site that needs no server, no script and no network."""

from functools import cache
from pathlib import Path

import jinja2

from onetask.exports.book import Book, Page
from onetask.typeset import maths
from onetask.views import document_style


def write_site(book: Book) -> dict[str, bytes]:
    """Return the site's files by name: the cover, all pages as one, and each page with links to its neighbours.

    In the student's edition no page leads to a test, so the teacher gives out its address when it is time.
    """
    maths.prepare_html(page.html for page in (*book.pages, *book.tests_apart))
    files = {"index.html": _render(book, [], has_cover=True), "all.html": _render(book, book.pages, has_cover=True)}
    for before, page, after in zip([None, *book.pages], book.pages, [*book.pages[1:], None], strict=False):
        files[f"{page.name}.html"] = _render(book, [page], before=before, after=after)
    return files | {f"{page.name}.html": _render(book, [page]) for page in book.tests_apart}


def standalone_page(book: Book, page: Page | None) -> bytes:
    """Render one page, or else the cover, with no link to any other."""
    return _render(book, [page] if page else [], has_cover=page is None, is_alone=True)


def _render(book: Book, pages: list[Page], **more: object) -> bytes:
    return _template().render(book=book, pages=pages, **more).encode()


@cache
def _template() -> jinja2.Template:
    here = Path(__file__).parent
    style = document_style() + (here / "site.css").read_text(encoding="utf-8")
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(here), autoescape=True, trim_blocks=True)
    environment.filters["with_mathml"] = maths.with_mathml
    return environment.get_template("site.html", globals={"style": style})
