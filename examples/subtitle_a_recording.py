"""Time a transcript against its recording, see where it is wrong, and write subtitles."""

from pathlib import Path

from hierdecode import Decoder
from hierdecode.export.timed import render_alignment

data = Path(__file__).parent / "data"
decoder = Decoder()

alignment = decoder.align(data / "speech.wav", data / "speech.txt")
for word in alignment.words:
    print(f"{word.start:5.2f} {word.end:5.2f}  {word.text:8} {' '.join(phone.text for phone in word.phones)}")
Path("speech.srt").write_text(render_alignment("srt", "speech", alignment), encoding="utf-8")

careless = decoder.align(data / "speech.wav", "She bought 3 enormous apples, and walked home along the river.")
for doubt in careless.doubts:
    print(f"{doubt.start:5.2f} {doubt.end:5.2f}  {doubt.reason}: {doubt.text}")
