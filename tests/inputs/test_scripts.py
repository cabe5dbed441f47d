"""Case, letters and word boundaries outside English."""

import pytest
from lexprobe.words import capitalise, fold, is_capitalised, is_word, title, tokenise


@pytest.mark.parametrize("word", ["cre\u0300me", "हिन्दी", "น้ำ", "தமிழ்", "مَدْرَسَة", "动物", "Ελλάς"])
def test_marks_belong_to_their_word(word):
    assert is_word(word)
    assert tokenise(f"{word}, {word}.") == [word, ",", word, "."]


def test_case_follows_the_language():
    assert (fold("ILIK", "tr"), fold("İz", "tr"), fold("ILIK")) == ("ılık", "iz", "ilik")
    assert (fold("STRASSE"), fold("ΟΔΟΣ")) == (fold("Straße"), fold("οδος"))
    assert (capitalise("iz", "tr"), capitalise("ძაღლი"), title("NEW YORK")) == ("İz", "ძაღლი", "New York")
    assert [is_capitalised(word) for word in ("ǅep", "Я", "动物", "")] == [True, True, False, False]
