"""Kaldi on CTC posteriors: a static graph of tokens, lexicon and grammar (TLG), searched by latgen-faster-mapped."""

import json
import shlex
import struct
import subprocess
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import psutil
from decoding_inputs import Inputs, Task
from decoding_worker import BREAK, peak_megabytes
from measuring import Timed, run_timed

BLANK = 1  # a label's number is its column plus one, since 0 is epsilon
# Only the best path is compared, so Kaldi is spared the work of a deep or determinised lattice.
SEARCH_OPTIONS = ("--determinize-lattice=false", "--allow-partial=true", "--min-active=20", "--max-active=7000")
LATTICE_BEAM = 0.1
GRAPH_STEPS = (
    "gmm-init-mono topology 1 model tree",
    "arpa2fst --disambig-symbol=#0 --read-symbol-table=words.txt {arpa} - | fstarcsort --sort_type=ilabel > G.fst",
    "fstcompile T.txt | fstarcsort --sort_type=olabel > T.fst",
    "fstcompile L.txt | fstarcsort --sort_type=olabel > L.fst",
    "fsttablecompose L.fst G.fst | fstdeterminizestar --use-log=true | fstminimizeencoded"
    " | fstrmsymbols marks.txt | fstarcsort --sort_type=ilabel > LG.fst",
    "fsttablecompose T.fst LG.fst | fstconvert --fst_type=const > TLG.fst",
    "rm G.fst LG.fst",
)


class Kaldi:
    """Builds the graph, with `word_cost` on every word, unless the work folder has it already."""

    def __init__(self, inputs: Inputs, task: Task, word_cost: float):
        self.folder, self.task, self.word_cost = inputs.folder / "kaldi", task, word_cost
        record, made_from = self.folder / "graph.json", [inputs.models_digest, word_cost]
        if not record.exists() or json.loads(record.read_text())["made_from"] != made_from:
            self.folder.mkdir(exist_ok=True)
            record.unlink(missing_ok=True)
            record.write_text(json.dumps(self._build_graph(inputs) | {"made_from": made_from}))
        self.graph = json.loads(record.read_text())
        self.words = (self.folder / "words.txt").read_text("utf-8").split()[::2]

    def decode(self, beam: float, lm_weight: float, word_cost: float) -> dict[str, Any]:
        return self.search(beam, lm_weight) | {"texts": self.best_paths(lm_weight, word_cost), "graph": self.graph}

    def search(self, beam: float, lm_weight: float, lattice_beam: float = LATTICE_BEAM) -> dict[str, float]:
        """Writes lattices. One utterance is sent ahead of the rest: when its answer comes, loading is over."""
        with np.load(self.task.evidence) as matrices:
            first = _record("first", matrices[matrices.files[0]])
            records = [_record(key, matrix) for key, matrix in matrices.items()]
        options = [f"--beam={beam}", f"--lattice-beam={lattice_beam}", f"--acoustic-scale={1 / lm_weight}"]
        command = ["latgen-faster-mapped", *SEARCH_OPTIONS, *options, "model", "TLG.fst", "ark:-", "ark:lattices"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with (
            (self.folder / "search.log").open("w") as log,
            psutil.Popen([*command, "ark,t,f:-"], cwd=self.folder, stderr=log, **pipes) as process,
            ThreadPoolExecutor(1) as sender,
        ):

            def send(batch: list[bytes]) -> None:
                process.stdin.writelines(batch)
                process.stdin.flush()

            def seconds_after(batch: list[bytes]) -> float:
                sender.submit(send, batch)
                if not all(process.stdout.readline() for _ in batch):
                    raise RuntimeError(f"latgen-faster-mapped stopped; see {log.name}")
                return sum(process.cpu_times()[:2])

            loading = seconds_after([first])
            seconds = seconds_after(records) - loading
            measured = {"seconds": seconds, "loading_seconds": loading, "megabytes": peak_megabytes(process.pid)}
            process.stdin.close()
            process.wait()
        return measured

    def best_paths(self, lm_weight: float, word_cost: float) -> dict[str, str]:
        """From the last search's lattices, as Kaldi's recipes score. This is not counted in its time."""
        done = self._shell(
            f"lattice-add-penalty --word-ins-penalty={word_cost - self.word_cost} ark:lattices ark:-"
            f" | lattice-best-path --acoustic-scale={1 / lm_weight} ark:- ark,t:-"
        )
        rows = map(str.split, done.stdout.splitlines())
        return {key: " ".join(self.words[int(number)] for number in numbers) for key, *numbers in rows}

    def _build_graph(self, inputs: Inputs) -> dict[str, float]:
        tokens = {label: number for number, label in enumerate(self.task.labels.read_text().split(), 1)}
        rows = [line.split("\t") for line in inputs.lexicon.read_text("utf-8").splitlines()]
        words = ["<eps>", *sorted({word for word, _, _ in rows}), "#0", "<s>", "</s>"]
        homophones = max(Counter(phones for _, _, phones in rows).values())
        files = {
            "words.txt": (f"{word} {number}" for number, word in enumerate(words)),
            "marks.txt": map(str, range(len(tokens) + 1, len(tokens) + homophones + 2)),
            "topology": _topology(len(tokens)),
            "T.txt": _token_arcs(len(tokens)),
            "L.txt": _lexicon_arcs(rows, tokens, {word: number for number, word in enumerate(words)}, self.word_cost),
        }
        for name, lines in files.items():
            (self.folder / name).write_text("\n".join(lines) + "\n", "utf-8")
        steps = [self._shell(step.format(arpa=shlex.quote(str(inputs.arpa)))) for step in GRAPH_STEPS]
        return {
            "seconds": sum(step.cpu_seconds for step in steps),
            "megabytes": max(step.peak_megabytes for step in steps),  # of the largest single process
            "file_megabytes": (self.folder / "TLG.fst").stat().st_size / 1e6,
        }

    def _shell(self, pipeline: str) -> Timed:
        return run_timed("bash", "-eo", "pipefail", "-c", f"cd {shlex.quote(str(self.folder))}; {pipeline}")


def _record(key: str, matrix: np.ndarray) -> bytes:
    """A float matrix in a binary archive."""
    shape = struct.pack("<bibi", 4, matrix.shape[0], 4, matrix.shape[1])
    return f"{key} \0BFM ".encode() + shape + matrix.astype("<f4").tobytes()


def _topology(token_count: int) -> list[str]:
    """One state with one transition a token, so that transition n reads column n - 1."""
    return [
        "<Topology> <TopologyEntry>",
        f"<ForPhones> {' '.join(map(str, range(1, token_count + 1)))} </ForPhones>",
        "<State> 0 <PdfClass> 0 <Transition> 1 1.0 </State> <State> 1 </State>",
        "</TopologyEntry> </Topology>",
    ]


def _token_arcs(token_count: int) -> Iterator[str]:
    """CTC's rule. The state is the last token read; blanks and repeats give nothing."""
    for last in range(1, token_count + 1):
        for token in range(1, token_count + 1):
            yield f"{last - 1} {token - 1} {token} {0 if token in (BLANK, last) else token}"
        yield str(last - 1)


def _lexicon_arcs(
    rows: list[list[str]], tokens: dict[str, int], words: dict[str, int], word_cost: float
) -> Iterator[str]:
    """Each word ends in a break, so only homophones need marks to be told apart."""
    backoff_mark, state = len(tokens) + 1, 0
    spellings, seen = Counter(phones for _, _, phones in rows), Counter[str]()
    yield f"0 0 {backoff_mark} {words['#0']}"
    for word, cost, phones in rows:
        seen[phones] += 1
        mark = [backoff_mark + seen[phones]] if spellings[phones] > 1 else []
        first, *middle, last = [tokens[phone] for phone in [*phones.split(), BREAK]] + mark
        yield f"0 {(state := state + 1)} {first} {words[word]} {float(cost) + word_cost}"
        for token in middle:
            yield f"{state} {(state := state + 1)} {token} 0"
        yield f"{state} 0 {last} 0"
    yield "0"
