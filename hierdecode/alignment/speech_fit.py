"""The shift and the rate that lay cues over the stretches of speech, whatever their words."""

from collections.abc import Sequence

import numpy as np

from hierdecode.alignment.subtitle_files import Span

SLOWEST_RATE, FASTEST_RATE = 0.79, 1.26  # from 24 to 30 frames a second, or back
SECONDS_FOR_A_RATE = 20  # over less, a rate cannot be told from chance
_COARSE_SECONDS, _FINE_SECONDS = 0.25, 0.025
_FEWEST_CUES = 5
_OTHER_FIT_SECONDS = 2.0  # a fit that is further than this from the best is its rival
_MOST_RIVAL_SHARE = 0.7


def fit_to_speech(cues: Sequence[Span], speech: Sequence[Span], duration: float) -> tuple[float, float] | None:
    """A rate and a shift, as in `new = rate * old + shift`. None unless one fit is clearly the best."""
    if len(cues) < _FEWEST_CUES or not speech:
        return None
    middle, length = (np.min(cues) + np.max(cues)) / 2, np.ptp(cues)
    if length * SLOWEST_RATE > 2 * duration:  # most cues would lie outside the recording
        return None
    centred, step = np.subtract(cues, middle), 2 * _COARSE_SECONDS / max(length, SECONDS_FOR_A_RATE)
    has_rate = length >= SECONDS_FOR_A_RATE
    rates = np.arange(SLOWEST_RATE, FASTEST_RATE, step) if has_rate else np.ones(1)
    times, scores, best_rates = _scores(centred, speech, duration, rates, _COARSE_SECONDS)
    best = scores.argmax()
    rival = scores[abs(times - times[best]) > _OTHER_FIT_SECONDS].max(initial=0)
    if not rival < _MOST_RIVAL_SHARE * scores[best]:
        return None
    rates = best_rates[best] + step * np.linspace(-2, 2, 21) * has_rate
    times, scores, best_rates = _scores(centred, speech, duration, rates, _FINE_SECONDS)
    best = scores.argmax()
    return float(best_rates[best]), float(times[best] - best_rates[best] * middle)


def _scores(
    cues: np.ndarray, speech: Sequence[Span], duration: float, rates: np.ndarray, step: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each time at which the cues' middle may lie, the covariance of cues and speech there, and the best rate."""
    from scipy import fft

    reach = int(cues.max() * rates.max() / step) + 1
    spoken = _covered(np.array(speech), step * np.arange(duration / step + 1))
    size = fft.next_fast_len(len(spoken) + 2 * reach, real=True)
    spectrum, edges = fft.rfft(spoken - spoken.mean(), size), step * np.arange(-reach, reach + 1)
    scores, best_rates = np.full(size, -np.inf), np.ones(size)
    for rate in rates:
        shown, whole = _covered(rate * cues, edges), _covered(rate * np.array([[cues.min(), cues.max()]]), edges)
        shown -= whole * shown.sum() / max(whole.sum(), 1)
        own = fft.irfft(spectrum * fft.rfft(shown[::-1], size), size)
        best_rates[own > scores], scores = rate, np.maximum(scores, own)
    return step * (np.arange(size) + 1 - reach), scores, best_rates


def _covered(spans: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The share of each step that lies in any span."""
    starts, ends = spans[spans[:, 0].argsort()].T
    ends = np.maximum.accumulate(np.maximum(starts, ends))
    starts = np.maximum(starts, np.hstack([starts[0], ends[:-1]]))
    totals = np.cumsum(ends - starts)
    so_far = np.interp(edges, np.c_[starts, ends].ravel(), np.c_[totals - (ends - starts), totals].ravel())
    return np.diff(so_far) / np.diff(edges)
