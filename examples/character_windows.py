"""Character chains: a table with a window of 3, then prompted text with a window of 6, greedy against random.

Usage: python character_windows.py [TEXT [PROMPT]]
"""

import sys
from pathlib import Path

from hierdecode import MarkovChain

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent / "data" / "lighthouse.txt"
prompt = sys.argv[2] if len(sys.argv) > 2 else "The keeper"

rows = MarkovChain.from_files(path, unit="char", order=3).transitions()
for context, symbol, seen, probability in sorted(rows, key=lambda row: -row.seen)[:10]:
    print(f"{''.join(map(str, context))!r} -> {str(symbol)!r} {seen:5} {probability:.2f}")

chain = MarkovChain.from_files(path, unit="char", order=6)
print("greedy:", *chain.generate(prompt=prompt, strategy="greedy"))
for text in chain.generate(3, prompt=prompt, max_length=160, seed=1):
    print("random:", text)
