"""Taking secrets out of what is stored for a person to commit, or shown to another model."""

from __future__ import annotations

import os
import re
from functools import cache
from pathlib import Path

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

from onetask.sandbox.process import without_secrets

MARK = "[REDACTED]"
_SHORTEST = 8
# These take harmless text too, or have a better pattern below.
_LEFT_OUT = [f"{one}Detector" for one in ("IPPublic", "Artifactory", "PrivateKey", "JwtToken", "Npm", "OpenAI")]
_NAME = r"(?:api[_-]?key|access[_-]?key|private[_-]?key|secret|token|passw(?:or)?d|credentials?)(?:[_-]\w{1,20})?"
# What the library's patterns miss, or take only the start of. The first group, if there is one, stays.
_OWN = (
    r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:.{0,20000}?-----END [A-Z0-9 ]*-----|(?:\s*[\w+/=\\]{16,})*)",
    r"\b(?:sk-|github_pat_|hf_|npm_|AIza|[rs]k_live_|xox[a-z]-)(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}",
    r"\beyJ[\w=-]{8,}\.[\w=-]{8,}\.[\w=-]*",
    r"(?i)(\b(?:bearer|authorization: *(?:basic|token)) +)(?=[\w.~+/=-]{0,200}[\d=])[\w.~+/=-]{12,}",
    r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)",
    rf"""(?i)({_NAME}\\?["']? *[:=] *\\?["'])[^"'\n\\]{{6,200}}""",
    rf"""(?i)({_NAME} *(?:=|: ) *)(?=[^\s"',;\\]{{0,200}}\d)[^\s"',;\\]{{8,}}""",
    r"""((?:KEY|TOKEN|SECRET|(?i:passw(?:or)?d))=)[^\s"'\\$]{4,}""",
)


def redact(text: str, root: Path) -> str:
    """The project's own path goes too, since no stored file may hold one."""
    harmless = without_secrets()
    values = (value for name, value in os.environ.items() if name not in harmless and not name.endswith("_URL"))
    for value in sorted((one for one in values if len(one) >= _SHORTEST), key=len, reverse=True):
        text = text.replace(value, MARK)
    for pattern in map(re.compile, _OWN):
        text = pattern.sub(rf"\g<1>{MARK}" if pattern.groups else MARK, text)
    for pattern in _known_forms():
        text = pattern.sub(MARK, text)
    return text.replace(f"{root}/", "")


@cache
def _known_forms() -> list[re.Pattern[str]]:
    every: dict[str, type] = get_mapping_from_secret_type_to_class()
    kinds = (one for one in every.values() if one.__name__ not in _LEFT_OUT)
    return [pattern for one in kinds for pattern in getattr(one, "denylist", ())]
