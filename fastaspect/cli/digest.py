"""Findings for a terminal: the few figures that matter, with the reviewers' words."""

import textwrap
from itertools import takewhile
from typing import Any

import numpy as np

from fastaspect.analysis import table as analysis
from fastaspect.analysis.findings.phrasing import counted
from fastaspect.api.findings import Findings
from fastaspect.cli.console import note, one_line, screen_width
from fastaspect.cli.terminal import print_table, show
from fastaspect.io.tables import Table, pick

_MAIN_THEMES = {"complaint": 6, "request": 2, "praise": 4}
_THEMES = {"complaint": 20, "request": 6, "praise": 10, "neutral": 6}
_HEADINGS = {
    "complaint": "Complaints",
    "request": "Requests",
    "praise": "Praise",
    "neutral": "Questions and remarks",
}
_THEMES_A_GROUP, _MOST_MATCHES = 5, 8
_MOST_CHANGES, _MOST_OTHERS, _MOST_DIFFERENCES = 15, 4, 10
_WIDEST, _LONGEST_QUOTATION = 100, 240


def brief_summary(table: Table) -> Table:
    brief = {name: table[name] for name in takewhile("reviews".__ne__, table)}
    brief |= {name: table[name] for name in ("praise", "complaints")}
    bounds = zip(table["complaint_lower"], table["complaint_upper"], strict=True)
    brief["of reviews"] = np.array([_percent(share) for share in table["complaint_share"]])
    brief["90% interval"] = np.array([f"{_percent(a)} to {_percent(b)}" for a, b in bounds])
    if not np.isnan(np.asarray(table["stars_lost"])).all():
        ends = zip(
            *(np.asarray(table[f"stars_lost_{end}"]) for end in ("lower", "upper")), strict=True
        )
        brief["stars lost"] = table["stars_lost"]
        intervals = [f"{a:z.2f} to {b:z.2f}" if a == a else "" for a, b in ends]
        brief["its interval"] = np.array(intervals)
    return brief


def show_remarks(table: analysis.Table) -> None:
    for remark in table.remarks:
        note(remark)


def show_main_themes(found: Findings) -> None:
    themes = found.themes()
    if len(themes):
        show_themes(themes, _MAIN_THEMES)
        show()


def show_themes(themes: analysis.Table, most: dict[str, int] = _THEMES) -> None:
    """The largest of each sentiment."""
    columns, gap = themes.to_dict(), False
    for sentiment, count in most.items():
        rows = np.flatnonzero(columns["sentiment"] == sentiment)[:count]
        if not len(rows):
            continue
        if gap:
            show()
        show(_HEADINGS[sentiment])
        gap = True
        for row in rows:
            facts = [counted(columns["reviews"][row], "review"), _percent(columns["share"][row])]
            if (lost := columns["stars_lost"][row]) >= 0.005:
                facts.append(f"{lost:.2f} stars lost")
            name, aspect = columns["theme"][row], columns["aspect"][row]
            name += f" ({aspect})" * (aspect is not None) + ", new" * bool(columns["new"][row])
            _show_finding(f"{name}: {', '.join(facts)}", columns["quotation"][row])


def show_themes_by(table: Table) -> None:
    """The largest of each group."""
    groups, sizes = list(takewhile("theme".__ne__, table)), np.asarray(table["reviews"])
    shown: dict[tuple[object, ...], list[int]] = {}
    for row, key in enumerate(zip(*(table[name] for name in groups), strict=True)):
        shown.setdefault(key, []).extend([row] * bool(sizes[row]))
    largest = (sorted(own, key=lambda row: -sizes[row])[:_THEMES_A_GROUP] for own in shown.values())
    rows = np.array([row for own in largest for row in own], np.int64)
    brief = {name: pick(table[name], rows) for name in (*groups, "theme", "sentiment", "reviews")}
    print_table([brief | {"of reviews": np.array([_percent(table["share"][row]) for row in rows])}])


def show_matches(matches: analysis.Table) -> None:
    """The nearest clauses of each kind, each wording once."""
    columns = matches.to_dict()
    for heading, is_exact in ("With those words", True), ("By meaning", False):
        rows = np.flatnonzero(columns["exact"] == is_exact)
        if len(rows):
            show(f"{heading}: {counted(len(set(columns['review'][rows])), 'review')}")
        wordings = {columns["text"][row].casefold(): row for row in rows[::-1]}
        for row in sorted(wordings.values())[:_MOST_MATCHES]:
            text = columns["text"][row][:_LONGEST_QUOTATION]
            _show_finding(f'"{text}" ({columns["sentiment"][row]})', None)


def show_changes(changes: analysis.Table) -> None:
    columns = changes.to_dict()
    groups = list(takewhile("name".__ne__, columns))
    events: dict[int, list[dict[str, Any]]] = {}
    for row in range(len(changes)):
        each = {name: cells[row] for name, cells in columns.items()}
        each["whose"] = "".join(f"{each[name]}: " for name in groups if each[name] is not None)
        events.setdefault(each["event"], []).append(each)
    for first, *others in list(events.values())[:_MOST_CHANGES]:
        _show_finding(first["whose"] + _change(first), first["quotation"], indent="")
        if others:
            # The rating comes last, and is always worth its place.
            shown = (
                others if len(others) <= _MOST_OTHERS else [*others[: _MOST_OTHERS - 1], others[-1]]
            )
            parts = [_beside(each, first) for each in shown]
            parts += [f"{len(others) - len(shown)} more"] * (len(shown) < len(others))
            _show_finding(f"With it: {', '.join(parts)}", None, indent="    ")
    if len(events) > _MOST_CHANGES:
        show(f"And {len(events) - _MOST_CHANGES:,} more, which -o FILE writes.")


def _beside(row: dict[str, Any], first: dict[str, Any]) -> str:
    """A step can be the end of a spike in something else, and the reverse."""
    when = ""
    if row["shape"] != first["shape"] and _is_bad(row) != _is_bad(first) and first["kind"] != "mix":
        when = " before" if row["shape"] == "spike" else " after"
    return f"{row['whose']}{_what(row)} {row['direction']}{when}".removeprefix(first["whose"])


def _is_bad(row: dict[str, Any]) -> bool:
    return bool((row["direction"] == "up") != (row["kind"] == "rating"))


def _change(row: dict[str, Any]) -> str:
    when = f"from {row['period']} to {row['until']}"
    if row["shape"] == "step":
        when = f"from {row['period']} on"
    elif row["period"] == row["until"]:
        when = f"at {row['period']}"
    if row["kind"] == "burst":
        return f"{row['reviews']:,} {row['name']} {when}, which count once"
    if row["kind"] == "mix":
        return f"a change in who writes {when}: {row['note']}"
    own, usual = f"{_percent(row['share'])} of", _percent(row["usual_share"])
    if row["kind"] == "rating":
        own, usual = f"{row['mean']:.2f} in", f"{row['usual_mean']:.2f}"
    reviews = counted(row["reviews"], "review")
    return f"{_what(row)} {row['direction']} {when}: {own} {reviews}, against {usual}"


def _what(row: dict[str, Any]) -> str:
    general = {"all": "complaints of any kind", "rating": "the overall rating"}
    return general.get(row["kind"]) or _topic(row["name"], row["kind"])


def show_differences(table: Table) -> None:
    """The surest differences of each group."""
    groups = list(takewhile("name".__ne__, table))
    keys = list(zip(*(table[name] for name in groups), strict=True))
    shown: dict[tuple[object, ...], list[int]] = {}
    for row in np.flatnonzero(np.asarray(table["differs"])).tolist():
        shown.setdefault(keys[row], []).append(row)
    rows = np.array([row for own in shown.values() for row in own[:_MOST_DIFFERENCES]], np.int64)
    brief = {name: pick(table[name], rows) for name in groups}
    brief["what"] = [_topic(table["name"][row], table["kind"][row]) for row in rows.tolist()]
    brief["sentiment"] = pick(table["sentiment"], rows)
    own, others = (np.asarray(table[name])[rows] for name in ("share", "others_share"))
    brief[""] = ["more" if is_more else "less" for is_more in own > others]
    brief["of reviews"], brief["others"] = (np.array([*map(_percent, s)]) for s in (own, others))
    print_table([brief])


def _show_finding(text: str, quotation: str | None, indent: str = "  ") -> None:
    width = max(min(screen_width(), _WIDEST), 20)
    lines = textwrap.wrap(one_line(text), width, initial_indent=indent, subsequent_indent=indent)
    if quotation:
        quoted, indent = one_line(quotation), indent + "    "
        if len(quoted) > _LONGEST_QUOTATION:
            quoted = quoted[:_LONGEST_QUOTATION] + "..."
        lines += textwrap.wrap(
            f'"{quoted}"', width, initial_indent=indent, subsequent_indent=indent + " "
        )
    for line in lines:
        show(line)


def _topic(name: object, kind: object) -> str:
    return f"complaints on {name}" if kind == "aspect" else f'"{name}"'


def _percent(share: object) -> str:
    return f"{share:.1%}" if share == share else ""
