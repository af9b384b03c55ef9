"""Puts the page's own words into the reader's language.

Every sentence of the page goes through `_` or `ngettext`, and so is listed in the catalogue `page.pot`. A translation
is the project's file `prompts/views/page/LANGUAGE.po`, and the browser says which language is wanted.
"""

import gettext
import io
from functools import lru_cache

from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po
from flask import current_app, g, has_request_context, request
from markupsafe import escape

from onetask.errors import BadInput, Problem

ENGLISH = "en"
FOLDER = "prompts/views/page"
_UNTRANSLATED = gettext.NullTranslations()


def _(message: str, **values: object) -> str:
    """Translate a message, and fill in each `%(name)s` in it."""
    return _translations().gettext(message) % values


def ngettext(singular: str, plural: str, num: int, **values: object) -> str:
    """Translate a message about a number of things, which is `%(num)s` in it."""
    return _translations().ngettext(singular, plural, num) % {"num": num, **values}


def N_(message: str) -> str:
    """Put a message in the catalogue, to be passed to `_` later."""
    return message


def lookup(message: str) -> str:
    """Translate a message for Jinja, which fills it in. A translation is text, and never HTML."""
    return escape(_translations().gettext(message))


def lookup_plural(singular: str, plural: str, num: int) -> str:
    """Translate a message about a number of things for Jinja, which fills it in."""
    return escape(_translations().ngettext(singular, plural, num))


def choose_language() -> None:
    """Take the reader's first choice among the languages that the page has, for the rest of this request."""
    if request.endpoint in ("static", "style", "pulse.show"):
        return
    files = {file.stem: file for file in (current_app.config["PROJECT"].root / FOLDER).glob("*.po")}
    wanted = (tag for one in request.accept_languages.values() for tag in (one, one.partition("-")[0]))
    if (language := next((tag for tag in wanted if tag in (*files, ENGLISH)), ENGLISH)) in files:
        g.translations = _compiled(f"{FOLDER}/{language}.po", files[language].read_bytes())
        g.language = language


def current_language() -> str:
    return str(g.get("language", ENGLISH))


def _translations() -> gettext.NullTranslations:
    return (has_request_context() and g.get("translations")) or _UNTRANSLATED


@lru_cache(maxsize=8)
def _compiled(name: str, raw: bytes) -> gettext.NullTranslations:
    hint = "Mend it, or delete it to have the page in English."
    try:
        catalogue = read_po(io.BytesIO(raw.removeprefix(b"\xef\xbb\xbf")), abort_invalid=True)
    except (PoFileError, ValueError, LookupError) as error:
        raise BadInput(Problem(name, None, f"cannot be read as a translation ({error})", hint)) from error
    for message, errors in catalogue.check():
        raise BadInput(Problem(name, message.lineno, str(errors[0]), hint))
    write_mo(compiled := io.BytesIO(), catalogue)
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))
