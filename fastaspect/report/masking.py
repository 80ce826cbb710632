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
_SIGNS_OF_ADDRESS = (
    "@",
    "＠",
    " dot ",
    " DOT ",
    *(a + b for a in ("at", "AT", "at ") for b in ")]}"),
)
_DIGIT, _MANY_DIGITS = re.compile(r"\d"), re.compile(r"\d(?:\D{0,3}\d){4}")
_SLASHED = r"[0-3]?\d/(?:[0-3]?\d/)?(?:(?:19|20)\d\d|\d\d?)"
# Dates, times, amounts and versions have many digits and identify nobody.
_HARMLESS = re.compile(
    r"(?<![\d.,/-])(?:"
    rf"{_SLASHED}(?: ?[-–] ?(?:{_SLASHED}|[0-3]?\d))?|(?:19|20)\d\d/\d\d?|\d{{1,4}}/10{{1,2}}|"
    r"(?:19|20)\d\d([-/.])[01]?\d\1[0-3]?\d|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)?\d\d"
    r"|(?:19|20)\d\d ?[-–/] ?(?:19|20)\d\d|[0-2]?\d[:.][0-5]\d ?[-–] ?[0-2]?\d[:.][0-5]\d"
    r"|(?<=[$€£₹¥])\d[\d,.]{0,12}(?: ?- ?\d[\d,.]{0,12})?|\d{1,3}(?:,\d{3}){1,3}(?:\.\d\d)?"
    r"|(?<![\d)] )\d{1,3}[ .]?000(?! \d)|[1-9]\d{0,2}0 ?[-–] ?[1-9]\d{0,2}0"
    r")(?![-/.]?\d)"
)
# Groups of digits, as phone and card numbers are written.
_GROUPS = re.compile(r"[+(]{0,2}\d(?:[ \u00a0.()/‐‑–-]{0,3}\d){6,40}")
_FEWEST_IN_GROUPS, _SHORT_GROUPS = 7, 9
# A code is letters and digits, perhaps joined by signs. It is found from its first digit, since
# most texts have few digits, and its start is then matched backward.
_CODE_END = re.compile(r"\d(?:[-/_]?[A-Za-z\d]){0,60}")
_CODE_START = re.compile(r"(?:[-/_]?[A-Za-z]){0,20}")
_SHORTEST_CODE, _FEWEST_IN_A_CODE = 3, 5
# After one of these words, a shorter code is taken for a number of that kind.
_INTRODUCTION = re.compile(
    r"(?:\b(?:order|policy|card|account|acct|booking|reservation|confirmation|ref|reference|claim"
    r"|case|ticket|invoice|tracking|member(?:ship)?|customer|pin|cvv|cvc|pnr|id|ext|digits"
    r"|end(?:ing|s)(?: in)?|commande|pedido|bestellung|заказ|\w{2,20}nummer)"
    r"(?:\W{1,3}(?:number|num|no|nr|n°|id|code|is|was|with)\b){0,3}"
    r"|订单号?|[*xX]{4})[\s:#№.-]{0,4}\Z",
    re.IGNORECASE,
)
_INTRODUCTION_LENGTH = 50
_QUANTITY = re.compile(r"\d{1,4}-?[a-z]{1,8}|\d{1,2}[-/]\d{1,2}(?:[-/]\d\d)?")


def without_addresses(text: str) -> str:
    if not any(map(text.__contains__, _SIGNS_OF_ADDRESS)):
        return text
    return _ADDRESS.sub(lambda found: MASK * len(found[0]), text)


def masked(text: str) -> str:
    """The text at the same length, so that places in it still hold."""
    text = searched = without_addresses(text)
    spans = []
    if _MANY_DIGITS.search(text):
        searched = _HARMLESS.sub(lambda found: "," * len(found[0]), text)
        spans += [found.span() for found in _GROUPS.finditer(searched) if _is_number(found[0])]
    for found in _CODE_END.finditer(searched):
        start, end = found.span()
        letters = _CODE_START.match(searched[max(start - _INTRODUCTION_LENGTH, 0) : start][::-1])
        start -= len(letters[0]) if letters else 0
        spans += [(start, end)] * (end - start >= _SHORTEST_CODE and _is_code(text, start, end))
    for start, end in spans:
        text = text[:start] + MASK * (end - start) + text[end:]
    return text


def _is_number(groups: str) -> bool:
    """A few short groups are more likely a version or a list of scores."""
    sizes = list(map(len, re.findall(r"\d+", groups)))
    is_list = min(sizes) == 1 and sum(sizes) < _SHORT_GROUPS
    return sum(sizes) >= _FEWEST_IN_GROUPS and not is_list


def _is_code(text: str, start: int, end: int) -> bool:
    if len(_DIGIT.findall(text, start, end)) >= _FEWEST_IN_A_CODE:
        return True
    if _QUANTITY.fullmatch(text, start, end):
        return False
    return bool(_INTRODUCTION.search(text, max(start - _INTRODUCTION_LENGTH, 0), start))
