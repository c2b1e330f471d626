"""The `liftmart` command, and the one boundary that turns our own errors into messages."""

import atexit
import gc
import importlib
import pkgutil

import click

from liftmart import commands
from liftmart_analytics.errors import InputError
from liftmart_warehouse.errors import ProjectError, full_disk_explained


class Commands(click.Group):
    """Finds each command in its own module, so that running one imports no other."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            with full_disk_explained():
                return super().invoke(ctx)
        except (ProjectError, InputError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="liftmart")
def main() -> None:
    """From your own extracts to a warehouse, an evaluated model and a ranked list."""
    # The libraries bring a million objects that never die. Searching them for cycles costs a run two seconds.
    gc.set_threshold(5000, 10, 100)
    atexit.register(gc.freeze)
