"""For each word, the first SemCor sentence that uses it in its category's sense."""

from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from lexprobe.errors import UnavailableError
from lexprobe.scoring.task import Example
from lexprobe_tasks.wordnet.hierarchy import hierarchy

Sense = tuple[str, str]
"""A base form and its sense's number, from 1."""


def semcor_sentences(examples: Sequence[Example]) -> list[str]:
    """Empty for a word that has no such sense, or no such sentence."""
    senses = [first_sense(example.query.term.lower(), example.gold[0]) for example in examples]
    missing = set(senses) - {None}
    found: dict[Sense | None, str] = {}
    for sentence in _sentences():
        for sense in missing.intersection(_noun_senses(sentence)):
            missing.remove(sense)
            found[sense] = _text(sentence)
    return [found.get(sense, "") for sense in senses]


def first_sense(word: str, label: str) -> Sense | None:
    """The word's first sense that inherits the label."""
    nouns = hierarchy()
    for form in nouns.base_forms(word):
        for number, synset in enumerate(nouns.senses_of(form), 1):
            if label in nouns.inherited(synset):
                return form, str(number)
    return None


def _sentences() -> Iterator[ElementTree.Element]:
    from nltk.corpus import semcor

    try:
        files = semcor.fileids()
    except LookupError as error:
        raise UnavailableError(
            "semcor-context needs the SemCor corpus. Install it with: python -m nltk.downloader semcor"
        ) from error
    # nltk's tagged_sents looks up every word in WordNet, and takes minutes. brownv tags only verbs.
    for name in files:
        if not name.startswith("brownv"):
            yield from semcor.xml(name).iter("s")


def _noun_senses(sentence: ElementTree.Element) -> Iterator[Sense]:
    for word in sentence.iter("wf"):
        # `rdf` marks a word that is tagged as another, such as a name as "group".
        if word.get("lexsn", "").startswith("1:") and "rdf" not in word.attrib:
            yield word.get("lemma", "").replace("_", " ").lower(), word.get("wnsn", "")


def _text(sentence: ElementTree.Element) -> str:
    from nltk.tokenize.treebank import TreebankWordDetokenizer

    tokens = [(token.text or "").replace("_", " ") for token in sentence]
    return str(TreebankWordDetokenizer().detokenize(tokens))
