"""`lexprobe.extract` and `lexprobe.inject`: from models' names to pairs, and to new weights."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, TypeVar

from pydantic import ValidationError

from lexprobe.api.evaluate import load_model
from lexprobe.errors import LexprobeError, invalid, unknown
from lexprobe.evaluation.opening import locate_model
from lexprobe.extraction import lexicon
from lexprobe.extraction.accuracy import Accuracy, Extraction
from lexprobe.extraction.compounds import Compound, find_compounds, read_compounds
from lexprobe.extraction.corpus import Corpus
from lexprobe.extraction.fusion import Masking, contextual_neighbours, fusion_steps
from lexprobe.extraction.joined import joined_steps
from lexprobe.extraction.pairs import Neighbours, check_output, static_neighbours
from lexprobe.extraction.word_vectors import VectorTraining, train_vectors
from lexprobe.injection import injecting as lexfit
from lexprobe.inputs.relations import write_relations
from lexprobe.inputs.word_lists import read_words
from lexprobe.models.cached import CachedModel
from lexprobe.options import Options
from lexprobe.records import Recipe, Record
from lexprobe.submissions.submission import Submission

R = TypeVar("R", bound=Record)
Words = str | Path | Sequence[str]
"""A list of words, or a file with one to a line."""

METHODS = ("fusion", "joined")
STATIC_K, CONTEXTUAL_K, JOINED_K = 3, 10, 12
"""Few substitutes are reciprocal, so they need longer lists than static neighbours do."""


def extract(
    out: str | Path | None = None,
    *,
    model: Any = None,
    vectors: Any = (),
    corpus: Corpus | str | Path | Sequence[str | Path] | None = None,
    compounds: str | Path | None = None,
    method: Literal["fusion", "joined"] = "fusion",
    k: int | None = None,
    nouns: Words | None = None,
    adjectives: Words | None = None,
    weights: Sequence[float] = (),
    masking: Mapping[str, Any] | None = None,
    split: str | None = None,
    **options: Any,
) -> Extraction:
    """Find related nouns without any manual relation, and write them to `out`.

    `model` fills masks and `vectors` is one model that embeds, or several; each is what `evaluate` takes.
    `masking` has fields of `Masking`, and `options` of `Options`. docs/injection.md explains the methods.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if k is not None and k < 1:
        raise LexprobeError(f"k must be at least 1, not {k}.")
    sources = list(vectors) if isinstance(vectors, list) or vectors == () else [vectors]
    if corpus is not None and not isinstance(corpus, Corpus):
        corpus = Corpus([corpus] if isinstance(corpus, str | Path) else corpus)
    if not (sources or corpus or model is not None):
        raise LexprobeError("there is nothing to extract from. Give --corpus, --vectors or --model.")
    if weights and (method != "joined" or len(weights) != len(sources) or not min(weights) > 0):
        raise LexprobeError("--weight goes with --method joined: give one above 0 for each --vectors.")
    if compounds and (model is None or method == "joined"):
        raise LexprobeError("--compounds is for the contextual step. Give --model, and --method fusion.")
    if method == "fusion" and model is not None and not (corpus or compounds):
        raise LexprobeError(
            "--model needs compounds to mask. Give --corpus or --compounds, or --method joined."
        )
    how = settings(Masking, masking or {})
    if out:
        check_output(Path(out), [*sources, *(corpus.sources if corpus else ()), compounds, nouns, adjectives])
    accuracy, words = Accuracy(split), noun_list(nouns)
    asked = None if model is None else masked_model(model, options)
    spaces = [served(source, options) for source in sources]
    found: list[Compound] = []
    if compounds:
        found = read_compounds(Path(compounds))
    elif corpus and asked and method == "fusion":
        found = compounds_of(corpus, words, adjectives)

    with TemporaryDirectory() as scratch:
        if corpus and not spaces:
            train_vectors(corpus, trained := Path(scratch, "skip-gram.bin"), VectorTraining())
            spaces = [load_model(trained, cache=False)]
        if method == "joined":
            steps = joined_steps(
                asked, list(zip(spaces, weights or [1] * len(spaces), strict=True)), words, k or JOINED_K
            )
        else:
            names = ["static"] if len(spaces) == 1 else [f"static {n}" for n in range(1, len(spaces) + 1)]
            neighbours: dict[str, Neighbours] = {
                name: static_neighbours(space, words, k or STATIC_K)
                for name, space in zip(names, spaces, strict=True)
            }
            if asked:
                neighbours["contextual"] = contextual_neighbours(asked, found, words, how, k or CONTEXTUAL_K)
            steps = fusion_steps(neighbours)
    *_, relations = steps.values()
    if not relations:
        raise LexprobeError("no pairs were found. Check that the corpus and the models have the --nouns.")
    if out:
        write_relations(Path(out), relations)
    return Extraction(relations, accuracy.stages(steps))


def inject(
    model: str | Path,
    relations: str | Path,
    out: str | Path,
    *,
    revision: str | None = None,
    device: str | None = None,
    columns: Sequence[str] | None = None,
    **recipe: Any,
) -> Path:
    """Train a Hub model, a checkpoint folder or a submission on a table of pairs, into the folder `out`.

    `recipe` has fields of `Recipe`, such as epochs and seed. A stopped run resumes when called again.
    """
    how = settings(Recipe, {**recipe, "relations": str(relations)})
    options = Options(device=device)
    _, base = locate_model(
        Submission.find(model, options.submissions).changed(revision=revision), options, ExitStack()
    )
    lexfit.inject(
        base.source, Path(relations), Path(out), how, revision=base.revision, device=device, columns=columns
    )
    return Path(out)


def served(model: Any, options: Mapping[str, Any]) -> CachedModel:
    if isinstance(model, str | Path):
        return load_model(model, **options)
    return load_model(model, **options)


def masked_model(model: Any, options: Mapping[str, Any]) -> CachedModel:
    found = served(model, options)
    if found.kind != "masked-lm":
        raise LexprobeError(
            f"{found.name} is no masked LM, so it gives no substitutes. Give it as --vectors."
        )
    return found


def noun_list(nouns: Words | None) -> Sequence[str]:
    return lexicon.common_nouns() if nouns is None else _listed(nouns)


def compounds_of(corpus: Corpus, nouns: Sequence[str], adjectives: Words | None) -> list[Compound]:
    modifiers = lexicon.adjectives() if adjectives is None else _listed(adjectives)
    found = find_compounds(corpus.paragraphs(), nouns, modifiers)
    if not found:
        raise LexprobeError("no compound of the nouns occurs three times in the corpus. Add text or --nouns.")
    return found


def settings(record: type[R], fields: Mapping[str, Any]) -> R:
    """A record from those of `fields` that are not None."""
    if strangers := fields.keys() - record.model_fields.keys():
        raise unknown("setting", min(strangers), record.model_fields)
    try:
        return record.model_validate({key: value for key, value in fields.items() if value is not None})
    except ValidationError as error:
        raise invalid(error) from None


def _listed(words: Words) -> list[str]:
    return sorted(set(read_words(Path(words)) if isinstance(words, str | Path) else words))
