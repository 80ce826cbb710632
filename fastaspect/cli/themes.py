"""Find the complaints, praise, requests and questions that recur."""

from argparse import ArgumentParser, Namespace

from fastaspect.cli import digest, findings, output
from fastaspect.cli.console import note


def add_arguments(parser: ArgumentParser) -> None:
    findings.add_arguments(parser, by=f"{findings.GROUPS} (repeatable; all reviews together)")


def run(arguments: Namespace) -> None:
    with findings.reading(arguments) as (found, source):
        themes = found.themes(source.by)
    if not output.on_terminal(arguments.output):
        output.emit([source.table(themes)], arguments.output)
    elif len(themes):
        if source.by:
            digest.show_themes_by(source.table(themes))
        else:
            digest.show_themes(themes)
        note("Write the table with -o FILE to get every theme and column.")
    digest.show_remarks(themes)
    if not len(themes):
        note(f"No complaint or praise recurs in these {found.reviews:,} reviews.")
