"""Rescore another recogniser's lattice, first with the trigram and then with a model of our own."""

from pathlib import Path

from hierdecode import Lattice

lattice = Lattice.read(Path(__file__).parent / "data/parking.slf")
print("By sound alone:  ", lattice.best().text)

rescored = lattice.rescore("trigram")
print("With the trigram:", rescored.best().text)
for each in rescored.confidences():
    rivals = ", ".join(f"{text or '(nothing)'} {posterior:.2f}" for text, posterior in each.alternatives[:2])
    print(f"  {each.word.start:.2f} s  {each.word.text:8} {each.confidence:.2f}  {rivals}")


def on_the_farm(sentences: list[str]) -> list[float]:
    return [0.0 if "cart" in sentence.split() else -10.0 for sentence in sentences]


print("On the farm:     ", rescored.rescore(on_the_farm, interpolation=0.5).best().text)
rescored.draw().write("parking.dot")
