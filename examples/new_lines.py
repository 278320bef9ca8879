"""New lines in the manner of a text, such as Shakespeare's sonnets (Project Gutenberg's book 1041).

Usage: python new_lines.py [TEXT]
"""

import sys
from pathlib import Path

from hierdecode import MarkovChain

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent / "data" / "lighthouse.txt"
chain = MarkovChain.from_files(path, order=2)
print(*chain.generate(14, novel=True, min_length=6, max_length=20, seed=1), sep="\n")
