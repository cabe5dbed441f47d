"""The steps of an extraction, each on its own. `options` are those of `load_model`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from lexprobe.api.evaluate import load_model
from lexprobe.api.extract import masked_model
from lexprobe.api.settings import settings
from lexprobe.extraction import lexicon
from lexprobe.extraction.accuracy import Accuracy, Stage
from lexprobe.extraction.averaged import averaged, find_contexts
from lexprobe.extraction.compounds import corpus_compounds, read_compounds, write_compounds
from lexprobe.extraction.contextual import PROMPTS, Masking
from lexprobe.extraction.corpus import CorpusLike, as_corpus
from lexprobe.extraction.lexicon import Words, noun_list
from lexprobe.extraction.outputs import output_file
from lexprobe.extraction.pairs import with_themselves
from lexprobe.extraction.prompt_study import study_prompts
from lexprobe.extraction.word_vectors import VectorTraining, train_vectors, write_vectors
from lexprobe.inputs.relations import read_relations, write_relations
from lexprobe.options import OptionKeywords


def extract_vectors(corpus: CorpusLike, out: str | Path, **training: object) -> None:
    """Train static vectors on a corpus. `training` has fields of `VectorTraining`."""
    corpus = as_corpus(corpus)
    with output_file(out, corpus.sources) as draft:
        train_vectors(corpus, draft, settings(VectorTraining, training))


def extract_averaged(
    model: object,
    corpus: CorpusLike,
    out: str | Path,
    *,
    layer: int,
    contexts: int = 5,
    window: int = 3,
    words: Words | None = None,
    **options: Unpack[OptionKeywords],
) -> None:
    """Write a transformer's vectors for words, averaged over their contexts in a corpus."""
    corpus = as_corpus(corpus)
    with output_file(out, [model, *corpus.sources, words]) as draft:
        wanted, transformer = noun_list(words), load_model(model, layer=layer, **options)
        found = find_contexts(corpus.paragraphs(), wanted, contexts, window)
        write_vectors(draft, list(found), averaged(transformer, found, layer))


def extract_nouns(corpus: CorpusLike, out: str | Path, *, count: int = 20_000) -> None:
    """List a corpus's commonest WordNet nouns."""
    corpus = as_corpus(corpus)
    with output_file(out, corpus.sources) as draft:
        nouns = lexicon.corpus_nouns(corpus.paragraphs(), count)
        draft.write_text("".join(f"{noun}\n" for noun in nouns), encoding="utf-8")


def extract_compounds(
    corpus: CorpusLike, out: str | Path, *, nouns: Words | None = None, adjectives: Words | None = None
) -> None:
    """List a corpus's nominal compounds by phrase score."""
    corpus = as_corpus(corpus)
    with output_file(out, [*corpus.sources, nouns, adjectives]) as draft:
        write_compounds(draft, corpus_compounds(corpus, noun_list(nouns), adjectives))


def compare_prompts(
    model: object,
    compounds: str | Path,
    prompts: Sequence[str] | None = None,
    *,
    sample: int = 2000,
    whole_words: bool = False,
    nouns: Words | None = None,
    split: str | None = None,
    **options: Unpack[OptionKeywords],
) -> list[Stage]:
    """The accuracy of the first substitute: by prompt, by masked noun and by the compound's form."""
    maskings = [
        settings(Masking, {"prompt": name, "whole_words": whole_words}) for name in prompts or PROMPTS
    ]
    accuracy, found = Accuracy(split), read_compounds(Path(compounds))
    steps = study_prompts(masked_model(model, options), found, noun_list(nouns), maskings, sample)
    return accuracy.stages(steps)


def extract_synonyms(out: str | Path, *, nouns: Words | None = None) -> None:
    """Write WordNet's synonyms. People made them, so a model injected with them is supervised."""
    with output_file(out, [nouns]) as draft:
        write_relations(draft, lexicon.synonyms(noun_list(nouns)))


def extract_control(relations: str | Path, out: str | Path) -> None:
    """Pair each word of a table with itself, to see what training does without any relation."""
    with output_file(out, [relations]) as draft:
        write_relations(draft, with_themselves(read_relations(Path(relations))))
