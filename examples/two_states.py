"""A chain that switches from A with probability p, and from B with q, is in A for q / (p + q) of the time."""

from hierdecode import MarkovChain

p, q = 0.1, 0.3
chain = MarkovChain.from_probabilities({"A": {"A": 1 - p, "B": p}, "B": {"A": q, "B": 1 - q}})
stationary = chain.stationary_distribution()
[walk] = chain.generate(max_length=100_000, seed=1)

print(chain.transition_matrix().probabilities)
print(f"formula:    A {q / (p + q):.3f}  B {p / (p + q):.3f}")
print(f"stationary: A {stationary['A']:.3f}  B {stationary['B']:.3f}")
print(f"one walk:   A {walk.count('A') / len(walk):.3f}  B {walk.count('B') / len(walk):.3f}")
