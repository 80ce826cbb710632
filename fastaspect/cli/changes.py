"""Find what changed in the complaints, the rating or who writes, by date or version."""

from argparse import ArgumentParser, Namespace

from fastaspect.analysis.findings.axes import NoTimelineError
from fastaspect.analysis.findings.groups import version_column
from fastaspect.analysis.findings.phrasing import counted
from fastaspect.cli import digest, findings, output
from fastaspect.cli.console import note, one_line
from fastaspect.cli.terminal import show
from fastaspect.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    findings.add_arguments(
        parser,
        by="day, week, month, quarter, year or a column such as a version; repeat it to search "
        "each entity or other group alone (any length of time)",
    )


def run(arguments: Namespace) -> None:
    with findings.reading(arguments) as (found, source):
        try:
            changes = found.changes(source.by)
        except NoTimelineError:
            raise InputError(
                "changes need dates or versions: name the dates with --date, or another column "
                f"with --by; {source.advice()}"
            ) from None
        corpus = found._analysed.corpus
        version = None if source.by or corpus.dates is None else version_column(corpus)
        by_version = None if version is None else found.changes(version)
    is_shown = output.on_terminal(arguments.output)
    if is_shown:
        digest.show_changes(changes)
    else:
        output.emit([source.table(changes)], arguments.output)
    digest.show_remarks(changes)
    if by_version is not None and len(by_version):
        if is_shown:
            show(f"\nBy {one_line(str(version))}")
            digest.show_changes(by_version)
        count = counted(int(by_version.to_dict()["event"].max()), "change")
        note(f"The versions show {count}; for that table, add --by {version!r}")
