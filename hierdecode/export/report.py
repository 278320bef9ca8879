"""One self-contained page that explains decoding results, ranked sentences or alignments.

Each `describe_` function gives plain values, which can travel from a worker; `write_report` makes the page of them.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from hierdecode.alignment.results import EXTRA_SPEECH, Alignment
from hierdecode.decoder import Decoder
from hierdecode.decoding.boosts import NO_BIAS, Bias
from hierdecode.decoding.recognition import Recogniser
from hierdecode.decoding.results import DecodedLattice, Known, Result
from hierdecode.decoding.rivals import Rival
from hierdecode.evidence.scorer import NO_STEPS, Evidence
from hierdecode.export.page import alternatives, parts, sentences
from hierdecode.export.page.document import html_page, mark_errors
from hierdecode.export.page.parts import Record
from hierdecode.export.page.replay import replay
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import write_text
from hierdecode.io.transcripts import sentences_for

_RIVAL_LANES = 4
_WIDER_BEAM = 1.1
_ENOUGH_ARCS = 10  # for each word


class Described(NamedTuple):
    name: str
    parts: list[Record]  # a long recording is shown a part at a time
    language: str | None = None  # by whose rules numbers are compared with a reference


def describe_decoding(
    decoder: Decoder, evidence: Evidence, result: Result, name: str, bias: Bias = NO_BIAS
) -> Described:
    """`evidence` is from `decoder.prepare`, and `bias` is what the result was decoded with."""
    result, scorer = _as_searched(result), evidence.scorer
    lattice = result.lattice
    recogniser = decoder.pipeline.recogniser(scorer, bias.joined_by(evidence))
    rivals = alternatives.Alternatives(_with_more_rivals(recogniser, evidence, result), result.words)
    cuts = parts.cut_times(result.words, result.duration, scorer)
    phones, revisions = replay(recogniser, evidence, result.words, cuts)
    words = [
        parts.word_record(word.text, word.start, word.end, scored.confidence, sounds, scorer)
        | {"guessed": word.guessed, "rivals": rivals.rivals_of(number)}
        for number, (word, scored, sounds) in enumerate(zip(result.words, result.confidences(), phones, strict=True))
    ]
    records = parts.part_records("decoding", evidence, cuts, words=words, revisions=revisions)
    first = 0
    for record in records:
        ranking = rivals.sentences(first, first + len(record["words"])) if result.matched else []
        record.update(ranking=ranking, weights=asdict(lattice.weights), matched=result.matched)
        record["calibration"] = recogniser.calibration
        record["doubt"] = record["doubt"] if result.matched else 1.0
        first += len(record["words"])
    return Described(name, records, recogniser.models.language.language)


def _as_searched(result: Result) -> Result:
    """With the lattice's words, among which the rivals are. A written form may have joined or respelt them."""
    decoded, best = result.decoded_lattice, result.lattice.best().words if result.matched else ()
    known = decoded.words
    words = result.words  # which `best` may only tie with
    if len(best) != len(words) or any(word.key not in known for word in words):
        kept = {(word.key, word.start): word for word in words}  # these know which pronunciation won
        words = tuple(
            kept.get((word.text, word.start)) or replace(known[word.text], start=word.start, end=word.end)
            for word in best
        )
    words = tuple(replace(word, text=known[word.key].text) for word in words)
    return replace(result, words=words, find_lattice=Known(decoded))


def _with_more_rivals(recogniser: Recogniser, evidence: Evidence, result: Result) -> DecodedLattice:
    """Sharp evidence leaves few rivals within the usual beam. A wider search serves if it explains the same result."""
    if len(result.lattice.word) >= _ENOUGH_ARCS * len(result.words):
        return result.decoded_lattice
    beam = _WIDER_BEAM * recogniser.pruning.beam
    widened = replace(
        recogniser, pruning=replace(recogniser.pruning, beam=beam, word_beam=beam, lattice_beam=beam, preview=None)
    )
    wider = _as_searched(widened.decode(evidence, lattice=True))
    ours, theirs = ([(word.key, word.start, word.end) for word in each.words] for each in (result, wider))
    return (
        wider if ours == theirs and math.isclose(wider.total, result.total, abs_tol=0.01) else result
    ).decoded_lattice


def describe_rivals(decoder: Decoder, evidence: Any, rivals: Sequence[Rival]) -> Described:
    """`evidence` and `rivals` are what `decoder.score` took and gave."""
    prepared = decoder.pipeline.prepare("" if evidence is None else evidence)
    recogniser = decoder.pipeline.recogniser(prepared.scorer)
    if evidence is None:
        words = sentences.untimed_words(rivals[0].text)
        records: list[Record] = [{"mode": "rivals", "words": words, "doubt": 1 - rivals[0].share}]
    else:
        duration, (words, *others) = sentences.timed_words(recogniser, prepared, rivals[: 1 + _RIVAL_LANES])
        cuts = parts.cut_times([], duration, prepared.scorer)
        lanes = [word | {"lane": lane} for lane, other in enumerate(others) for word in other]
        records = parts.part_records("rivals", prepared, cuts, words=words, others=lanes)
    weights = recogniser.weights
    if decoder.pipeline.second_pass:
        weights = decoder.pipeline.second_pass.weights_of(recogniser.lattice(None, NO_STEPS).lattice)
    sentences.add_rivals(words, rivals, weights)
    for record in records:
        record.update(ranking=sentences.ranking(rivals, weights), weights=asdict(weights))
        record["calibration"] = (1, 0) if evidence is None else recogniser.calibration
    return Described("", records)


def describe_alignment(evidence: Evidence, alignment: Alignment, name: str) -> Described:
    scorer = evidence.scorer
    words = [
        parts.word_record(
            word.text, word.start, word.end, word.goodness or (0 if word.spoken else None), word.phones, scorer
        )
        | {"guessed": word.guessed, "doubt": word.doubt, "speaker": word.speaker, "spoken": " ".join(word.spoken)}
        for word in alignment.words
    ]
    cuts = parts.cut_times(alignment.words, alignment.duration, scorer)
    records = parts.part_records("alignment", evidence, cuts, words=words)
    for record in records:
        start, end = record["start"], record["end"]
        record["doubts"] = [
            asdict(doubt) | {"start": max(doubt.start, start), "end": min(doubt.end, end), "text": doubt.text[:300]}
            for doubt in alignment.doubts
            if (doubt.start < end or end == alignment.duration) and (doubt.end > start or doubt.start == start)
        ]
        extra = sum(doubt["end"] - doubt["start"] for doubt in record["doubts"] if doubt["reason"] == EXTRA_SPEECH)
        record["doubt"] += (1 - record["doubt"]) * extra / (end - start)
    return Described(name, records)


def describe_failure(name: str, error: HierdecodeError) -> Described:
    """For an utterance that could not be read or decoded. As in `wer`, its reference's words count as errors."""
    return Described(name, [{"error": str(error), "words": [], "doubt": 1.0}])


def write_report(
    path: str | PathLike[str], described: Sequence[Described], references: Mapping[str, str] | None = None
) -> None:
    """`references` has the right words by name. Numbered ones that match no name are taken in order."""
    names = [each.name for each in described]
    rights = sentences_for(names, references or {})
    language = next((each.language for each in described if each.language), "en")
    items = []
    for (name, records, _), right in zip(described, rights, strict=True):
        named = [record | {"name": name, "isPart": len(records) > 1} for record in records]
        if right is not None:
            mark_errors(named, right, language)
        items += named
    unreferenced = None if references is None else rights.count(None)
    with write_text(Path(path)) as stream:
        stream.write(html_page(items, len(described), unreferenced))
