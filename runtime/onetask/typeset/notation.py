"""Expands the notation of mhchem and siunitx, for chemistry and units, into plain TeX."""

import regex

GROUP = r"(?P<group>\{(?:[^{}\\]++|\\.|(?&group))*+\})"


class BadMaths(ValueError):
    """A formula will not render. The message says why, and `hint` how to mend it."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.hint = hint


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in pairs.split())


_CALL = regex.compile(
    r"\\(?:(?P<name>qty|SI)\s*(?P<argument>(?&group))|(?P<name>ce|pu|si|unit|num|ang))\s*(?P<argument>(?&group))"
    rf"(?(DEFINE){GROUP})"
)


def expanded(tex: str) -> str:
    r"""Return the TeX with each \ce, \pu, \qty, \SI, \si, \unit, \num and \ang written out."""
    return _CALL.sub(_expansion, tex)


def _expansion(call: regex.Match[str]) -> str:
    words = " ".join(argument[1:-1] for argument in call.captures("argument")).strip()
    if call["name"] == "ce":
        return f"{{{_reaction(words)}}}" if " " not in words else _reaction(words)
    return f"{{{_quantity(words + '°' * (call['name'] == 'ang'))}}}"


_ARROWS = {"->": r"\longrightarrow", "<-": r"\longleftarrow", "<->": r"\longleftrightarrow"}
_ARROWS |= dict.fromkeys(("<=>", "<-->", "⇌"), r"\rightleftharpoons") | {"→": r"\longrightarrow"}
_SIGNS = {"+": "+", "-": "-", "=": "=", "v": r"\downarrow", "^": r"\uparrow", "(v)": r"\downarrow", "(^)": r"\uparrow"}
_TERM = regex.compile(
    r"(?P<arrow><=>|<-->|<->|->|<-|[→⇌])(?:\[(?P<condition>[^][]*)\]){0,2}|\$(?P<maths>[^$]+)\$"
    rf"|(?:(?!->|<[-=]|[→⇌])(?:{GROUP}|\S))+|\S+"
)
_AMOUNT = regex.compile(r"(?P<top>\d+)/(?P<bottom>\d+)|\((?P<top>\d+)/(?P<bottom>\d+)\)|\d+(?:[.,]\d+)?|[nxy](?=[A-Z])")
_PART = regex.compile(
    r"""(?x)
      (?<![A-Za-z)\]\d}]) (?: \^(?P<mass>(?&script)) (?:_(?P<protons>(?&script)))?
                            | _(?P<protons>(?&script)) \^(?P<mass>(?&script)) ) (?=[A-Za-z\\])
    | (?P<letters> [A-Za-z]+ )
    | \^?(?P<charge> [+-] ) (?= $ | [)\]] | \([a-z]+\) )
    | \^(?P<charge> \{[^{}]*\} | \d*[+-] | \d+ | [IVX]+ )
    | _(?P<count> (?&script) | [a-z] ) | (?<=[A-Za-z)\]}]) (?P<count> \d+ )
    | (?P<dot> [.*·] ) (?P<amount> \d* )
    | (?P<bond> [-=\#] )
    | (?P<plain> [][(),+/] | \\[A-Za-z]+ | \\[{}] ) | \{ (?P<text> [^{}\\]* ) \} | \$ (?P<plain> [^$]+ ) \$
    | (?P<unknown> . )
    (?(DEFINE) (?P<script> \{[^{}]*\} | -?\d+ ) )"""
)
_BONDS = {"-": "{-}", "=": "{=}", "#": r"{\equiv}"}
_CHEMISTRY_HINT = (
    r"Write it like \ce{2H2(g) + O2(g) ->[heat] 2H2O(l)}, \ce{SO4^2-} or \ce{^{14}_{6}C}, or in plain TeX."
)


def _reaction(words: str) -> str:
    terms: list[str] = []
    is_after_species = False
    for term in _TERM.finditer(words):
        is_species = not term["arrow"] and term[0] not in _SIGNS
        if is_species and is_after_species:
            terms.append(r"\," if _AMOUNT.fullmatch(terms[-1]) else r"\ ")
        if term["arrow"]:
            terms.append(_arrow(term["arrow"], *map(_condition, term.captures("condition"))))
        else:
            terms.append(_SIGNS.get(term[0]) or term["maths"] or _species(term[0]))
        is_after_species = is_species
    return " ".join(terms) + " "


def _arrow(sign: str, above: str = "", below: str = "") -> str:
    arrow = _ARROWS[sign]
    if (above or below) and sign in ("->", "→"):
        return rf"\xrightarrow[{{{below}}}]{{{above}}}" if below else rf"\xrightarrow{{{above}}}"
    arrow = rf"\overset{{{above}}}{{{arrow}}}" if above else arrow
    return rf"\underset{{{below}}}{{{arrow}}}" if below else arrow


def _condition(words: str) -> str:
    """Return what stands over or under an arrow: a catalyst's formula, or words such as 450 °C."""
    if not regex.search(r"[\\$^_{]|[A-Za-z)][\d+]", words):
        return rf"\text{{{words}}}" if words else ""
    return _reaction(regex.sub(r"\^\{?\\circ\}? ?|°", "{°}", words))


def _species(word: str) -> str:
    """Return one substance with its amount, such as 2H2O(l), or an ordinary word."""
    amount = _AMOUNT.match(word)
    if amount is None:
        return _substance(word)
    number = rf"\frac{{{amount['top']}}}{{{amount['bottom']}}}" if amount["top"] else amount[0]
    return number + (r"\," + _substance(rest) if (rest := word[amount.end() :]) else "")


def _substance(word: str) -> str:
    if ion := regex.fullmatch(r"([A-Z][a-z]?)(\d)([+-])(?:\(\w+\))?", word):
        element, number, sign = ion.groups()
        hint = f"Write {element}^{number}{sign} for that charge, or {element}{number}^{sign} for that many atoms."
        raise BadMaths(f"'{word}' can be read in two ways", hint)
    tex = ""
    for part in _PART.finditer(word):
        if part["unknown"]:
            raise BadMaths(f"\\ce cannot read '{word}'", _CHEMISTRY_HINT)
        mass, protons, charge, count = (
            (part[name] or "").strip("{}") for name in ("mass", "protons", "charge", "count")
        )
        if mass:
            padding = r"\;\," * (len(mass) - len(protons))  # The two numbers end in line.
            tex += f"{{}}^{{{mass}}}" + (f"_{{{padding}{protons}}}" if protons else "")
        elif charge:
            tex += rf"^{{\mathrm{{{charge}}}}}" if regex.search("[A-Z]", charge) else f"^{{{charge}}}"
        elif count:
            tex += rf"_{{\mathrm{{{count}}}}}" if "(" in count else f"_{{{count}}}"
        elif part["letters"]:
            tex += rf"\mathrm{{{part[0]}}}"
        elif part["dot"]:
            tex += rf"\cdot {part['amount']}"
        elif part["text"]:
            tex += rf"\text{{{part['text']}}}"
        else:
            tex += _BONDS.get(part[0]) or f"{part['plain'] or ''} "
    return tex


_PREFIXES = _table("pico:p nano:n micro:µ milli:m centi:c deci:d hecto:h kilo:k mega:M giga:G tera:T")
_UNITS = _table(
    "metre:m meter:m second:s gram:g kilogram:kg ampere:A kelvin:K mole:mol candela:cd newton:N joule:J watt:W "
    "pascal:Pa hertz:Hz coulomb:C volt:V ohm:Ω Omega:Ω farad:F tesla:T weber:Wb henry:H siemens:S becquerel:Bq gray:Gy "
    "sievert:Sv lumen:lm lux:lx radian:rad litre:L liter:L minute:min hour:h day:d tonne:t hectare:ha bar:bar "
    "electronvolt:eV decibel:dB degreeCelsius:°C celsius:°C degree:° percent:% kg:kg km:km cm:cm mm:mm m:m s:s g:g"
)
_POWERS = _table("square:2 cubic:3 squared:2 cubed:3")
_NAMED_UNIT = regex.compile(
    r"\s*(?P<per>\\per\s*)?(?:\\(?P<power>square|cubic)\s*)?(?:\\(?P<prefix>\L<prefixes>)\s*)?\\(?P<unit>\L<units>)\b"
    r"(?:\s*\\(?P<power>squared|cubed)|\s*\\tothe\{(?P<power>\d+)\})?",
    prefixes=[*_PREFIXES],
    units=[*_UNITS],
)
_NUMBER = regex.compile(r"(?P<digits>[-+]?\d+(?:[.,]\d+)*)(?:[eE]\+?(?P<exponent>-?\d+))?\s*")
_UNIT_PART = regex.compile(
    r"(?P<letters>[A-Za-z]+)|\^\{(?P<power>-?\d+)\}|(?:\^|(?<=\p{L}))(?P<power>-?\d+)|(?P<sign>[\p{L}°%²³€£])|\\(?P<sign>%)"
    r"|\s*(?P<plain>/)/?\s*|(?P<plain>[()]|\d+)|\s*(?P<dot>[*·]|\\cdot)\s*|(?P<space>[\s.~]+|\\,)|(?P<unknown>\\?\w+|.)"
)
_UNIT_HINT = r"Write a number and then its unit, like \pu{9.8 m/s^2}, \pu{3e8 m s-1} or \pu{25 °C}."


def _quantity(words: str) -> str:
    """Return a number, a unit, or a number and its unit."""
    tex = ""
    if number := _NUMBER.match(words):
        tex = number["digits"].replace(",", "{,}")
        tex += rf"\times 10^{{{number['exponent']}}}" if number["exponent"] else ""
        words = words[number.end() :]
    unit = _NAMED_UNIT.sub(_symbol, regex.sub(r"\^\{?\\circ\}?\s*", "°", regex.sub(r"\\mu\b\s*", "µ", words))).strip()
    return tex + (r"\," if tex and unit not in ("", "°", "%") else "") + _UNIT_PART.sub(_unit_part, unit)


def _symbol(named: regex.Match[str]) -> str:
    power = ("-" if named["per"] else "") + _POWERS.get(named["power"], named["power"] or "1")
    return f" {_PREFIXES.get(named['prefix'], '')}{_UNITS[named['unit']]}{'' if power == '1' else '^' + power}"


def _unit_part(part: regex.Match[str]) -> str:
    if part["unknown"]:
        raise BadMaths(f"'{part[0]}' cannot be read as part of a quantity", _UNIT_HINT)
    if part["letters"] or part["sign"]:
        return rf"\mathrm{{{part[0]}}}" if part["letters"] else rf"\text{{{part['sign']}}}"
    if part["power"]:
        return f"^{{{part['power']}}}"
    return part["plain"] or (r"{\cdot}" if part["dot"] else r"\,")
