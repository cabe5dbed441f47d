"""Write 2 million random vectors, as binary and as text, and tasks that use them. Takes 7 GB.

python benchmarks/large_files.py FOLDER
"""

import argparse
import string
from pathlib import Path

import numpy as np

WORDS, DIMENSIONS, BLOCK = 2_000_000, 300, 20_000
HEADER = b"%d %d\n" % (WORDS, DIMENSIONS)


def random_words(random: np.random.Generator) -> list[bytes]:
    """Of 6 to 12 letters. A block more than needed is drawn, since a few repeat."""
    alphabet = np.frombuffer(string.ascii_lowercase.encode(), "u1")
    letters = alphabet[random.integers(0, 26, (WORDS + BLOCK, 12))].tobytes()
    lengths = random.integers(6, 13, WORDS + BLOCK).tolist()
    return list(dict.fromkeys(letters[12 * at : 12 * at + n] for at, n in enumerate(lengths)))[:WORDS]


def write_binary(path: Path, words: list[bytes], random: np.random.Generator) -> None:
    with path.open("wb") as file:
        file.write(HEADER)
        for start in range(0, WORDS, BLOCK):
            vectors = random.random((BLOCK, DIMENSIONS), np.float32) - np.float32(0.5)
            rows = zip(words[start : start + BLOCK], vectors, strict=True)
            file.writelines(word + b" " + vector.tobytes() + b"\n" for word, vector in rows)


def write_text(path: Path, words: list[bytes], random: np.random.Generator) -> None:
    """Each row joins six runs from a pool, since formatting every number would take minutes."""
    pool = [b" ".join(b"%.4f" % x for x in random.random(DIMENSIONS // 6) - 0.5) for _ in range(5000)]
    with path.open("wb") as file:
        file.write(HEADER)
        for word, runs in zip(words, random.integers(0, len(pool), (WORDS, 6)).tolist(), strict=True):
            file.write(b" ".join([word, *(pool[run] for run in runs)]) + b"\n")


def write_tasks(folder: Path, words: list[bytes]) -> None:
    pairs = (b"%s,%s\n" % (words[at + 1], words[at]) for at in range(0, WORDS, 2000))
    (folder / "pairs.csv").write_bytes(b"term,answer\n" + b"".join(pairs))
    for name, step in {"few": 100, "million": 2}.items():
        (folder / f"{name}.txt").write_bytes(b"\n".join(words[::step]) + b"\n")
    for name, candidates in {"few": "few.txt", "million": "million.txt", "open": "open"}.items():
        (folder / f"{name}.yaml").write_text(f"data: pairs.csv\ncandidates: {candidates}\n")


def write_all(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    words = random_words(random)
    write_tasks(folder, words)
    write_binary(folder / "v.bin", words, random)
    write_text(folder / "v.vec", words, random)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    write_all(parser.parse_args().folder)
