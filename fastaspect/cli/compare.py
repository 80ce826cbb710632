"""Show where each product or other group really differs from the rest."""

from argparse import ArgumentParser, Namespace

from fastaspect.analysis.findings.comparison import OneGroupError
from fastaspect.cli import digest, findings, output
from fastaspect.cli.console import note
from fastaspect.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    findings.add_arguments(parser, by=f"{findings.GROUPS} (repeatable; entity)")


def run(arguments: Namespace) -> None:
    with findings.reading(arguments) as (found, source):
        try:
            comparison = found.compare(source.by or "entity")
        except OneGroupError:
            raise InputError(
                f"a comparison needs two groups, and these reviews form one: {source.advice()}"
            ) from None
    differs = comparison.to_dict()["differs"]
    if not output.on_terminal(arguments.output):
        output.emit([source.table(comparison)], arguments.output)
    elif differs.any():
        digest.show_differences(source.table(comparison))
        note("Only differences beyond chance are shown. -o FILE writes every row and column.")
    digest.show_remarks(comparison)
    if not comparison.to_dict()["reviews"].any():
        note("Nothing could be compared.")
    elif not differs.any():
        note("No group differs from the rest in opinion by more than chance.")
