"""hierdecode info"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hierdecode.cli.decoder_options import build_decoder, decoder_options

if TYPE_CHECKING:
    from hierdecode.decoder import Decoder


@click.command("info", epilog="Example: hierdecode info --lm bigram")
@decoder_options
def command(**choices: Any) -> None:
    """Describe the models and settings that `decode` would use with these options."""
    from importlib.metadata import version

    click.echo(f"hierdecode {version('hierdecode')}")
    for name, description in _rows(build_decoder(**choices), choices):
        click.echo(f"{name:16}{description}")


def _rows(decoder: "Decoder", choices: dict[str, Any]) -> Iterator[tuple[str, str]]:
    from hierdecode.evidence.audio.scorer import SpeechScorer
    from hierdecode.io.shipped import shipped_lexicon, shipped_model
    from hierdecode.language.ngram.model import LanguageModel

    models = decoder.models
    language, lexicon, speech = models.language, models.lexicon, decoder.scorers.speech
    if isinstance(language, LanguageModel):
        sizes = f"{len(language.vocabulary):,} words, {language.automaton.arc_count:,} n-grams"
        name = " + ".join(choices["lm"]) or models.name or choices["model"] or choices["acoustic"]
        yield "language model", f"{name}: order {language.order}, {sizes}"
    else:
        sizes = f"{len(language.vocabulary) - 1:,} words, {language.automaton.state_count:,} states"
        yield "grammar", f"{choices['grammar']}: {sizes}"
    sizes = f"{len(lexicon.words):,} words, {len(lexicon.costs):,} pronunciations"
    yield "lexicon", f"{choices['lexicon'] or choices['model'] or 'cmudict'}: {sizes}"
    sizes = f"{len(speech.phone_set):,} {'letters' if speech.spells_letters else 'phones'}"
    if isinstance(speech, SpeechScorer):
        sizes = speech.model.size
    name = choices["acoustic"] or (choices["model"] if decoder.scorers.acoustic else "neural")
    can_hear = decoder.scorers.acoustic or (lexicon.phone_set.language or language.language) in (None, "en")
    yield "acoustic model", f"{name}: {sizes}" if can_hear else "none for this language"
    yield "confusions", str(choices["confusions"] or "from phonetic similarity")
    for scorer in [
        decoder.prepare("").scorer,
        *([speech] if can_hear else []),
        *([decoder.scorers.ctc()] if choices["labels"] else []),
    ]:
        settings = decoder.recogniser(scorer)
        weights = f"--lm-weight {settings.weights.lm_weight:g} --word-penalty {settings.weights.word_penalty:g}"
        yield f"for {scorer.kind}", f"{weights} --beam {settings.pruning.beam:g}"
    folders: list[Path] = [shipped_model("trigram").parent, shipped_lexicon().parent]
    yield "model cards", ", ".join(map(str, folders))
