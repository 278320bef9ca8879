"""The spellings and pronunciations of English words, as sequences for chains that invent more."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.markov.ngram_table import NgramTable
from hierdecode.markov.sequences import BOUNDARIES, END_ID, Sequences, fingerprints_of

_COMMON_WORDS = 20_000  # most of the lexicon's other words are names, from many languages


def common_words(lexicon: Lexicon) -> list[str]:
    """The lexicon's plain words that the language model finds likeliest, likeliest first."""
    model = LanguageModel.load()
    listed = np.flatnonzero(model.vocabulary.ids_in(lexicon.words) >= 0)
    words = list(model.vocabulary)
    ranked = (words[word] for word in listed[np.argsort(model.unigram_costs[listed], kind="stable")].tolist())
    return [word for word in ranked if word.isalpha() and len(word) > 1][:_COMMON_WORDS]


def pronunciations(words: Iterable[str], lexicon: Lexicon | None = None) -> Sequences:
    """One for each word that the lexicon lists."""
    lexicon = lexicon or Lexicon.load()
    by_cost = np.argsort(-lexicon.costs, kind="stable")
    best_row = dict(zip(lexicon.word_ids[by_cost].tolist(), by_cost.tolist(), strict=True))
    row_of = {word: best_row[word_id] for word_id, word in enumerate(lexicon.words) if word_id in best_row}
    units, offsets = lexicon.units.data, lexicon.offsets.tolist()
    rows = (row_of[word] for word in words if word in row_of)
    return Sequences.of(lexicon.phone_set.names(units[offsets[row] : offsets[row + 1]]) for row in rows)


def word_table(unit: str, order: int) -> NgramTable:
    lexicon = Lexicon.load()
    if unit == "char":
        common, every = Sequences.of(common_words(lexicon)), Sequences.of(lexicon.words)
    elif unit == "phoneme":
        common = pronunciations(common_words(lexicon), lexicon)
        ids = np.insert(lexicon.units.astype(np.int32) + len(BOUNDARIES), lexicon.offsets[1:], END_ID)
        every = Sequences([*BOUNDARIES, *lexicon.phone_set.symbols], ids)
    else:
        raise HierdecodeError("the lexicon holds single words; choose the unit char or phoneme")
    return replace(NgramTable.count(common, order), fingerprints=fingerprints_of(every))


def spelt(results: Iterable[str], novel: bool) -> Iterator[str]:
    """For each string of phonemes: a spelling, a tab, then the phonemes. If `novel`, no real word's spelling."""
    from hierdecode.lexicon.pronouncer import Pronouncer

    pronouncer, lexicon = Pronouncer.load(), Lexicon.load()
    for phonemes in results:
        phones = [pronouncer.phone_set.ids[name] for name in phonemes.split()]
        spellings = [spelling.text for spelling in pronouncer.spell(phones, 5)]
        allowed = [text for text in spellings if not (novel and text in lexicon)] or spellings or ["?"]
        yield f"{allowed[0]}\t{phonemes}"
