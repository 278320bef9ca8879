"""Speech recognition beside PocketSphinx, which needs `pip install pocketsphinx`."""

import argparse
import sys
import tempfile
from pathlib import Path

import audio_inputs
import numpy as np
import soundfile
from audio_inputs import DEV, VOICES, Speech
from measuring import HIERDECODE, REPOSITORY, by_id, run_timed
from threadpoolctl import threadpool_limits

from hierdecode import Decoder
from hierdecode.evidence.audio.sound import Audio
from hierdecode.evidence.audio.spectra import RATE
from hierdecode.text.word_errors import wer

PROGRAMS = {
    "neural": (HIERDECODE, "decode", "--jobs", 1),
    "gaussian": (HIERDECODE, "decode", "--jobs", 1, "--acoustic", "gaussian"),
    "pocketsphinx": (sys.executable, REPOSITORY / "benchmarks" / "pocketsphinx_peer.py"),
}


def whole_process(speech: Speech, programs: list[str]) -> None:
    seconds = sum(soundfile.info(path).duration for path in speech.folder.iterdir())
    for name in programs:
        timed = run_timed(*PROGRAMS[name], speech.folder)
        print(
            f"{name}: WER {speech.errors_by_part(by_id(timed.stdout))}, {timed.cpu_seconds:.1f} CPU s, "
            f"{timed.cpu_seconds / seconds:.4f} of real time, {timed.peak_megabytes:.0f} MB"
        )


def hour() -> None:
    ids = [*DEV.references] * 2
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "hour.wav"
        with soundfile.SoundFile(path, "w", RATE, 1) as sound:
            for id in ids:
                sound.write(DEV.samples(id))
        minutes, timed = soundfile.info(path).duration / 60, run_timed(HIERDECODE, "decode", path)
    rate = wer({"hour": " ".join(map(DEV.references.get, ids))}, {"hour": timed.stdout}).rate
    print(f"{minutes:.0f} minutes: WER {rate:.1%}, {timed.cpu_seconds:.0f} CPU s, {timed.peak_megabytes:.0f} MB")


def conditions(recorded: Path | None) -> None:
    decoder = Decoder()
    for condition, change in audio_inputs.conditions(recorded).items():
        texts = {id: decoder.decode(change(DEV.samples(id))).text for id in DEV.tuning + DEV.unseen}
        print(f"{condition}: WER {DEV.errors_by_part(texts)}")


def no_speech(recorded: Path | None) -> None:
    decoder = Decoder()
    for kind in ("noises", "music") if recorded else ():
        sounds = audio_inputs.sounds(recorded / kind)
        words = [len(decoder.decode(Audio(sound, RATE)).words) for sound in sounds]
        minutes = sum(map(len, sounds)) / RATE / 60
        print(
            f"{kind}: {sum(words)} words in {minutes:.0f} minutes, in {np.count_nonzero(words)} of {len(words)} files"
        )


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
    samples = {id: np.pad(DEV.samples(id), (0, 2 * RATE)) for id in DEV.tuning + DEV.unseen}
    results = {id: streamed(decoder, own, RATE // 10) for id, own in samples.items()}
    texts = {id: result[0] for id, result in results.items()}
    offline = {id: decoder.decode(Audio(own, RATE)).text for id, own in samples.items()}
    print(f"streaming: WER {DEV.errors_by_part(texts)}\noffline: WER {DEV.errors_by_part(offline)}")
    words = sum(len(text.split()) for text in texts.values())
    for event, place in (("shown", 1), ("settled", 2)):
        delays = [delay for result in results.values() for delay in result[place]]
        median, late = np.percentile(delays, [50, 90])
        print(f"{len(delays)} of {words} words {event} before the end: median {median:.2f} s, 90% {late:.2f} s")
    sample = DEV.tuning[::10]
    for chunk in (161, 48_000):
        same = sum(streamed(decoder, samples[name], chunk)[0] == texts[name] for name in sample)
        print(f"chunks of {chunk} samples: the same words in {same} of {len(sample)} files")


def main() -> None:
    parts = {
        "dev": lambda: whole_process(DEV, given.programs),
        "voices": lambda: whole_process(VOICES, given.programs),
        "hour": hour,
        "conditions": lambda: conditions(given.recorded),
        "no-speech": lambda: no_speech(given.recorded),
        "streaming": streaming,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=PROGRAMS, help="for dev and voices")
    parser.add_argument("--recorded", type=Path, help="a folder with the folders noises, music and rooms")
    given = parser.parse_args()
    with threadpool_limits(1):
        for part in given.parts:
            print(f"## {part}", flush=True)
            parts[part]()


if __name__ == "__main__":
    main()
