"""What a model says for and against each possible hypernym of a term."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from math import exp, log, log1p, sqrt
from typing import NamedTuple

from lexprobe.methods.discover.prompts import View, prompts_for
from lexprobe.methods.discover.wording import head, is_name, lemma, worded
from lexprobe.methods.whole_words import word_scores
from lexprobe.protocols import Model, Questions

Masses = dict[str, float]
"""A number per lemma; one that is absent has 0."""

EXACT_UP_TO = 500
_ENTRIES = 150
_MEMBERS = 400
_NOISE = 1e-3
"""Probabilities well below this are no evidence, so one prompt can't veto an answer."""
_FOLLOWED_UP = 6
_CHECKED = 16
_POOL = 60
_RESCORED_WORDS, _RESCORED_LABELS = 4, 12
_LEAST_OVERLAP, _USUAL_OVERLAP = 0.02, 0.05


class Evidence(NamedTuple):
    """Logarithms, which discover adds up by weight."""

    direct: float
    """How likely the prompts make it."""
    inherited: float
    """How likely it is as a hypernym of the term's best answers."""
    sibling: float
    """How likely it is as another thing of the term's kind, which speaks against it."""
    share: float
    """A phrase has its head word's evidence. This is its part of the probability of all with that head."""
    overlap: float = log(_LEAST_OVERLAP + _USUAL_OVERLAP)
    """How far its members are the term's siblings."""
    member: float = 0
    """How likely the term is as one of its members."""


class Inquiry:
    """The questions put to one model on one task."""

    def __init__(self, model: Model, questions: Questions) -> None:
        self._model, self._language = model, questions.language
        self._prompts = prompts_for(questions.language, causal=model.kind == "causal-lm")
        self._candidates = questions.candidates or ()
        self._pool = max(_POOL, questions.depth)
        self.few = 0 < len(self._candidates) <= EXACT_UP_TO
        """The candidates are labels, each of which is weighed, and not a vocabulary to search."""
        self._labels = {word.casefold() for word in self._candidates} if self.few else set()
        # Of spellings that differ in case, the one in lower case sorts last and is kept.
        self._spellings = {word.casefold(): word for word in self._candidates}
        if 2 * sum(word.endswith("s") for word in self._spellings) > len(self._spellings):
            self._spellings |= {self._lemma(word): word for word in self._candidates}

    def gather(self, terms: Sequence[str]) -> list[dict[str, Evidence]]:
        """Per term, the evidence on each answer that is worth weighing."""
        views = [self._prompts.name if is_name(term) else self._prompts.concept for term in terms]
        said, forms = self._ask(list(zip(terms, views, strict=True)))
        direct = [_agreed(own) for own in said]
        inherited = self._inherited(direct, forms)
        siblings = [own for [own] in self._ask([(term, [self._prompts.siblings]) for term in terms])[0]]
        longer = self._longer([worded(own[0][0], term) for term, own in zip(terms, views, strict=True)])
        found = []
        for at, term in enumerate(terms):
            answers = self._answers(direct[at], inherited[at], forms[at])
            pool = self._pooled(answers, longer[at], said[at][0], direct[at], inherited[at], siblings[at])
            found.append({word: each for word, each in pool.items() if not self._same(word, term)})
        return self._with_members(terms, found, siblings)

    def _ask(
        self, asked: Sequence[tuple[str, Sequence[View]]], top_k: int = _ENTRIES
    ) -> tuple[list[list[Masses]], list[dict[str, str]]]:
        """Per word, each view's probabilities without the word itself; and a form to show for each lemma."""
        prompts = [worded(template, word) for word, views in asked for view in views for template in view]
        rankings = iter(self._model.fill_mask(prompts, top_k))
        all_masses, all_forms = [], []
        for word, views in asked:
            by_view: list[Masses] = [defaultdict(float) for _ in views]
            forms: dict[str, str] = {}
            for masses, view in zip(by_view, views, strict=True):
                for entry, log_probability in (each for _ in view for each in next(rankings)):
                    if (len(entry) > 2 and entry.isalpha()) or entry.casefold() in self._labels:
                        key = lemma(entry, self._language)
                        masses[key] += exp(log_probability) / len(view)
                        if forms.get(key) != key:
                            forms[key] = entry.casefold()
                masses.pop(self._lemma(word), None)
            all_masses.append(by_view)
            all_forms.append(forms)
        return all_masses, all_forms

    def _inherited(self, direct: Sequence[Masses], forms: Sequence[dict[str, str]]) -> list[Masses]:
        """The best answers' own hypernyms. Many terms share an answer, and so its prompts."""
        best = [
            {own_forms[key]: exp(own[key]) for key in _best(own, _FOLLOWED_UP)}
            for own, own_forms in zip(direct, forms, strict=True)
        ]
        words = sorted({word for own in best for word in own})
        said, their_forms = self._ask([(word, self._prompts.above) for word in words])
        above = dict(zip(words, zip(said, their_forms, strict=True), strict=True))
        inherited = []
        for own, own_forms in zip(best, forms, strict=True):
            mixed: list[Masses] = [defaultdict(float) for _ in self._prompts.above]
            total = sum(own.values())
            for word, weight in own.items():
                by_view, further = above[word]
                own_forms |= {key: form for key, form in further.items() if own_forms.get(key) != key}
                for sums, masses in zip(mixed, by_view, strict=True):
                    for key, probability in masses.items():
                        sums[key] += probability * weight / total
            inherited.append(_agreed(mixed))
        return inherited

    def _longer(self, prompts: Sequence[str]) -> list[dict[str, float]]:
        """Log-probabilities of the candidates that are no single entry; those of the best are exact."""
        model, count = self._model, len(self._candidates) if self.few else _POOL
        if not self._candidates or not model.abilities >= {"shortlist_words", "score_words"}:
            return [{} for _ in prompts]
        estimates = model.shortlist_words(prompts, self._candidates, count)
        rescored = _RESCORED_LABELS if self.few else _RESCORED_WORDS
        exact = word_scores(model, prompts, [[word for word, _ in own[:rescored]] for own in estimates])
        return [dict(rough) | fine for rough, fine in zip(estimates, exact, strict=True)]

    def _answers(self, direct: Masses, inherited: Masses, forms: Mapping[str, str]) -> Sequence[str]:
        if self.few:
            return self._candidates
        promise = {
            key: direct.get(key, 0) + inherited.get(key, 0) for key in direct.keys() | inherited.keys()
        }
        words = [forms[key] for key in _best(promise, len(promise))]
        if self._candidates:
            words = [self._spellings[word] for word in words if word in self._spellings]
        return words[: self._pool]

    def _pooled(
        self,
        answers: Sequence[str],
        longer: Mapping[str, float],
        first_view: Masses,
        direct: Masses,
        inherited: Masses,
        siblings: Masses,
    ) -> dict[str, Evidence]:
        heads = {word: head(word, self._language) for word in (*answers, *longer)}
        own = {word: exp(log_probability) + 1e-12 for word, log_probability in longer.items()}
        # In a vocabulary a phrase competes with its bare head, even with one that is no candidate.
        bare = {key for word, key in heads.items() if not self.few or word not in longer}
        totals = defaultdict(float, {key: first_view.get(key, 0) + _NOISE for key in bare})
        for word, probability in own.items():
            totals[heads[word]] += probability
        pool = {}
        for word, key in heads.items():
            phrase = " " in word
            pool[word] = Evidence(
                direct=max(direct.get(key, 0), _strength(own.get(word, 0))),
                inherited=inherited.get(key, 0),
                sibling=0 if phrase else _strength(siblings.get(key, 0)),
                share=log(own[word] / totals[key]) if phrase and word in own else 0,
            )
        return pool

    def _with_members(
        self, terms: Sequence[str], pools: list[dict[str, Evidence]], siblings: Sequence[Masses]
    ) -> list[dict[str, Evidence]]:
        """Ask the other way round: what does each promising answer cover? Terms share these prompts too."""
        checked = [
            _best({w: e.direct + e.share for w, e in pool.items()}, len(pool) if self.few else _CHECKED)
            for pool in pools
        ]
        words = sorted({word for own in checked for word in own})
        said, _ = self._ask([(word, [self._prompts.members]) for word in words], _MEMBERS)
        roots = {
            word: {key: sqrt(p) for key, p in own.items()} for word, [own] in zip(words, said, strict=True)
        }
        for term, pool, own, masses in zip(terms, pools, checked, siblings, strict=True):
            likeliest = [(key, sqrt(masses[key])) for key in _best(masses, 100)]
            for word in own:
                members = roots[word]
                overlap = sum(root * members.get(key, 0) for key, root in likeliest)
                member = members.get(head(term, self._language), 0) ** 2
                pool[word] = pool[word]._replace(
                    overlap=log(_LEAST_OVERLAP + overlap), member=_strength(member)
                )
        return pools

    def _lemma(self, word: str) -> str:
        return lemma(word, self._language)

    def _same(self, word: str, term: str) -> bool:
        return self._lemma(word) == self._lemma(term)


def _strength(probability: float) -> float:
    return log1p(probability / _NOISE)


def _agreed(views: Sequence[Masses]) -> Masses:
    """The views' geometric mean, which favours what all of them find likely."""
    strengths: Masses = defaultdict(float)
    for masses in views:
        for key, probability in masses.items():
            strengths[key] += _strength(probability) / len(views)
    return strengths


def _best(scores: Mapping[str, float], count: int) -> list[str]:
    """Ties break by spelling."""
    keys: Iterable[str] = sorted(scores)
    return nlargest(count, keys, key=scores.__getitem__)
