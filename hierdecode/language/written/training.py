"""Learning capitals and marks from text."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hierdecode.language.written._crf import Crf, Learner
from hierdecode.language.written._features import Table, word_key
from hierdecode.language.written.corpus import ANY, CasedText
from hierdecode.language.written.crf import CAPITAL, CASES, LOWER, MARKS, SPECIAL
from hierdecode.language.written.model import COMMON_WORDS, WEIGHT_UNIT, WrittenModel, table_of
from hierdecode.text.normalise import ENGLISH

# A word's share of capitals is one of these steps, or 1 below them all; 0 if it is too rare to tell.
_SHARE_STEPS = (0.01, 0.05, 0.2, 0.5, 0.8, 0.95)
_SELDOM_CAPITAL, _MOSTLY_SPECIAL = (1, 2), 8
_LEAST_COUNT = 3  # rarer words teach what to do with unknown ones
_NAME_SHARE = 0.9
_CORRECTING_RATE = 0.01  # at 0.06, a page of text undid what the shipped model knew of other sentences
# A sentence's first word shows a question once, while each word inside it would vote for the commoner statement.
_FROM_NOTHING_RATES = (1, 0.1, 8, 2, 1, 1)
_WORDS_WORTH_A_ROUND = 100_000  # a short text with no model beneath it needs more rounds

CLASSES = 126  # they are stored in a signed byte, from 1 up
_MOST_CLASSED = 40_000
_LEAST_CLASSED = 15
_CONTEXT_WORDS = 250
_OWN_CLASS = 50  # so many of the commonest words are like no other
_ROUNDS = 12


@dataclass(frozen=True)
class Settings:
    """The defaults suit a user's text. The first round chooses the features, and the others fit them."""

    mark_features: int = 200_000
    case_features: int = 100_000
    rounds: int = 2
    rate: float = 0.17
    mark_rates: tuple[float, ...] = (1.0,) * 6  # multiply it, for each role of a feature
    admission: float = 1.0
    room: int = 4  # how many times as many features compete in the first round


def train_written(lines: Iterable[str], language: str | None) -> tuple[WrittenModel, ...]:
    """For `LanguageModel.written`: empty if the text shows neither capitals nor marks."""
    text = CasedText.read(lines, language)
    if not len(text.word_ids):
        return ()
    # English is learnt on top of the shipped model.
    english = WrittenModel.load() if language in (ENGLISH, None) else None
    commonest = np.argsort(-np.bincount(text.word_ids), kind="stable")[:COMMON_WORDS]
    if english and (language or english.knows_language_of([text.words[word] for word in commonest])):
        return (fit(text, ENGLISH, Settings(rate=_CORRECTING_RATE), english),)
    rounds = 2 + min(_WORDS_WORTH_A_ROUND // len(text.word_ids), 8)
    return (fit(text, language, Settings(rounds=rounds, mark_rates=_FROM_NOTHING_RATES)),)


def fit(text: CasedText, language: str | None, settings: Settings, base: WrittenModel | None = None) -> WrittenModel:
    chance = np.random.default_rng(0)
    counts = {case: _count(text, case) for case in (1 << LOWER, 1 << CAPITAL, 1 << SPECIAL)}
    rows = np.zeros((len(text.words), 4), np.int8)
    rows[:, 0], rows[:, 1] = word_classes(text.word_ids, len(text.words), chance), _shares(*counts.values())
    known = (rows[:, 0] > 0) | (rows[:, 1] > 0)
    words = table_of(np.array(list(map(word_key, text.words)), np.uint32)[known], rows[known])
    base_attributes = base.words.attributes(text.words) if base else None
    teacher = _Teacher(text, words.attributes(text.words), base_attributes, settings, chance)
    marks = teacher.teach(MARKS, text.marks, base.marks if base else None, settings.mark_features)
    cases = teacher.teach(CASES, text.cases, base.cases if base else None, settings.case_features)
    special = _usual_forms(text, (text.cases == 1 << SPECIAL) & known[text.word_ids])
    special = {word: form for word, form in special.items() if form != word.upper()}
    return WrittenModel(words, marks, cases, special, _names(text, base_attributes), text.glyphs, language)


@dataclass(frozen=True)
class _Teacher:
    text: CasedText
    attributes: np.ndarray  # of each distinct word
    base_attributes: np.ndarray | None
    settings: Settings
    chance: np.random.Generator

    def teach(self, crf: Crf, labels: np.ndarray, base: Table | None, features: int) -> Table:
        settings = self.settings
        learner = Learner(crf, min(settings.room * features, 64 * len(labels)))
        rates = settings.rate * np.array(settings.mark_rates if crf is MARKS else [1] * crf.slots, np.float32)
        for number in range(settings.rounds):
            if number == 1:
                learner.keep(_weightiest(learner.places, features))
            for passage in self.text.passages(self.chance):
                ids = self.text.word_ids[passage]
                given = np.zeros((len(ids), crf.slots), np.float32)
                if base and self.base_attributes is not None:
                    crf.add_scores(base, WEIGHT_UNIT, self.base_attributes.take(ids, 0), given)
                admission = 0 if number else settings.admission
                learner.learn(self.attributes.take(ids, 0), labels[passage], given, rates, admission)
        places = learner.places
        places = places[places["squares"] > 0]
        rows = np.clip(np.rint(places["weights"] / WEIGHT_UNIT), -127, 127)
        return table_of(places["key"][rows.any(axis=1)], rows[rows.any(axis=1)])


def _weightiest(places: np.ndarray, count: int) -> np.ndarray:
    """To second order, this is what the loss of each feature would cost."""
    worth = places["squares"] * np.einsum("ij,ij->i", places["weights"], places["weights"])
    return (worth > (np.partition(worth, -count)[-count] if count < len(worth) else 0)).view(np.uint8)


def _count(text: CasedText, cases: int) -> np.ndarray:
    return np.bincount(text.word_ids[text.cases == cases], minlength=len(text.words))


def _shares(lower: np.ndarray, capital: np.ndarray, special: np.ndarray) -> np.ndarray:
    total = lower + capital + special
    steps = 1 + np.searchsorted(_SHARE_STEPS, 1 - lower / np.maximum(total, 1))
    return np.where(total < _LEAST_COUNT, 0, np.where(2 * special > total, _MOSTLY_SPECIAL, steps))


def _names(text: CasedText, base_attributes: np.ndarray | None) -> dict[str, str]:
    """Words that the text all but always writes with capitals. One title does not make a name of "of"."""
    telling = text.cases & 1 << LOWER == 0
    capitals = np.bincount(text.word_ids[telling], minlength=len(text.words))
    lower = _count(text, 1 << LOWER)
    is_name = capitals > _NAME_SHARE * (capitals + lower)
    if base_attributes is not None:
        is_deliberate = (capitals >= _LEAST_COUNT) | (_count(text, 1 << SPECIAL) > 0)
        is_name &= is_deliberate | ~np.isin(base_attributes[:, 3], _SELDOM_CAPITAL)
        is_strange = (base_attributes[:, 3] == 0) & (lower + capitals == 0)  # and seen only at a sentence's start
        is_name |= is_strange
        telling |= is_strange[text.word_ids] & (text.cases != ANY)
    return _usual_forms(text, telling & is_name[text.word_ids])


def _usual_forms(text: CasedText, among: np.ndarray) -> dict[str, str]:
    pairs, counts = np.unique(text.word_ids[among].astype(np.int64) << 32 | text.form_ids[among], return_counts=True)
    return {text.words[pair >> 32]: text.forms[pair & 0xFFFFFFFF] for pair in pairs[np.argsort(counts)].tolist()}


def word_classes(word_ids: np.ndarray, word_count: int, chance: np.random.Generator) -> np.ndarray:
    """Spherical k-means on the counts of each word's neighbours. Rare words get the class 0."""
    counts = np.bincount(word_ids, minlength=word_count)
    order = np.argsort(-counts, kind="stable")
    ranks = np.argsort(order).astype(np.int32)[word_ids]
    known = min(int((counts >= _LEAST_CLASSED).sum()), _MOST_CLASSED)
    found = np.arange(1, known + 1)
    if known > CLASSES:
        sides = (_neighbours(ranks[1:], ranks[:-1], known), _neighbours(ranks[:-1], ranks[1:], known))
        found[_OWN_CLASS:] = _OWN_CLASS + 1 + _k_means(np.hstack(sides)[_OWN_CLASS:], CLASSES - _OWN_CLASS, chance)
    classes = np.zeros(word_count, np.int8)
    classes[order[:known]] = found
    return classes


def _neighbours(words: np.ndarray, neighbours: np.ndarray, known: int) -> np.ndarray:
    cells = np.minimum(words, known) * _CONTEXT_WORDS + np.minimum(neighbours, _CONTEXT_WORDS - 1)
    counts = np.bincount(cells, minlength=(known + 1) * _CONTEXT_WORDS).reshape(-1, _CONTEXT_WORDS)[:known]
    return _unit_rows(np.sqrt(counts, dtype=np.float32))


def _k_means(points: np.ndarray, k: int, chance: np.random.Generator) -> np.ndarray:
    """The first centres are among the commonest words, which matter most."""
    centres = points[chance.choice(min(len(points), 10 * k), k, replace=False)]
    weights = 1 / np.arange(_OWN_CLASS, _OWN_CLASS + len(points), dtype=np.float32)
    for _ in range(_ROUNDS):
        nearest = (points @ centres.T).argmax(axis=1)
        centres = _unit_rows((nearest == np.arange(k)[:, None]) * weights @ points)
    return nearest


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
