"""Findings for a terminal: the few figures that matter, with the reviewers' words."""

import textwrap
from itertools import takewhile

import numpy as np

from fastaspect.analysis import table as analysis
from fastaspect.analysis.findings import Findings
from fastaspect.cli.console import one_line, screen_width
from fastaspect.cli.terminal import print_table, show
from fastaspect.io.tables import Table, pick

_MAIN_THEMES = {"complaint": 6, "praise": 4}
_THEMES = {"complaint": 20, "praise": 10}
_HEADINGS = {"complaint": "Complaints", "praise": "Praise"}
_MOST_CHANGES, _MOST_DIFFERENCES = 15, 10
_WIDEST, _LONGEST_QUOTATION = 100, 240


def brief_summary(table: Table) -> Table:
    brief = {name: table[name] for name in takewhile("reviews".__ne__, table)}
    brief |= {name: table[name] for name in ("praise", "complaints")}
    bounds = zip(table["complaint_lower"], table["complaint_upper"], strict=True)
    brief["of reviews"] = np.array([_percent(share) for share in table["complaint_share"]])
    brief["90% interval"] = np.array([f"{_percent(a)} to {_percent(b)}" for a, b in bounds])
    has_stars = not np.isnan(np.asarray(table["stars_lost"])).all()
    return brief | ({"stars lost": table["stars_lost"]} if has_stars else {})


def show_main_themes(found: Findings) -> None:
    themes = found.themes()
    if len(themes):
        show()
        show_themes(themes, _MAIN_THEMES)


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
            facts = [_reviews(columns["reviews"][row]), _percent(columns["share"][row])]
            if (lost := columns["stars_lost"][row]) >= 0.005:
                facts.append(f"{lost:.2f} stars lost")
            _show_finding(f"{columns['theme'][row]}: {', '.join(facts)}", columns["quotation"][row])


def show_changes(changes: analysis.Table) -> None:
    columns = changes.to_dict()
    groups = list(takewhile("name".__ne__, columns))
    for row in range(min(len(changes), _MOST_CHANGES)):
        each = {name: cells[row] for name, cells in columns.items()}
        when = f"from {each['period']} to {each['until']}"
        if each["shape"] == "step":
            when = f"from {each['period']} on"
        elif each["period"] == each["until"]:
            when = f"at {each['period']}"
        whose = "".join(f"{each[name]}: " for name in groups if each[name] is not None)
        what = _topic(each["name"], each["kind"])
        _show_finding(
            f"{whose}{what} {each['direction']} {when}: {_percent(each['share'])} of "
            f"{_reviews(each['reviews'])}, against {_percent(each['usual_share'])}",
            each["quotation"],
            indent="",
        )
    if len(changes) > _MOST_CHANGES:
        show(f"And {len(changes) - _MOST_CHANGES:,} more, which -o FILE writes.")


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


def _reviews(count: int) -> str:
    return f"{count:,} review{'s' * int(count != 1)}"


def _percent(share: object) -> str:
    return f"{share:.1%}" if share == share else ""
