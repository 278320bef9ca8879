"""Running many jobs on one model: each run reads the contexts that all of them are waiting for."""

from collections.abc import Iterable, Sequence
from inspect import signature
from itertools import chain, islice
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
import torch
import transformers

from hierdecode.language.neural.contexts import Context, Done, Job, Request

_ACTIVE_JOBS = 96
_MOST_ROWS = 256  # more are no faster, and each holds a score for every token of the vocabulary
_CHEAP_ROWS = 16  # take about as long as the rest of a run, so a smaller batch is filled up by reading ahead
_FIRST_SLOTS = 256


class _Row(NamedTuple):
    token: int
    slots: np.ndarray  # of its history, and last its own
    contexts: list[Context]  # that end with it


class Batcher:
    """For one thread. Keeps the attention keys and values of each token that a live context holds."""

    def __init__(self, model: Any):
        self._model = model
        self._cache_name = "cache" if "cache" in signature(model.forward).parameters else "past_key_values"
        self._stores: dict[tuple[int, int], torch.Tensor] = {}  # by layer, and key or value: [slot, head, dimension]
        self._capacity = _FIRST_SLOTS
        self._free = list(range(_FIRST_SLOTS))
        # An unread context shares its parent's array of slots, so arrays are watched, and not contexts.
        self._live: WeakValueDictionary[int, np.ndarray] = WeakValueDictionary()

    def run(self, jobs: Sequence[Job[Done]]) -> list[Done]:
        """Jobs start in order, so the longest should come first."""
        done: dict[int, Done] = {}
        waiting: dict[int, Request] = {}
        unstarted = list(reversed(range(len(jobs))))
        while waiting or unstarted:
            while unstarted and len(waiting) < _ACTIVE_JOBS:
                waiting[unstarted.pop()] = Request(())
            for number in list(waiting):
                try:
                    while all(context.is_read for context in waiting[number].needed):
                        waiting[number] = next(jobs[number])
                except StopIteration as stop:
                    done[number] = stop.value
                    del waiting[number]
            needed = {context: None for each in waiting.values() for context in each.needed if not context.is_read}
            likely = (context for each in waiting.values() for context in each.likely if not context.is_read)
            self.read([*needed, *islice(likely, max(_CHEAP_ROWS - len(needed), 0))])
        return [done[number] for number in range(len(jobs))]

    def read(self, contexts: Iterable[Context]) -> None:
        """A row for each unread token. It may follow another row's, since each layer stores before it gathers."""
        rows: dict[tuple[int, ...], _Row] = {}  # by the slot before, if any, and the token
        for context in contexts:
            for token in context.tokens[len(context.slots) :]:
                key = (*context.slots[-1:].tolist(), token)
                if key not in rows:
                    rows[key] = _Row(token, self._extended(context.slots), [])
                context.slots = rows[key].slots
                if context.is_read:
                    rows[key].contexts.append(context)
        ordered = sorted(rows.values(), key=lambda row: len(row.slots))
        parts = -(-len(ordered) // _MOST_ROWS)
        for part in range(parts):
            self._read_rows(ordered[part * len(ordered) // parts : (part + 1) * len(ordered) // parts])

    @torch.inference_mode()
    def _read_rows(self, rows: list[_Row]) -> None:
        """They are padded on the left as in generation, so every kind of attention stays right."""
        tokens, lengths = [[row.token] for row in rows], np.array([[len(row.slots)] for row in rows])
        visible = np.arange(lengths.max(), 0, -1) <= lengths
        slots = np.full(visible.shape, rows[0].slots[0])
        slots[visible] = np.concatenate([row.slots for row in rows])
        inputs = {"input_ids": tokens, "attention_mask": visible.astype(int), "position_ids": lengths - 1}
        device = self._model.device
        logits = self._model(
            **{name: torch.as_tensor(value, device=device) for name, value in inputs.items()},
            **{self._cache_name: _Cache(self._stores, self._capacity, torch.as_tensor(slots, device=device))},
            use_cache=True,
        ).logits
        for row, scores in zip(rows, logits[:, -1].float(), strict=True):
            for context in row.contexts:
                context.scores = scores.log_softmax(-1).cpu().numpy()

    def _extended(self, slots: np.ndarray) -> np.ndarray:
        """With one that is free."""
        if not self._free:
            used = set(chain.from_iterable(each.tolist() for each in self._live.values()))
            self._capacity = max(self._capacity, 3 * len(used) // 2)
            self._free = [slot for slot in range(self._capacity) if slot not in used]
        slots = np.hstack([slots, self._free.pop()])
        self._live[id(slots)] = slots
        return slots


class _Cache(transformers.DynamicCache):
    """Stores each row's new key and value in its last slot, and gathers the rest a layer at a time."""

    def __init__(self, stores: dict[tuple[int, int], torch.Tensor], capacity: int, slots: torch.Tensor):
        super().__init__()
        self._stores, self._capacity, self._slots = stores, capacity, slots
        stand_in = torch.zeros(1, 1, slots.shape[1] - 1, 1)  # from which the model learns how long the past is
        for layer in range(len(stores) // 2):
            super().update(stand_in, stand_in, layer)

    def update(self, keys: torch.Tensor, values: torch.Tensor, layer: int, *_: Any, **__: Any) -> tuple[Any, Any]:
        return self._gathered((layer, 0), keys[:, :, 0]), self._gathered((layer, 1), values[:, :, 0])

    def _gathered(self, name: tuple[int, int], new: torch.Tensor) -> torch.Tensor:
        store = self._stores.get(name, new[:0])
        if len(store) < self._capacity:
            store = self._stores[name] = torch.cat([store, new.new_empty(self._capacity - len(store), *new.shape[1:])])
        store[self._slots[:, -1]] = new
        return store.index_select(0, self._slots.flatten()).unflatten(0, self._slots.shape).transpose(1, 2)
