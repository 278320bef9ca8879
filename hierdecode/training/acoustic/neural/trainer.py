"""From folders of speech to a neural model's file."""

from collections.abc import Iterable
from importlib.util import find_spec

from threadpoolctl import threadpool_limits

from hierdecode.decoding.options import File
from hierdecode.evidence.audio.model import AcousticModel
from hierdecode.evidence.audio.neural.biphones import Biphones
from hierdecode.evidence.audio.neural.model import NeuralAcousticModel
from hierdecode.evidence.audio.neural.network import Shape
from hierdecode.evidence.audio.spectra import SECONDS_PER_STEP
from hierdecode.io.errors import SetupError
from hierdecode.io.failures import Report
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.lexicon.pronouncer import Pronouncer
from hierdecode.training.acoustic.aligning import phone_bigram_costs
from hierdecode.training.acoustic.neural.batches import Batches
from hierdecode.training.acoustic.neural.mmi import Criterion, PhoneGraph
from hierdecode.training.acoustic.neural.noises_and_rooms import NoisesAndRooms
from hierdecode.training.acoustic.neural.speech import Speech
from hierdecode.training.acoustic.trainer import Job, Training, paths_of

SEARCH_DEFAULTS = {
    "lm_weight": 1.0,
    "word_penalty": 0.8,
    "pause_cost": 1.5,
    "beam": 12.0,
    "word_beam": 8.0,
    "max_tokens": 500,
}
_USUAL_HOURS, _MOST_EPOCHS = 280, 60


def train_neural(
    corpora: File | Iterable[File],
    output: File,
    lexicon: Lexicon | File | None = None,
    report: Report | None = None,
    jobs: int | None = None,
    *,
    pronouncer: Pronouncer | File | None = None,
    language: str | None = None,
    noises: File | Iterable[File] = (),
    rooms: File | Iterable[File] = (),
    epochs: float | None = None,
) -> Training[NeuralAcousticModel]:
    """Like `train_acoustic`. The shipped Gaussian model aligns the speech, or for other phones one trained first.

    `noises` and `rooms` are folders of recordings that alter the speech, beside made-up ones.
    """
    if not find_spec("torch"):
        raise SetupError("training a network needs torch; run: pip install 'hierdecode[neural]'")
    from hierdecode.training.acoustic.neural.optimiser import Optimiser

    job, gaussian = Job.of(corpora, output, lexicon, report, jobs, pronouncer, language), AcousticModel.load()
    with threadpool_limits(1):
        noises_and_rooms = NoisesAndRooms.gather(paths_of(noises), paths_of(rooms), job.skip)
        if gaussian.phone_set != job.phone_set:
            gaussian = job.gaussians(lambda error: None)[0]  # aligning again finds the same faults
        speech = Speech.prepare(job.utterances, job.pronounced, gaussian, job.workspace, job.skip)
        spans, variants = speech.spans, speech.variants
        biphones = Biphones.of(gaussian.tying, gaussian.phone_bigram_costs)
        hours = spans["durations"].sum() * SECONDS_PER_STEP / 3600
        network = Optimiser(
            Shape(),
            Batches(speech.clips, noises_and_rooms, biphones.silence),
            Criterion(biphones, PhoneGraph.trigram(spans, biphones)),
            job.workspace,
        ).run(hours * epochs if epochs else min(_USUAL_HOURS, hours * _MOST_EPOCHS))
    del speech
    bigram = phone_bigram_costs(spans, biphones.silence)
    return job.finish(NeuralAcousticModel(job.phone_set, biphones, network, bigram, SEARCH_DEFAULTS), spans, variants)
