"""Word errors on real recognisers' output and real speech must not rise. Each limit leaves room for rounding."""

from hierdecode import Decoder, wer
from hierdecode.io.transcripts import read_transcripts


def test_brain_to_text(shared):
    errors = wer(shared / "recognisers/bci.ref.txt", Decoder().decode_many(shared / "recognisers/bci.phonemes.txt"))
    assert (errors.words, errors.missing) == (3260, 0)
    assert errors.errors <= 441


def test_the_gaussian_model(shared):
    references = read_transcripts(shared / "speech/dev.ref.txt")
    results = Decoder(acoustic="gaussian").decode_many(sorted((shared / "speech/dev").iterdir())[::28])
    errors = wer({result.id: references[result.id] for result in results}, results)
    assert errors.words == 113
    assert errors.errors <= 17
