"""lexprobe tasks"""

import json
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from lexprobe.scoring.task import Task


def tasks(
    task: Annotated[
        str | None, typer.Argument(help="A task's name, a task.yaml or a table of pairs.", metavar="[TASK]")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the definitions as a JSON list.")] = False,
    download: Annotated[
        bool, typer.Option("--download", help="First fetch and check the data, for use without a network.")
    ] = False,
) -> None:
    """List the tasks, or show one task's definition and card."""
    from lexprobe.scoring.catalog import all_tasks, find_task

    chosen = list(all_tasks().values()) if task is None else [find_task(task)]
    if download:
        _download(chosen)
    if as_json:
        typer.echo(json.dumps(list(map(_definition, chosen)), indent=2))
    else:
        typer.echo(_listing(chosen) if task is None else _description(chosen[0]))


def _download(chosen: "list[Task]") -> None:
    from lexprobe.progress import notice
    from lexprobe.scoring.downloads import data_folder
    from lexprobe.scoring.packs import fetch_all

    files = {name for task in chosen for name in fetch_all(task.spec.name, task.sources)}
    notice(f"Files checked in {data_folder()}: {len(files)}")


def _definition(task: "Task") -> dict[str, object]:
    sources = [{"file": each.file, "url": each.url, "sha256": each.sha256} for each in task.sources]
    return task.spec.model_dump(mode="json") | {"data_hash": task.data_hash, "sources": sources}


def _listing(chosen: "list[Task]") -> str:
    from tabulate import tabulate

    specs = (task.spec for task in chosen)
    rows = [(spec.name, spec.kind, "yes" if spec.core else "", spec.headline, spec.summary) for spec in specs]
    return tabulate(rows, ("task", "kind", "core", "headline", "summary"), disable_numparse=True)


def _description(task: "Task") -> str:
    from tabulate import tabulate

    spec = task.spec
    facts = [
        ("task", f"{spec.name} (version {spec.version}, data {task.data_hash})"),
        ("summary", spec.summary),
        ("kind", spec.kind),
        ("language", spec.language),
        ("splits", ", ".join(spec.splits)),
        ("headline", spec.headline),
        ("metrics", ", ".join(spec.measures)),
        *(
            (f"methods, {kind}".replace("none", "no model"), ", ".join(own))
            for kind, own in spec.methods.items()
        ),
        *((f"prompt {name}", prompt) for name, prompt in spec.prompts.items()),
    ]
    table = tabulate([fact for fact in facts if fact[1]], tablefmt="plain", disable_numparse=True)
    card = "" if task.card == spec.summary else task.card.rstrip()
    files = "".join(f"\n{source.file}\n    {source.url}" for source in task.sources)
    downloads = files and f"Its files, each with its place under LEXPROBE_DATA and its address:\n{files}"
    return "\n\n".join(filter(None, (table, card, downloads)))
