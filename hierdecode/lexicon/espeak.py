"""Pronunciations from the espeak-ng program, which knows over a hundred languages."""

import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.progress import with_progress
from hierdecode.phones.alphabets import to_ipa
from hierdecode.phones.segments import LANGUAGE_SWITCH, STRESS_MARKS, UNNAMED

PROGRAM = "espeak-ng"
LONGEST_LINE = 150  # characters; it cuts a much longer one in two
_LINES_PER_RUN = 2000
_WORDS_PER_MINUTE = 449  # it makes the sound even when told to be quiet; from 450 on it would make it and compress it
_NAMING_LINES = 50


class Espeak:
    def __init__(self, voice: str):
        if not shutil.which(PROGRAM):
            remedy = "install it (`apt install espeak-ng`, `brew install espeak-ng`), or give a dictionary as --lexicon"
            raise HierdecodeError(f"pronunciations come from the program {PROGRAM}, which is not on the PATH; {remedy}")
        self._voice = voice.lower().replace("_", "-")
        self._run(["a"], "--ipa")

    def speak(self, lines: Sequence[str]) -> list[str]:
        """The IPA of each line of words, which has no punctuation that ends a clause. "" if it has none."""
        runs = [lines[first : first + _LINES_PER_RUN] for first in range(0, len(lines), _LINES_PER_RUN)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            spoken = with_progress(pool.map(self._line_by_line, runs), "Pronouncing", len(runs))
            return [re.sub(LANGUAGE_SWITCH, "", line) for line in chain.from_iterable(spoken)]

    def name_of_unnamed(self, lines: Sequence[str]) -> str:
        """IPA for the sound that it most often prints as ?? in these lines, made from its own code for that sound."""
        ipa, codes = (" ".join(self._run(lines[:_NAMING_LINES], form, "--sep= ")).split() for form in ("--ipa", "-x"))
        codes = [code for code in codes if not code.startswith("_")]  # pauses, which IPA does not show
        found = Counter(code for sound, code in zip(ipa, codes, strict=False) if sound.strip(STRESS_MARKS) == UNNAMED)
        return to_ipa(re.sub("[^A-Za-z@&0-9]", "", found.most_common(1)[0][0]), "x-sampa") if found else ""

    def _line_by_line(self, lines: Sequence[str]) -> list[str]:
        """It answers a few lines with none or two. Halving finds those."""
        answers = self._run(lines, "--ipa")
        if len(answers) == len(lines):
            return answers
        if len(lines) == 1:
            return [" ".join(answers)]
        return self._line_by_line(lines[: len(lines) // 2]) + self._line_by_line(lines[len(lines) // 2 :])

    def _run(self, lines: Sequence[str], *options: str) -> list[str]:
        command = [PROGRAM, "-q", "-b", "1", "-s", str(_WORDS_PER_MINUTE), "-v", self._voice, *options]
        text = "".join(f"{line}\n" for line in lines)
        done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", errors="replace", check=False)
        if done.returncode > 0:
            remedy = f"choose a code from `{PROGRAM} --voices`, or give a dictionary as --lexicon"
            raise HierdecodeError(f"{PROGRAM} has no voice '{self._voice}'; {remedy}")
        return [] if done.returncode else done.stdout.splitlines()  # a few inputs crash it
