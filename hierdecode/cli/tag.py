"""`hierdecode tag`."""

import json
from itertools import tee
from pathlib import Path

import click

from hierdecode.batch.file_kinds import PICTURE, SENTENCES
from hierdecode.cli.options import format_option, output_option, split_option
from hierdecode.cli.paths import FILE
from hierdecode.cli.reporting import report_error
from hierdecode.cli.trellis import write_trellises
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import attempt, good_items
from hierdecode.io.files import write_text


@click.command("tag", epilog="Example: echo 'Time flies like an arrow.' | hierdecode tag -")
@click.argument("file", type=FILE)
@click.option("--model", type=FILE, help="A tagger from `hierdecode train tagger`, in place of the English one.")
@click.option(
    "--tagset",
    type=click.Choice(["upos", "penn"], case_sensitive=False),
    default="upos",
    help="Universal tags (default), or the treebank's XPOS: Penn tags for English.",
)
@split_option
@click.option("--trellis", is_flag=True, help="Show the Viterbi table of each sentence; with -o FILE.svg, draw it.")
@format_option("text", "conllu", "json")
@output_option(SENTENCES | {PICTURE})
def command(
    file: Path, model: Path | None, tagset: str, split: str, trellis: bool, output_format: str, output: Path
) -> None:
    """Tag plain text or CoNLL-U with parts of speech, each with a confidence."""
    from hierdecode.io.progress import with_progress
    from hierdecode.markov.tagger import Tagger
    from hierdecode.markov.tagging.conllu import FORM, UPOS, XPOS, read_sentences

    tagger = Tagger.load(model)
    if trellis:
        if output_format != "text":
            raise HierdecodeError(f"a trellis is a table or a picture; leave out --format {output_format}")
        given = (each.error or each.column(FORM) for each in read_sentences(file, split) if each.error or each.rows)
        found = (attempt(lambda words: tagger.trellis(words, tagset), each) for each in given)
        write_trellises(good_items(found, report_error), output)
        return
    sentences, again = tee(read_sentences(file, split))
    tagged = tagger.tag_many((sentence.column(FORM) for sentence in again), tagset)
    with write_text(output) as stream:
        for words, sentence in with_progress(zip(tagged, sentences, strict=True), "Tagging"):
            if sentence.error:
                report_error(sentence.error)
            if output_format == "conllu":
                stream.write(sentence.filled(UPOS if tagset == "upos" else XPOS, [word.tag for word in words]))
            elif words and output_format == "json":
                records = [{"word": word, "tag": tag, "confidence": round(chance, 4)} for word, tag, chance in words]
                stream.write(json.dumps({"words": records}, ensure_ascii=False) + "\n")
            elif words:
                stream.write("".join([f"{word}\t{tag}\t{chance:.2f}\n" for word, tag, chance in words]) + "\n")
