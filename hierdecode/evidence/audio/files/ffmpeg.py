"""Reading with FFmpeg, through PyAV: voice memos, videos, and files that do not state their true length."""

from collections.abc import Iterator
from itertools import groupby
from typing import IO

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from hierdecode.evidence.audio.files.formats import BLOCK_SAMPLES, CUT_SHORT, NOT_AUDIO, WHOLE_SHARE, Block
from hierdecode.io.errors import HierdecodeError

_OPTIONS = {
    # No playlists or scripts: FFmpeg would open the files and addresses that they name.
    "format_whitelist": "mp3,aac,flac,ogg,wav,w64,aiff,caf,nistsphere,mov,matroska,asf,amr,avi,flv,mpeg,mpegts",
    "ignore_length": "1",  # of a WAV, which comes here if that is wrong
}
_STATE_LENGTH = ("mov", "matroska", "flac", "caf", "nistsphere")  # of others it is an estimate
_HAVE_CLOCK = ("mov", "matroska", "flv", "mpegts")
_HAVE_CLOCK_WITH_PICTURE = ("mpeg", "asf", "ogg")
_SLACK_SECONDS = 0.15  # a few packets
_LONGEST_GAP_SECONDS = 600  # a longer one is a clock that was reset
_FEW_BAD_PACKETS = 2  # such as a tag between joined files


def ffmpeg_blocks(stream: IO[bytes]) -> Iterator[Block]:
    try:
        container = av.open(stream, "r", container_options=_OPTIONS, metadata_errors="replace")
    except (av.FFmpegError, OSError, ValueError):
        raise HierdecodeError(NOT_AUDIO) from None
    with container:
        try:
            yield from _blocks(_frames(container), container)
        except av.FFmpegError:
            raise HierdecodeError(CUT_SHORT) from None


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    if not container.streams.audio:
        raise HierdecodeError("has no sound track; name a recording")
    tracks = [track for track in container.streams.audio if track.codec_context]
    if (track := next(iter([t for t in tracks if t.disposition & Disposition.default] or tracks), None)) is None:
        raise HierdecodeError(NOT_AUDIO)
    good, bad, ends = 0, 0, {track.index: 0.0}
    for packet in container.demux():
        if packet.pts is not None and packet.time_base:
            end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
            ends[packet.stream.index] = max(end, ends.get(packet.stream.index, 0))
        if packet.stream.index == track.index:
            try:
                yield from packet.decode()  # type: ignore[misc]
                good += 1
            except av.FFmpegError:
                bad += 1
    if track.duration and track.time_base:
        stated, reached = float(track.duration * track.time_base), ends[track.index]
    else:
        stated, reached = (container.duration or 0) / av.time_base, max(ends.values())
    is_short = container.format.name.startswith(_STATE_LENGTH) and reached + _SLACK_SECONDS < stated * WHOLE_SHARE
    if is_short or bad > max(_FEW_BAD_PACKETS, good * (1 - WHOLE_SHARE)) or bad >= good:
        raise HierdecodeError(CUT_SHORT)


def _blocks(frames: Iterator[av.AudioFrame], container: InputContainer) -> Iterator[Block]:
    """Where the sound starts late or pauses, silence keeps it in step with the picture."""
    clock = (container.start_time or 0) / av.time_base
    has_clock = container.format.name.startswith(_HAVE_CLOCK + _HAVE_CLOCK_WITH_PICTURE * bool(container.streams.video))
    for (rate, _, _), run in groupby(frames, lambda frame: (frame.rate, frame.layout.name, frame.format.name)):
        to_floats = av.AudioResampler("flt")
        waiting, size = [], 0
        for frame in run:
            channels = frame.layout.nb_channels
            gap = frame.time - clock if has_clock and frame.time is not None else 0
            if _SLACK_SECONDS < gap < _LONGEST_GAP_SECONDS:
                waiting.append(np.zeros((round(gap * rate), channels), np.float32))
                clock, size = clock + gap, size + waiting[-1].size
            waiting += [each.to_ndarray().reshape(-1, channels) for each in to_floats.resample(frame)]
            clock, size = clock + frame.samples / rate, size + frame.samples * channels
            if size >= BLOCK_SAMPLES:
                yield np.concatenate(waiting), rate
                waiting, size = [], 0
        if waiting:
            yield np.concatenate(waiting), rate
