"""Grammars and keywords on speech, beside PocketSphinx. Usage: commands.py [digits] [refusing] [keywords] [waking]"""

import sys
import tempfile
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pocketsphinx
import pocketsphinx_peer
from audio_inputs import DEV, resampled
from measuring import HIERDECODE, SHARED, by_id, run_timed
from threadpoolctl import threadpool_limits

from hierdecode import Audio, Decoder
from hierdecode.decoding.recognition import THRESHOLD
from hierdecode.evidence.audio.spectra import RATE

DIGITS = sorted((SHARED / "speech" / "digits").glob("*.wav"))
DIGIT_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
COMMANDS = SHARED / "cases" / "audio" / "commands.txt"
KEYWORDS, PHRASES, LEAST_LETTERS = 50, 10, 5

Found = list[tuple[str, str, float]]  # file, keyword, score


def digit_of(name: str) -> str:
    return DIGIT_WORDS[int(name[0])]


def digits() -> None:
    with tempfile.TemporaryDirectory() as folder:
        grammar = Path(folder) / "digits.gram"
        grammar.write_text(f"#JSGF V1.0;\ngrammar digits;\npublic <digit> = {' | '.join(DIGIT_WORDS)};\n")
        commands = {
            "hierdecode": (HIERDECODE, "decode", DIGITS[0].parent, "--grammar", grammar),
            "PocketSphinx": (sys.executable, pocketsphinx_peer.__file__, DIGITS[0].parent, grammar),
        }
        for name, command in commands.items():
            heard = by_id(run_timed(*command).stdout)
            right = [heard[path.stem] == digit_of(path.stem) for path in DIGITS]
            refused = sum(text not in DIGIT_WORDS for text in heard.values())
            print(
                f"{name}: {sum(right)} of {len(heard)} right ({sum(right[::3])} in the tuning third), {refused} refused"
            )
    decoder, right = Decoder(grammar=DIGIT_WORDS), 0
    for path, talk in zip(DIGITS, DEV.references, strict=False):
        parts = [DEV.samples(talk), resampled(path)]
        stream = decoder.stream(RATE)
        stream.feed(np.concatenate([np.pad(part / part.std(), (0, RATE)) for part in parts]))
        right += stream.finish().text == digit_of(path.stem)
    print(f"hierdecode, in a stream after talk: {right} of {len(DIGITS)} right, with no other word")


def refusing() -> None:
    commands, halves = Decoder(grammar=COMMANDS), (Decoder(grammar=DIGIT_WORDS[5:]), Decoder(grammar=DIGIT_WORDS[:5]))
    trials = {
        "digits, by ten commands": [commands.decode(path) for path in DIGITS],
        "digits, by five other digits": [halves[int(path.name[0]) // 5].decode(path) for path in DIGITS],
        "sentences, by ten commands": [commands.decode(DEV.folder / f"{id}.flac") for id in DEV.unseen],
    }
    for trial, results in trials.items():
        print(f"{trial}: {sum(result.matched for result in results)} of {len(results)} accepted")


def chosen_keywords(offset: int = 0) -> list[str]:
    """Evenly spaced in the alphabet, of those said twice or more that PocketSphinx knows. Tuning used offset 1."""
    known, chosen = pocketsphinx.Decoder(loglevel="FATAL").lookup_word, []
    sentences = [text.lower().split() for text in DEV.references.values()]
    pairs = Counter(pair for words in sentences for pair in pairwise(words) if min(map(len, pair)) > 2)
    single = Counter((word,) for words in sentences for word in words if len(word) >= LEAST_LETTERS)
    for counts, wanted in ((single, KEYWORDS), (pairs, PHRASES)):
        free = (key for key in counts if counts[key] > 1 and not set(key) & set(chosen))
        fitting = sorted(" ".join(key) for key in free if all(map(known, key)))
        chosen += fitting[offset :: len(fitting) // wanted][:wanted]
    return chosen


def judged(found: Found, keywords: list[str]) -> tuple[dict[str, list[tuple[float, bool]]], int]:
    """Each keyword's candidates, surest first, with whether the file still has one to find; and how many were said."""
    texts = {id: f" {text.lower().replace(' ', '  ')} " for id, text in DEV.references.items()}
    left = Counter({(id, key): texts[id].count(f" {key.replace(' ', '  ')} ") for id in texts for key in keywords})
    said, verdicts = left.total(), {keyword: [] for keyword in keywords}
    for id, keyword, score in sorted(found, key=lambda each: -each[2]):
        verdicts[keyword].append((score, left[id, keyword] > 0))
        left[id, keyword] -= 1
    return verdicts, said


def hits(verdicts: list[tuple[float, bool]], false_alarms: int) -> int:
    are_right = np.array([is_right for _, is_right in verdicts], bool)
    return int(are_right[np.cumsum(~are_right) <= false_alarms].sum())


def spot(keywords: list[str], paths: list[Path]) -> Found:
    results = Decoder(keywords=keywords, threshold=0.001).decode_many(paths)
    return [(result.id, each.text, each.confidence) for result in results for each in result.keywords]


def keywords() -> None:
    listed, paths = chosen_keywords(), sorted(DEV.folder.glob("*.flac"))
    with tempfile.TemporaryDirectory() as folder:
        spotters = {"hierdecode": spot, "PocketSphinx": lambda *both: pocketsphinx_peer.spot(*both, Path(folder))}
        for name, spotter in spotters.items():
            started = time.process_time()
            verdicts, said = judged(spotter(listed, paths), listed)
            together = sorted((each for own in verdicts.values() for each in own), key=lambda each: -each[0])
            print(
                f"{name}: of {said}, {hits(together, len(listed)) / said:.1%} found with one threshold, "
                f"{sum(hits(own, 1) for own in verdicts.values()) / said:.1%} with one for each keyword; "
                f"{time.process_time() - started:.0f} CPU s"
            )
            if spotter is spot:
                sure = [is_right for score, is_right in together if score >= THRESHOLD]
                print(f"at the default threshold: {sum(sure) / said:.1%} found, {sure.count(False)} false alarms")


def waking() -> None:
    """Keywords in streams, and as wake words before a grammar of the rest of their sentence."""
    listed, delays, found = chosen_keywords(), [], []
    decoder, chunk = Decoder(keywords=listed), RATE // 20
    for id in DEV.references:
        stream, samples = decoder.stream(RATE), np.pad(DEV.samples(id), (0, 2 * RATE))
        for end in range(chunk, len(samples), chunk):
            for (keyword,) in (report.keywords for report in stream.feed(samples[end - chunk : end])):
                found.append((id, keyword.text, keyword.confidence))
                delays.append(end / RATE - keyword.end)
    verdicts, said = judged(found, listed)
    right = [is_right for own in verdicts.values() for _, is_right in own]
    print(f"in streams: {sum(right) / said:.1%} found, {right.count(False)} false alarms")
    print(f"delay: median {np.median(delays):.2f} s, {np.mean(np.array(delays) <= 1):.0%} within 1 s")
    counts = Counter[str]()
    for id in DEV.unseen:
        words, samples = DEV.references[id].lower().split(), DEV.samples(id)
        if len(words) > 4:
            decoder = Decoder(keywords=[" ".join(words[:3])], grammar=[command := " ".join(words[3:])])
            stream = decoder.stream(RATE)
            stream.feed(samples)
            counts.update(sentences=1, files=decoder.decode(Audio(samples, RATE)).text == command)
            counts.update(streams=stream.finish().text == command)
    print("three words as the wake word, and the rest as the command:", dict(counts))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (digits, refusing, keywords, waking)}
    with threadpool_limits(1):
        for chosen in sys.argv[1:] or parts:
            print(f"## {chosen}", flush=True)
            parts[chosen]()
