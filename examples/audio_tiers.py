"""Audio to phonemes to words to a sentence, tier by tier."""

from pathlib import Path

from hierdecode import Decoder, Lexicon, NeuralAcousticModel
from hierdecode.evidence.audio.phone_reading import read_phones
from hierdecode.evidence.audio.sound import read_audio

recording = Path(__file__).parent / "data" / "speech.wav"
audio = read_audio(recording)
print(f"Audio: {audio.seconds:.1f} s at {audio.rate} Hz")

print("\nTier 1, the phonemes that the acoustic model hears on its own:")
print(" ", *read_phones(NeuralAcousticModel.load(), [audio]))

result = Decoder().decode(recording)
lexicon = Lexicon.load()
print("\nTier 2, the words that the search chose, and others that sound the same:")
for word in result.words:
    pronunciation = lexicon.pronunciations(word.text)[0]
    homophones = [other for other in lexicon.words_pronounced(pronunciation.phones) if other != word.text]
    print(f"  {word.start:4.2f} s  {word.text:8} {pronunciation!s:16} {' '.join(homophones[:5])}".rstrip())

print("\nTier 3, the likeliest sentences:")
for hypothesis in result.lattice.nbest(3):
    print(f"  {hypothesis.total:9.1f}  {hypothesis.text}")
