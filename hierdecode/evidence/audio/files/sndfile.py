"""Reading with libsndfile: uncompressed formats, FLAC, Ogg, and MP3 that states its length."""

import os
import re
from collections.abc import Iterator
from mmap import mmap
from typing import IO

import soundfile

from hierdecode.evidence.audio.files.formats import (
    BLOCK_SAMPLES,
    CUT_SHORT,
    ID3_V1_BYTES,
    MPEG_START,
    UNKNOWN_SIZE,
    WHOLE_SHARE,
    XING_LENGTH,
    Block,
)
from hierdecode.io.errors import HierdecodeError

# libsndfile reads a short file as far as it goes, and says so only in its log.
_LOGGED_SIZES = re.compile(r"^\s*(?:data|riff|SSND|Data Size)\s*: (\d+) \(should be (\d+)\)", re.MULTILINE)
_STATED_FRAMES = re.compile(r"(?:from 'ds64' chunk of|\nsample_count -i) (\d+)")  # in RF64's log, in SPHERE's header
_UNKNOWN_FRAMES = 1 << 62


class _OnePass(soundfile.SoundFile):
    def seekable(self) -> bool:
        return False  # or soundfile seeks after every read, which fails where the length is unknown


def open_sound(stream: IO[bytes], data: mmap) -> soundfile.SoundFile | None:
    """None for what libsndfile cannot read, or would not read to its end."""
    stated = XING_LENGTH.match(data)
    if MPEG_START.match(data) and not (stated and len(data) - int.from_bytes(stated[1]) in (0, ID3_V1_BYTES)):
        return None
    try:
        sound = _OnePass(os.dup(stream.fileno()))
    except soundfile.LibsndfileError:
        return None
    if sound.frames and (stated or not sound.subtype.startswith("MPEG")):
        return sound
    sound.close()
    return None


def sound_blocks(sound: soundfile.SoundFile, data: mmap) -> Iterator[Block]:
    sizes = _LOGGED_SIZES.findall(sound.extra_info)
    stated = _STATED_FRAMES.search(data[:1024].decode("latin-1") if sound.format == "NIST" else sound.extra_info)
    if any(int(found) + 1 < int(declared) < UNKNOWN_SIZE for declared, found in sizes):
        raise HierdecodeError(CUT_SHORT)
    if stated and sound.frames < int(stated[1]):
        raise HierdecodeError(CUT_SHORT)
    done = 0
    try:  # never past the stated end, where a tag may follow
        while len(block := sound.read(min(BLOCK_SAMPLES // sound.channels, sound.frames - done), "float32", True)):
            done += len(block)
            yield block, sound.samplerate
    except soundfile.LibsndfileError:
        raise HierdecodeError(CUT_SHORT) from None
    # FLAC that was trimmed without decoding keeps its old length. If it was cut, it fails above, inside a frame.
    if done < sound.frames * WHOLE_SHARE and sound.frames < _UNKNOWN_FRAMES and not (done and sound.format == "FLAC"):
        raise HierdecodeError(CUT_SHORT)
