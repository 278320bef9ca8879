"""`hierdecode draw`."""

from pathlib import Path

import click

from hierdecode.batch.file_kinds import PICTURE
from hierdecode.cli.model_option import with_model
from hierdecode.cli.options import chain_options, kaldi_options, lexicon_option, lm_option, output_option
from hierdecode.cli.paths import FILE
from hierdecode.io.errors import HierdecodeError

_max_arcs_option = click.option(
    "--max-arcs", type=click.IntRange(1, 100_000), default=60, metavar="N", help="Draw the N likeliest (default: 60)."
)
_gaussian_option = click.option("--acoustic", type=FILE, help="A Gaussian model from `hierdecode train acoustic`.")


@click.group("draw", epilog="Example: hierdecode draw phrase 'hello world' -o tiers.svg")
def command() -> None:
    """Draw a chain, a phone, a word, a lattice or a phrase with Graphviz.

    The output's name sets the format: .svg, .png, .pdf or .dot. Standard output gets DOT text.
    """


@command.command(epilog="Example: hierdecode draw chain story.txt -o story.svg")
@click.argument("corpus", nargs=-1, required=True, type=FILE)
@chain_options
@_max_arcs_option
@output_option([PICTURE])
def chain(
    corpus: tuple[Path, ...], unit: str | None, order: int | None, split: str, max_arcs: int, output: Path
) -> None:
    """The Markov chain of a text, a transition matrix, or a saved chain."""
    from hierdecode.markov.chain import MarkovChain

    MarkovChain.from_files(corpus, unit, order, split).draw(max_arcs).write(output)


@command.command(epilog="Example: hierdecode draw phone AH -o ah.svg")
@click.argument("name")
@with_model
@_gaussian_option
@output_option([PICTURE])
def phone(name: str, acoustic: Path | None, output: Path) -> None:
    """A phone's hidden Markov model."""
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.export.diagrams import draw_phone

    draw_phone(name, AcousticModel.load(acoustic)).write(output)


@command.command(epilog="Example: hierdecode draw word tomato -o tomato.svg")
@click.argument("text")
@with_model
@lexicon_option
@output_option([PICTURE])
def word(text: str, lexicon: Path | None, output: Path) -> None:
    """A word's pronunciation graph."""
    from hierdecode.export.diagrams import draw_word
    from hierdecode.lexicon.lexicon import Lexicon

    draw_word(text, Lexicon.load(lexicon)).write(output)


@command.command(epilog="Example: hierdecode draw lattice utterance.slf -o lattice.svg")
@click.argument("file", type=FILE)
@click.option("--id", "wanted", metavar="ID", help="Which lattice, if the file holds several.")
@kaldi_options
@_max_arcs_option
@output_option([PICTURE])
def lattice(
    file: Path, wanted: str | None, words: Path | None, frame_seconds: float | None, max_arcs: int, output: Path
) -> None:
    """A lattice, with its best path marked."""
    from hierdecode.lattice.lattice import Lattice

    matching = (each for each in Lattice.read_all(file, words, frame_seconds) if wanted in (None, each.id))
    if (found := next(matching, None)) is None:
        raise HierdecodeError(f"no lattice has the id {wanted!r}; check the id", file)
    if wanted is None and next(matching, None) is not None:
        raise HierdecodeError(f"holds several lattices; choose one, as in --id {found.id}", file)
    found.draw(max_arcs).write(output)


@command.command(epilog="Example: hierdecode draw phrase 'hello world' -o tiers.svg")
@click.argument("text", nargs=-1, required=True)
@lm_option
@with_model
@lexicon_option
@_gaussian_option
@output_option([PICTURE])
def phrase(text: tuple[str, ...], lm: str, lexicon: Path | None, acoustic: Path | None, output: Path) -> None:
    """All three tiers of a phrase: words, phones and HMM states."""
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.export.diagrams import draw_phrase
    from hierdecode.language.ngram.model import LanguageModel
    from hierdecode.lexicon.lexicon import Lexicon

    models = LanguageModel.load(lm), Lexicon.load(lexicon), AcousticModel.load(acoustic)
    draw_phrase(" ".join(text), *models).write(output)
