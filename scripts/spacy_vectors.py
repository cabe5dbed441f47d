"""Write a spaCy pipeline's static vectors in word2vec's binary format, most frequent words first.

Needs spaCy, and not lexprobe:

    python scripts/spacy_vectors.py PIPELINE_FOLDER vectors/en_core_web_lg.bin
"""

import argparse
from pathlib import Path

from spacy.vocab import Vocab


def convert(pipeline: Path, out: Path) -> None:
    vocabulary = Vocab().from_disk(pipeline / "vocab")
    # spaCy keeps its rows in order of frequency.
    entries = sorted((row, vocabulary.strings[key]) for key, row in vocabulary.vectors.key2row.items())
    # The format ends a word at white space, which spaCy has vectors for.
    entries = [(row, word) for row, word in entries if word.split() == [word]]
    table = vocabulary.vectors.data.astype("<f4", copy=False)
    out.parent.mkdir(parents=True, exist_ok=True)
    draft = out.with_name(f".{out.name}.draft")
    with draft.open("wb") as file:
        file.write(f"{len(entries)} {table.shape[1]}\n".encode())
        for row, word in entries:
            file.write(word.encode() + b" " + table[row].tobytes())
    draft.replace(out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipeline", type=Path, help="the folder that holds vocab/")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    convert(arguments.pipeline, arguments.out)
