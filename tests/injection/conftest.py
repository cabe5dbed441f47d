import pytest
from lexprobe.injection import retrofit, sentences


@pytest.fixture(autouse=True)
def little_text(monkeypatch):
    """A tiny model spells most words letter by letter, so real sentences would be long for it."""
    words = ["robin", "bird", "oak", "tree", "cat", "dog", "guitar", "tool", "fish", "animal"]
    texts = [f"the {a} is {how} {b}." for a in words for b in words for how in ("my", "so", "of the")]
    monkeypatch.setattr(sentences, "wordnet_list", lambda _: list(texts))
    monkeypatch.setattr(retrofit, "FEWEST_WORDS", 24)
