import shutil
from xml.etree import ElementTree

import pytest
from lattice_oracle import sausage

from hierdecode.io.errors import HierdecodeError

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz's dot program")


def test_the_best_path_is_marked():
    lines = sausage({"cat": 0.7, "cap": 0.3}).draw().source.splitlines()
    assert [("cat 0.70" in line) for line in lines if "penwidth" in line] == [True]
    assert any("cap 0.30" in line for line in lines)


def test_a_large_lattice_is_cut_and_says_so():
    source = sausage(*[{"a": 0.5, "b": 0.3, "c": 0.2}] * 4, id="u1").draw(max_arcs=8).source
    assert "u1: the likeliest 8 of 12 arcs" in source
    assert '"c ' not in source
    assert "the first 500 of 600 arcs" in sausage(*[{"a": 1}] * 600).draw().source


@needs_dot
def test_words_stay_text_in_the_picture():
    words = ["<b>bold</b>", 'say "hi"', "back\\", "\\N", "&amp;", "a:b"]
    svg = sausage(*[{word: 1} for word in words], id="<i>id</i>")._repr_mimebundle_()["image/svg+xml"]
    shown = [element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")]
    assert {f"{word} 1.00" for word in words} | {"<i>id</i>"} <= set(shown)


@needs_dot
def test_pictures_are_written_by_name(tmp_path):
    diagram = sausage({"a": 1}).draw()
    diagram.write(tmp_path / "a.PNG")
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(HierdecodeError, match=r"end it in \.svg"):
        diagram.write(tmp_path / "a.doc")


def test_without_dot_there_is_still_dot_text(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    diagram = sausage({"a": 1}).draw()
    diagram.write(tmp_path / "a.dot")
    assert (tmp_path / "a.dot").read_text() == diagram.source
    assert "install graphviz" in diagram._repr_mimebundle_()["text/plain"]
    with pytest.raises(HierdecodeError, match="install graphviz"):
        diagram.write(tmp_path / "a.svg")
    assert not (tmp_path / "a.svg").exists()
