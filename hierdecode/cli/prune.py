"""`hierdecode prune`"""

from pathlib import Path

import click

from hierdecode.cli.lattice_output import lattice_kinds, rewrite_lattices
from hierdecode.cli.options import Number, kaldi_options, overwrite_option
from hierdecode.cli.paths import FILE, LATTICE_FOLDER, Written


@click.command("prune", epilog="Example: hierdecode prune lattices/ smaller.slf.gz --beam 5")
@click.argument("source", type=FILE)
@click.argument("target", type=Written(lattice_kinds, LATTICE_FOLDER.suffixes))
@click.option("--beam", type=Number(0, 1e9), required=True, help="How far a path's total may be behind the best.")
@kaldi_options
@overwrite_option
def command(
    source: Path, target: Path, beam: float, words: Path | None, frame_seconds: float | None, overwrite: bool
) -> None:
    """Keep only the arcs of lattices that lie on paths near the best.

    SOURCE and TARGET are as for `hierdecode convert`.
    """
    from hierdecode.lattice.lattice import Lattice

    sizes = []

    def pruned(lattice: Lattice) -> Lattice:
        sizes.append((lattice.arc_count, (smaller := lattice.prune(beam)).arc_count))
        return smaller

    rewrite_lattices(source, target, words, frame_seconds, overwrite, pruned)
    before, after = map(sum, zip(*sizes, strict=True))
    click.echo(f"Kept {after:,} of {before:,} arcs", err=True)
