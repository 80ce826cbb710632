"""Propose aspects as a seeds file to edit, or suggest more words for the seeds that you have."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from fastaspect.cli import inputs, models
from fastaspect.io.writers import without_controls
from fastaspect.models.general.proposal import propose_aspects, suggest_seeds
from fastaspect.seeds.sets import format_seeds


def add_arguments(parser: ArgumentParser) -> None:
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--seeds", metavar="NAMES|SET|FILE", help="seeds to add words to")
    start.add_argument("--aspects", metavar="N", type=int, help="how many aspects to propose")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the seeds to a .toml file")
    inputs.add_files(parser)


def run(arguments: Namespace) -> None:
    given = models.seeds_of(arguments.seeds)
    arguments.language = models.language_for(None, arguments.language)
    options = replace(inputs.text_options(arguments), entity=arguments.entity or "")
    corpus = inputs.read_corpus(arguments.files, options)
    if isinstance(given, dict):
        seeds = suggest_seeds(corpus, given)
    else:
        count = arguments.aspects if given is None else given
        seeds = propose_aspects(corpus, count)
    if arguments.output is None:
        sys.stdout.buffer.write(without_controls(format_seeds(seeds)).encode())
    else:
        models.write_seeds(seeds, arguments.output)
