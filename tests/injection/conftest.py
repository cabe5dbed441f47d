from contextlib import contextmanager

import pytest
from lexprobe.injection import retrofit, sentences, training


@pytest.fixture(autouse=True)
def little_text(monkeypatch):
    """A tiny model spells most words letter by letter, so real sentences would be long for it."""
    words = ["robin", "bird", "oak", "tree", "cat", "dog", "guitar", "tool", "fish", "animal"]
    texts = [f"the {a} is {how} {b}." for a in words for b in words for how in ("my", "so", "of the")]
    monkeypatch.setattr(sentences, "wordnet_list", lambda _: list(texts))
    monkeypatch.setattr(retrofit, "FEWEST_WORDS", 24)


@pytest.fixture
def stopped_at(monkeypatch):
    """Within it, training saves a checkpoint after each step and must be interrupted at the given one."""
    schedule = training._schedule

    @contextmanager
    def stopping(last):
        def interrupting(step, steps):
            if step == last:
                raise KeyboardInterrupt
            return schedule(step, steps)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(training, "CHECKPOINT_SECONDS", 0)
            patch.setattr(training, "_schedule", interrupting)
            yield

    return stopping
