"""`train language` on a language's sentences, measured on held-out ones as espeak-ng speaks them.

Usage: python benchmarks/languages.py FOLDER [CODE...], where FOLDER/CODE/*.txt has a sentence a line.
"""

import argparse
import random
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from decoding_worker import load_flashlight
from measuring import HIERDECODE, run_timed

from hierdecode import Decoder, LanguageBundle, parse_phonemes, wer, written_form

HELD_OUT, ERROR_RATE = 400, 0.1
SUBSTITUTED, DELETED = 0.6, 0.2  # of the errors; the rest are insertions
FORMS = {"as espeak-ng prints it": (True, True), "breaks only": (True, False), "neither": (False, False)}
FLASHLIGHT_WEIGHTS = list(product((1.4, 2.0, 2.6), (-3.0, -1.0, 1.0)))
TUNING_LINES = 60

Spoken = list[list[str]]  # each word's phones, with their stress marks


def split(folder: Path) -> tuple[list[str], list[str]]:
    lines = (line.strip() for file in sorted(folder.glob("*.txt")) for line in file.read_text("utf-8").splitlines())
    sentences = list(dict.fromkeys(filter(None, lines)))
    random.Random(0).shuffle(sentences)
    count = min(HELD_OUT, len(sentences) // 5)
    return sentences[count:], sentences[:count]


def speak(sentence: str, code: str) -> Spoken:
    command = ["espeak-ng", "-v", code, "-q", "--ipa", "--sep=_"]
    words = subprocess.run(command, input=sentence, text=True, capture_output=True, check=True).stdout.split()
    return [[phone for phone in word.split("_") if phone] for word in words]


def as_lines(sentences: list[Spoken], rate: float, has_breaks: bool, has_stress: bool) -> Iterator[str]:
    """A wrong phone is any of the language's, so nothing favours our own phone distances."""
    chance = random.Random(1)
    phones = sorted({phone.strip("ˈˌ") for words in sentences for word in words for phone in word if "(" not in phone})

    def hear(phone: str) -> list[str]:
        mark, draw = phone[0] * (phone[0] in "ˈˌ" and has_stress), chance.random()
        if "(" in phone or draw >= rate:
            return [mark + phone.strip("ˈˌ")]
        if draw < rate * (SUBSTITUTED + DELETED):
            return [mark + chance.choice(phones)] * (draw < rate * SUBSTITUTED)
        return [mark + phone.strip("ˈˌ"), chance.choice(phones)]

    for words in sentences:
        heard = list(filter(None, ([each for phone in word for each in hear(phone)] for word in words)))
        yield " ".join(map("".join, heard)) if has_stress else (" | " if has_breaks else " ").join(map(" ".join, heard))


def flashlight(bundle: LanguageBundle, lines: list[str], right: list[str], code: str, folder: Path) -> float:
    """With the weights that suit the first lines best."""
    phones, arpa, lexicon = bundle.lexicon.phone_set, folder / "lm.arpa", folder / "lexicon.txt"
    bundle.lm.save(arpa)
    entries = sorted(
        bundle.lexicon.entries(), key=lambda each: bundle.lm.unigram_costs[bundle.lm.word_ids(each[:1])[0]]
    )
    lexicon.write_text("".join(f"{e.word}\t1\t{' '.join(phones.names(e.phones))}\n" for e in entries), "utf-8")
    symbols = (*phones.symbols, "|")
    strings = [" ".join(symbols[at] for at in parse_phonemes(line, phone_set=phones).phone_ids) for line in lines]
    few, every = (
        load_flashlight(dict(enumerate(some)), None, str(arpa), str(lexicon), phones)
        for some in (strings[:TUNING_LINES], strings)
    )
    best = min(FLASHLIGHT_WEIGHTS, key=lambda w: wer(right[:TUNING_LINES], few(50, 25, *w)(), language=code).errors)
    return wer(right, every(200, 25, *best)(), language=code).rate


def measure(source: Path, code: str, folder: Path) -> None:
    training, held_out = split(source / code)
    (text := folder / "text.txt").write_text("\n".join(training), "utf-8")
    timed = run_timed(HIERDECODE, "train", "language", code, text, "-o", model := folder / "model.hdm")
    bundle = LanguageBundle.load(model)
    right, found = [" ".join(bundle.lm.words_of(each)) for each in held_out], bundle.lm.perplexity(held_out)
    words = sum(len(each.split()) for each in training)
    size = f"{words:,} words in {timed.wall_seconds:.0f} s ({timed.cpu_seconds:.0f} s CPU)"
    print(f"## {code}: {size}; {found.unknown_words / found.words:.1%} of {found.words:,} held-out words unknown")
    written = [written_form(each, lm=bundle.lm).strip() for each in right]
    asked = [
        (each.rstrip('"“”» ').endswith("?"), ours.endswith("?")) for each, ours in zip(held_out, written, strict=True)
    ]
    marked, wrongly = asked.count((True, True)), asked.count((False, True))
    print(f"{marked} of {marked + asked.count((True, False))} questions get their mark, and {wrongly} other sentences")
    decoders, spoken = (
        [Decoder(model=model), Decoder(model=model, exact=True)],
        [speak(each, code) for each in held_out],
    )
    print("| Input | Error-free | With --exact | 10% wrong | flashlight |")
    for name, form in FORMS.items():
        clean, noisy = (list(as_lines(spoken, rate, *form)) for rate in (0, ERROR_RATE))
        runs = [(decoders[0], clean), (decoders[1], clean), (decoders[0], noisy)]
        rates = [wer(right, decoder.decode_many(lines), language=code).rate for decoder, lines in runs]
        rates.append(flashlight(bundle, noisy, right, code, folder))
        print(f"| {name} | {' | '.join(f'{100 * rate:.1f}' for rate in rates)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("codes", nargs="*", default=["de", "es", "ru"])
    options = parser.parse_args()
    for code in options.codes:
        with tempfile.TemporaryDirectory() as folder:
            measure(options.folder, code, Path(folder))


if __name__ == "__main__":
    main()
