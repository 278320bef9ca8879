import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hierdecode.batch.file_kinds import PHONEMES, SENTENCES
from hierdecode.cli.model_option import with_model
from hierdecode.cli.options import format_option, lexicon_option, notation_option, output_option
from hierdecode.cli.paths import FILE
from hierdecode.cli.reporting import report_error
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import good_items
from hierdecode.io.files import STANDARD_STREAM, read_lines, write_text

if TYPE_CHECKING:
    from hierdecode.lexicon.lexicon import Lexicon
    from hierdecode.lexicon.pronouncer import Pronouncer

Answer = dict[str, Any]


@click.command("pronounce", epilog="Example: hierdecode pronounce tomato Kubernetes")
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option("--nbest", type=click.IntRange(1, 1000), metavar="N", help="List up to N answers for each word.")
@click.option("--spell", is_flag=True, help="The reverse: each WORD is one word's phonemes, in quotes, to be spelt.")
@with_model
@lexicon_option
@click.option("--pronouncer", type=FILE, help="A model from `hierdecode train pronouncer`.")
@notation_option
@format_option("text", "json")
@output_option(SENTENCES | {PHONEMES})
def command(
    words: tuple[str, ...],
    nbest: int | None,
    spell: bool,
    lexicon: Path | None,
    pronouncer: Path | None,
    notation: str | None,
    output_format: str,
    output: Path,
) -> None:
    """Print each WORD's phonemes: all that the lexicon lists, or a guess. `-` reads words from standard input."""
    from hierdecode.batch.mapping import try_each
    from hierdecode.lexicon.lexicon import Lexicon
    from hierdecode.lexicon.pronouncer import Pronouncer

    known, guesser = Lexicon.load(lexicon), Pronouncer.load(pronouncer)

    def answer(item: str) -> list[Answer]:
        if spell:
            return _spellings(item, notation, known, guesser, nbest)
        return _pronunciations(item, known, guesser, nbest)

    answers = [each for found in good_items(try_each(answer, _items(words, spell)), report_error) for each in found]
    if not answers:
        raise HierdecodeError("there are no words; give some, such as tomato")
    with write_text(output) as stream:
        if output_format == "json":
            stream.write(json.dumps(answers, ensure_ascii=False, indent=2) + "\n")
        else:
            stream.writelines(_dictionary_line(**answer) for answer in answers)


def _items(arguments: tuple[str, ...], whole_lines: bool) -> Iterator[str]:
    for argument in arguments:
        for line in read_lines(STANDARD_STREAM) if argument == "-" else [argument]:
            yield from filter(str.strip, [line] if whole_lines else line.split())


def _pronunciations(written: str, lexicon: "Lexicon", pronouncer: "Pronouncer", n: int | None) -> list[Answer]:
    from hierdecode.lexicon.additions import pronunciations_for
    from hierdecode.text.normalise import spoken_words

    answers = []
    is_plain = written in lexicon or written.isalpha()
    for word in [written] if is_plain else spoken_words(written, lexicon.phone_set.language):
        found, guessed = pronunciations_for(word, lexicon, pronouncer, guesses=n or 1)
        if not found:
            raise HierdecodeError(
                f"cannot pronounce '{word[:40]}'; give at most 100 letters that a --pronouncer for this lexicon knows"
            )
        answers += [_answer(word, str(variant), variant.cost, guessed) for variant in found[:n]]
    return answers


def _spellings(
    text: str, notation: str | None, lexicon: "Lexicon", pronouncer: "Pronouncer", n: int | None
) -> list[Answer]:
    from hierdecode.phones.notation import parse_phonemes

    phonemes = parse_phonemes(text, notation, phone_set=lexicon.phone_set)
    phones = phonemes.likeliest_phones()
    shown, listed = (
        " ".join(phonemes.phone_set.names(phones)),
        lexicon.in_units(phonemes.phone_set).words_pronounced(phones),
    )
    guesses = (
        pronouncer.spell(phones, n or 1) if (n or not listed) and pronouncer.phone_set == phonemes.phone_set else []
    )
    answers = [_answer(word, shown, 0, False) for word in listed]
    answers += [_answer(word, shown, cost - guesses[0].cost, True) for word, cost in guesses if word not in listed]
    if not answers:
        raise HierdecodeError(f"cannot spell '{text[:40]}'; give the phonemes of one word")
    return answers[:n]


def _answer(word: str, phonemes: str, cost: float, guessed: bool) -> Answer:
    return {"word": word, "phonemes": phonemes, "odds": float(f"{math.exp(-cost):.3g}"), "guessed": guessed}


def _dictionary_line(word: str, phonemes: str, odds: float, guessed: bool) -> str:
    return f"{word}\t{phonemes}\t# guessed\n" if guessed else f"{word}\t{phonemes}\n"
