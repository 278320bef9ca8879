"""What earlier text, confirmed words and completions gain. Usage: context.py [PART...]"""

import re
import sys
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pronouncing
from everyday_text import modern_sentences
from measuring import SHARED

from hierdecode import Decoder, wer
from hierdecode.evidence.inputs import read_inputs
from hierdecode.io.files import read_lines
from hierdecode.io.transcripts import read_transcripts
from hierdecode.text.normalise import spoken_words

HEARD, SPEECH = SHARED / "recognisers", SHARED / "speech"
BOOKS = read_transcripts(SPEECH / "dev-clean-all.ref.txt")
AUDIOBOOKS = {
    "Phoneme strings": (HEARD / "dev.phonemes.txt", {}),
    "With word breaks": (HEARD / "dev.phonemes.breaks.txt", {}),
    "Phone posteriors": (HEARD / "dev.phones.npz", {"labels": HEARD / "phones.labels"}),
    "Letter posteriors": (HEARD / "dev.letters.npz", {"labels": HEARD / "letters.labels"}),
    "Audio": (SPEECH / "dev", {}),
}
EARLIER = 20
SHIFTS = (40, 80, 135, 180, 220)  # each gives an utterance the context of one in another book
NEURAL = "hf:HuggingFaceTB/SmolLM2-135M"


def before(id: str) -> list[str]:
    """The references of the utterances before it in its chapter."""
    chapter = id.rpartition("-")[0] + "-"
    return [text for other, text in sorted(BOOKS.items()) if other.startswith(chapter) and other < id][-EARLIER:]


def error_count(items: Sequence, results: Sequence) -> int:
    return wer([BOOKS[item.id] for item in items], [result.text for result in results]).errors


def books() -> None:
    print("| Evidence | No context | Earlier text | Another book | Own answers |\n" + "|---" * 5 + "|")
    for name, (source, options) in AUDIOBOOKS.items():
        decoder = Decoder(**options)
        items = list(read_inputs([source]))
        own = [before(item.id) for item in items]
        ways = [{}, {"context": own}, {"conversation": True}, *({"context": own[at:] + own[:at]} for at in SHIFTS)]
        plain, earlier, answers, *foreign = (error_count(items, decoder.decode_many(items, **way)) for way in ways)
        others = [earlier, np.mean(foreign), answers]
        cells = [f"{each:.0f} ({each / plain - 1:+.1%})" for each in others]
        print(f"| {name} | {plain} | {' | '.join(cells)} |", flush=True)


def phonemes(text: str) -> str:
    """CMUdict's first pronunciations, with word breaks and no stress."""
    said = " | ".join(pronouncing.phones_for_word(word)[0] for word in text.split())
    return re.sub(r"\d", "", said)


def questions() -> dict[str, list[tuple[str, str, str]]]:
    given = [tuple(line.split("\t")) for line in read_lines(HEARD / "answers.tsv")][1:]
    lines = (line.split("\t") for line in read_lines(Path(__file__).with_name("answers.txt")) if "\t" in line)
    own = [(question, phonemes(answer), answer) for question, answer in lines]
    return {"answers.tsv": given, "answers.txt, even lines": own[::2], "answers.txt, odd lines": own[1::2]}


def answers(rescore: str | None = None) -> None:
    decoder = Decoder(rescore=rescore)
    print("| Answers | Alone | With the question |\n|---|---|---|")
    for name, rows in questions().items():
        asked, heard, right = zip(*rows, strict=True)
        found = (decoder.decode_many(heard, context=context) for context in (None, list(asked)))
        counts = [sum(result.text == text for result, text in zip(each, right, strict=True)) for each in found]
        print(f"| {name} | {counts[0]} of {len(rows)} | {counts[1]} |")


def neural_answers() -> None:
    answers(NEURAL)


def teaching() -> None:
    """A sentence is said again after its correction has joined the context."""
    decoder, items, references = Decoder(), *brain_to_text()
    saved = list(islice(modern_sentences("self-dialogue"), 10_000))
    contexts = {
        "None": lambda right: None,
        "10,000 other sentences": lambda right: saved,
        "The sentence": lambda right: [right],
        "The 10,000, and then the sentence": lambda right: [*saved, right],
    }
    for name, context in contexts.items():
        found = [decoder.decode(item.value, context=context(references[item.id])).text for item in items]
        print(f"{name}: WER {wer([references[item.id] for item in items], found).rate:.1%}")


def completions() -> None:
    """After the first half of the phones of each word that has six or more, in error-free phonemes."""
    decoder, references = Decoder(), brain_to_text()[1]
    sets = {
        "Brain-to-text references": [(text, None) for text in references.values()],
        "Audiobook references": [(BOOKS[id], None) for id in list(BOOKS)[::20]],
        "The same, with earlier text": [(BOOKS[id], before(id)) for id in list(BOOKS)[::20]],
    }
    for name, sentences in sets.items():
        hits, seconds = ([], []), 0.0
        for text, context in sentences:
            stream, words = decoder.stream(context=context, lattice=False), spoken_words(text)
            for word in words if all(map(pronouncing.phones_for_word, words)) else ():
                phones = phonemes(word).split()
                fed = 0
                for found, half in zip(hits, (len(phones) // 2, (len(phones) + 1) // 2), strict=True):
                    stream.feed(phones[fed:half])
                    fed, started = half, time.process_time()
                    if len(phones) >= 6:
                        found.append(word in [each.word for each in stream.partial().completions(5)])
                        seconds += time.process_time() - started
                stream.feed([*phones[fed:], "|"])
            stream.finish()
        shares = f"{np.mean(hits[0]):.1%} with half rounded down, {np.mean(hits[1]):.1%} rounded up"
        print(f"{name}: {len(hits[0])} words, {shares}, {500 * seconds / len(hits[0]):.0f} ms each")


def streams() -> None:
    decoder, references = Decoder(), BOOKS | brain_to_text()[1]
    for name in ("bci.phonemes.txt", "dev.phonemes.txt", "dev.phonemes.breaks.txt"):
        lines, streamed = dict(line.split("\t") for line in read_lines(HEARD / name)), {}
        for id, line in lines.items():
            stream = decoder.stream(lattice=False)
            for symbol in line.split():
                stream.feed(symbol)
            streamed[id] = stream.finish().text
        offline = {id: decoder.decode(line).text for id, line in lines.items()}
        rates = (wer({id: references[id] for id in lines}, found).rate for found in (offline, streamed))
        print("{}: offline {:.2%}, a symbol at a time {:.2%}".format(name, *rates))


def large_models() -> None:
    """What two large language models made of the brain-to-text phonemes, on the sentences that both have."""
    items, references = brain_to_text()
    found = {name: read_transcripts(HEARD / f"bci.{name}.txt") for name in ("gpt-5.2", "gpt-4.1-tuned")}
    for name, rescore in {"hierdecode": None, "hierdecode with SmolLM2": NEURAL}.items():
        found[name] = {result.id: result.text for result in Decoder(rescore=rescore).decode_many(items)}
    shared = [id for id in references if all(id in texts for texts in found.values())]
    for name, texts in found.items():
        errors = wer([references[id] for id in shared], [texts[id] for id in shared])
        print(f"{name}: {errors.rate:.1%} on {len(shared)} sentences")


def brain_to_text() -> tuple[list, dict[str, str]]:
    return list(read_inputs([HEARD / "bci.phonemes.txt"])), read_transcripts(HEARD / "bci.ref.txt")


def speed() -> None:
    decoder, sentences = Decoder(), list(islice(modern_sentences("self-dialogue"), 10_200))
    lines = [item.value for item in read_inputs([HEARD / "bci.phonemes.txt"])][:200]
    for name, size in {"No context": None, "20 sentences": 20, "10,000 sentences": 10_000}.items():
        seconds = []
        for at, line in enumerate(lines):
            context = None if size is None else sentences[: size + at] if size > 20 else sentences[at : at + size]
            started = time.process_time()
            decoder.decode(line, context=context)
            seconds.append(time.process_time() - started)
        print(f"{name}: first call {1000 * seconds[0]:.0f} ms, then {1000 * np.mean(seconds[1:]):.1f} ms")


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (books, answers, neural_answers, teaching, completions, streams, speed, large_models)
    }
    for chosen in sys.argv[1:] or parts:
        print(f"## {chosen}", flush=True)
        parts[chosen]()
