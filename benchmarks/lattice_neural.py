"""Word errors and CPU time of the neural second pass on real phoneme strings, for even and odd lines apart."""

import argparse
import time

import torch
from measuring import SHARED

from hierdecode import Decoder, NeuralLanguageModel, SecondPass, wer
from hierdecode.evidence.inputs import read_inputs
from hierdecode.io.transcripts import read_transcripts

SETS = {
    "bci.phonemes.txt": "recognisers/bci.ref.txt",
    "dev.phonemes.txt": "speech/dev.ref.txt",
    "dev.phonemes.breaks.txt": "speech/dev.ref.txt",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M")
    parser.add_argument("--lm")
    parser.add_argument("--beam", type=float, help="of the second pass")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth line")
    options = parser.parse_args()
    torch.set_num_threads(1)
    second_pass = SecondPass(NeuralLanguageModel(options.model), beam=options.beam)
    decoder = Decoder(options.lm, rescore=second_pass)
    for name in options.sets:
        references = read_transcripts(SHARED / SETS[name])
        items = list(read_inputs([SHARED / "recognisers" / name]))[:: options.every]
        started = time.process_time()
        first = [decoder.pipeline.search(decoder.prepare(item)) for item in items]
        between = time.process_time()
        second = decoder.pipeline.finish(first)
        print(f"{name}: first pass {between - started:.0f} s, second {time.process_time() - between:.0f} s")
        for title, lines in {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}.items():
            right = [references[item.id] for item in items[lines]]
            before, after = (wer(right, [result.text for result in results[lines]]) for results in (first, second))
            print(f"  {title}: {before.rate:.2%} to {after.rate:.2%} ({after.errors} of {after.words})", flush=True)


if __name__ == "__main__":
    main()
