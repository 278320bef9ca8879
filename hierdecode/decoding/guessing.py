"""A spelling for sounds that matched no word."""

from hierdecode.decoding.models import Models
from hierdecode.decoding.results import DecodedWord
from hierdecode.lexicon.spellings import LETTERS
from hierdecode.text.markers import UNKNOWN_WORD

_MOST_PHONES = 15
_CANDIDATES = 8
_ATTESTED_BONUS = 4.0  # for a spelling that the language model has seen


def is_babble(word: DecodedWord) -> bool:
    """In very noisy input, one long guess can swallow several words."""
    return word.guessed and len(word.phones) > _MOST_PHONES


def guessed_spelling(units: tuple[int, ...], letters: bool, models: Models) -> str:
    if not units:
        return UNKNOWN_WORD
    if letters:
        return "".join(LETTERS[unit] for unit in units)
    vocabulary = models.language.vocabulary
    spellings = models.pronouncer.spell(units, _CANDIDATES)
    ranked = [(cost - _ATTESTED_BONUS * (text in vocabulary), text) for text, cost in spellings]
    return min(ranked)[1] if ranked else UNKNOWN_WORD
