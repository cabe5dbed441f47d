import bz2
import gzip
import lzma
import pickle
import struct
import sys
import tracemalloc
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lexprobe.errors import LexprobeError
from lexprobe.models.static import StaticVectors
from numpy.testing import assert_allclose, assert_array_equal

GLOVE = "robin 1.0 0.25 -0.5\ncafé 0.5 1.5 0.125\nice_cream 3.0 2.0 1.5\n"
ROWS = {"robin": (1, 0.25, -0.5), "café": (0.5, 1.5, 0.125), "ice_cream": (3, 2, 1.5)}
COMMAS = GLOVE.replace(" ", ",")


def binary(rows, end=b"\n", count=None):
    header = f"{count or len(rows)} {len(next(iter(rows.values())))}\n".encode()
    return header + b"".join(
        word.encode() + b" " + np.array(row, "<f4").tobytes() + end for word, row in rows.items()
    )


@pytest.fixture
def load(tmp_path):
    def make(content, name="vectors.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return StaticVectors(tmp_path / name)

    return make


def rows_of(model):
    words = model.vocabulary()
    return dict(zip(words, map(tuple, model.embed(words).tolist()), strict=True))


SAVED = {
    "GloVe": GLOVE,
    "word2vec text": "3 3\n" + GLOVE,
    "fastText's .vec": "3 3\n" + GLOVE.replace("\n", " \n"),
    "word2vec binary": binary(ROWS),
    "binary without line breaks": binary(ROWS, end=b""),
    "Windows": "\ufeff3 3\r\n" + GLOVE.replace("\n", "\r\n"),
    "CR": ("3 3\n" + GLOVE).replace("\n", "\r"),
    "tabs": GLOVE.replace(" ", "\t"),
    "loose spaces and lines": "\n " + GLOVE.replace(" ", "  ").replace("\n", "\n\n"),
    "decomposed accents": GLOVE.replace("é", "e\u0301"),
    "decimal commas": GLOVE.replace(".", ","),
    "title": "# My vectors, 2024\n\n" + GLOVE,
    "commas": COMMAS,
    "pandas": ",0,1,2\n" + COMMAS,
    "named columns": "word,x,y,z\n" + COMMAS,
    "numbered columns": "word\t1\t2\t3\n" + GLOVE.replace(" ", "\t"),
    "semicolons": GLOVE.replace(" ", ";").replace(".", ","),
    "quotes": "".join('"' + '"\t"'.join(line.split()) + '"\n' for line in GLOVE.splitlines()),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_format_gives_the_same_vectors(load, way):
    assert rows_of(load(SAVED[way])) == ROWS


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files_are_read_and_leave_nothing_behind(load, own_cache, suffix, packer):
    packed = packer.compress(binary(ROWS))
    with pytest.raises(LexprobeError, match="can't be unpacked"):
        load(packed[:-9], f"cut.bin.{suffix}")
    assert rows_of(load(packed, f"vectors.bin.{suffix}")) == ROWS
    assert not list(own_cache.iterdir())


def test_a_zip_file_must_hold_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr("50d.txt", GLOVE)
    assert rows_of(StaticVectors(tmp_path / "glove.zip")) == ROWS
    with zipfile.ZipFile(tmp_path / "glove.zip", "a") as archive:
        archive.writestr("100d.txt", GLOVE)
    with pytest.raises(LexprobeError, match="holds 2 files"):
        StaticVectors(tmp_path / "glove.zip")


@pytest.mark.parametrize("as_binary", [False, True])
@given(
    words=st.lists(st.text("abé字,;.#\"'-1", min_size=1, max_size=5), min_size=1, max_size=6, unique=True),
    dimensions=st.integers(2, 40),
    seed=st.integers(0, 99),
)
def test_what_gensim_saves_is_read_back(tmp_path_factory, as_binary, words, dimensions, seed):
    saved = pytest.importorskip("gensim.models").KeyedVectors(dimensions)
    saved.add_vectors(words, np.random.default_rng(seed).standard_normal((len(words), dimensions), "f"))
    path = tmp_path_factory.getbasetemp() / "gensim.w2v"
    saved.save_word2vec_format(str(path), binary=as_binary)
    model = StaticVectors(path)
    assert model.vocabulary() == words
    assert_array_equal(model.embed(words), saved.vectors)


@pytest.mark.parametrize(("buckets", "shortest"), [(50, 3), (50, 1), (0, 3)])
def test_fasttext_gives_gensims_vectors_also_for_unseen_words(tmp_path, monkeypatch, buckets, shortest):
    fasttext = pytest.importorskip("gensim.models.fasttext")
    sentences = [["robin", "bird", "café", "oak"]] * 5
    trained = fasttext.FastText(
        sentences,
        vector_size=8,
        min_count=1,
        bucket=buckets,
        min_n=shortest,
        max_n=5 if buckets else 0,
        workers=1,
    )
    path = tmp_path / "model.bin"
    fasttext.save_facebook_model(trained, str(path))
    monkeypatch.setitem(sys.modules, "gensim.models.fasttext", None)
    model = StaticVectors(path)
    assert model.vocabulary() == trained.wv.index_to_key
    assert_allclose(model.embed(sentences[0]), trained.wv[sentences[0]], atol=1e-6)
    unseen = ["robins", "cafés", "动物"]
    assert_allclose(model.embed(unseen), trained.wv[unseen] if buckets else np.zeros((3, 8)), atol=1e-6)
    cut = tmp_path / "cut.bin"
    for size in (30, 100, 250):
        cut.write_bytes(path.read_bytes()[:size])
        with pytest.raises(LexprobeError, match="cut short"):
            StaticVectors(cut)


def test_a_word_is_looked_up_as_written_before_its_case_is_folded(load):
    model = load("turkey 1 0\nTurkey 0 1\nParis 2 2\noak 3 3\n")
    assert model.embed(["turkey", "Turkey", "paris", "OAK"]).tolist() == [[1, 0], [0, 1], [2, 2], [3, 3]]


def test_a_phrase_has_its_own_vector_or_the_mean_of_its_known_words(load):
    model = load("ice 1 0\ncream 0 1\nice_cream 5 5\n")
    phrases = ["ice cream", "cream ice", "ice floe", "dodo egg", ""]
    assert model.embed(phrases).tolist() == [[5, 5], [0.5, 0.5], [1, 0], [0, 0], [0, 0]]
    assert model.embed([]).shape == (0, 2)


@pytest.mark.parametrize("form", ["glove", "text", "binary"])
def test_odd_words_load_whole(load, form):
    words = [
        "ice cream",
        ". . .",
        "nan",
        "null",
        "None",
        "NA",
        "no",
        "007",
        "\x01",
        "#",
        '"',
        "no\u00a0break",
    ]
    rows = {word: (number + 0.1, 0.7) for number, word in enumerate(words)}
    text = "".join(f"{word} {x} {y}\n" for word, (x, y) in rows.items())
    model = load({"glove": text, "text": f"{len(rows)} 2\n{text}", "binary": binary(rows)}[form])
    assert model.vocabulary() == words
    assert_allclose(model.embed(words), list(rows.values()), rtol=1e-6)


def test_rows_that_cannot_be_used_are_reported_with_their_lines(load, capsys):
    model = load(b"2 3\noak 1 0 0\nelm nan 1 0\noak 0 1 0\ncaf\xc3 1 1 0\nash 2 2 0\n")
    assert rows_of(model) == {"oak": (1, 0, 0), "elm": (0, 0, 0), "ash": (2, 2, 0)}
    notices = capsys.readouterr().err
    for notice in (
        "All 5 are read",
        "line 3: 'elm' has NaN",
        "line 4: 'oak' repeats line 2",
        "line 5: the word",
    ):
        assert notice in notices


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a vectors file"),
        ("term,answer\nrobin,bird\n", "not a vectors file"),
        (GLOVE + "oak 1.0 2.0\n", "line 4: this is not a word followed by 3 numbers"),
        (GLOVE + "oak 1.0 2.0 3.0 4.0\n", "line 4: this is not a word followed by 3 numbers"),
        (GLOVE + "oak 1.0 n/a 3.0\n", "line 4: this is not a word followed by 3 numbers"),
        (COMMAS + "oak,1.0,,3.0\n", "line 4: this is not a word followed by 3 numbers"),
        ("word,count,d0,d1\nrobin,3,0.5,1.5\noak,2,1.5,0.5\n", "'count' is neither the word nor"),
        ("word,count,0,1,2\nrobin,3,0.5,1.5,1\noak,2,1.5,0.5,1\n", "'count' is neither the word nor"),
        ("word\td0\td1\tidf\nrobin\t0.5\t1.5\t2.5\n", "'idf' is neither the word nor"),
        ("robin 120 0.5 1.5\noak 45 1.5 0.5\n", "starts with 120 is neither the word nor"),
        (",word,d0,d1\n0,robin,0.5,1.5\n1,oak,1.5,0.5\n", "numbers the rows.*index=False"),
        ("0 robin 0.5 1.5\n1 oak 1.5 0.5\n", "numbers the rows"),
        ("word,pos,d0,d1\nrobin,N,0.5,1.5\n", "line 2: this is not a word followed by 2 numbers"),
        ("0.5,1.5,2.5\n1.5,0.5,2.5\n", "numbers but no words"),
        ("4 3\n" + GLOVE, "promises 4 words, but there are 3"),
        (binary(ROWS, count=4), "promises 4 words, but there are 3"),
        (binary(ROWS)[:-5], "row 3: .* cut short"),
        (GLOVE.encode("utf-16"), "neither UTF-8 text nor"),
        (pickle.dumps(ROWS), "is a pickle"),
        ("99999999999 300\n", "limits are 50,000,000 words"),
        ("1 99999999\n", "65,536 dimensions"),
        (struct.pack("<14id3i2q", 793712314, 12, 300, *[0] * 12, 2**31 - 1, 0, 0, 0, -1), "limits are"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(load, content, message):
    with pytest.raises(LexprobeError, match=message):
        rows_of(load(content))


@pytest.mark.parametrize("last", ["Total 4.5 3.75 1.125", "total 4.5 3.75 1.13", "Average 1.5 1.25 0.375"])
def test_a_last_row_of_sums_is_no_word(load, capsys, last):
    assert rows_of(load(GLOVE + last)) == ROWS
    assert "line 4: this row is a total" in capsys.readouterr().err


def test_total_with_a_vector_of_its_own_is_a_word(load):
    assert rows_of(load(GLOVE + "total 1.0 1.0 1.0"))["total"] == (1, 1, 1)


def test_case_is_folded_as_the_language_does(load):
    model = load("istanbul 1 0\nılık 0 1\nilik 2 2\nİzmir 3 3\n")
    assert model.embed(["İstanbul", "ILIK", "izmir"], "tr").tolist() == [[1, 0], [0, 1], [3, 3]]
    assert model.spell(["ILIK", "Dodo"]) == ["ilik", "Dodo"]


def test_compressed_files_need_no_cache_folder(load, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LEXPROBE_CACHE", str(tmp_path / "file" / "cache"))
    assert rows_of(load(gzip.compress(GLOVE.encode()), "vectors.txt.gz")) == ROWS


def test_memory_holds_the_words_and_not_their_vectors(load):
    content = binary({f"word{number}": np.full(1000, 0.3) for number in range(3000)})
    tracemalloc.start()
    load(content).embed(["word7"])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(content) / 10


def test_the_model_can_be_sent_to_another_process(load):
    assert rows_of(pickle.loads(pickle.dumps(load(GLOVE)))) == ROWS
