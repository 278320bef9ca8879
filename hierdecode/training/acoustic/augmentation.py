"""Made-up rooms, noises and telephone lines. Each keeps the timing, so a copy shares its original's alignment."""

import numpy as np
from scipy import signal

from hierdecode.evidence.audio.spectra import RATE

_TELEPHONE_HZ = (300, 3400)
_MU_LAW = 255
_MAX_WARP = 0.12
_CHANCES = {"clean": 0.45, "noise": 0.2, "room": 0.15, "telephone": 0.1, "low rate": 0.1}


def add_noise(samples: np.ndarray, noise: np.ndarray, decibels: float) -> np.ndarray:
    """`decibels` is the ratio of signal to noise."""
    return samples + noise * (samples.std() / noise.std() * 10 ** (-decibels / 20))


def coloured_noise(length: int, slope: float, random: np.random.Generator) -> np.ndarray:
    """Noise whose power falls as frequency to the `slope`: 0 is white, 1 pink, 2 brown."""
    size = 1 << 17
    hertz = np.maximum(np.fft.rfftfreq(size, 1 / RATE), 100)
    spectrum = np.fft.rfft(random.standard_normal(size, np.float32)) * hertz ** (-slope / 2)
    return np.resize(np.fft.irfft(spectrum).astype(np.float32), length)


def room_response(seconds: float, direct_decibels: float, random: np.random.Generator) -> np.ndarray:
    """Echoes die by 60 dB in `seconds`, and together are `direct_decibels` below the direct sound."""
    length = round(seconds * RATE)
    response = random.standard_normal(length) * np.logspace(0, -3, length)
    response *= 10 ** (-direct_decibels / 20) / np.linalg.norm(response)
    response[0] = 1
    return response.astype(np.float32)


def reverberate(samples: np.ndarray, seconds: float, direct_decibels: float, random: np.random.Generator) -> np.ndarray:
    return signal.oaconvolve(samples, room_response(seconds, direct_decibels, random))[: len(samples)]


def mu_law(samples: np.ndarray, steps: int = 127) -> np.ndarray:
    """Samples from -1 to 1, rounded as a telephone line does it to so many steps on each side of zero."""
    levels = np.round(np.log1p(_MU_LAW * np.abs(samples)) / np.log1p(_MU_LAW) * steps) / steps
    return np.sign(samples) * np.expm1(levels * np.log1p(_MU_LAW)) / _MU_LAW


def telephone(samples: np.ndarray) -> np.ndarray:
    """The telephone band at half the rate, in eight bits of mu-law."""
    band = signal.sosfilt(signal.butter(4, _TELEPHONE_HZ, "bandpass", fs=RATE, output="sos"), samples)
    narrow = signal.resample_poly(band.astype(np.float32), 1, 2)
    return mu_law(narrow / (np.abs(narrow).max() or 1))


def altered(samples: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, int, float]:
    """Another speaker, and often another place: samples, their rate, and a warp for the mel filters."""
    warp = 1 + random.uniform(-_MAX_WARP, _MAX_WARP)
    match random.choice(list(_CHANCES), p=list(_CHANCES.values())):
        case "noise":
            noise = coloured_noise(len(samples), random.uniform(0, 2), random)
            samples = add_noise(samples, noise, random.uniform(8, 25))
        case "room":
            samples = reverberate(samples, random.uniform(0.2, 0.7), random.uniform(-2, 8), random)
        case "telephone":
            return telephone(samples), RATE // 2, 1.0
        case "low rate":
            return signal.resample_poly(samples, 1, 2), RATE // 2, 1.0
    return samples, RATE, warp
