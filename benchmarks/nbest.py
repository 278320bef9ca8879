"""Deep n-best lists: their length, the errors of their best possible choice, and how their scores match `score`."""

import argparse
import time

import numpy as np
from measuring import SHARED

from hierdecode import Decoder, wer
from hierdecode.evidence.inputs import read_inputs
from hierdecode.io.transcripts import read_transcripts

HEARD = SHARED / "recognisers"
SETS = {
    "bci.phonemes.txt": ("recognisers/bci.ref.txt", {}),
    "dev.phonemes.txt": ("speech/dev.ref.txt", {}),
    "dev.phones.npz": ("speech/dev.ref.txt", {"labels": HEARD / "phones.labels"}),
    "dev.letters.npz": ("speech/dev.ref.txt", {"labels": HEARD / "letters.labels"}),
}
CHECKED_EVERY = 10  # utterances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("-n", type=int, default=100)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth utterance")
    options = parser.parse_args()
    print("| Input | Median length | Full lists | WER | Oracle | Another first | Largest gap to `score` | ms a list |")
    for name in options.sets:
        references, decoder = read_transcripts(SHARED / SETS[name][0]), Decoder(**SETS[name][1])
        items = list(read_inputs([HEARD / name]))[:: options.every]
        results, right = decoder.decode_many(items), [references[item.id] for item in items]
        started = time.process_time()
        lists = [result.nbest(options.n) for result in results]
        milliseconds = 1000 * (time.process_time() - started) / len(lists)
        pairs = zip(right, lists, strict=True)
        closest = [min((each.text for each in listed), key=lambda x: wer([text], [x]).errors) for text, listed in pairs]
        gaps = [
            abs(decoder.score([each.text], item)[0].total - each.total)
            for item, listed in list(zip(items, lists, strict=True))[::CHECKED_EVERY]
            for each in listed
        ]
        lengths = np.array([len(listed) for listed in lists])
        others = np.mean([listed[0].text != result.spoken for listed, result in zip(lists, results, strict=True)])
        errors = f"{wer(right, [result.text for result in results]).rate:.2%} | {wer(right, closest).rate:.2%}"
        sizes = f"{np.median(lengths):.0f} | {np.mean(lengths == options.n):.0%}"
        print(f"| {name} | {sizes} | {errors} | {others:.1%} | {max(gaps):.4f} | {milliseconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
