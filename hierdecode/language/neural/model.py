"""A Hugging Face causal language model, for the second pass."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hierdecode.io.errors import HierdecodeError, needs_extra
from hierdecode.io.hub import PREFIX
from hierdecode.language.neural.contexts import Context, Done, Job, score_tokens
from hierdecode.language.neural.prose import Prose, as_prose

# The methods import torch, so that the class can be imported without the extra.
if TYPE_CHECKING:
    import torch

_LONGEST_WINDOW = 512  # tokens, for whole sentences
_SEARCH_WINDOW = 128  # a search gathers each history's keys and values at every step
_PROBES = ("It is a fine day.", "It is so.", "So it is, and so it will be for a long time to come.")
_TOLERANCE = 0.01


class NeuralLanguageModel:
    """Give it as the model of `Decoder(rescore=...)` or `Lattice.rescore`, or call it to score sentences."""

    def __init__(self, model: Any, tokenizer: Any = None, *, device: Any = None, dtype: Any = None):
        """`model` is a name on the Hugging Face hub, a folder, or a loaded model, which is put in evaluation mode.

        A named model goes to a GPU if there is one, and computes in float32. A loaded one stays as it is.
        """
        with needs_extra("neural"):
            import torch

            from hierdecode.language.neural.loading import load_model, load_tokenizer, pack_weights

        self._given = partial(NeuralLanguageModel, model, tokenizer, device=device, dtype=dtype)
        is_named = isinstance(model, str | Path)
        name = str(model).removeprefix(PREFIX) if is_named else model.name_or_path
        if is_named:
            model, device = load_model(name), device or ("cuda" if torch.cuda.is_available() else "cpu")
        self.tokenizer = load_tokenizer(name) if tokenizer is None else tokenizer
        packs = is_named and dtype is None and model.dtype.itemsize == 2
        try:
            dtype = getattr(torch, dtype) if isinstance(dtype, str) else dtype or (torch.float32 if is_named else None)
            self.model = model.to(device=device, dtype=dtype).eval()
        except (AttributeError, AssertionError, RuntimeError, TypeError) as error:
            problem = str(error).partition("\n")[0][:200]
            raise HierdecodeError(f"{problem}; give a device such as cpu, and a dtype such as bfloat16") from None
        if packs and model.device.type == "cpu":
            pack_weights(model)
        self.window = min(getattr(model.config, "max_position_embeddings", None) or _LONGEST_WINDOW, _LONGEST_WINDOW)
        marks = (self.tokenizer.bos_token_id, self.tokenizer.eos_token_id)
        self._start_token = next((mark for mark in marks if mark is not None), -1)
        predicts = model.get_output_embeddings() is not None and not model.config.is_encoder_decoder
        if self._start_token < 0 or not predicts or not self._is_causal():
            raise HierdecodeError(
                "not a causal language model; name one such as HuggingFaceTB/SmolLM2-135M", PREFIX + name
            )
        # Added tokens, such as Gemma's for pictures, may lie beyond the embeddings; no word is written with them.
        self._token_count = model.get_input_embeddings().weight.shape[0]
        if self.tokenizer.vocab_size > self._token_count or not self._encode(_PROBES[0]):
            raise HierdecodeError("the tokenizer is missing or another model's; save the two together", PREFIX + name)
        self.prose = Prose(self._encode)
        self.can_search = self._can_search()

    def __reduce__(self) -> tuple[Any, ...]:
        """A named model travels as its name."""
        return self._given, ()

    def __call__(self, sentences: Sequence[str], context: Sequence[str] = ()) -> list[float]:
        """Each sentence's natural-log probability after those of `context`, written as prose: "i know" as "I know."."""
        if not self.can_search:
            prompt = self._prompt(context, self.window)
            return [self._score_alone(self._encode(as_prose(sentence)), prompt) for sentence in sentences]
        return self.run([partial(self.score_sentences, sentences, context)])[0]

    def run(self, jobs: Sequence[Callable[[Context], Job[Done]]]) -> list[Done]:
        """Each job is made from the context that holds only the start token."""
        from hierdecode.language.neural.batching import Batcher

        batcher, start = Batcher(self.model), Context((self._start_token,), min(self.window, _SEARCH_WINDOW))
        batcher.read([start])
        return batcher.run([job(start) for job in jobs])

    def score_sentences(self, sentences: Sequence[str], context: Sequence[str], start: Context) -> Job[list[float]]:
        rows, prompt = [self._encode(as_prose(each)) for each in sentences], self._prompt(context, start.window)
        room, opening = start.window - len(prompt), [start, *start.copy().along(prompt)][-1]
        short = iter((yield from score_tokens(opening, [row for row in rows if len(row) < room])))
        return [next(short) if len(row) < room else self._score_alone(row, prompt) for row in rows]

    def _prompt(self, context: Sequence[str], window: int) -> list[int]:
        return self.prose.prompt(context, window) if context else []

    def _encode(self, text: str) -> list[int]:
        tokens = self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        if max(tokens, default=0) >= self._token_count:
            raise HierdecodeError(
                f"the neural model has no token for a part of '{text.strip()[:40]}'; remove that word"
            )
        return tokens

    def _score_alone(self, row: list[int], prompt: Sequence[int] = ()) -> float:
        """In windows that overlap by half."""
        if prompt:
            return self._score_alone([*prompt, *row]) - self._score_alone([*prompt])
        tokens, step, score = [self._start_token, *row], self.window // 2, 0.0
        for first in [1, *range(2 * step, len(tokens), step)]:
            low = max(first - step, 0)
            window = tokens[low : low + 2 * step]
            scores = self._logits([window[:-1]])[0].log_softmax(-1)[range(len(window) - 1), window[1:]]
            score += float(scores[first - low - 1 :].sum())
        return score

    def _logits(self, rows: list[list[int]]) -> "torch.Tensor":
        import torch

        with torch.inference_mode():
            return self.model(input_ids=torch.tensor(rows, device=self.model.device), use_cache=False).logits.float()

    def _is_causal(self) -> bool:
        """transformers also loads masked models such as BERT, whose scores would mean nothing."""
        try:
            logits = self._logits([[self._start_token, 1], [self._start_token, 2]])
        except TypeError:  # it knows of no cache
            return False
        return logits[0, 0].allclose(logits[1, 0], rtol=_TOLERANCE, atol=_TOLERANCE)

    def _can_search(self) -> bool:
        """Recurrent models keep no keys and values, and a few others mistake padded rows, so try some."""
        import torch

        rows = [self._encode(probe) for probe in _PROBES]
        try:
            (scores,) = self.run([partial(self.score_sentences, _PROBES, ())])
        except (AttributeError, IndexError, KeyError, RuntimeError, TypeError, ValueError):
            return False
        tolerance = max(_TOLERANCE, 50 * torch.finfo(self.model.dtype).eps)
        return np.allclose(scores, list(map(self._score_alone, rows)), rtol=0, atol=tolerance)
