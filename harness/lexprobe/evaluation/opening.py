"""A submission with its model, ready to be scored."""

import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from shutil import rmtree
from typing import Any

from lexprobe.cache.store import Cache
from lexprobe.cluster.connecting import open_cluster
from lexprobe.errors import LexprobeError
from lexprobe.evaluation.layers import best_layer
from lexprobe.evaluation.recipes import rebuilt
from lexprobe.files import digest
from lexprobe.models.backend import Backend, BackendMaker, LocalBackend
from lexprobe.models.cached import CachedModel
from lexprobe.models.loaded import Loader
from lexprobe.models.loading import deferred, load, locate
from lexprobe.models.plugin import PlugIn
from lexprobe.models.spec import ModelSpec
from lexprobe.options import Options
from lexprobe.records import FLOORS, SubmissionConfig
from lexprobe.submissions.submission import Submission, safe_name

OUTPUTS_VERSION = 1
"""Raised by hand when a model's outputs change, which empties the cache."""


_ORIGINS: weakref.WeakKeyDictionary[CachedModel, tuple[Submission, Options]] = weakref.WeakKeyDictionary()
"""What each model was loaded from, so that scoring it keeps its track, training pairs and cache setting."""


def local_backend(spec: ModelSpec, loader: Loader) -> Backend:
    return LocalBackend(spec, lambda _, load=deferred(spec, loader): load())


@contextmanager
def backends(options: Options) -> Iterator[BackendMaker]:
    if options.clustered:
        with open_cluster(options) as cluster:
            yield cluster.backend
    else:
        yield local_backend


@dataclass(frozen=True)
class Contender:
    entry: Submission
    """With its revision filled in."""
    model: CachedModel
    results: Cache
    options: Options

    @classmethod
    def of(cls, entry: Submission, options: Options, backend: BackendMaker = local_backend) -> "Contender":
        entry, spec = located(entry, options)
        return cls.served(entry, spec, backend(spec, load), options)

    @classmethod
    def of_object(cls, model: Any, options: Options, backend: BackendMaker, **reading: Any) -> "Contender":
        """A model that the caller has in memory."""
        if isinstance(model, CachedModel):
            return cls._of_loaded(model, options, reading)
        name = safe_name(str(getattr(model, "name", None) or type(model).__name__))
        if parts := _savable_parts(model):
            scratch = tempfile.mkdtemp()
            folder = str(Path(scratch, name))
            for part in parts:
                part.save_pretrained(folder)
            contender = cls.of(
                Submission(name, SubmissionConfig(model=folder)).changed(**reading), options, backend
            )
            weakref.finalize(contender.model, rmtree, scratch, ignore_errors=True)
            return contender
        key = getattr(model, "cache_key", None)
        spec = ModelSpec("code", name, None if key is None else digest(type(model).__qualname__, str(key)))
        entry = Submission(name, SubmissionConfig(model=name, revision=spec.revision)).changed(**reading)
        return cls.served(entry, spec, backend(spec, lambda _spec: PlugIn(model)), options)

    @classmethod
    def _of_loaded(cls, model: CachedModel, options: Options, reading: dict[str, Any]) -> "Contender":
        entry, loaded_with = _ORIGINS[model]
        held = {"layer": entry.config.layer, "pooling": model.spec.pooling, "prefix": model.spec.prefix}
        differing = [key for key, value in held.items() if reading.get(key) not in (None, value)]
        if model.spec.origin in ("hub", "folder") and options.precision not in (
            "float32",
            model.info.precision,
        ):
            differing.append("precision")
        if differing:
            raise LexprobeError(f"{model.name} is loaded already. Give {differing[0]} to load_model.")
        options = replace(options, cache=options.cache and loaded_with.cache)
        return cls.served(entry.changed(vectors=reading.get("vectors")), model.spec, model.backend, options)

    @classmethod
    def floors(cls, options: Options) -> "Contender":
        return cls.of(Submission(FLOORS, SubmissionConfig(model="none")), Options(cache=options.cache))

    @classmethod
    def served(cls, entry: Submission, spec: ModelSpec, backend: Backend, options: Options) -> "Contender":
        def cache(part: str) -> Cache:
            if not (options.cache and spec.revision):
                return Cache(None)
            label = safe_name(Path(spec.source).name) if spec.origin == "hub" else spec.origin
            return Cache.of(label, digest(OUTPUTS_VERSION, spec.revision, spec.options.precision), part)

        submission = entry.config
        layer = best_layer if submission.layer is None else submission.layer
        model = CachedModel(entry.name, spec, backend, cache("outputs"), layer)
        info = model.info
        if info.layers is None:
            settable = ["layer", "pooling"] + (["prefix"] if spec.origin in ("vectors", "code") else [])
            if given := [key for key in settable if getattr(submission, key) is not None]:
                raise LexprobeError(f"{entry.name} is not a transformer, so it takes no {given[0]}.")
        elif (submission.layer or 0) > info.layers:
            raise LexprobeError(
                f"{entry.name} has no layer {submission.layer}. Choose from 0 to {info.layers}."
            )
        _ORIGINS[model] = entry, options
        return cls(entry, model, cache("results"), options)


def located(entry: Submission, options: Options) -> tuple[Submission, ModelSpec]:
    """The entry with its revision, and the model that it stands for. A recipe is rebuilt here."""
    submission = entry.config
    spec = locate(submission.model, entry.folder, submission.revision)
    if spec.origin == "code" and not options.trust_code:
        raise LexprobeError(f"{submission.model} is Python code. If you trust it, add --trust-code.")
    entry = entry.changed(revision=spec.revision)
    if submission.inject:
        spec = rebuilt(entry, spec, options)
    # A layer is a transformer's, so naming one sets a sentence encoder's own pooling aside.
    pooling = submission.pooling or (None if submission.layer is None else "word")
    spec = replace(
        spec,
        pooling=pooling,
        prefix=submission.prefix,
        options=options,
    )
    return entry, spec


def _savable_parts(model: Any) -> list[Any]:
    """What to save so that a library's object is scored as its checkpoint would be, and is left as it was."""
    if isinstance(model, tuple):
        return list(model)
    if hasattr(model, "embed") or hasattr(model, "fill_mask") or not hasattr(model, "save_pretrained"):
        return []
    if hasattr(model, "tokenizer"):  # A pipeline or a SentenceTransformer saves its tokenizer too.
        return [model]
    raise LexprobeError(f"a {type(model).__name__} needs its tokenizer. Pass (model, tokenizer).")
