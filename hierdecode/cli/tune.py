"""`hierdecode tune`"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from hierdecode.cli.decoder_options import build_decoder, decoder_options
from hierdecode.cli.lattice_options import rescoring_options, words_option
from hierdecode.cli.options import column_option, jobs_option, output_option
from hierdecode.cli.paths import FILE, MODEL, RECORDINGS_OR_LATTICES
from hierdecode.cli.reporting import report_error
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.failures import good_items
from hierdecode.io.files import source_name
from hierdecode.io.progress import with_progress

if TYPE_CHECKING:
    from hierdecode.lattice.config import Config
    from hierdecode.lattice.lattice import Lattice
    from hierdecode.training.tuning import Tuned

Named = TypeVar("Named")
_ONLY_FOR_DECODING = ("rescore", "notation", "labels", "acoustic", "confusions", "lexicon", "add_words", "grammar")


@click.command("tune", epilog="Example: hierdecode tune dev.phonemes.txt --reference dev.ref.txt -o weights.json")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=RECORDINGS_OR_LATTICES)
@click.option("--reference", type=FILE, required=True, help="The right words: an id and a sentence a line.")
@output_option
@decoder_options
@column_option
@click.option("--rescore", type=MODEL, metavar="NAME|FILE|hf:MODEL", help="Tune for decoding with this second pass.")
@rescoring_options
@words_option
@jobs_option
def command(inputs: tuple[Path, ...], reference: Path, output: Path, **options: Any) -> None:
    """Find the weights that give the fewest word errors, and write them for --config.

    INPUT is what `decode` takes, to tune decoding; or what `rescore` takes, to tune rescoring with --lm.
    Give the other options that you will use with the weights.
    """
    from hierdecode.lattice.config import read_config, write_config
    from hierdecode.lattice.formats.reading import is_lattice_file

    start = read_config(options.pop("config")).overridden(options.pop("lm_weight"), options.pop("word_penalty"))
    tuner = _tune_rescoring if any(map(is_lattice_file, inputs)) else _tune_decoding
    tuned = tuner(inputs, reference, start, options)
    write_config(tuned.config, output)
    before, after = (errors / max(tuned.words, 1) for errors in (tuned.errors_before, tuned.errors))
    click.echo(f"WER {before:.2%} before, {after:.2%} after, on {tuned.words:,} words", err=True)


def _tune_rescoring(inputs: tuple[Path, ...], reference: Path, start: "Config", options: dict[str, Any]) -> "Tuned":
    from hierdecode.batch.mapping import try_each
    from hierdecode.language.ngram.model import LanguageModel
    from hierdecode.lattice.formats.reading import read_lattices
    from hierdecode.lattice.rescorers import load_rescorer
    from hierdecode.lattice.rescoring import expand
    from hierdecode.training.tuning import tune_rescoring

    if given := [name for name in _ONLY_FOR_DECODING if options[name]]:
        raise click.UsageError(
            f"--{given[0].replace('_', '-')} is for decoding; for lattices, name the model with --lm"
        )
    pairs = _with_references(read_lattices(inputs, options["words"]), reference)
    model = load_rescorer(*options["lm"])
    old_model = LanguageModel.load(options["old_lm"]) if options["old_lm"] else None

    def expanded(pair: tuple["Lattice", str]) -> tuple[Any, str]:
        return expand(pair[0], model, start, old_model, options["beam"], sentences=options["sentences"]), pair[1]

    good = list(good_items(try_each(expanded, with_progress(pairs, "Rescoring")), report_error))
    return tune_rescoring([expansion for expansion, _ in good], [text for _, text in good])


def _tune_decoding(inputs: tuple[Path, ...], reference: Path, start: "Config", options: dict[str, Any]) -> "Tuned":
    from hierdecode.batch.mapping import try_each
    from hierdecode.evidence.inputs import Item
    from hierdecode.lattice.rescorers import load_rescorer
    from hierdecode.training.tuning import tune_decoding

    column, rescore, jobs = (options.pop(name) for name in ("column", "rescore", "jobs"))
    if given := [name for name in ("old_lm", "sentences", "words") if options.pop(name)]:
        raise click.UsageError(f"--{given[0].replace('_', '-')} is for lattices; leave it out")
    pairs = _with_references(build_decoder(**options).read(inputs, column), reference)

    def decode(config: "Config") -> list[tuple["Lattice", str]]:
        decoder = build_decoder(**options, lm_weight=config.lm_weight, word_penalty=config.word_penalty)

        def decoded(pair: tuple[Item, str]) -> tuple[tuple[Item, str], "Lattice"]:
            with located(pair[0].source, pair[0].place):
                return pair, decoder.decode(pair[0].value, lattice=True).lattice

        outcomes = with_progress(try_each(decoded, pairs, jobs or 1), "Decoding", len(pairs))
        good = list(good_items(outcomes, report_error))
        pairs[:] = [pair for pair, _ in good]  # a bad item is reported once
        return [(lattice, text) for (_, text), lattice in good]

    return tune_decoding(decode, start, load_rescorer(rescore) if rescore else None)


def _with_references(read: Iterable[Named | HierdecodeError], reference: Path) -> list[tuple[Named, str]]:
    """By id; in order if one side has no ids."""
    from hierdecode.io.transcripts import read_transcripts, sentences_for

    items = list(read)
    ids = [getattr(item, "id", None) for item in items]
    good = list(good_items(items, report_error))
    texts = read_transcripts(reference, set(filter(None, ids)))
    matched = zip(items, sentences_for(ids, texts), strict=True)
    pairs = [(item, text) for item, text in matched if text is not None and not isinstance(item, HierdecodeError)]
    if not pairs:
        problem = f"its {len(texts)} sentences match none of the {len(items)} utterances"
        raise HierdecodeError(f"{problem}; use the same ids, or as many lines", source_name(reference))
    if left_out := len(good) - len(pairs):
        click.echo(f"No reference for {left_out} of {len(items)} utterances: left out", err=True)
    return pairs
