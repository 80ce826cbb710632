"""The overview's findings as plain text: for a terminal, and for a reader with no JavaScript."""

from typing import Any, NamedTuple

HEADINGS = {
    "fix": "Fix first",
    "request": "What people ask for",
    "love": "What people love",
    "ask": "Questions and remarks",
    "change": "What changed",
    "worse": "Where one falls behind",
    "better": "Where one is ahead",
}


class Item(NamedTuple):
    sentence: str
    quotation: str | None


def digest(data: dict[str, Any]) -> dict[str, list[Item]]:
    """The findings under each heading that has any. `data` is what `gather` gave."""
    quoted: set[str | None] = set()

    def item(finding: list[Any]) -> Item:
        rows = (data["quotations"][number] for number in finding[-1])
        texts = [(doubtful, text) for doubtful, *_, text, _, _ in rows]
        _, quotation = min(texts, key=lambda each: (each[0], each[1] in quoted), default=(0, None))
        quoted.add(quotation)
        return Item(finding[1], quotation)

    return {HEADINGS[name]: list(map(item, own)) for name, own in data["all"]["findings"].items()}
