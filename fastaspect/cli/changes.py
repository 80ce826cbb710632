"""Find the spikes and steps in complaints that are more than chance, by date or version."""

from argparse import ArgumentParser, Namespace

from fastaspect.analysis.findings.changes import NoTimelineError, is_version
from fastaspect.cli import digest, findings, output
from fastaspect.cli.console import note
from fastaspect.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    findings.add_arguments(
        parser,
        by="day, week, month, quarter, year or a column such as a version; repeat it to search "
        "each entity or other group alone (any length of time)",
    )


def run(arguments: Namespace) -> None:
    with findings.reading(arguments, dates=True, versions=True) as (found, source):
        try:
            changes = found.changes(source.by)
        except NoTimelineError:
            raise InputError(
                "changes need dates or versions: name the dates with --date, or another column "
                f"with --by; {source.advice()}"
            ) from None
    if output.on_terminal(arguments.output):
        digest.show_changes(changes)
    else:
        output.emit([source.table(changes)], arguments.output)
    if not len(changes):
        note("No rise or fall in complaints is more than chance.")
    corpus = found._analysed.corpus
    if len(changes) and source.entity is None and source.groupings:
        note("If a column tells products apart, give it to --entity: their mix may have changed.")
    if not source.by and corpus.dates is not None:
        for name in filter(is_version, corpus.columns):
            note(f"To look for a bad version, add --by {name!r}")
