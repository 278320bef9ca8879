"""How recordings are named and how they begin, and the faults that every reader reports."""

import re

import numpy as np

RECORDING_SUFFIXES = frozenset(
    {".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".aifc", ".au", ".caf", ".sph", ".w64", ".rf64"}
    | {".m4a", ".m4b", ".aac", ".wma", ".amr", ".3gp", ".mka", ".weba"}
    | {".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".wmv", ".mpg", ".mpeg", ".mts", ".flv", ".ogv"}
)
MPEG_START = re.compile(rb"ID3[\2-\4]|\xff[\xe0-\xfd]")  # FF FE would be UTF-16 text
XING_LENGTH = re.compile(rb"\xff.{11,40}?(?:Xing|Info)\0\0\0[\3\7\x0b\x0f]....(....)", re.DOTALL)  # an MP3's bytes
ID3_V1_BYTES = 128
RECORDING_START = re.compile(
    rb"(?:RIFF|RIFX|RF64|BW64)....(?:WAVE|AVI )|riff\x2e\x91|FORM....AIF|\.snd\0|caff\0|NIST_1A\n|fLaC[\0\x80]|OggS\0"
    rb"|\0...(?:ftyp|moov|mdat|wide)|\x1aE\xdf\xa3|0&\xb2u|#!AMR|FLV\x01|" + MPEG_START.pattern,
    re.DOTALL,
)
BLOCK_SAMPLES = 1 << 19
UNKNOWN_SIZE = 0x7F00_0000  # programs that write to a pipe declare this many bytes or more
WHOLE_SHARE = 0.99  # of the stated length; encoders miscount their padding
CUT_SHORT = "the recording is cut short or damaged; copy or export it again"
NOT_AUDIO = "not audio that can be read, or cut short; export it again, for example as WAV"

Block = tuple[np.ndarray, int]  # float samples as [frames, channels], and their rate
