"""The --labels flag, and the labelled reviews that it names."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace

from fastaspect.cli import inputs
from fastaspect.cli.label_columns import LabelColumns
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.io.options import Options
from fastaspect.io.reviews import gather


def add_labels(parser: ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--labels",
        metavar="FILE",
        nargs="?",
        const="",
        help=f"{purpose} a file that the label command wrote, once corrected; "
        "with no name, the files hold the labels",
    )


def has_other_files(arguments: Namespace) -> bool:
    """Whether there are files of reviews without labels. A command needs one kind or the other."""
    if not arguments.files and not arguments.labels:
        raise InputError("the following arguments are required: FILE")
    return bool(arguments.files) and arguments.labels != ""


def read_labels(
    arguments: Namespace, aspects: Sequence[str] = ()
) -> tuple[Corpus, dict[str, list[str | None]]]:
    """The texts, and the labels of those `aspects` that have a column. With none, of all."""
    options = replace(inputs.text_options(arguments), overall="", entity="")
    if has_other_files(arguments):
        # The flags describe the other files.
        options = Options(
            overall="", entity="", read_aspects=False, language=options.language, command_line=True
        )
    columns = LabelColumns(aspects)
    paths = [arguments.labels] if arguments.labels else arguments.files
    with inputs.reading(paths, options) as reader:
        corpus = gather(reader, map(columns.read, reader), keep_text=True)
    return corpus, columns.opinions()
