"""Spanish from nothing: train on speech from espeak-ng, then decode and align a sentence that training never saw."""

import subprocess
from pathlib import Path

from hierdecode import Decoder, LanguageModel, Lexicon, train_acoustic

data, corpus = Path(__file__).parent / "data", Path("spanish-corpus")
sentences = (data / "spanish.txt").read_text(encoding="utf-8").splitlines()


def say(sentence: str, file: Path, speed: int, pitch: int) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    command = ["espeak-ng", "-v", "es", "-s", str(speed), "-p", str(pitch), "-w", str(file), "--stdin"]
    subprocess.run(command, input=sentence, encoding="utf-8", check=True)


for speaker, speed, pitch in (("low", 150, 35), ("high", 175, 60)):
    for number, sentence in enumerate(sentences):
        say(sentence, corpus / speaker / f"{number}.wav", speed, pitch)
        (corpus / speaker / f"{number}.lab").write_text(sentence, encoding="utf-8")

lexicon = Lexicon.load(data / "spanish.dict")
language_model = LanguageModel.train(sentences, order=2, language="es")
training = train_acoustic(corpus, "spanish.hdm", lexicon, language="es")
print(f"{len(lexicon.phone_set)} phones, trained on {training.utterances} sentences")

new, recording = "Mañana la niña compra 3 naranjas y jamón en la plaza.", Path("new.wav")
say(new, recording, 160, 50)
decoder = Decoder(language_model, lexicon, acoustic="spanish.hdm")
print(decoder.decode(recording).text)
for word in decoder.align(recording, new).words:
    print(f"{word.start:5.2f} {word.end:5.2f}  {word.text:9} {' '.join(phone.text for phone in word.phones)}")
