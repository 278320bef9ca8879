"""hierdecode info"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hierdecode.cli.decoder_options import build_decoder, decoder_options

if TYPE_CHECKING:
    from hierdecode.decoding.pipeline import Pipeline


@click.command("info", epilog="Example: hierdecode info --lm bigram")
@decoder_options
def command(**choices: Any) -> None:
    """Describe the models and settings that `decode` would use with these options."""
    from importlib.metadata import version

    click.echo(f"hierdecode {version('hierdecode')}")
    for name, description in _rows(build_decoder(**choices).pipeline, choices):
        click.echo(f"{name:16}{description}")


def _rows(pipeline: "Pipeline", choices: dict[str, Any]) -> Iterator[tuple[str, str]]:
    from hierdecode.decoding.compatibility import is_english_for_other_language
    from hierdecode.evidence.audio.scorer import SpeechScorer
    from hierdecode.io.storage import shipped_lexicon, shipped_model
    from hierdecode.language.ngram.model import LanguageModel

    models = pipeline.models
    language, lexicon, speech = models.language, models.lexicon, pipeline.scorers.speech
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
    name = choices["acoustic"] or (choices["model"] if pipeline.scorers.acoustic else "neural")
    can_hear = not is_english_for_other_language(speech, language.language, lexicon.phone_set)
    yield "acoustic model", f"{name}: {sizes}" if can_hear else "none for this language"
    yield "confusions", str(choices["confusions"] or "from phonetic similarity")
    for scorer in [
        pipeline.prepare("").scorer,
        *([speech] if can_hear else []),
        *([pipeline.scorers.ctc()] if choices["labels"] else []),
    ]:
        settings = pipeline.recogniser(scorer)
        weights = f"--lm-weight {settings.weights.lm_weight:g} --word-penalty {settings.weights.word_penalty:g}"
        yield f"for {scorer.kind}", f"{weights} --beam {settings.pruning.beam:g}"
    folders: list[Path] = [shipped_model("trigram").parent, shipped_lexicon().parent]
    yield "model cards", ", ".join(map(str, folders))
