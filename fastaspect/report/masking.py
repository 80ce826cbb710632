"""Hides e-mail addresses, and phone, card, order and policy numbers, in the text of a report."""

import re

MASK = "\N{BULLET}"
# No address or number that is looked for is longer than this.
LONGEST = 400

_NAME, _HOST = r"(?<![\w.+%'-])[\w.+%'-]{1,64}", r"[\w-]{1,63}"
_AT, _DOT = r" ?[\[({] ?at ?[\])}] ?", r"(?:\.| ?[\[({] ?dot ?[\])}] ?| dot )"
_ADDRESS = re.compile(
    rf"{_NAME}(?:[@＠]{_HOST}(?:{_DOT}{_HOST}){{0,4}}"
    rf"|(?: ?[@＠] ?|{_AT}){_HOST}(?:{_DOT}{_HOST}){{1,4}}"
    rf"| at {_HOST}(?: dot {_HOST}){{1,4}})",
    re.IGNORECASE,
)
_SIGN_OF_ADDRESS = re.compile(r"[@＠]|[\[({] ?[aA][tT] ?[\])}]| dot ")
_DIGIT = re.compile(r"\d")
# Dates, times, amounts and versions have many digits and identify nobody.
_HARMLESS = re.compile(
    r"(?<![\d.,/-])(?:"
    r"(?:19|20)\d\d([-/.])[01]?\d\1[0-3]?\d|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)?\d\d"
    r"|(?:19|20)\d\d ?[-–/] ?(?:19|20)\d\d|[0-2]?\d[:.][0-5]\d ?[-–] ?[0-2]?\d[:.][0-5]\d"
    r"|(?<=[$€£₹¥])\d[\d,.]{0,12}(?: ?- ?\d[\d,.]{0,12})?|\d{1,3}(?:,\d{3}){1,3}(?:\.\d\d)?"
    r"|(?<![\d)] )\d{1,3}[ .]?000(?! \d)|[1-9]\d{0,2}0 ?[-–] ?[1-9]\d{0,2}0"
    r")(?![-/.]?\d)"
)
# Groups of digits, as phone and card numbers are written.
_GROUPS = re.compile(r"[+(]{0,2}\d(?:[ \u00a0.()/‐‑–-]{0,3}\d){6,40}")
_FEWEST_IN_GROUPS, _SHORT_GROUPS = 7, 9
_LETTER = "A-Za-z"
_CODE = re.compile(
    rf"(?<![{_LETTER}\d])[{_LETTER}\d](?:[{_LETTER}\d]|[-/_](?=[{_LETTER}\d])){{2,60}}"
)
_FEWEST_IN_A_CODE = 5
# After one of these words, a shorter code is taken for a number of that kind.
_INTRODUCTION = re.compile(
    r"(?:\b(?:order|policy|card|account|acct|booking|reservation|confirmation|ref|reference|claim"
    r"|case|ticket|invoice|tracking|member(?:ship)?|customer|pin|cvv|cvc|pnr|id|ext|ending|ends"
    r"|digits|commande|pedido|bestellung|заказ|\w{2,20}nummer)"
    r"(?:\W{1,3}(?:number|num|no|nr|n°|id|code|is|was|in|with)\b){0,3}|订单号?|[*xX]{4})[\s:#№.-]{0,4}\Z",
    re.IGNORECASE,
)
_INTRODUCTION_LENGTH = 50
_QUANTITY = re.compile(r"\d{1,4}-?[a-z]{1,8}|\d{1,2}[-/]\d{1,2}")


def without_addresses(text: str) -> str:
    if not _SIGN_OF_ADDRESS.search(text):
        return text
    return _ADDRESS.sub(lambda found: MASK * len(found[0]), text)


def masked(text: str) -> str:
    """The text at the same length, so that places in it still hold."""
    text = without_addresses(text)
    if not _DIGIT.search(text):
        return text
    searched, characters = _HARMLESS.sub(lambda found: "," * len(found[0]), text), list(text)
    spans = [found.span() for found in _GROUPS.finditer(searched) if _is_number(found[0])]
    spans += [found.span() for found in _CODE.finditer(searched) if _is_code(found, text)]
    for start, end in spans:
        characters[start:end] = MASK * (end - start)
    return "".join(characters)


def _is_number(groups: str) -> bool:
    """A few short groups are more likely a version or a list of scores."""
    sizes = list(map(len, re.findall(r"\d+", groups)))
    is_list = min(sizes) == 1 and sum(sizes) < _SHORT_GROUPS
    return sum(sizes) >= _FEWEST_IN_GROUPS and not is_list


def _is_code(found: re.Match[str], text: str) -> bool:
    code = found[0]
    if code.isalpha():
        return False
    digits = len(_DIGIT.findall(code))
    if digits >= _FEWEST_IN_A_CODE:
        return True
    if not digits or _QUANTITY.fullmatch(code):
        return False
    before = text[max(found.start() - _INTRODUCTION_LENGTH, 0) : found.start()]
    return bool(_INTRODUCTION.search(before))
