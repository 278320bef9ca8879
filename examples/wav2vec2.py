"""From a sound file of any length, through wav2vec2, to timed words and a lattice. Needs the `neural` extra.

Usage: python wav2vec2.py [SOUND_FILE]
"""

import sys
from pathlib import Path

from hierdecode import Decoder

recording = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "data" / "speech.wav"
result = Decoder(acoustic="hf:facebook/wav2vec2-base-960h").decode(recording, lattice=True)
print(result.text)
for each in result.lattice.confidences():
    print(f"{each.word.start:6.2f} {each.word.end:6.2f}  {each.word.text:12} {each.confidence:.2f}")
result.lattice.write("speech.slf")
