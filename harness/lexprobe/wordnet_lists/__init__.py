"""Words and example sentences from WordNet 3.0, but no relations. scripts/wordnet_lists.py writes them."""

import lzma
from pathlib import Path
from typing import Literal


def wordnet_list(name: Literal["adjectives", "names", "nouns", "sentences"]) -> list[str]:
    return lzma.decompress(Path(__file__).with_name(f"{name}.txt.xz").read_bytes()).decode().splitlines()
