"""A bounded sample of a text of any length, taken as it is read."""

DEFAULT_WORDS = 300_000  # a few seconds of training


class LineSample:
    """Keeps every line until there are too many words, then every second line, every fourth, and so on."""

    def __init__(self, max_words: int):
        self.lines: list[str] = []
        self._max_words, self._words, self._seen, self._step = max_words, 0, 0, 1

    def add(self, line: str) -> None:
        if self._max_words and self._seen % self._step == 0:
            self.lines.append(line)
            self._words += line.count(" ") + 1
            if self._words > self._max_words and len(self.lines) > 1:
                self.lines, self._step = self.lines[::2], 2 * self._step
                self._words = sum(kept.count(" ") + 1 for kept in self.lines)
        self._seen += 1
