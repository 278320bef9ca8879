from pathlib import Path

import click

from hierdecode.batch.file_kinds import ARPA
from hierdecode.cli.lattice_output import lattice_kinds, rewrite_lattices
from hierdecode.cli.options import kaldi_options, overwrite_option
from hierdecode.cli.paths import LATTICE_FOLDER, NAME_OR_FILE, Written
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import STANDARD_STREAM, format_suffix


def _kinds(target: Path) -> list[str]:
    from hierdecode.language.ngram.model import ARPA_SUFFIXES

    if format_suffix(target) in (".hdm", *ARPA_SUFFIXES):
        return ["language model", ARPA]
    return lattice_kinds(target)


@click.command(epilog="Example: hierdecode convert trigram trigram.arpa.gz")
@click.argument("source", type=NAME_OR_FILE)
@click.argument("target", type=Written(_kinds, LATTICE_FOLDER.suffixes))
@kaldi_options
@overwrite_option
def command(source: str, target: Path, words: Path | None, frame_seconds: float | None, overwrite: bool) -> None:
    """Convert a language model or lattices to the format that TARGET's name gives.

    A language model (trigram, bigram or a file) becomes .hdm or .arpa. Lattices (a file or a folder) become .slf,
    .lat (Kaldi), .json, .tsv (n-best) or .fst.txt, or a file each in a folder. Add .gz to compress any text format.
    """
    from hierdecode.language.ngram.model import ARPA_SUFFIXES, SHIPPED_NAMES, LanguageModel
    from hierdecode.lattice.formats.reading import is_lattice_file

    path = Path(source)
    names_model = format_suffix(target) in (".hdm", *ARPA_SUFFIXES)
    if source in SHIPPED_NAMES or not (is_lattice_file(path) or (_cannot_be_probed(path) and not names_model)):
        if words or frame_seconds:
            raise click.UsageError("--words and --frame-seconds are for lattices; leave them out")
        model = LanguageModel.load(source)
        if not names_model and target != STANDARD_STREAM:
            raise HierdecodeError("the name gives no language model format; end it in .hdm, .arpa or .arpa.gz", target)
        model.save(target)
    else:
        rewrite_lattices(path, target, words, frame_seconds, overwrite)


def _cannot_be_probed(path: Path) -> bool:
    return path == STANDARD_STREAM or not path.is_file()
