"""Turn evidence about speech into the likeliest sentence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hierdecode.alignment.results import AlignedPhone, AlignedWord, Alignment, Doubt
    from hierdecode.decoder import Decoder
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.evidence.audio.sound import Audio
    from hierdecode.export.batch import BatchSummary, decode_to_file
    from hierdecode.io.errors import HierdecodeError
    from hierdecode.language.grammar.model import Grammar
    from hierdecode.language.neural.model import NeuralLanguageModel
    from hierdecode.language.ngram.model import LanguageModel
    from hierdecode.lattice.config import Config
    from hierdecode.lattice.confusion_network import Consensus, Slot
    from hierdecode.lattice.hypothesis import Hypothesis, Word, WordConfidence
    from hierdecode.lattice.lattice import Lattice
    from hierdecode.lattice.oracle import Oracle
    from hierdecode.lattice.rescorers import WordModel
    from hierdecode.lattice.second_pass import SecondPass
    from hierdecode.lattice.weights import Weights
    from hierdecode.lexicon.lexicon import Lexicon
    from hierdecode.markov.chain import MarkovChain
    from hierdecode.markov.hmm import HiddenMarkovModel, Sample
    from hierdecode.markov.tagger import TaggedWord, Tagger
    from hierdecode.markov.trellis import Trellis
    from hierdecode.text.word_errors import Comparison, ErrorCounts, WordErrors, wer
    from hierdecode.training.acoustic.trainer import Training, train_acoustic
    from hierdecode.training.tuning import Tuned, tune

__all__ = [
    "AcousticModel",
    "AlignedPhone",
    "AlignedWord",
    "Alignment",
    "Audio",
    "BatchSummary",
    "Comparison",
    "Config",
    "Consensus",
    "Decoder",
    "Doubt",
    "ErrorCounts",
    "Grammar",
    "HiddenMarkovModel",
    "HierdecodeError",
    "Hypothesis",
    "LanguageModel",
    "Lattice",
    "Lexicon",
    "MarkovChain",
    "NeuralLanguageModel",
    "Oracle",
    "Sample",
    "SecondPass",
    "Slot",
    "TaggedWord",
    "Tagger",
    "Training",
    "Trellis",
    "Tuned",
    "Weights",
    "Word",
    "WordConfidence",
    "WordErrors",
    "WordModel",
    "decode_to_file",
    "train_acoustic",
    "tune",
    "wer",
]

# Loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    "AcousticModel": "evidence.audio.model",
    "AlignedPhone": "alignment.results",
    "AlignedWord": "alignment.results",
    "Alignment": "alignment.results",
    "Audio": "evidence.audio.sound",
    "BatchSummary": "export.batch",
    "Comparison": "text.word_errors",
    "Config": "lattice.config",
    "Consensus": "lattice.confusion_network",
    "Decoder": "decoder",
    "Doubt": "alignment.results",
    "ErrorCounts": "text.word_errors",
    "Grammar": "language.grammar.model",
    "HiddenMarkovModel": "markov.hmm",
    "HierdecodeError": "io.errors",
    "Hypothesis": "lattice.hypothesis",
    "LanguageModel": "language.ngram.model",
    "Lattice": "lattice.lattice",
    "Lexicon": "lexicon.lexicon",
    "MarkovChain": "markov.chain",
    "NeuralLanguageModel": "language.neural.model",
    "Oracle": "lattice.oracle",
    "Sample": "markov.hmm",
    "SecondPass": "lattice.second_pass",
    "Slot": "lattice.confusion_network",
    "TaggedWord": "markov.tagger",
    "Tagger": "markov.tagger",
    "Training": "training.acoustic.trainer",
    "Trellis": "markov.trellis",
    "Tuned": "training.tuning",
    "Weights": "lattice.weights",
    "Word": "lattice.hypothesis",
    "WordConfidence": "lattice.hypothesis",
    "WordErrors": "text.word_errors",
    "WordModel": "lattice.rescorers",
    "decode_to_file": "export.batch",
    "train_acoustic": "training.acoustic.trainer",
    "tune": "training.tuning",
    "wer": "text.word_errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hierdecode' has no attribute {name!r}")
    return getattr(import_module(f"hierdecode.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
