"""A first-order chain of three sentences: its probabilities, a sentence it was never shown, and its diagram."""

from fractions import Fraction

from hierdecode import MarkovChain

chain = MarkovChain.from_text("I like turtles. I like rabbits. I don't like snails.", order=1)


def show(probabilities: dict[str, float]) -> str:
    return ", ".join(f"{word} {Fraction(share).limit_denominator()}" for word, share in probabilities.items())


print("first word:", show(chain.probabilities()))
print("after I:", show(chain.probabilities("I")))
print("after like:", show(chain.probabilities("like")))
for sentence in sorted(set(chain.generate(100, novel=True, seed=1))):
    print("new:", show({sentence: chain.probability(sentence)}))
chain.draw().write("turtles.dot")  # or turtles.svg, where Graphviz is installed
print("wrote turtles.dot")
