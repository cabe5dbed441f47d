"""lexprobe cache."""

from typing import Annotated

from typer import Argument, Context, Typer

import lexprobe
from lexprobe.progress import print_output

app = Typer(help="List or clear what lexprobe has cached.", invoke_without_command=True)


@app.callback()
def default(context: Context) -> None:
    if context.invoked_subcommand is None:
        list_entries()


@app.command("list")
def list_entries() -> None:
    """Show each model's outputs, rebuilt recipes and downloads, with their sizes."""
    from rich.filesize import decimal

    from lexprobe.files import cache_folder

    entries = lexprobe.cache_entries()
    for entry in entries:
        print_output(f"{decimal(entry.size):>10}  {entry.name}")
    print_output(f"{decimal(sum(entry.size for entry in entries)):>10}  in {cache_folder()}")


@app.command()
def clear(
    name: Annotated[str, Argument(help="Only what has this in its name. Default: everything.")] = "",
) -> None:
    """Delete cached work. Submissions and the Hub's own cache are left alone."""
    from rich.filesize import decimal

    print_output(f"Freed {decimal(lexprobe.clear_cache(name))}.")
