"""python -m lexprobe_tasks.wordnet.rebuild [FOLDER]"""

import json
import lzma
from pathlib import Path
from typing import Annotated

import typer
from lexprobe.files import write_atomically
from lexprobe_tasks.wordnet.bundle import FOLDER
from lexprobe_tasks.wordnet.rebuild import categories, hierarchy, hypernyms, neighbours
from nltk.corpus import wordnet


def rebuild(folder: Annotated[Path, typer.Argument(help="Where to write the files.")] = FOLDER) -> None:
    """Build the bundled WordNet data, with the same bytes every time."""
    try:
        version = wordnet.get_version()
    except LookupError:
        raise SystemExit("nltk has no WordNet. Install it with: python -m nltk.downloader wordnet") from None
    if version != "3.0":
        raise SystemExit(f"nltk's WordNet is version {version}. The bundled data is built from 3.0.")
    parts = {
        "neighbours": neighbours.build,
        "hierarchy": hierarchy.build,
        "hypernyms": hypernyms.build,
        "categories": categories.build,
    }
    for name, build in parts.items():
        write_atomically(folder / f"{name}.json.xz", lzma.compress(json.dumps(build(), indent=0).encode()))
    with wordnet.open("LICENSE") as licence:
        write_atomically(folder / "LICENSE", licence.read())


if __name__ == "__main__":
    typer.run(rebuild)
