"""Rebuild models/written.hdm: `python benchmarks/train_written_form.py TEXT`, where TEXT is modern_text.py's output."""

import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from measuring import REPOSITORY, SHARED
from modern_text import reserved_sentences

from hierdecode.io.files import read_lines
from hierdecode.language.written.corpus import CasedText
from hierdecode.language.written.training import Settings, fit
from hierdecode.text.normalise import ENGLISH

# The share of each source's lines that is used.
SHARES = {
    "common-voice": 1, "tatoeba": 1, "self-dialogue": 1, "synthetic-persona-chat": 1, "casino": 1, "taskmaster": 1,
    "star": 1, "banking77": 1, "podcasts": 0.3, "briefings": 0.3, "hearings": 0.12, "wikipedia": 0.45,
}  # fmt: skip
BOOK_SHARE = 0.15
SETTINGS = Settings(mark_features=800_000, case_features=280_000, rounds=2, rate=0.17, admission=0.3, room=8)
MEASURED, TUNED_ON, PARTS = 0, 1, 50  # a line's checksum puts it in one of the parts
_CARELESS = re.compile(r"(?:^|[.?!] )[a-z]| i[ ']|[a-z][,.][A-Za-z]{2}")


def part_of(line: str) -> int:
    return zlib.crc32(line.encode()) % PARTS


def training_lines(folder: Path) -> Iterator[str]:
    reserved = set(reserved_sentences())
    paths = {folder / f"{source}.txt": share for source, share in SHARES.items()}
    for path, share in (paths | {SHARED / "text" / "books-1.txt.bz2": BOOK_SHARE}).items():
        for line in read_lines(path):
            is_drawn = zlib.crc32(line.encode()) / 2**32 < share and part_of(line) > TUNED_ON
            is_whole = line.rstrip('"”')[-1:] in (".", "?", "!")
            if is_drawn and is_whole and line not in reserved and not _CARELESS.search(line):
                yield line


def main(folder: Path) -> None:
    text = CasedText.read(training_lines(folder), ENGLISH)
    print(f"{len(text.word_ids):,} words", flush=True)
    # Names are for a user's text: here the CRF of cases knows them, and when they are not names.
    replace(fit(text, ENGLISH, SETTINGS), names={}).save(REPOSITORY / "models" / "written.hdm")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
