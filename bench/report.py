"""A benchmark's results, as Markdown."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Verdict(NamedTuple):
    target: str
    measured: str
    met: bool


def print_table(
    title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]
) -> None:
    print(f"\n## {title}\n")
    for row in (heads, ["---"] * len(heads), *rows):
        print(f"| {' | '.join(row)} |", flush=True)


def conclude(verdicts: Sequence[Verdict]) -> int:
    """Prints them, and gives the exit code."""
    print_table(
        "Targets",
        ["Target", "Measured", ""],
        (
            [target, value, "met" if met else "MISSED"]
            for target, value, met in verdicts
        ),
    )
    return 0 if all(verdict.met for verdict in verdicts) else 1
