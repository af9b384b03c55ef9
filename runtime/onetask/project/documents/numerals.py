"""Writes a list item's number in the formats that word processors offer."""

from __future__ import annotations

from string import ascii_lowercase

_ALPHABETS = {
    "letter": ascii_lowercase,
    "russian": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "decimalenclosedcircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "ideographtraditional": "甲乙丙丁戊己庚辛壬癸",
    "aiueofullwidth": "アイウエオカキクケコサシスセソタチツテト",
    "ganada": "가나다라마바사아자차카타파하",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "arabicalpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicabjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
}
_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix"}
_ROMAN |= {5: "v", 4: "iv", 1: "i"}


def numeral(number: int, style: str) -> str:
    """Returns the number in a style that is named as in Word, such as `upperRoman`. Other styles give digits."""
    kind = style.lower().replace("upper", "").replace("lower", "")
    if kind == "none":
        return ""
    if kind == "decimalzero":
        return f"{number:02}"
    if kind == "ordinal":
        return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    if not 0 < number < 4000 or kind not in (*_ALPHABETS, "roman"):
        return str(number)
    if kind == "roman":
        text = ""
        for worth, letters in _ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    else:
        rounds, place = divmod(number - 1, len(_ALPHABETS[kind]))
        text = _ALPHABETS[kind][place] * (rounds + 1)
    return text.upper() if "upper" in style.lower() else text
