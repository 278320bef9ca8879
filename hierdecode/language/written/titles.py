"""Mr., Mrs. and Dr. before names. The model's capitals say what is a name."""

from collections.abc import Iterator, Sequence

from hierdecode.text.numbers import MONTHS

_SHORT = {"mister": "Mr.", "missus": "Mrs.", "doctor": "Dr."}
# Some recognisers abbreviate, but the model has learnt the spoken words.
TITLES = {form: word for word, short in _SHORT.items() for form in (word, short.lower(), short[:-1].lower())}
_DETERMINERS = {"a", "the", "my", "your", "his", "her", "our", "their"}
_NOT_NAMES = MONTHS | {"I", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}


def short_titles(keys: Sequence[str], texts: Sequence[str], marks: Sequence[int]) -> Iterator[tuple[int, str]]:
    """The place of each title that a name follows, and how it is written. `texts` have their capitals."""
    for at, key in enumerate(keys[:-1]):
        if key in _SHORT and not marks[at]:
            name = at + 3 if keys[at + 1 : at + 3] == ["and", "missus"] and at + 3 < len(keys) else at + 1
            if texts[name][0].isupper():
                if key == "doctor" and at > 0 and keys[at - 1] in _DETERMINERS:
                    yield at, key  # "the doctor Sarah recommended"
                elif texts[name].partition("'")[0] not in _NOT_NAMES:
                    yield at, _SHORT[key]
