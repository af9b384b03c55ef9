"""The process that converts one document. It takes the bytes on standard input, and prints a `Reading` as JSON.

Given the numbers of some pages of a PDF, it prints a picture of each instead, as a line of base64.
"""

import base64
import json
import re
import sys
from dataclasses import asdict, replace
from importlib import import_module

from onetask.project import documents, limits
from onetask.project.documents import OCR_HINT, OMISSION, RESAVE_HINT, SPLIT_HINT, Reading, Unreadable, left_out
from onetask.project.files import document_kind, storable, unix_newlines

_READERS = {"docx": "word", "pdf": "pdf", "pptx": "slides", "odt": "odt", "rtf": "rtf"}
_LABEL = re.compile(r"\[(page \d+|slide \d+|header:|footer:)[^\]]*\]")
_NO_LETTER = re.compile("[\ue000-\uf8ff\ufffd]+")  # only its own font can say what a private character is
_REPEATED_MARK = re.compile(r"(\[(?:hidden text|symbol|drawing) left out\])(?: ?\1)+")


def convert(raw: bytes) -> Reading:
    reader = import_module(f"onetask.project.documents.{_READERS[str(document_kind(raw))]}")
    try:
        reading: Reading = reader.read(raw)
        documents.require_within_limit(len(reading.text))
    except Unreadable as refusal:
        return Reading(error=refusal.args[0], hint=refusal.args[1])
    except MemoryError:
        return Reading(error=f"needs more than {limits.DOCUMENT_MEMORY_BYTES // 10**6:,} MB to read", hint=SPLIT_HINT)
    except ImportError:
        raise
    except Exception:  # each library raises errors of any kind on a damaged file
        return Reading(error="is damaged, and cannot be read", hint=RESAVE_HINT)
    text = _NO_LETTER.sub(left_out("symbol"), unix_newlines(storable(reading.text)).strip())
    said = OMISSION.sub(lambda mark: mark[0].partition("; it says:")[2], text)
    if not reading.error and not re.search(r"\w", _LABEL.sub("", said)):
        if reading.when_empty:  # the mark has the person warned, in case its words are in its pictures
            return replace(reading, text=reading.when_empty + f" {documents.picture()}" * ("[picture:" in text))
        return replace(reading, text="", error="holds no text", hint=OCR_HINT)
    return replace(reading, text=_REPEATED_MARK.sub(r"\1", text))


if __name__ == "__main__":
    if sys.platform == "linux":  # no other system enforces a limit on memory
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= most < limits.DOCUMENT_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (limits.DOCUMENT_MEMORY_BYTES, most))
    if numbers := list(map(int, sys.argv[1:])):
        from onetask.project.documents.pdf import render

        sys.stdout.buffer.writelines(base64.b64encode(one) + b"\n" for one in render(sys.stdin.buffer.read(), numbers))
    else:
        sys.stdout.write(json.dumps(asdict(convert(sys.stdin.buffer.read()))))
