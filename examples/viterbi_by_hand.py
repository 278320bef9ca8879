"""Viterbi finds the best path without trying them all, and Baum-Welch learns the model without seeing a state."""

from itertools import product
from pathlib import Path

from hierdecode import HiddenMarkovModel

model = HiddenMarkovModel.load(Path(__file__).parent / "data/umbrella.toml")
seen = ["hat", "umbrella", "coat"]
print(model.trellis(seen), end="\n\n")

paths = {path: model.probability(seen, path) for path in product(model.states, repeat=len(seen))}
for path in sorted(paths, key=paths.get, reverse=True):
    print(f"{paths[path]:.6f}", *path)
print(f"{sum(paths.values()):.6f} in all; the forward algorithm gives {model.probability(seen):.6f}\n")

diary = model.sample(2000, seed=1).observations
guess = HiddenMarkovModel(
    start={"sun": 0.5, "rain": 0.5},
    transitions={"sun": {"sun": 0.5, "rain": 0.5}, "rain": {"sun": 0.5, "rain": 0.5}},
    emissions={"sun": {"hat": 0.4, "coat": 0.3, "umbrella": 0.3}, "rain": {"hat": 0.3, "coat": 0.3, "umbrella": 0.4}},
)
models = {f"after {steps} steps": guess.baum_welch([diary], steps) for steps in (0, 10, 100)}
for name, each in (models | {"the true model": model}).items():
    chance = each.emissions["rain"]["umbrella"]
    print(f"{name:15}  log probability {each.log_probability(diary):.1f}, umbrella in rain {chance:.2f}")
