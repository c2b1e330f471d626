"""The error for anything that the user can put right, and help with misspelt names."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# As the system, DuckDB and SQLite put it. The last two give no error number.
_FULL_DISK = ("No space left on device", "quota exceeded", "database or disk is full")


class ProjectError(Exception):
    """Says where, what and how to fix. It never holds a personal value or a secret."""


def closest(name: str, known: Iterable[str]) -> str:
    """A sentence to end an error with: the nearest known name, or else the choices."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    if nearest := difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5):
        return f'The closest is "{by_folded[nearest[0]]}".'
    if not by_folded:
        return "There are none."
    choices = list(by_folded.values())
    return f"The choices are {', '.join(choices[:12])}{', ...' if len(choices) > 12 else '.'}"


@contextmanager
def full_disk_explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if any(words in str(error) for words in _FULL_DISK):
            raise ProjectError(
                "The disk is full. Nothing stored is lost. Free some space and run again."
            ) from None
        raise
