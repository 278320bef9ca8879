"""Finds the recordings in a file made by joining others, as `cat` and radio streams do. Decoders stop at the first."""

import re
from collections.abc import Iterator
from mmap import mmap

from hierdecode.evidence.audio.files.formats import CUT_SHORT, ID3_V1_BYTES, MPEG_START, WHOLE_SHARE, XING_LENGTH
from hierdecode.io.errors import HierdecodeError

_ID3_TAG = re.compile(rb"ID3[\2-\4]\0([\0\x10\x20\x40\x80])([\0-\x7f]{4})[A-Z\0]{3}")
_OGG_BEGINS, _OGG_ENDS = 2, 4


def joined_parts(data: mmap) -> list[slice]:
    """Where each recording lies. It raises if one is shorter than the container says."""
    if data[:4] == b"OggS":
        starts = list(_ogg_starts(data))
    elif data[:4] == b"RIFF":
        starts = list(_riff_starts(data))
    elif MPEG_START.match(data):
        return list(_tagged_parts(data)) or [slice(0, len(data))]
    else:
        starts = []
    return list(map(slice, [0, *starts], [*starts, len(data)]))


def _ogg_starts(data: mmap) -> Iterator[int]:
    """The first pages of a link's streams stand together, before all of its other pages."""
    at, open_streams, in_body = 0, 0, False
    while (at := data.find(b"OggS\0", at)) >= 0 and len(header := data[at : at + 27]) == 27:
        if header[5] & _OGG_BEGINS and in_body:
            yield at
            open_streams = 0
        in_body = not header[5] & _OGG_BEGINS
        open_streams += (not in_body) - bool(header[5] & _OGG_ENDS)
        at += 27 + header[26] + sum(data[at + 27 : at + 27 + header[26]])
        if at > len(data):
            raise HierdecodeError(CUT_SHORT)
    if open_streams > 0:
        raise HierdecodeError(CUT_SHORT)


def riff_end(data: mmap, start: int = 0) -> int:
    return start + 8 + int.from_bytes(data[start + 4 : start + 8], "little")


def _riff_starts(data: mmap) -> Iterator[int]:
    at = riff_end(data)
    while data[at : at + 4] == b"RIFF" and data[at + 8 : at + 12] == b"WAVE":
        yield at
        at = riff_end(data, at)


def _tagged_parts(data: mmap) -> Iterator[slice]:
    """What lies between ID3 tags, which some programs also put before FLAC."""
    at = 0
    while at < len(data):
        tag = _ID3_TAG.search(data, at)
        end = tag.start() if tag else len(data)
        if (stated := XING_LENGTH.match(data, at)) and end - at < int.from_bytes(stated[1]) * WHOLE_SHARE:
            raise HierdecodeError(CUT_SHORT)
        if end - at > ID3_V1_BYTES:
            yield slice(at, end)
        at = end + _tag_length(tag) if tag else end


def _tag_length(tag: re.Match[bytes]) -> int:
    header_and_footer = 20 if tag[1] == b"\x10" else 10
    return header_and_footer + sum(byte << 7 * place for place, byte in enumerate(tag[2][::-1]))
