"""Real CTC posteriors for ctc.py: wav2vec2's own, and those of a small word-piece head trained on its features.

Everything is kept in a folder, so the networks run once. Needs the `neural` extra and sentencepiece.
"""

import io
import random
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soxr
import torch

from hierdecode.evidence.audio.sound import read_audio

MODEL, RATE = "facebook/wav2vec2-base-960h", 16_000
PIECES, UTTERANCES = 128, 87
_EPOCHS, _BATCH = 30, 4


@cache
def _network() -> Any:
    from transformers import Wav2Vec2ForCTC

    return Wav2Vec2ForCTC.from_pretrained(MODEL).eval()


def outputs(recordings: Iterable[Path], folder: Path, name: str) -> dict[str, np.ndarray]:
    """By id, the `logits` or the `last` layer's features."""
    folder.mkdir(parents=True, exist_ok=True)
    found = {}
    for recording in recordings:
        if not (path := folder / f"{recording.stem}.npz").exists():
            audio = read_audio(recording)
            samples = soxr.resample(audio.samples, audio.rate, RATE)
            samples = torch.from_numpy((samples - samples.mean()) / np.sqrt(samples.var() + 1e-7))
            with torch.inference_mode():
                output = _network()(samples[None], output_hidden_states=True)
            np.savez(path, logits=output.logits[0].numpy(), last=output.hidden_states[-1][0].half().numpy())
        with np.load(path) as stored:
            found[recording.stem] = stored[name]
    return found


def train_head(features: dict[str, np.ndarray], texts: dict[str, str]) -> tuple[torch.nn.Module, list[str]]:
    """A head that reads features[batch, 768, frames] at half their rate, and its labels."""
    import sentencepiece

    stored = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts.values()), model_writer=stored, vocab_size=PIECES, minloglevel=2,
        character_coverage=1.0, model_type="bpe", pad_id=0, unk_id=1, bos_id=-1, eos_id=-1,
    )  # fmt: skip
    pieces = sentencepiece.SentencePieceProcessor(model_proto=stored.getvalue())
    torch.manual_seed(0)
    layers = torch.nn
    head = layers.Sequential(
        layers.Conv1d(768, 64, 1), layers.BatchNorm1d(64), layers.GELU(), layers.Dropout(0.1),
        layers.Conv1d(64, 160, 9, stride=2, padding=4), layers.BatchNorm1d(160), layers.GELU(), layers.Dropout(0.2),
        layers.Conv1d(160, 160, 7, padding=3), layers.BatchNorm1d(160), layers.GELU(), layers.Dropout(0.2),
        layers.Conv1d(160, PIECES, 1),
    )  # fmt: skip
    ids = sorted(features, key=lambda id: len(features[id]))
    batches = [ids[first : first + _BATCH] for first in range(0, len(ids), _BATCH)]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=_EPOCHS * len(batches), pct_start=0.1)
    for epoch in range(_EPOCHS):
        for batch in random.Random(epoch).sample(batches, len(batches)):
            rows = [torch.from_numpy(features[id][epoch % 2 :]).float() for id in batch]
            logs = head(layers.utils.rnn.pad_sequence(rows, batch_first=True).mT).permute(2, 0, 1).log_softmax(2)
            targets = [torch.tensor(pieces.encode(texts[id])) for id in batch]
            lengths = [(len(row) + 1) // 2 for row in rows], [len(target) for target in targets]
            optimiser.zero_grad()
            layers.functional.ctc_loss(logs, torch.cat(targets), *lengths, zero_infinity=True).backward()
            optimiser.step()
            schedule.step()
    return head.eval(), [pieces.id_to_piece(piece) for piece in range(PIECES)]


def piece_posteriors(head: torch.nn.Module, features: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    with torch.inference_mode():
        return {
            id: head(torch.from_numpy(rows).float().T[None])[0].T.log_softmax(1).numpy()
            for id, rows in features.items()
        }
