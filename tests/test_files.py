import gzip
import os

import numpy as np
import pytest

from hierdecode import HierdecodeError
from hierdecode.io import files, storage
from hierdecode.io.folders import FileNames

FORMAT = storage.StoredFormat("toy", 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_as_any_editor_saves_it(tmp_path, encoding, end):
    (tmp_path / "a.txt").write_bytes(f"é{end}{end}b{end}".encode(encoding))
    assert list(files.read_lines(tmp_path / "a.txt")) == ["é", "", "b"]


def test_another_encoding_is_named_with_its_line(tmp_path):
    (tmp_path / "a.txt").write_bytes("a\ncafé au lait\n".encode("cp1252"))
    with pytest.raises(HierdecodeError, match="line 2: not UTF-8"):
        files.read_text(tmp_path / "a.txt")


def test_limits_on_lines_and_on_unpacking(tmp_path, monkeypatch):
    (tmp_path / "line.gz").write_bytes(gzip.compress(b"a" * (files.MAX_LINE_CHARACTERS + 1), 1))
    with pytest.raises(HierdecodeError, match="in one line"):
        list(files.read_lines(tmp_path / "line.gz"))
    monkeypatch.setattr(files, "MAX_DECOMPRESSED_BYTES", 1 << 20)
    with pytest.raises(HierdecodeError, match="unpacks to over"):
        list(files.read_lines(tmp_path / "line.gz"))


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz", "a.txt.bz2", "a.txt.xz"])
def test_an_interrupted_write_leaves_the_old_file(tmp_path, name):
    with files.write_text(tmp_path / name) as stream:
        stream.write("old\n")
    with pytest.raises(KeyboardInterrupt), files.write_text(tmp_path / name) as stream:
        stream.write("new\n" * 100_000)
        raise KeyboardInterrupt
    assert files.read_text(tmp_path / name) == "old\n"
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX rights and links")
def test_replacing_keeps_rights_and_links(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    with files.write_text(tmp_path / "link") as stream:
        stream.write("new")
    assert ((tmp_path / "private").read_text(), (tmp_path / "private").stat().st_mode & 0o777) == ("new", 0o600)


def test_ids_become_distinct_files_inside_the_folder(tmp_path):
    names = FileNames(tmp_path)
    paths = [names.path_for(name, ".slf") for name in ("../up", "/root", "..", "a", "A", "a", "x" * 999)]
    assert {path.parent for path in paths} == {tmp_path}
    assert len({path.name.lower() for path in paths}) == len(paths)


def test_every_changed_byte_and_every_cut_of_a_model_is_noticed(tmp_path):
    path = tmp_path / "toy.hdm"
    storage.save(path, FORMAT, {"numbers": np.arange(6).reshape(2, 3), "none": np.zeros(0)}, {"name": "é"})
    with storage.load(path, FORMAT) as stored:
        assert (stored.arrays["numbers"].tolist(), stored.metadata) == ([[0, 1, 2], [3, 4, 5]], {"name": "é"})
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            (tmp_path / "damaged.hdm").write_bytes(damaged)
            with pytest.raises(HierdecodeError, match=r"damaged\.hdm"), storage.load(tmp_path / "damaged.hdm", FORMAT):
                pass


@pytest.mark.parametrize(
    ("written", "message"),
    [(storage.StoredFormat("toy", 2), "toy format version 2 is newer"), (storage.StoredFormat("tagger", 1), "tagger")],
)
def test_a_newer_version_or_another_kind_is_refused_by_name(tmp_path, written, message):
    storage.save(tmp_path / "a.hdm", written, {}, {})
    with pytest.raises(HierdecodeError, match=message), storage.load(tmp_path / "a.hdm", FORMAT):
        pass
