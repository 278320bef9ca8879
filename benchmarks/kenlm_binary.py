"""Word errors with the shipped trigram as ARPA and as a KenLM binary. KenLM's build_binary must be on the PATH."""

import subprocess
import tempfile
import time
from pathlib import Path

from measuring import SHARED

from hierdecode import Decoder, LanguageModel, wer

RECOGNISERS = SHARED / "recognisers"
INPUTS = {  # the references, and the labels
    "bci.phonemes.txt": (RECOGNISERS / "bci.ref.txt", None),
    "dev.phonemes.breaks.txt": (SHARED / "speech" / "dev.ref.txt", None),
    "dev.letters.npz": (SHARED / "speech" / "dev.ref.txt", RECOGNISERS / "letters.labels"),
}


def measure(path: Path) -> None:
    started = time.process_time()
    model = LanguageModel.load(path)
    print(f"{path.name}: opened in {time.process_time() - started:.1f} s", flush=True)
    for name, (references, labels) in INPUTS.items():
        started = time.process_time()
        results = Decoder(model, labels=labels).decode_many(RECOGNISERS / name)
        seconds, errors = time.process_time() - started, wer(references, {each.id: each.text for each in results})
        print(f"  {name}: WER {100 * errors.rate:.2f} in {seconds:.1f} s", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        arpa, binary = Path(folder) / "trigram.arpa", Path(folder) / "trigram.bin"
        LanguageModel.load("trigram").save(arpa)
        subprocess.run(["build_binary", arpa, binary], check=True, capture_output=True)
        measure(arpa)
        measure(binary)


if __name__ == "__main__":
    main()
