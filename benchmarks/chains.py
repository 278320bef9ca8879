"""Building a word chain of order 2 from 10 million words, and generating from it, beside markovify.

Needs `pip install markovify`. Each contender runs in a process of its own, which starts from the text file.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from measuring import SHARED, run_timed

WORDS, SENTENCES = 10_000_000, 20_000


def hierdecode_chain(path):
    from hierdecode import MarkovChain

    chain = MarkovChain.from_files(path, order=2)
    yield
    chain.generate()  # the first call links the contexts
    yield
    yield chain.generate(SENTENCES, seed=1)


def markovify_text(path):
    import markovify

    model = markovify.Text(path.read_text("utf-8"), state_size=2, retain_original=False, well_formed=False)
    yield
    model.compile(inplace=True)
    yield
    yield [model.make_sentence(test_output=False) for _ in range(SENTENCES)]


CONTENDERS = {"hierdecode": hierdecode_chain, "markovify": markovify_text}


def measure(name, path):
    import resource

    stages, before = [], time.process_time()
    for result in CONTENDERS[name](path):
        now, megabytes = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
        stages.append((now - before, megabytes, sum(len(sentence.split()) for sentence in result or [])))
        before = now
    print(json.dumps(stages))


def write_corpus(path):
    from hierdecode.io.files import read_lines

    words = 0
    with path.open("w", encoding="utf-8") as stream:
        for line in read_lines(SHARED / "text" / "books-1.txt.bz2"):
            stream.write(line + "\n")
            if (words := words + len(line.split())) >= WORDS:
                return
    raise RuntimeError(f"the text has only {words:,} words")


def main():
    with tempfile.TemporaryDirectory() as folder:
        write_corpus(path := Path(folder) / "corpus.txt")
        for name in CONTENDERS:
            built, prepared, generated = json.loads(run_timed(sys.executable, __file__, name, path).stdout)
            print(
                f"{name}: build {built[0]:.1f} s, {built[1]:,.0f} MB; prepare {prepared[0]:.1f} s, "
                f"{generated[1]:,.0f} MB in all; generate {generated[2] / generated[0]:,.0f} words/s"
            )


if __name__ == "__main__":
    measure(sys.argv[1], Path(sys.argv[2])) if len(sys.argv) > 1 else main()
