"""From a sound file, through wav2vec2, to timed words and a lattice. Needs the `neural` extra.

Usage: python wav2vec2.py [SOUND_FILE]
"""

import sys
from pathlib import Path

import soxr
import torch
from transformers import Wav2Vec2ForCTC, Wav2Vec2Processor

from hierdecode import Decoder
from hierdecode.evidence.audio.sound import read_audio

MODEL, RATE = "facebook/wav2vec2-base-960h", 16_000

audio = read_audio(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent / "data" / "speech.wav")
processor, recogniser = Wav2Vec2Processor.from_pretrained(MODEL), Wav2Vec2ForCTC.from_pretrained(MODEL)
inputs = processor(soxr.resample(audio.samples, audio.rate, RATE), sampling_rate=RATE, return_tensors="pt")
with torch.inference_mode():
    logits = recogniser(**inputs).logits

result = Decoder(labels=processor.tokenizer.get_vocab()).decode(logits, lattice=True)
print(result.text)
for sureness in result.lattice.confidences():
    print(f"{sureness.word.start:6.2f} {sureness.word.end:6.2f}  {sureness.word.text:12} {sureness.confidence:.2f}")
result.lattice.write("speech.slf")
