"""Errors on phoneme strings: real recognisers, half by half, and clean modern sentences, one at a time."""

import argparse
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pronouncing
from measuring import SHARED

from hierdecode import Decoder, wer
from hierdecode.evidence.inputs import read_inputs
from hierdecode.io.transcripts import read_transcripts
from hierdecode.text.normalise import spoken_words
from hierdecode.training.confusions import learn_confusions

RECOGNISERS = {
    "bci.phonemes.txt": "recognisers/bci.ref.txt",
    "dev.phonemes.txt": "speech/dev.ref.txt",
    "dev.phonemes.breaks.txt": "speech/dev.ref.txt",
}


def recognisers(decoder: Decoder) -> Iterator[str]:
    yield (
        "| Input | All | Even lines | Odd lines | `--adapt` | `--confusions` from the other half |\n" + "|---" * 6 + "|"
    )
    for name, reference in RECOGNISERS.items():
        items, references = list(read_inputs([SHARED / "recognisers" / name])), read_transcripts(SHARED / reference)
        said = [references[item.id] for item in items]
        plain, learnt = texts(decoder, items), [""] * len(items)
        adapted = texts(Decoder(confusions=learn_confusions(items, decoder=decoder).confusions), items)
        for half in (0, 1):
            confusions = learn_confusions(items[1 - half :: 2], said[1 - half :: 2]).confusions
            learnt[half::2] = texts(Decoder(confusions=confusions), items[half::2])
        pairs = (said, plain), (said[::2], plain[::2]), (said[1::2], plain[1::2]), (said, adapted), (said, learnt)
        yield f"| {name} | " + " | ".join(f"{100 * wer(*pair).rate:.1f}" for pair in pairs) + " |"


def clean_sentences(decoder: Decoder, show: bool) -> Iterator[str]:
    yield "| Phonemised by | Sentences | Wrong |\n|---|---|---|"
    for title, lines in phonemised().items():
        pairs = zip(lines, texts(decoder, list(lines.values())), strict=True)
        wrong = [(sentence, text) for sentence, text in pairs if wer([sentence], [text]).rate]
        yield f"| {title} | {len(lines)} | {len(wrong)} |"
        if show:
            yield from (f"    {sentence} -> {text}" for sentence, text in wrong)


def phonemised() -> dict[str, dict[str, str]]:
    """CMUdict's first entry for each word, where it has them all."""
    sentences = Path(__file__).with_name("modern_sentences.txt").read_text("utf-8").splitlines()
    entries = {text: [pronouncing.phones_for_word(word) for word in spoken_words(text)] for text in sentences}
    forms = {}
    for stress, digits in (("stress", "$^"), ("no stress", r"\d")):
        for breaks, separator in (("breaks", " | "), ("no breaks", " ")):
            forms[f"CMUdict, {stress}, {breaks}"] = {
                text: re.sub(digits, "", separator.join(variants[0] for variants in words))
                for text, words in entries.items()
                if all(words)
            }
    return forms | {"espeak-ng": {text: espeak(text) for text in sentences}}


def espeak(sentence: str) -> str:
    command = ["espeak-ng", "-q", "--ipa", "-v", "en-us", sentence]
    return " ".join(subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout.split())


def texts(decoder: Decoder, evidence: list) -> list[str]:
    return [result.text for result in decoder.decode_many(evidence)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="list the clean sentences that come back wrong")
    show, decoder = parser.parse_args().show, Decoder()
    print(*recognisers(decoder), "", *clean_sentences(decoder, show), sep="\n")
