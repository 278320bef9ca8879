"""Batches in the library: errors in place, resuming, and what is written where."""

import csv
import json
import subprocess
from pathlib import Path
from threading import Event

import numpy as np
import pytest

from hierdecode import Decoder, HierdecodeError, Lattice, decode_to_file
from hierdecode.batch.output import open_output
from hierdecode.batch.passes import Passes
from hierdecode.decoding.boosts import Bias
from hierdecode.evidence.inputs import items_of
from hierdecode.io.spreadsheet import unescaped
from hierdecode.lattice.second_pass import SecondPass

HELLO, THANKS, BAD = "HH AH L OW", "TH AE NG K Y UW", "HH AH QQ OW"


@pytest.fixture(scope="module")
def decoder():
    return Decoder()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def file_of(*lines, name="in.txt"):
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return Path(name)


def interrupt(error):
    raise KeyboardInterrupt


@pytest.mark.parametrize("jobs", [1, 2])
def test_errors_stand_beside_the_results(decoder, jobs):
    hello, error, thanks = decoder.decode_many([HELLO, BAD, THANKS], errors="return", jobs=jobs)
    assert (hello.text, error.source, thanks.text) == ("hello", "item 2", "thank you")
    with pytest.raises(HierdecodeError, match=r"item 2.*QQ"):
        decoder.decode_many([HELLO, BAD, THANKS], jobs=jobs)


def test_ids_come_from_files_and_mappings(decoder):
    for evidence in (file_of(f"a\t{HELLO}", f"a\t{THANKS}"), {"a": HELLO}):
        assert {(result.id, result.lattice.id) for result in decoder.decode_many(evidence)} == {("a", "a")}


def test_a_file_is_read_in_the_lexicons_phones():
    decoder = Decoder(lexicon=file_of("tür\tt y: 6", "tour\tt u: 6", name="de.dict"), grammar=["tür", "tour"])
    assert [result.text for result in decoder.decode_many(file_of("t y: 6", "t u: 6"))] == ["tür", "tour"]


class Counting(SecondPass):
    batch_size = 4

    def __init__(self):
        super().__init__("bigram")
        self.sizes = []

    def configured(self, config, is_thorough=True):
        return self

    def __call__(self, lattices, contexts=()):
        self.sizes.append(len(lattices))
        if any(lattice.id == "spoilt" for lattice in lattices):
            raise HierdecodeError("cannot be rescored")
        return super().__call__(lattices, contexts)


def test_the_second_pass_gets_groups_and_a_bad_member_fails_alone():
    decoder = Decoder(rescore=Counting())
    assert len(decoder.decode_many([HELLO] * 9, jobs=2)) == 9
    assert decoder.pipeline.second_pass.sizes == [4, 4, 1]
    good, bad = decoder.decode_many({"good": HELLO, "spoilt": THANKS}, errors="return")
    assert (good.text, str(bad)) == ("hello", "spoilt: cannot be rescored")


@pytest.mark.parametrize(("jobs", "grouping"), [(2, False), (1, True), (2, True)])
def test_a_pipe_that_waits_for_its_answer_gets_it(jobs, grouping):
    answered = Event()

    def lines():
        yield HELLO
        assert answered.wait(30)
        yield THANKS

    pipeline = Decoder(rescore=Counting() if grouping else None).pipeline
    passes = Passes(pipeline, Bias(), False, lambda decoded: decoded.result.text)
    outcomes = passes.run(items_of(lines()), jobs, live=True)
    assert next(outcomes)[1] == "hello"
    answered.set()
    assert [text for _, text in outcomes] == ["thank you"]


@pytest.mark.parametrize(
    "lines", [[HELLO, BAD, THANKS], [BAD, HELLO, BAD], ["", HELLO, "", BAD, " ", THANKS], [BAD, "", BAD, HELLO, THANKS]]
)
def test_without_ids_line_n_answers_line_n(decoder, lines):
    answers = [{HELLO: "hello", THANKS: "thank you"}.get(line, "") for line in lines]
    assert len(decode_to_file(decoder, file_of(*lines), "out.txt").errors) == lines.count(BAD)
    assert Path("out.txt").read_text().splitlines() == answers
    decode_to_file(decoder, file_of(*lines), "out.json")
    assert [json.loads(line)["text"] for line in Path("out.json").read_text().splitlines()] == answers


@pytest.mark.parametrize("as_file", [False, True])
def test_a_batch_resumes_only_if_nothing_has_changed(decoder, as_file):
    lines = [HELLO, THANKS, BAD, HELLO]
    evidence = file_of(*lines) if as_file else lines
    with pytest.raises(KeyboardInterrupt):
        decode_to_file(decoder, evidence, "out.txt", lattices="kept", on_error=interrupt)
    for other, given in ((Decoder(beam=9), evidence), (decoder, lines[::-1])):
        with pytest.raises(HierdecodeError, match="other inputs or options"):
            decode_to_file(other, given, "out.txt", lattices="kept", resume=True)
    summary = decode_to_file(Decoder(), evidence, "out.txt", lattices="kept", resume=True)
    assert (summary.resumed, summary.decoded, len(summary.errors)) == (2, 1, 1)
    assert Path("out.txt").read_text() == "hello\nthank you\n\nhello\n"
    assert [lattice.best().text for lattice in Lattice.read_all("kept")] == ["hello", "thank you", "hello"]


def test_saved_progress_stays_until_a_new_run_has_got_further(decoder):
    lines = [HELLO, THANKS, BAD, HELLO]
    for evidence in (lines, [BAD], [THANKS, BAD]):
        with pytest.raises(KeyboardInterrupt):
            decode_to_file(decoder, evidence, "out.txt", on_error=interrupt)
    decode_to_file(decoder, [BAD], "out.txt")
    assert decode_to_file(decoder, lines, "out.txt", resume=True).resumed == 2
    for evidence in (lines, further := [THANKS, THANKS, THANKS, BAD]):
        with pytest.raises(KeyboardInterrupt):
            decode_to_file(decoder, evidence, "out.txt", on_error=interrupt)
    assert decode_to_file(decoder, further, "out.txt", resume=True).resumed == 3
    assert Path("out.txt").read_text() == "thank you\n" * 3 + "\n"


def test_a_grammars_imports_are_inputs_too():
    file_of("#JSGF V1.0; grammar main; import <other.w>; public <c> = <w>;", name="main.gram")
    file_of("grammar other; public <w> = hello;", name="other.jsgf")
    with pytest.raises(HierdecodeError, match="its own input"):
        decode_to_file(Decoder(grammar="main.gram"), [HELLO], "other.jsgf")
    with pytest.raises(KeyboardInterrupt):
        decode_to_file(Decoder(grammar="main.gram"), [HELLO, BAD], "out.txt", on_error=interrupt)
    file_of("grammar other; public <w> = hello | yellow;", name="other.jsgf")
    with pytest.raises(HierdecodeError, match="other inputs or options"):
        decode_to_file(Decoder(grammar="main.gram"), [HELLO, BAD], "out.txt", resume=True)


def test_the_library_keeps_its_input_too(decoder):
    with pytest.raises(HierdecodeError, match="its own input"):
        decode_to_file(decoder, file_of(HELLO), "in.txt")


def test_old_lattices_are_neither_mixed_with_new_ones_nor_lost(decoder):
    def decoded(evidence, **options):
        decode_to_file(decoder, evidence, "out.txt", lattices="kept", **options)
        return kept()

    def kept():
        return {lattice.id: lattice.best().text for lattice in Lattice.read_all("kept")}

    first = {"a": HELLO, "b": HELLO}
    assert decoded(first) == decoded(first) == decoded({"a": BAD}, overwrite=True) == {"a": "hello", "b": "hello"}
    for other in ({"a": HELLO, "b": THANKS}, {"c": HELLO}, {"a": HELLO}, {"a": HELLO, "c": HELLO}):
        with pytest.raises(HierdecodeError, match="lattices of another run"):
            decoded(other)
        assert kept() == {"a": "hello", "b": "hello"}
    assert list(decoded(first | {"c": HELLO})) == ["a", "b", "c"]
    assert decoded({"b": THANKS}, overwrite=True) == {"b": "thank you"}
    Path("kept/theirs.slf").write_text("VERSION=1.0")
    with pytest.raises(HierdecodeError, match=r"theirs\.slf: hierdecode did not write"):
        decoded({"theirs": HELLO}, overwrite=True)


def test_a_file_in_a_folder_is_changed_only_with_leave():
    def write(text, overwrite=False):
        errors = []
        with open_output(Path("subs"), "srt", True, errors.append, overwrite=overwrite) as results:
            for name in ("ours", "edited", "theirs", Path("day 1/talk")):
                results.write(name, text)
        return [Path(error.source).stem for error in errors]

    Path("subs").mkdir()
    Path("subs/theirs.srt").write_text("by hand")
    assert write("first") == write("first") == ["theirs"]
    Path("subs/edited.srt").write_text("corrected")
    assert write("second") == ["ours", "edited", "theirs", "talk"]
    found = {path.as_posix()[5:-4]: path.read_text() for path in Path("subs").rglob("*.*")}
    assert found == {"ours": "first", "edited": "corrected", "theirs": "by hand", "day 1/talk": "first"}
    assert write("second", overwrite=True) == []
    assert {path.read_text() for path in Path("subs").rglob("*.*")} == {"second"}


@pytest.mark.parametrize(("name", "separator"), [("out.csv", ","), ("out.TSV", "\t")])
def test_text_stays_text_in_a_spreadsheet(decoder, name, separator):
    ids = ["=1+1", "+a", "-b", "@c", "'=d", '"=e"', "f,=1", "g;=1", "'tis", "-5"]
    decode_to_file(decoder, dict.fromkeys(ids, HELLO), name)
    rows = list(csv.reader(Path(name).read_text().splitlines(), delimiter=separator))
    assert [cell for cell, _ in rows if cell[0] in "=+-@"] == ["-5"]
    assert [(unescaped(cell), text) for cell, text in rows] == [(id, "hello") for id in ids]


@pytest.mark.parametrize("save", [np.save, np.savez, lambda file, rows: file.write(json.dumps(rows.tolist()).encode())])
def test_posteriors_on_standard_input(program, save):
    file_of("<blank>", *HELLO.split(), name="labels.txt")
    with Path("matrix").open("wb") as file:
        save(file, np.eye(5)[[1, 2, 3, 4, 0]])
    command = [program, "decode", "-", "--labels", "labels.txt"]
    assert subprocess.run(command, input=Path("matrix").read_bytes(), capture_output=True).stdout.endswith(b"hello\n")
