"""CPU seconds to open, mix, convert and sample from the shipped trigram."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measuring import HIERDECODE, SHARED, run_timed

from hierdecode.language.ngram.model import LanguageModel


def report(title: str, job: Callable[[], object], repeats: int) -> None:
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        job()
        seconds.append(time.process_time() - started)
    print(f"{title}: {statistics.median(seconds):.3f} s")


def main() -> None:
    trigram, personal = LanguageModel.load("trigram"), LanguageModel.train(SHARED / "text" / "sonnets.txt")
    report("open, with checksum and validation", lambda: LanguageModel.load("trigram"), 9)
    report("mix with a model of the sonnets", lambda: LanguageModel.mix([(trigram, 0.7), (personal, 0.3)]), 3)
    with tempfile.TemporaryDirectory() as folder:
        arpa = Path(folder) / "trigram.arpa"
        report("write as ARPA", lambda: trigram.save(arpa), 1)
        report("read that ARPA file", lambda: LanguageModel.load(arpa), 1)
    runs = [run_timed(HIERDECODE, "generate", "--count", 200).cpu_seconds for _ in range(3)]
    print(f"`generate --count 200`, whole process: {statistics.median(runs):.3f} s")


if __name__ == "__main__":
    main()
