"""lexprobe cache."""

from typing import Annotated

from typer import Argument, Context, Typer

app = Typer(help="List or clear what lexprobe has cached.", invoke_without_command=True)


@app.callback()
def default(context: Context) -> None:
    if context.invoked_subcommand is None:
        list_holdings()


@app.command("list")
def list_holdings() -> None:
    """Show each model's outputs, rebuilt recipes and downloads, with their sizes."""
    from rich.filesize import decimal

    from lexprobe.evaluation.cache_entries import holdings
    from lexprobe.files import cache_folder

    held = holdings()
    for holding in held:
        print(f"{decimal(holding.size):>10}  {holding.name}")
    print(f"{decimal(sum(holding.size for holding in held)):>10}  in {cache_folder()}")


@app.command()
def clear(
    name: Annotated[str, Argument(help="Only what has this in its name. Default: everything.")] = "",
) -> None:
    """Delete cached work. Submissions and the Hub's own cache are left alone."""
    from rich.filesize import decimal

    from lexprobe.errors import unknown
    from lexprobe.evaluation.cache_entries import holdings

    held = holdings()
    chosen = [holding for holding in held if name in holding.name]
    if name and not chosen:
        raise unknown("cache entry", name, (holding.name for holding in held))
    freed = sum(holding.size for holding in chosen)
    for holding in chosen:
        holding.remove()
    print(f"Freed {decimal(freed)}.")
