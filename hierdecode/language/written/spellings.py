"""Words and phrases as the user typed them: "Siobhan", "iPhone", "COVID-19"."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from hierdecode.language.written.digits import Rewrite
from hierdecode.text.sentences import is_abbreviation

_LONGEST_INITIALISM = 5


class Spellings:
    def __init__(self, lists: Iterable[Sequence[str]], words_of: Callable[[str], list[str]]):
        """Later lists win. A phrase in lower case says nothing of its spelling, nor does a whole list in capitals."""
        self._by_first_word: dict[str, dict[tuple[str, ...], list[tuple[str, int]]]] = {}
        for phrases in lists:
            text = " ".join(phrases)
            if text.isupper() and any(len(word) > _LONGEST_INITIALISM and word.isalpha() for word in text.split()):
                continue
            for phrase in phrases:
                tokens = [(_bare(token), len(words_of(token))) for token in phrase.split()]
                words = tuple(words_of(phrase))
                is_telling = phrase != phrase.lower() or len(words) > len(tokens)
                if words and is_telling:
                    # "$5 million" is said in another order, and "&" alone may be silent.
                    is_in_step = all(count for _, count in tokens) and sum(count for _, count in tokens) == len(words)
                    found = tokens if is_in_step else [(" ".join(phrase.split()), len(words))]
                    self._by_first_word.setdefault(words[0], {})[words] = found

    def rewrites(self, words: Sequence[str]) -> Iterator[Rewrite]:
        """The longest phrase wins."""
        done = 0
        for start, word in enumerate(words if self._by_first_word else ()):
            phrases = self._by_first_word.get(word, {}) if start >= done else {}
            if found := [said for said in phrases if said == tuple(words[start : start + len(said)])]:
                done = start
                for text, length in phrases[max(found, key=len)]:
                    yield Rewrite(done, done + length, text)
                    done += length


def _bare(token: str) -> str:
    token = token.strip(',;:!?"“”()')
    return token if is_abbreviation(token) else token.rstrip(".")
