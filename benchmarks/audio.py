"""Speech recognition beside PocketSphinx. Usage: audio.py [dev] [hour] [conditions] [digits] [streaming]

Needs `pip install pocketsphinx`.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
from measuring import HIERDECODE, REPOSITORY, SHARED, Timed, run_timed
from threadpoolctl import threadpool_limits

from hierdecode import Decoder
from hierdecode.evidence.audio.sound import Audio, read_audio
from hierdecode.evidence.audio.spectra import RATE
from hierdecode.io.transcripts import read_transcripts
from hierdecode.text.word_errors import wer
from hierdecode.training.acoustic.augmentation import add_noise, coloured_noise, reverberate, telephone

DEV, DIGITS = SHARED / "speech" / "dev", SHARED / "speech" / "digits"
PEER = (sys.executable, REPOSITORY / "benchmarks" / "pocketsphinx_peer.py")
REFERENCES = read_transcripts(SHARED / "speech" / "dev.ref.txt")
THIRD = dict(list(REFERENCES.items())[::3])
DIGIT_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
BABBLERS = 6


def recording(name: str) -> np.ndarray:
    return read_audio(DEV / f"{name}.flac").samples


def printed(timed: Timed) -> dict[str, str]:
    return dict(line.partition("\t")[::2] for line in timed.stdout.splitlines())


def shown(references: dict[str, str], hypotheses: dict[str, str]) -> str:
    return f"{wer(references, hypotheses).rate:.1%}"


def dev() -> None:
    seconds = sum(soundfile.info(DEV / f"{name}.flac").duration for name in REFERENCES)
    rest = {name: text for name, text in REFERENCES.items() if name not in THIRD}
    for name, command in (("hierdecode", (HIERDECODE, "decode", "--jobs", 1)), ("PocketSphinx", PEER)):
        timed = run_timed(*command, DEV)
        print(
            f"{name}: WER {shown(REFERENCES, printed(timed))} ({shown(rest, printed(timed))} beyond the tuning third), "
            f"{timed.cpu_seconds:.0f} CPU s, {timed.cpu_seconds / seconds:.3f} of real time, "
            f"{timed.peak_megabytes:.0f} MB"
        )


def hour() -> None:
    names = [*REFERENCES] * 2
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "hour.wav"
        with soundfile.SoundFile(path, "w", RATE, 1) as sound:
            for name in names:
                sound.write(recording(name))
        minutes, timed = soundfile.info(path).duration / 60, run_timed(HIERDECODE, "decode", path)
    rate = shown({"hour": " ".join(REFERENCES[name] for name in names)}, {"hour": timed.stdout})
    print(f"{minutes:.0f} minutes: WER {rate}, {timed.cpu_seconds:.0f} CPU s, {timed.peak_megabytes:.0f} MB")


def conditions() -> None:
    random, decoder = np.random.default_rng(0), Decoder()
    others = sorted(REFERENCES.keys() - THIRD.keys())

    def babble(length: int) -> np.ndarray:
        voices = [recording(name) for name in random.choice(others, BABBLERS)]
        return np.sum([np.resize(voice / voice.std(), length) for voice in voices], axis=0)

    changes: dict[str, Callable[[np.ndarray], Audio]] = {
        "clean": lambda x: Audio(x, RATE),
        "pink noise, 20 dB": lambda x: Audio(add_noise(x, coloured_noise(len(x), 1, random), 20), RATE),
        "pink noise, 10 dB": lambda x: Audio(add_noise(x, coloured_noise(len(x), 1, random), 10), RATE),
        "babble, 15 dB": lambda x: Audio(add_noise(x, babble(len(x)), 15), RATE),
        "room, 0.5 s": lambda x: Audio(reverberate(x, 0.5, 3, random), RATE),
        "telephone": lambda x: Audio(telephone(x), RATE // 2),
    }
    for condition, change in changes.items():
        print(f"{condition}: WER", shown(THIRD, {name: decoder.decode(change(recording(name))).text for name in THIRD}))


def digits() -> None:
    with tempfile.TemporaryDirectory() as folder:
        grammar = Path(folder) / "digits.gram"
        grammar.write_text(f"#JSGF V1.0;\ngrammar digits;\npublic <digit> = {' | '.join(DIGIT_WORDS)};\n")
        commands = {
            "hierdecode": (HIERDECODE, "decode", DIGITS, "--grammar", grammar),
            "PocketSphinx": (*PEER, DIGITS, grammar),
        }
        for name, command in commands.items():
            heard = printed(run_timed(*command))
            right = sum(text == DIGIT_WORDS[int(stem[0])] for stem, text in heard.items())
            refused = sum(text not in DIGIT_WORDS for text in heard.values())
            print(f"{name}: {right} of {len(heard)} right, {refused} with no answer")
    halves = (Decoder(grammar=DIGIT_WORDS[5:]), Decoder(grammar=DIGIT_WORDS[:5]))
    matched = [halves[int(path.name[0]) // 5].decode(path).matched for path in DIGITS.glob("*.wav")]
    print(f"hierdecode, with a grammar of five other digits: {matched.count(False)} of {len(matched)} refused")


def streamed(decoder: Decoder, samples: np.ndarray, chunk: int) -> tuple[str, list[float], list[float]]:
    """The text, and how long after its end in the audio each word was first shown there and was settled."""
    stream, shown, settled = decoder.stream(RATE), {}, []
    for first in range(0, len(samples), chunk):
        stream.feed(samples[first : first + chunk])
        now, partial = min(first + chunk, len(samples)) / RATE, stream.partial()
        for word in partial.words:
            shown.setdefault((word.text, word.start), now)
        settled += [now] * (len(partial.settled) - len(settled))
    result = stream.finish()
    showing = [shown[key] - word.end for word in result.words if (key := (word.text, word.start)) in shown]
    return result.text, showing, [time - word.end for time, word in zip(settled, result.words, strict=False)]


def streaming() -> None:
    decoder = Decoder()
    # A microphone goes on after the speaker stops, so the last words also settle on their own.
    samples = {name: np.pad(recording(name), (0, 2 * RATE)) for name in THIRD}
    results = {name: streamed(decoder, samples[name], RATE // 10) for name in THIRD}
    texts = {name: result[0] for name, result in results.items()}
    offline = {name: decoder.decode(Audio(samples[name], RATE)).text for name in THIRD}
    print(f"WER {shown(THIRD, texts)} streaming, {shown(THIRD, offline)} offline")
    words = sum(len(text.split()) for text in texts.values())
    for event, place in (("shown", 1), ("settled", 2)):
        delays = [delay for result in results.values() for delay in result[place]]
        median, late = np.percentile(delays, [50, 90])
        print(f"{len(delays)} of {words} words {event} before the end: median {median:.2f} s, 90% {late:.2f} s")
    sample = list(THIRD)[::10]
    for chunk in (161, 48_000):
        same = sum(streamed(decoder, samples[name], chunk)[0] == texts[name] for name in sample)
        print(f"chunks of {chunk} samples: the same words in {same} of {len(sample)} files")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (dev, hour, conditions, digits, streaming)}
    with threadpool_limits(1):
        for chosen in sys.argv[1:] or parts:
            print(f"## {chosen}", flush=True)
            parts[chosen]()
