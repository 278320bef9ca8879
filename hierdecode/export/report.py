"""One self-contained page that explains decoding results, ranked sentences or alignments.

Each `describe_` function gives plain values, which can travel from a worker; `write_report` makes the page of them.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from hierdecode.alignment.results import EXTRA_SPEECH, Alignment, Doubt
from hierdecode.decoder import Decoder
from hierdecode.decoding.boosts import NO_BIAS, Bias, BoostRequest
from hierdecode.decoding.recognition import Recogniser
from hierdecode.decoding.results import DecodedLattice, Known, Result
from hierdecode.decoding.rivals import Rival, rank
from hierdecode.evidence.scorer import NO_STEPS, Evidence
from hierdecode.export.page import alternatives, parts, sentences
from hierdecode.export.page.document import html_page, mark_errors
from hierdecode.export.page.parts import Record
from hierdecode.export.page.replay import replay
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import write_text
from hierdecode.io.transcripts import sentences_for
from hierdecode.language.cache import ContextRequest
from hierdecode.text.comparable import comparable_words

_RIVAL_LANES = 4
_WIDER_BEAM = 1.1
_PHONES_PER_WORD = 3.5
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
    recogniser, _ = bonuses = _bonuses(decoder, evidence, bias)
    rivals = alternatives.Alternatives(_with_more_rivals(recogniser, evidence, result), result.words, bonuses)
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
        first += len(record["words"])
    return Described(name, records, recogniser.models.language.language)


def _bonuses(decoder: Decoder, evidence: Evidence, bias: Bias) -> sentences.Bonuses:
    bias = bias.joined_by(evidence)
    return sentences.Bonuses(
        *(decoder.pipeline.recogniser(evidence.scorer, each) for each in (bias, Bias(bias.boosts)))
    )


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


def describe_rivals(
    decoder: Decoder,
    evidence: Any,
    rivals: Sequence[Rival],
    *,
    context: ContextRequest = None,
    boost: BoostRequest = None,
) -> Described:
    """The other arguments are what `decoder.score` took, and `rivals` what it gave."""
    pipeline = decoder.pipeline
    prepared = pipeline.prepare("" if evidence is None else evidence)
    recogniser, _ = bonuses = _bonuses(decoder, prepared, pipeline.bias(boost, context))
    if evidence is None:
        words = sentences.untimed_words(rivals[0].text)
        records: list[Record] = [{"mode": "rivals", "words": words, "uncertainty": 1 - rivals[0].share}]
    else:
        duration, (words, *others) = sentences.timed_words(recogniser, prepared, rivals[: 1 + _RIVAL_LANES])
        cuts = parts.cut_times([], duration, prepared.scorer)
        lanes = [word | {"lane": lane} for lane, other in enumerate(others) for word in other]
        records = parts.part_records("rivals", prepared, cuts, words=words, others=lanes)
    weights = recogniser.weights
    if pipeline.second_pass:
        weights = pipeline.second_pass.weights_of(recogniser.lattice(None, NO_STEPS).lattice)

    def scores(rival: Rival) -> Record:
        return sentences.scores_of(rival, bonuses.of_text(rival.text), weights)

    given = None if evidence is None else prepared
    sentences.add_rivals(words, rivals, scores, lambda texts: rank(texts, recogniser, given, pipeline.second_pass))
    for record in records:
        record.update(ranking=sentences.ranking(rivals, scores), weights=asdict(weights))
        record["calibration"] = (1, 0) if evidence is None else recogniser.calibration
    return Described("", records)


def describe_alignment(evidence: Evidence, alignment: Alignment, name: str) -> Described:
    scorer = evidence.scorer
    words = [
        parts.word_record(
            word.text, word.start, word.end, word.goodness or (0 if word.spoken else None), word.phones, scorer
        )
        | {"guessed": word.guessed, "mismatch": word.doubt, "speaker": word.speaker, "spoken": " ".join(word.spoken)}
        for word in alignment.words
    ]
    cuts = parts.cut_times(alignment.words, alignment.duration, scorer)
    records = parts.part_records("alignment", evidence, cuts, words=words)
    for record in records:
        start, end = record["start"], record["end"]
        record["mismatches"] = mismatches = [
            _mismatch_record(each, start, end, record["words"])
            for each in alignment.doubts
            if (each.start < end or end == alignment.duration) and (each.end > start or each.start == start)
        ]
        extra = [each for each in mismatches if each["reason"] == EXTRA_SPEECH]
        record["extra"] = [each["word"] for each in extra]
        extra_share = sum(each["end"] - each["start"] for each in extra) / (end - start)
        record["uncertainty"] += (1 - record["uncertainty"]) * extra_share
    return Described(name, records)


def _mismatch_record(mismatch: Doubt, start: float, end: float, words: Sequence[Record]) -> Record:
    """Its `word` is the worst of its own, or for extra speech the next. Its `severity` counts wrong words."""
    own = [
        (1 - (word["confidence"] or 0), number)
        for number, word in enumerate(words)
        if (word["mismatch"], word["speaker"]) == (mismatch.reason, mismatch.speaker)
        and mismatch.start <= word["start"] <= word["end"] <= mismatch.end
    ]
    if own:
        severity = float(sum(misfit for misfit, _ in own))
        word = max(own, key=lambda each: each[0])[1]
    else:
        severity = len(mismatch.text.split()) / _PHONES_PER_WORD
        word = sum(each["start"] + each["end"] < mismatch.start + mismatch.end for each in words)
    shown = {"start": max(mismatch.start, start), "end": min(mismatch.end, end), "text": mismatch.text[:300]}
    return asdict(mismatch) | shown | {"word": word, "words": [number for _, number in own], "severity": severity}


def describe_failure(name: str, error: HierdecodeError) -> Described:
    """For an utterance that could not be read or decoded. As in `wer`, its reference's words count as errors."""
    return Described(name, [{"error": str(error), "words": [], "uncertainty": 1.0}])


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
    summary: Record = {"utterances": len(described), "unreferenced": None}
    if references is not None:
        unused = list(
            (Counter(references.values()) - Counter(right for right in rights if right is not None)).elements()
        )
        words = sum(len(comparable_words(text, language)) for text in unused)
        summary |= {"unreferenced": rights.count(None), "withoutInput": {"references": len(unused), "words": words}}
    with write_text(Path(path)) as stream:
        stream.write(html_page(items, summary))
