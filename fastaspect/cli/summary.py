"""Sum up the praise and complaints on each aspect, the costliest complaints first."""

from argparse import ArgumentParser, Namespace

import numpy as np

from fastaspect.cli import digest, findings, output
from fastaspect.cli.console import note
from fastaspect.corpus.scale import rescaled


def add_arguments(parser: ArgumentParser) -> None:
    findings.add_arguments(parser, by=f"{findings.GROUPS} (repeatable; all reviews together)")


def run(arguments: Namespace) -> None:
    with findings.reading(arguments) as (found, source):
        summary, analysed = found.summary(source.by), found._analysed
        table = source.table(summary)
        scales = analysed.model.aspect_scale_, analysed.corpus.aspect_scale
        table["rating"] = rescaled(np.asarray(table["rating"]), *scales)
        if output.on_terminal(arguments.output) and not source.by:
            digest.show_main_themes(found)
        output.emit([table], arguments.output, digest.brief_summary)
        digest.show_remarks(summary)
        if output.on_terminal(arguments.output):
            note("Try themes, search, changes, compare or report. -o FILE writes every column.")
