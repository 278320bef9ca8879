"""Gives each part of a file to the library that reads it to its end."""

from collections.abc import Iterator
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import IO

from hierdecode.evidence.audio.files.formats import CUT_SHORT, NOT_AUDIO, UNKNOWN_SIZE, Block
from hierdecode.evidence.audio.files.joined import joined_parts, riff_end
from hierdecode.evidence.audio.files.sndfile import open_sound, sound_blocks
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import open_seekable, spooled

_COPY_BYTES = 1 << 20
_TRAILERS = (b"ID3", b"id3", b"TAG", b"APE", b"LIS")
_LONGEST_PADDING = 4096


def file_blocks(path: Path) -> Iterator[Block]:
    with open_seekable(path) as stream, _mapped(stream) as data:
        for part in joined_parts(data):
            if part == slice(0, len(data)):
                yield from _part_blocks(stream)
                continue
            pieces = (data[at : min(at + _COPY_BYTES, part.stop)] for at in range(part.start, part.stop, _COPY_BYTES))
            with spooled(pieces) as copy:
                yield from _part_blocks(copy)


def _mapped(stream: IO[bytes]) -> mmap:
    try:
        return mmap(stream.fileno(), 0, access=ACCESS_READ)
    except ValueError:  # an empty file
        raise HierdecodeError(NOT_AUDIO) from None


def _part_blocks(stream: IO[bytes]) -> Iterator[Block]:
    with _mapped(stream) as data:
        if not _outgrew_header(data) and (sound := open_sound(stream, data)) is not None:
            with sound:
                yield from sound_blocks(sound, data)
            return
        if len(data) < _stated_size(data) < UNKNOWN_SIZE:
            raise HierdecodeError(CUT_SHORT)
    from hierdecode.evidence.audio.files.ffmpeg import ffmpeg_blocks

    stream.seek(0)
    yield from ffmpeg_blocks(stream)


def _stated_size(data: mmap) -> int:
    """Of AVI, CAF and WMA, whose length FFmpeg takes from the size of what is left."""
    if data[8:12] == b"AVI ":
        return riff_end(data)
    if data[:4] == b"caff" and (chunk := data.find(b"data")) >= 0:
        return chunk + int.from_bytes(data[chunk + 4 : chunk + 12])
    if data[:4] == b"0&\xb2u" and (properties := data.find(b"\xa1\xdc\xab\x8c")) >= 0:
        return int.from_bytes(data[properties + 40 : properties + 48], "little")
    return 0


def _outgrew_header(data: mmap) -> bool:
    """A recorder that dies leaves the length that it last wrote."""
    end = riff_end(data)
    return data[:4] == b"RIFF" and 8 < end < len(data) - _LONGEST_PADDING and data[end : end + 3] not in _TRAILERS
