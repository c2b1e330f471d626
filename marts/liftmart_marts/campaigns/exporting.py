"""A frozen campaign's list: those who are to be contacted, less those who have opted out since."""

import hashlib
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from liftmart_marts.campaigns.desk import Desk, find_name
from liftmart_marts.campaigns.eligibility import Sieve
from liftmart_marts.campaigns.list_files import write_csv, write_workbook
from liftmart_marts.campaigns.opt_outs import remove_opt_outs
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.names import free_name
from liftmart_warehouse.templates import render

LISTS = "campaigns"
"""The project's folder for lists."""

_REASONS = ("reason_1", "reason_2", "reason_3")


@dataclass(frozen=True)
class Output:
    """Where the user asks for the list."""

    path: Path | None = None
    is_verbatim: bool = False
    overwrite: bool = False


@dataclass(frozen=True)
class Destination:
    path: Path
    is_verbatim: bool = False


def destination(desk: Desk, name: str, output: Output) -> Destination:
    """Refuses a path where the list could not go, or where it would destroy somebody's work."""
    is_verbatim = output.is_verbatim
    default = desk.project.layout.root / LISTS / f"{name}.{'csv' if is_verbatim else 'xlsx'}"
    path = output.path.expanduser().resolve() if output.path else default
    if path.suffix.lower() not in (".csv", ".xlsx") or (is_verbatim and path.suffix.lower() != ".csv"):
        raise ProjectError(
            f"--output: the file's name must end in {'.csv' if is_verbatim else '.xlsx or .csv'}."
        )
    if path.is_file() and path.stat().st_size and not output.overwrite:
        query = "from history.exports where campaign = ? and content_hash = ?"
        if not desk.db.execute(query, [name, _content_hash(path)]).fetchall():
            raise ProjectError(
                f"{path} exists, and is not this campaign's list as liftmart wrote it. Name another file with "
                "--output, or replace it with --overwrite."
            )
    return Destination(path, is_verbatim)


def list_columns(desk: Desk, asked: Sequence[str]) -> list[tuple[str, str]]:
    """Each column asked for, with the table that has it."""
    known = [*desk.personal, *desk.published_columns]
    ids = [source.customer for source in desk.project.config.sources.values() if source.customer]
    found = []
    for typed in (typed for typed in asked if not find_name(typed, ["customer_id", *ids])):
        name = find_name(typed, known)
        if name is None:
            raise ProjectError(
                f'The list cannot have "{typed}": there is no such column. {closest(typed, known)}'
            )
        found.append(("people" if name in desk.personal else "customer_360", name))
    return list(dict.fromkeys(found))


def sift_again(desk: Desk, campaign: dict[str, Any], lists: Sequence[Path], *, as_of_last_run: bool) -> Sieve:
    """Fill `pool` with the contacted arm, and take out whoever must no longer be contacted."""
    desk.db.execute(render("campaigns/contacted.sql"), {"campaign": campaign["campaign"]})
    sieve = Sieve(desk, campaign["target"])
    [(kept,)] = desk.db.execute("select count(*) from pool").fetchall()
    sieve.removed.append(("erased", campaign["treated_count"] - kept))
    # Nothing shows any longer whether such a customer may be contacted.
    sieve.remove("no longer in the customer data", "customer_id is null")
    earlier = [desk.project.layout.root / path for path in campaign["do_not_contact"]]
    # A list given now stands in for one that has gone.
    applied = [*(path for path in earlier if path.exists() or not lists), *lists]
    remove_opt_outs(sieve, applied, as_of_last_run=as_of_last_run)
    desk.db.execute(
        "update store.history.campaigns set do_not_contact = ? where campaign = ?",
        [list(dict.fromkeys(map(desk.portable, applied))), campaign["campaign"]],
    )
    return sieve


def draft_list(
    desk: Desk, campaign: dict[str, Any], columns: list[tuple[str, str]], to: Destination
) -> tuple[Path, int]:
    """Write the members who are in `pool` to a private file, and count them."""
    figures = [
        "score",
        *["uplift"] * (campaign["ranked_by"] == "uplift"),
        "value",
        "expected_profit",
        *_REASONS,
    ]
    query = render("campaigns/list.sql", figures=figures, columns=columns)
    rows = desk.db.execute(query, {"campaign": campaign["campaign"]}).fetchall()
    headers = ["rank", "customer_id", *figures]
    for _, name in columns:
        headers.append(free_name(name, headers, "customer"))
    draft = desk.project.layout.scratch / f"list{to.path.suffix}"
    if to.path.suffix.lower() == ".xlsx":
        write_workbook(draft, headers, rows)
    else:
        write_csv(draft, headers, rows, is_verbatim=to.is_verbatim)
    desk.db.execute(
        "insert into store.history.exports values (?, ?, ?)",
        [campaign["campaign"], str(to.path), _content_hash(draft)],
    )
    return draft, len(rows)


def deliver(desk: Desk, draft: Path, to: Destination) -> None:
    """Put the list in place in one step, readable by its owner alone."""
    folder = to.path.parent
    try:
        if folder == desk.project.layout.root / LISTS and not folder.exists():
            folder.mkdir(mode=0o700)
            (folder / ".gitignore").write_text("*\n")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".liftmart-") as beside:
            copy = Path(shutil.copyfile(draft, Path(beside, draft.name)))
            copy.chmod(0o600)
            copy.replace(to.path)
    except OSError as error:
        raise ProjectError(
            f"Cannot write {to.path}: {error.strerror}. The campaign is kept: get its list with "
            "`liftmart campaign export` and another --output."
        ) from None
    finally:
        draft.unlink()


def _content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
