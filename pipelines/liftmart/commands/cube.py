"""`liftmart cube`."""

from pathlib import Path
from typing import Any

import click

from liftmart import options


class _SeveralNames(click.Command):
    """After the cube's name, reads `--by year month` as `--by year --by month`, and --measure likewise."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt: list[str] = []
        for word in args:
            option = spelt[-2] if len(spelt) > 2 and not spelt[0].startswith("-") else ""
            is_another = option in ("--measure", "--by") and not word.startswith("-")
            spelt += [option, word] if is_another else [word]
        return super().parse_args(ctx, spelt)


@click.command("cube", cls=_SeveralNames)
@click.argument("name", required=False)
@click.option("--measure", "measures", metavar="MEASURE...", multiple=True, help="What to work out.")
@click.option("--by", metavar="LEVEL...", multiple=True, help="A level to group by, or a whole hierarchy.")
@click.option(
    "--where",
    metavar="LEVEL=VALUE",
    multiple=True,
    help="A slice. Repeat a level for several members. Also LOW..HIGH, !=, >=, <=, > and <.",
)
@click.option("--drill-down", metavar="HIERARCHY", multiple=True, help="Add its next level down.")
@click.option("--roll-up", metavar="HIERARCHY", multiple=True, help="Move one level up it.")
@click.option("--pivot", metavar="LEVEL", help="Give each of its members a column.")
@click.option("--totals", is_flag=True, help="Add subtotals and the grand total.")
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="The last level's highest members.")
@click.option("--change", is_flag=True, help="Compare with the previous period.")
@click.option("--members", metavar="LEVEL", help="List a level's members.")
@click.option("--rows", is_flag=True, help="Drill through to the facts.")
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help="Of --rows.  [default: all]")
@click.option("--sql", is_flag=True, help="Also show the SQL that ran, on standard error.")
@options.project
@options.output_format
def command(
    name: str | None,
    where: tuple[str, ...],
    members: str | None,
    rows: bool,
    limit: int | None,
    sql: bool,
    folder: Path,
    output_format: str,
    **asked: Any,
) -> None:
    """Query the cube NAME. Alone, NAME lists its levels and measures; with no NAME, the cubes are listed."""
    from liftmart.printing import print_rows, printable
    from liftmart_marts.cubes import answers
    from liftmart_marts.cubes.question import settle
    from liftmart_warehouse.published import open_published

    kinds = [any(asked.values()), members is not None, rows]
    if sum(kinds) > 1 or (limit is not None and not rows):
        raise click.UsageError(
            "--rows goes with --where and --limit alone, and --members with --where alone."
        )
    if name is None and (any(kinds) or where):
        raise click.UsageError("Name a cube. `liftmart cube` lists them.")
    with open_published(folder) as db:
        cube = None if name is None else answers.read_definition(db, name)
        if cube is None:
            answer = answers.list_cubes(db)
        elif members is not None:
            answer = answers.list_members(db, cube, members, where)
        elif rows:
            answer = answers.drill_through(db, cube, where, limit)
        elif any(kinds) or where:
            answer = answers.answer(db, cube, settle(cube, where=where, **asked))
        else:
            answer = answers.list_parts(cube)
        if sql and answer.sql:
            values = [f"-- ${key} = {printable(str(value))}" for key, value in answer.parameters.items()]
            click.echo("\n".join([answer.sql, *values, ""]), err=True)
        print_rows(answer.columns, answer.rows, output_format)
    for note in answer.notes:
        click.echo(printable(note), err=True)
