"""The command-line options that every trial has."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from bench.editing.trial.checks import Check
from bench.editing.trial.sources import SUFFIXES


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--project", type=Path, metavar="FOLDER", help="with its dependencies installed")
    add(
        "--check",
        action="append",
        type=Check,
        dest="checks",
        metavar="COMMAND",
        help="a shell command that has to pass; give the quickest first",
    )
    add(
        "--checker",
        action="append",
        type=lambda command: Check(command, must_pass=False),
        dest="checks",
        metavar="COMMAND",
        help="one that reports errors already; only new ones count",
    )
    add("--language", choices=SUFFIXES, action="append", help="draw only from these")
    add("--exclude", action="append", default=[], metavar="GLOB", help="draw nothing from these")
    add("--seed", type=int, default=1)
    add("--list", action="store_true", help="only list the draw and its doubts; run no check")
    add("--doubted", action="store_true", help="check the edits that list a doubt too")
    add("--sabotage", action="store_true", help="spoil one edit, to see that it is caught")
    add("--json", type=Path, metavar="FILE", help="save the results, for `report.py` to add up")
    return parser


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    given = parser.parse_args()
    if given.project and not given.project.is_dir():
        parser.error(f"{given.project} is not a folder")
    if given.project and not (given.checks or given.list):
        parser.error("--project needs a --check, or --list")
    return given


def count(text: str) -> int:
    if (number := int(text)) < 0:
        raise argparse.ArgumentTypeError("cannot be negative")
    return number


def exit_with(main: Callable[[], int]) -> None:
    """Status 2 is for a run that failed, so that it is not taken for a finding."""
    try:
        sys.exit(main())
    except RuntimeError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
