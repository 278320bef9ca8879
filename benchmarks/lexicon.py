"""How many words of LibriSpeech dev-clean are missing from CMUdict, and from the shipped lexicon."""

from measuring import SHARED

from hierdecode.io.transcripts import read_transcripts
from hierdecode.lexicon.building import cmudict_entries
from hierdecode.lexicon.lexicon import Lexicon


def main():
    words = " ".join(read_transcripts(SHARED / "speech" / "dev-clean-all.ref.txt").values()).lower().split()
    for name, lexicon in ("CMUdict", Lexicon.from_entries(cmudict_entries())), ("shipped", Lexicon.load()):
        missing = sum(word not in lexicon for word in words)
        print(f"{name}: {lexicon} lacks {missing} of {len(words):,} running words ({missing / len(words):.2%})")


if __name__ == "__main__":
    main()
