"""The `mixbias` command.

Each subcommand is the module of its name. They import the library inside their bodies, so that
`--help` starts without NumPy.
"""

import codecs
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

from mixbias.errors import InputError

COMMANDS = ("curve", "classify", "verify", "explore", "demo", "init", "audit", "detect", "study")


def _plain(error: UnicodeError) -> tuple[str, int]:
    """Spell what a stream's encoding lacks. A Windows pipe has no minus sign."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end].replace("\N{MINUS SIGN}", "-")
    return lacking.encode("ascii", "backslashreplace").decode(), error.end


codecs.register_error("mixbias.plain", _plain)


class Commands(click.Group):
    """Loads subcommands by name, and reports bad input as a message rather than a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"mixbias.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, TextIOWrapper):
                stream.reconfigure(errors="mixbias.plain")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly when the reader of a pipe leaves.
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            # A writer that met a full disk fails again when it is collected.
            sys.unraisablehook = lambda _: None
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("Out of memory. Use fewer rows or items.") from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mixbias")
def main() -> None:
    """What happens to a statistic when a sample is mixed with the wrong population."""
