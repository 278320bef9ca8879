"""The written form's accuracy and cost: `python benchmarks/written_form.py TEXT`, as for train_written_form.py."""

import re
import sys
import time
from collections import Counter
from collections.abc import Iterable
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from measuring import SHARED
from train_written_form import MEASURED, part_of

from hierdecode import Decoder
from hierdecode.evidence.inputs import read_inputs
from hierdecode.io.files import read_lines
from hierdecode.language.written.model import WrittenModel
from hierdecode.language.written.writer import Writer
from hierdecode.text.normalise import ENGLISH, spoken_tokens
from hierdecode.text.sentences import Ending, ending, split_sentences

SOURCES = ("common-voice", "tatoeba", "self-dialogue", "podcasts", "briefings", "wikipedia")
MOST_LINES = 1000
_SENTENCE = re.compile(r"[A-Z].*\w[.?!]")


def held_out_lines(folder: Path, part: int = MEASURED) -> dict[str, list[str]]:
    """Of the training text's sources, and then of three that it has nothing of."""
    sets = {
        source: list(
            islice((line for line in read_lines(folder / f"{source}.txt") if part_of(line) == part), MOST_LINES)
        )
        for source in SOURCES
    }
    for name, path in {"voices": "speech/voices.ref.txt", "bci": "recognisers/bci.ref.txt"}.items():
        sets[name] = [line.split("\t")[1] for line in read_lines(SHARED / path)]
    treebank = read_lines(next((SHARED / "tagging").glob("*dev*")))
    sets["ewt"] = [line.removeprefix("# text = ") for line in treebank if line.startswith("# text = ")]
    return sets


def compare(reference: str, written: Iterable[tuple[int, int, str]]) -> Counter[str]:
    """Counts for one passage. Each written token comes with the span of its spoken words."""
    counts: Counter[str] = Counter()
    by_stop = {stop: text for _, stop, text in written}
    tokens = [token for token in spoken_tokens(reference, ENGLISH) if token.spoken]
    stop = 0
    for number, (wanted, spoken) in enumerate(tokens, 1):
        start, stop = stop, stop + len(spoken)
        found = by_stop.get(stop, "")
        for word, at in zip(
            re.findall(r"[^\W\d_]+(?:'\w+)*", wanted.replace("’", "'")), range(start, stop), strict=False
        ):
            if word.lower() == (ours := by_stop.get(at + 1, "").rstrip(",.?")).lower():
                counts.update(words=1, case=word == ours)
        mark, our_mark = wanted.rstrip("\"”’')")[-1:], found[-1:]
        if number == len(tokens):
            counts.update(sentences=1, final=mark == our_mark, final_or_exclaimed=mark.replace("!", ".") == our_mark)
            counts.update(ask_wanted=mark == "?", ask_given=our_mark == "?", ask=mark == our_mark == "?")
        else:
            counts.update(comma_wanted=mark == ",", comma_given=our_mark == ",", comma=mark == our_mark == ",")
            ends, we_end = len(split_sentences(f"{wanted} {tokens[number].written}")) > 1, our_mark in (".", "?")
            we_end &= ending(found) > Ending.NO  # not so "Mr."
            counts.update(stop_wanted=ends, stop_given=we_end, stop=ends and we_end)
    return counts


def measure(writer: Writer, passages: Iterable[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for passage in filter(_SENTENCE.fullmatch, passages):
        words = [word for token in spoken_tokens(passage, ENGLISH) for word in token.spoken]
        counts += compare(passage, writer.write(words))
    return counts


def percent(counts: Counter[str], part: str, whole: str) -> str:
    return f"{100 * counts[part] / counts[whole]:.1f}" if counts[whole] else "-"


def precision_and_recall(counts: Counter[str], event: str) -> str:
    return f"{percent(counts, event, f'{event}_given')} / {percent(counts, event, f'{event}_wanted')}"


def print_accuracy(writer: Writer, sets: dict[str, list[str]]) -> None:
    print("| Text | Sentences | Case | Final mark | Taking ! for . | Question marks | Commas |")
    print("|---" * 7 + "|")
    found = {
        name: measure(writer, (s for line in lines for s in split_sentences(line))) for name, lines in sets.items()
    }
    for name, counts in (found | {"all": sum(found.values(), Counter())}).items():
        shares = [percent(counts, *pair) for pair in (("case", "words"), ("final", "sentences"))]
        shares.append(percent(counts, "final_or_exclaimed", "sentences"))
        shares += [precision_and_recall(counts, event) for event in ("ask", "comma")]
        print(f"| {name} | {counts['sentences']:,} | {' | '.join(shares)} |")
    counts = measure(writer, (line for source in SOURCES for line in sets[source] if len(split_sentences(line)) > 1))
    stops, commas = (precision_and_recall(counts, event) for event in ("stop", "comma"))
    print(f"Paragraphs, without pauses: case {percent(counts, 'case', 'words')}, inner stops {stops}, commas {commas}")


def print_pauses(writer: Writer) -> None:
    """On the voices' own words, with the times that alignment gives them. The first half was tuned on."""
    decoder, found = Decoder(), {"Without pauses": Counter[str](), "With pauses": Counter[str]()}
    lines = list(read_lines(SHARED / "speech" / "voices.ref.txt"))
    for line in lines[len(lines) // 2 :]:
        reference, words, pauses = timed_words(decoder, line)
        for counts, given in zip(found.values(), (None, pauses), strict=True):
            counts += compare(reference, writer.write(words, given))
    for name, counts in found.items():
        commas = f"{precision_and_recall(counts, 'comma')} of {counts['comma_wanted']}"
        print(f"{name}: commas {commas}, false stops {counts['stop_given'] - counts['stop']}")


def timed_words(decoder: Decoder, line: str) -> tuple[str, list[str], list[float]]:
    name, reference = line.split("\t")
    path = next((SHARED / "speech" / "voices").glob(f"{name}.*"))
    words = [word for token in spoken_tokens(reference, ENGLISH) for word in token.spoken]
    aligned = decoder.align(path, " ".join(words)).words
    return reference, words, [after.start - word.end for word, after in pairwise(aligned)] + [0.0]


def print_speed(name: str, path: Path, **options: Any) -> None:
    """Each utterance is searched and then written, as in decoding, and the two are timed apart."""
    decoder, searching, writing = Decoder(written=True, **options), 0.0, 0.0
    for item in read_inputs([path]):
        started = time.process_time()
        result = decoder.pipeline.search(decoder.prepare(item))
        searched = time.process_time()
        decoder.pipeline.finish([result])
        searching, writing = searching + searched - started, writing + time.process_time() - searched
    print(f"| {name} | {searching:.2f} | {writing:.3f} | {writing / searching:.1%} |")


def main(folder: Path) -> None:
    writer, data = Writer([WrittenModel.load()], ENGLISH), SHARED / "recognisers"
    print_accuracy(writer, held_out_lines(folder))
    print_pauses(writer)
    print("| Input | Decoding, seconds | Writing, seconds | Added |\n|---|---|---|---|")
    print_speed("Phoneme strings", data / "dev.phonemes.txt")
    print_speed("Short everyday phoneme strings", data / "bci.phonemes.txt")
    print_speed("Phone posteriors", data / "dev.phones.npz", labels=data / "phones.labels")
    print_speed("Letter posteriors", data / "dev.letters.npz", labels=data / "letters.labels")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
