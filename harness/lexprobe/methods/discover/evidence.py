"""What a model says for and against each possible hypernym of a term."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from math import exp, log, log1p, sqrt
from typing import NamedTuple

from lexprobe import english
from lexprobe.methods.discover.lemmas import head, lemma
from lexprobe.methods.discover.prompts import Variants, prompt_about, prompts_for
from lexprobe.protocols import Model, Questions, best_first
from lexprobe.words import fold, is_word

ByLemma = dict[str, float]
"""A lemma that is absent has 0."""

MOST_LABELS = 500
"""Up to this many candidates are labels, each of which is weighed. More are a word list to search."""

_ENTRIES, _MEMBERS, _SIBLINGS = 150, 400, 100
"""How many of a prompt's answers are read."""
_NOISE = 2.5e-3
"""Probabilities well below this are no evidence, so one prompt can't veto an answer."""
_FOLLOWED_UP = 4
"""How many of a term's best answers are asked for their own hypernyms."""
_CHECKED = 12
"""How many are asked for their members."""
_WEIGHED = 60
_LEAST_OVERLAP, _USUAL_OVERLAP = 0.02, 0.05


class Evidence(NamedTuple):
    """Logarithms, which discover adds up by weight."""

    direct: float
    """How likely the prompts make it."""
    inherited: float
    """How likely it is as a hypernym of the term's best answers."""
    share: float
    """A phrase has its head word's evidence. This is its part of the probability of all with that head."""
    length: float
    """Its letters. Prompts favour short, common words over the specific ones that a word list offers."""
    sibling: float = 0
    """How likely it is as another thing of the term's kind, which speaks against it."""
    overlap: float = log(_LEAST_OVERLAP + _USUAL_OVERLAP)
    """How far its members are the term's siblings."""
    member: float = 0
    """How likely the term is as one of its members."""


@dataclass(frozen=True)
class _Answers:
    """What some prompts about one word gave, without the word itself."""

    probabilities: list[ByLemma]
    """One for each prompt."""
    spellings: dict[str, str]
    """By lemma, a form that the model gave: the singular, if it gave that."""


class EvidenceCollector:
    """Puts the prompts to one model, for the terms of one task."""

    def __init__(self, model: Model, questions: Questions) -> None:
        self._model, self._language = model, questions.language
        self._candidates = questions.candidates or ()
        self._weighed = max(_WEIGHED, questions.depth)
        self.has_labels = 0 < len(self._candidates) <= MOST_LABELS
        self.has_word_list = len(self._candidates) > MOST_LABELS
        self._prompts = prompts_for(
            self._language, causal=model.kind == "causal-lm", any_ancestor=self.has_word_list
        )
        # Of spellings that differ in case, the one in lower case sorts last and is kept.
        self._by_folded = {fold(word, self._language): word for word in self._candidates}
        # A run meets each of a model's entries thousands of times.
        self._read_entry = cache(self._lemma_and_spelling)
        self._as_candidate = cache(self._find_candidate)

    def collect(self, terms: Sequence[str]) -> list[dict[str, Evidence]]:
        """Per term, the evidence on each answer that is worth weighing."""
        direct = self._ask([(term, self._prompts.about(term)) for term in terms])
        inherited = self._inherited(direct)
        found = list(map(self._evidence, terms, direct, inherited, self._longer_candidates(terms)))
        if self._prompts.siblings:
            self._add_siblings_and_members(terms, found)
        return found

    def _ask(self, asked: Sequence[tuple[str, Sequence[Variants]]], top_k: int = _ENTRIES) -> list[_Answers]:
        texts = [prompt_about(each, word) for word, prompts in asked for group in prompts for each in group]
        rankings = iter(self._model.fill_mask(texts, top_k))
        all_answers = []
        for word, prompts in asked:
            answers = _Answers([defaultdict(float) for _ in prompts], {})
            for probabilities, variants in zip(answers.probabilities, prompts, strict=True):
                for entry, log_probability in (each for _ in variants for each in next(rankings)):
                    if read := self._read_entry(entry):
                        key, spelling = read
                        probabilities[key] += exp(log_probability) / len(variants)
                        if answers.spellings.get(key) != key:
                            answers.spellings[key] = spelling
                probabilities.pop(lemma(word, self._language), None)
            all_answers.append(answers)
        return all_answers

    def _lemma_and_spelling(self, entry: str) -> tuple[str, str] | None:
        """None for punctuation, pieces and very short words, unless they are labels."""
        spelling = fold(entry, self._language)
        if (len(entry) > 2 and is_word(entry)) or (self.has_labels and spelling in self._by_folded):
            return lemma(entry, self._language), spelling
        return None

    def _inherited(self, direct: Sequence[_Answers]) -> list[_Answers]:
        """The hypernyms of each term's best answers. Many terms share an answer, and so its prompts."""
        followed = []
        for answers in direct:
            best = best_first(_agreed(answers).items(), _FOLLOWED_UP)
            followed.append({answers.spellings[key]: exp(strength) for key, strength in best})
        words = sorted({word for weights in followed for word in weights})
        above = dict(zip(words, self._ask([(word, self._prompts.above) for word in words]), strict=True))
        inherited = []
        for weights in followed:
            mixed = _Answers([defaultdict(float) for _ in self._prompts.above], {})
            total = sum(weights.values())
            for word, weight in weights.items():
                _add_spellings(mixed.spellings, above[word].spellings)
                for sums, probabilities in zip(mixed.probabilities, above[word].probabilities, strict=True):
                    for key, probability in probabilities.items():
                        sums[key] += probability * weight / total
            inherited.append(mixed)
        return inherited

    def _longer_candidates(self, terms: Sequence[str]) -> list[dict[str, float]]:
        """Per term, the estimated probabilities of the likeliest candidates that are no single entry."""
        if not self._candidates or "shortlist_words" not in self._model.abilities:
            return [{} for _ in terms]
        prompts = [prompt_about(self._prompts.about(term)[0][0], term) for term in terms]
        count = len(self._candidates) if self.has_labels else _WEIGHED
        shortlists = self._model.shortlist_words(prompts, self._candidates, count)
        return [{word: exp(score) + 1e-12 for word, score in shortlist} for shortlist in shortlists]

    def _evidence(
        self, term: str, answers: _Answers, above: _Answers, longer: Mapping[str, float]
    ) -> dict[str, Evidence]:
        direct, inherited = _agreed(answers), _agreed(above)
        _add_spellings(answers.spellings, above.spellings)
        words = self._candidates if self.has_labels else self._promising(direct, inherited, answers.spellings)
        heads = {word: head(word, self._language) for word in (*words, *longer)}
        # In a word list a phrase competes with its bare head, even with one that is no candidate.
        bare = {key for word, key in heads.items() if not self.has_labels or word not in longer}
        totals = defaultdict(float, {key: answers.probabilities[0].get(key, 0) + _NOISE for key in bare})
        for word, probability in longer.items():
            totals[heads[word]] += probability
        itself = lemma(term, self._language)
        return {
            word: Evidence(
                direct=max(direct.get(key, 0), _strength(longer.get(word, 0))),
                inherited=inherited.get(key, 0),
                share=log(longer[word] / totals[key]) if " " in word and word in longer else 0,
                length=log(len(word)),
            )
            for word, key in heads.items()
            if lemma(word, self._language) != itself
        }

    def _promising(self, direct: ByLemma, inherited: ByLemma, spellings: Mapping[str, str]) -> list[str]:
        promise = {key: direct.get(key, 0) + inherited.get(key, 0) for key in direct | inherited}
        words: Iterable[str | None] = (spellings[key] for key, _ in best_first(promise.items()))
        if self._candidates:
            words = map(self._as_candidate, words)
        return list(islice(filter(None, words), self._weighed))

    def _find_candidate(self, word: str) -> str | None:
        """The candidate that is this word, or else its singular, or else its plural."""
        forms = [word]
        if self._language == "en":
            forms.append(english.singular(word))
            if not self._lists_both_numbers:
                forms.append(f"{word}es" if word.endswith("s") else english.plural(word))
        return next(filter(None, map(self._by_folded.get, forms)), None)

    @cached_property
    def _lists_both_numbers(self) -> bool:
        """A corpus's word list has bird and birds. Where it has only places, it means to leave place out."""
        plurals = [word for word in self._by_folded if word.endswith("s")]
        pairs = sum(word[:-1] in self._by_folded for word in plurals)
        return pairs >= max(100, len(plurals) / 10)

    def _add_siblings_and_members(self, terms: Sequence[str], found: Sequence[dict[str, Evidence]]) -> None:
        """Ask the other way round: what does each promising answer cover? Terms share these prompts too."""
        count = None if self.has_labels else _CHECKED
        checked = [
            dict(best_first(((word, each.direct + each.share) for word, each in evidence.items()), count))
            for evidence in found
        ]
        words = sorted(set().union(*checked))
        asked = self._ask([(word, [self._prompts.members]) for word in words], _MEMBERS)
        members_of = {word: answers.probabilities[0] for word, answers in zip(words, asked, strict=True)}
        asked = self._ask([(term, [self._prompts.siblings]) for term in terms])
        for term, evidence, its_checked, answers in zip(terms, found, checked, asked, strict=True):
            [siblings], itself = answers.probabilities, head(term, self._language)
            likeliest = best_first(siblings.items(), _SIBLINGS)
            for word, each in evidence.items():
                each = each._replace(sibling=_strength(siblings.get(lemma(word, self._language), 0)))
                if word in its_checked:
                    members = members_of[word]
                    overlap = sum(sqrt(p * members[key]) for key, p in likeliest if key in members)
                    each = each._replace(
                        overlap=log(_LEAST_OVERLAP + overlap), member=_strength(members.get(itself, 0))
                    )
                evidence[word] = each


def _strength(probability: float) -> float:
    return log1p(probability / _NOISE)


def _agreed(answers: _Answers) -> ByLemma:
    """The mean strength over the prompts. It is a geometric mean, which favours what all find likely."""
    strengths: ByLemma = defaultdict(float)
    for probabilities in answers.probabilities:
        for key, probability in probabilities.items():
            strengths[key] += _strength(probability) / len(answers.probabilities)
    return strengths


def _add_spellings(spellings: dict[str, str], further: Mapping[str, str]) -> None:
    """A singular that is there already stays."""
    spellings.update({key: spelling for key, spelling in further.items() if spellings.get(key) != key})
