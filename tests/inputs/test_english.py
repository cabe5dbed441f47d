import os

from lexprobe import english


def test_articles_and_plurals_leave_the_environment_as_it_was(monkeypatch):
    monkeypatch.delenv("TYPEGUARD_DISABLE", raising=False)
    english._inflector.cache_clear()
    assert [english.plural(noun) for noun in ("mouse", "mice", "box")] == ["mice", "mice", "boxes"]
    assert [english.article(noun) for noun in ("hour", "unicorn")] == ["an", "a"]
    assert "TYPEGUARD_DISABLE" not in os.environ
