"""Sentence scores from a Hugging Face causal language model. Needs the `neural` extra."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from hierdecode.io.errors import HierdecodeError, needs_extra
from hierdecode.io.progress import with_progress

with needs_extra("neural"):
    import torch
    import transformers

_BATCH_TOKENS = 512
_LONGEST_WINDOW = 512
_PROBES = ("It is a fine day.", "It is so.", "So it is.")
_TOLERANCE = 0.01


def as_prose(sentence: str) -> str:
    """Recognisers write "i know" or "I KNOW", and the model has learnt from "I know."."""
    if sentence.isupper() or sentence.islower():
        sentence = re.sub(r"\bi\b", "I", sentence.lower())
    return sentence[:1].upper() + sentence[1:] + ("" if re.search(r"[.!?…][\"'”’]?$", sentence) else ".")


@dataclass(frozen=True)
class _Window:
    """A sentence's tokens, or some of a long one's. Those before `first_scored` are only context."""

    sentence: int
    tokens: list[int]
    first_scored: int


@dataclass
class _PrefixTree:
    """Windows laid out as one input in which common beginnings appear once."""

    windows: list[_Window] = field(default_factory=list)
    paths: list[list[int]] = field(default_factory=list)  # each window's nodes; its last token needs none
    nodes: dict[tuple[int, int], int] = field(default_factory=dict)  # by parent and token

    def add(self, window: _Window) -> None:
        path = [-1]
        for token in window.tokens[:-1]:
            path.append(self.nodes.setdefault((path[-1], token), len(self.nodes)))
        self.windows.append(window)
        self.paths.append(path[1:])


class NeuralScorer:
    """Call it with sentences to get their natural-log probabilities. It runs on a GPU if there is one."""

    interpolation = 0.7  # its default share of the language score; the two models make different errors
    selector = "trigram"  # chooses the sentences of a lattice that has only acoustic scores

    def __init__(self, name: str):
        """`name` is a model on the Hugging Face hub, or a folder. Only safetensors are read, and no code is run."""
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        with _loading(name):
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = transformers.AutoModelForCausalLM.from_pretrained(
                name, trust_remote_code=False, use_safetensors=True
            )
        self.model = (model.float() if self.device == "cpu" else model.to(self.device)).eval()
        self.window = min(getattr(model.config, "max_position_embeddings", None) or _LONGEST_WINDOW, _LONGEST_WINDOW)
        marks = (self.tokenizer.bos_token_id, self.tokenizer.eos_token_id)
        self.start_token = next((mark for mark in marks if mark is not None), -1)
        if self.start_token < 0 or not self._is_causal():
            raise HierdecodeError("not a causal language model; name one such as openai-community/gpt2", name)
        self.shares_prefixes = self._can_share_prefixes()

    def __call__(self, sentences: Sequence[str]) -> list[float]:
        return self._scores([as_prose(sentence) for sentence in sentences], self.shares_prefixes)

    def _scores(self, texts: Sequence[str], shared: bool) -> list[float]:
        trees = [_PrefixTree()]
        for window in sorted(self._windows(texts), key=lambda window: window.tokens):
            size = len(trees[-1].nodes) if shared else sum(map(len, trees[-1].paths))
            if size and size + len(window.tokens) > _BATCH_TOKENS:
                trees.append(_PrefixTree())
            trees[-1].add(window)
        scores = [0.0] * len(texts)
        for tree in with_progress(trees if texts else [], "Scoring sentences"):
            with torch.inference_mode():
                predicted = self._predict_tree(tree) if shared else self._predict_rows(tree)
                for window, token_scores in zip(tree.windows, predicted, strict=True):
                    scores[window.sentence] += float(token_scores[window.first_scored - 1 :].sum())
        return scores

    def _windows(self, texts: Sequence[str]) -> Iterator[_Window]:
        step = self.window // 2
        for sentence, text in enumerate(texts):
            tokens = [self.start_token, *self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]]
            yield _Window(sentence, tokens[: 2 * step], 1)
            for first in range(2 * step, len(tokens), step):
                yield _Window(sentence, tokens[first - step : first + step], step)

    def _predict_tree(self, tree: _PrefixTree) -> list[torch.Tensor]:
        """Each token attends only to its own ancestors."""
        visible = torch.eye(len(tree.nodes), dtype=torch.bool)
        for (parent, _), node in tree.nodes.items():
            if parent >= 0:
                visible[node] |= visible[parent]
        mask = torch.zeros(visible.shape, dtype=self.model.dtype).masked_fill(
            ~visible, torch.finfo(self.model.dtype).min
        )
        logits = self._logits(
            input_ids=torch.tensor([[token for _, token in tree.nodes]]),
            attention_mask=mask[None, None],
            position_ids=visible.sum(1)[None] - 1,
        )[0].log_softmax(-1)
        return [logits[path, window.tokens[1:]] for window, path in zip(tree.windows, tree.paths, strict=True)]

    def _predict_rows(self, tree: _PrefixTree) -> list[torch.Tensor]:
        """Padding comes last, where a causal model cannot see it."""
        rows = [torch.tensor(window.tokens[:-1]) for window in tree.windows]
        logits = self._logits(input_ids=torch.nn.utils.rnn.pad_sequence(rows, batch_first=True))
        return [
            row[: len(path)].log_softmax(-1)[range(len(path)), window.tokens[1:]]
            for row, window, path in zip(logits, tree.windows, tree.paths, strict=True)
        ]

    def _logits(self, **inputs: torch.Tensor) -> torch.Tensor:
        inputs = {name: tensor.to(self.device) for name, tensor in inputs.items()}
        return self.model(**inputs, use_cache=False).logits.float()

    def _is_causal(self) -> bool:
        """transformers also loads masked models such as BERT, whose scores would mean nothing."""
        with torch.inference_mode():
            logits = self._logits(input_ids=torch.tensor([[self.start_token, 1], [self.start_token, 2]]))
        return torch.allclose(logits[0, 0], logits[1, 0], rtol=_TOLERANCE, atol=_TOLERANCE)

    def _can_share_prefixes(self) -> bool:
        """Recurrent models and some position encodings ignore or reject a mask, so try it."""
        try:
            shared = self._scores(_PROBES, shared=True)
        except (TypeError, ValueError, RuntimeError, IndexError):
            return False
        tolerance = max(_TOLERANCE, 50 * torch.finfo(self.model.dtype).eps)
        return all(
            abs(one - other) < tolerance for one, other in zip(shared, self._scores(_PROBES, False), strict=True)
        )


@contextmanager
def _loading(name: str) -> Iterator[None]:
    logging = transformers.utils.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # the hub, the tokenizer and safetensors each raise their own kinds
        reason = str(error).strip().partition("\n")[0][:200]
        remedy = "name a causal model with safetensors weights, on the Hugging Face hub or in a folder"
        raise HierdecodeError(f"cannot be loaded ({reason}); {remedy}", f"hf:{name}") from None
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
