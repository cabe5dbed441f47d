"""Tables that the field publishes, each against a figure that is computed here without lexprobe."""

import os
import zlib
from collections import defaultdict
from pathlib import Path

import lexprobe
import numpy as np
import pytest
from scipy.stats import spearmanr

pytestmark = pytest.mark.skipif(not os.environ.get("LEXPROBE_DATA"), reason="needs LEXPROBE_DATA")

RATINGS = [
    # file, --columns, lines of header, the ratings' column
    ("rg65/EN-RG-65.txt", None, 0, 2),
    ("rg65/EN-RG-65.txt", "1,2", 0, 2),
    ("men/EN-MEN-TR-3k.txt", None, 0, 2),
    ("rare-words/EN-RW-STANFORD.txt", None, 0, 2),
    ("card660/dataset.tsv", None, 0, 2),
    ("simlex999/SimLex-999.txt", "1,2,4", 1, 3),
    ("simlex999/SimLex-999.txt", "word1,word2,SimLex999", 1, 3),
    ("simverb3500/SimVerb-3500.txt", None, 0, 3),
    ("wordsim353/combined.tab", None, 1, 2),
    ("wordsim353/EN-WS-353-SIM.txt", None, 0, 2),
    ("wordsim353/EN-WS-353-REL.txt", "1,2,3", 0, 2),
    ("hyperlex/hyperlex-all.txt", None, 1, 4),
    ("hyperlex/hyperlex-all.txt", "1,2,6", 1, 5),
    ("hypernymysuite/hyperlex_rnd.tsv", "word1,word2", 1, 4),
]
PAIRS = [
    # file, --columns, the term's column, the column that marks true rows
    *((f"hypernymysuite/{name}.tsv", "word1,word2", 0, 2) for name in ("bless", "eval", "leds", "wbless")),
    ("hypernymysuite/shwartz.tsv", "1,2", 0, 2),
    ("hypernymysuite/bibless.tsv", "word1,word2", 0, 3),
    ("texeval2/food.taxo", "2,3", 1, None),
    ("texeval2/environment_eurovoc.taxo", "2,3", 1, None),
    *((f"bats/*/L{number:02}*", "1,2", 0, None) for number in range(1, 11)),
]


def read(pattern):
    [path] = Path(os.environ["LEXPROBE_DATA"]).glob(pattern)
    lines = path.read_text(encoding="utf-8").splitlines()
    return path, [line.split("\t") if "\t" in line else line.split() for line in lines]


def vector(word):
    """Words that end alike are near each other, so that the scores are above chance."""
    word = word.replace("_", " ")
    whole, ending = (np.random.default_rng(zlib.crc32(part.encode())) for part in (word, word[-3:] + "$"))
    total = whole.standard_normal(12) + ending.standard_normal(12)
    return total / np.linalg.norm(total)


def run(folder, words, path, columns):
    vectors = {word: vector(word) for word in words}
    rows = [f"{word.replace(' ', '_')} {' '.join(map(str, row))}\n" for word, row in sorted(vectors.items())]
    (folder / "vectors.txt").write_text("".join(rows), encoding="utf-8")
    [result] = lexprobe.evaluate(folder / "vectors.txt", tasks=path, columns=columns)
    return result, vectors


@pytest.mark.parametrize(("file", "columns", "header", "rating"), RATINGS)
def test_ratings_give_scipys_spearman(tmp_path, file, columns, header, rating):
    path, rows = read(file)
    rows = rows[header:]
    result, vectors = run(tmp_path, {word for row in rows for word in row[:2]}, path, columns)
    cosines = [round(vectors[row[0]] @ vectors[row[1]], 6) for row in rows]
    expected = spearmanr(cosines, [float(row[rating]) for row in rows]).statistic
    assert (result.items, result.metrics["spearman"]) == (len(rows), pytest.approx(expected, abs=5e-4))


@pytest.mark.parametrize(("file", "columns", "term", "truth"), PAIRS)
def test_pairs_give_the_map_of_their_true_rows(tmp_path, file, columns, term, truth):
    path, rows = read(file)
    gold = defaultdict(set)
    for row in rows:
        if truth is None or row[truth] in ("True", "1"):
            cell = row[term + 1].strip()
            gold[row[term].strip()] |= set(cell.split("/") if "bats" in file else [cell]) - {""}
    candidates = sorted(set().union(*gold.values()))
    result, vectors = run(tmp_path, {*gold, *candidates}, path, columns)
    matrix = np.array([vectors[word] for word in candidates])
    precisions = []
    for query, answers in gold.items():
        nearest = (candidates[at] for at in np.argsort(-(matrix @ vectors[query]))[:110])
        ranking = [word for word in nearest if word.lower() != query.lower()][:100]
        ranks = [rank for rank, word in enumerate(ranking, 1) if word in answers]
        precisions.append(sum(count / rank for count, rank in enumerate(ranks, 1)) / len(answers))
    assert (result.items, result.metrics["map"]) == (len(gold), pytest.approx(np.mean(precisions), abs=1e-5))
