"""What one call tells the decoder beside its evidence."""

from typing import NamedTuple

from hierdecode.decoding.boosts import Boosts


class Bias(NamedTuple):
    boosts: Boosts = ()
    context: tuple[str, ...] = ()  # earlier sentences, the latest last
    prefix: tuple[str, ...] = ()  # the words that the answer must begin with

    def with_more(self, boosts: Boosts = (), context: tuple[str, ...] = ()) -> "Bias":
        return Bias(self.boosts + boosts, self.context + context, self.prefix) if boosts or context else self


NO_BIAS = Bias()
