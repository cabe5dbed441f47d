import lexprobe
import pytest
import torch
from lexprobe import LexprobeError
from lexprobe.models.characters import CharacterLM
from transformers import BertConfig, BertForMaskedLM

WORDS = ["nightingale", "woodpecker", "sycamore", "hornbeam"]
KINDS = ["songful", "songful", "leafy", "leafy"]


def spell(word):
    return [*word.encode()[:12], *[0] * 12][:12]


class TinyCharacterBert(torch.nn.Module):
    """A convolution over characters in place of the embedding table, under a head of whole words."""

    def __init__(self):
        super().__init__()
        self.characters = torch.nn.Embedding(256, 8)
        self.convolution = torch.nn.Conv1d(8, 16, 3)
        sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
        self.bert = BertForMaskedLM(BertConfig(vocab_size=len(WORDS), initializer_range=0.3, **sizes))

    def forward(self, input_ids, **options):
        words = self.convolution(self.characters(input_ids.flatten(0, 1)).mT).amax(-1)
        return self.bert(inputs_embeds=words.view(*input_ids.shape[:2], -1), **options)


@pytest.fixture(scope="module")
def module():
    """Taught to answer P0 with the other word of the same kind."""
    torch.manual_seed(0)
    module = TinyCharacterBert().eval()
    texts = [f"[CLS] {k} {w} . [SEP] {k} [MASK] . [SEP]".split() for k, w in zip(KINDS, WORDS, strict=True)]
    ids = torch.tensor([[spell(token) for token in text] for text in texts])
    optimiser = torch.optim.Adam(module.parameters(), 0.01)
    for _ in range(60):
        logits = module(ids, token_type_ids=torch.tensor([[0] * 5 + [1] * 4] * 4)).logits[:, 6]
        torch.nn.functional.cross_entropy(logits, torch.tensor([1, 0, 3, 2])).backward()
        optimiser.step()
        optimiser.zero_grad()
    return module


def test_its_whole_word_substitutes_become_pairs(module, tmp_path):
    (tmp_path / "compounds.tsv").write_text(
        "compound\tform\tscore\n"
        + "".join(f"{k} {w}\tadj-noun\t1\n" for k, w in zip(KINDS, WORDS, strict=True))
    )
    model = CharacterLM(module, spell, WORDS)
    extraction = lexprobe.extract(model=model, compounds=tmp_path / "compounds.tsv", nouns=WORDS, k=1)
    assert [(r.word1, r.word2) for r in extraction.relations] == [
        ("hornbeam", "sycamore"),
        ("nightingale", "woodpecker"),
    ]


def test_it_is_scored_on_words_outside_its_vocabulary(module, task):
    pairs = task(chaffinch="nightingale", larch="sycamore")
    results = lexprobe.evaluate(CharacterLM(module, spell, WORDS), [pairs], ["such-as", "cosine"])
    assert [result.coverage for result in results] == [1, 1]


def test_a_word_list_of_the_wrong_length_is_refused(module):
    with pytest.raises(LexprobeError, match="predicts 4 words, and 3 were listed"):
        CharacterLM(module, spell, WORDS[:3]).fill_mask(["a [MASK]"])


def test_a_word_keeps_its_vowel_signs(module):
    read = []
    CharacterLM(module, lambda word: read.append(word) or spell(word), WORDS).fill_mask(["कुत्ता L'[MASK]-x"])
    assert read == ["[CLS]", "कुत्ता", "l", "'", "[MASK]", "-", "x", "[SEP]"]
