"""One word of a result."""

from dataclasses import dataclass

from hierdecode.lattice.hypothesis import Word


@dataclass(frozen=True)
class DecodedWord(Word):
    """`text` is how the word is written."""

    phones: tuple[str, ...] = ()  # the pronunciation that won; letters, if the evidence was letters
    guessed: bool = False  # it matched no known word, and was spelt from its sound
    key: str = ""  # as the models and the lattice know it; by default its text

    def __post_init__(self) -> None:
        if not self.key:
            object.__setattr__(self, "key", self.text)

    @property
    def keys(self) -> tuple[str, ...]:
        """Several, if it is written as one: "$25" has the key "twenty five dollars"."""
        return (self.key,) if self.key == self.text else tuple(self.key.split(" "))
