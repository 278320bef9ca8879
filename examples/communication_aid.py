"""A conversation through a phoneme recogniser: questions as context, words offered early, and corrections that last."""

import numpy as np

from hierdecode import Decoder

PHONES = "AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W Y Z ZH"
LABELS = ["<blank>", *PHONES.split(), "|"]


def network(phonemes: str) -> np.ndarray:
    """Stands in for your model: logits with a row for each 80 ms, and a column for each label."""
    frames = [LABELS.index(label) for phone in phonemes.split() for label in (phone, "<blank>")]
    return 9 * np.eye(len(LABELS))[frames] + np.random.default_rng(0).normal(size=(len(frames), len(LABELS)))


decoder = Decoder(labels=LABELS, frame_seconds=0.08, written=True)
said = ["Niamh brings my baclofen every morning.", "Please call Niamh."]  # the person's saved sentences

# The question decides between words that sound alike.
question, logits = "Would you like to go to the mountains or the sea?", network("S IY |")
print("Alone:", decoder.decode(logits).text)
answer = decoder.decode(logits, context=[*said, question])
print("As an answer:", answer.text)
said += [question, answer.text]

# Words are offered while they are still being said.
stream, logits = decoder.stream(context=said, pause=None), network("AY | N IY D | M AY | B AE K L OW F AH N |")
stream.feed(logits[:24])
print("Offered:", stream.partial().completions(3)[0].word)
stream.feed(logits[24:])
said.append(stream.finish().text)
print("Said:", said[-1])

# The person corrects a word. What comes after it is decoded again, and the sentence is remembered.
logits = network("DH AH | N AY T | W AA Z | L EY T |")
print("First try:", decoder.decode(logits, context=said).text)
said.append(decoder.decode(logits, context=said, prefix="the knight").text)
print("Corrected:", said[-1])
print("Next time:", decoder.decode(logits, context=said).text)
