from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hierdecode import HierdecodeError
from hierdecode.decoding import boosts
from hierdecode.decoding.boosts import DEFAULT_BOOST
from hierdecode.text.normalise import spoken_words


def read_boosts(request):
    return boosts.read_boosts(request, spoken_words)


@pytest.mark.parametrize(
    "text",
    [
        "snarp:2.5\nNew York\n",
        "\ufeffSnarp\t2.5\r\n\r\n# places\r\nnew\u00a0york\r\n",
        'word,weight\nsnarp,2.5\n"New York",\n,\n',
        'sep=,\nweight,note,term\n25E-1,a name,snarp\n,,"New, York"\n',
        "Phrase;Boost\nsnarp;2,5\nNew York;\n",
    ],
)
def test_a_list_as_people_save_it(tmp_path, text):
    (tmp_path / "boost.txt").write_text(text, "utf-8", newline="")
    assert read_boosts(tmp_path / "boost.txt") == ((("snarp",), 2.5), (("new", "york"), DEFAULT_BOOST))


@pytest.mark.parametrize(
    "line",
    [
        "top 1,000",
        "snarp, york",
        "snarp,n/a",
        "snarp 2.5",
        "snarp 10",
        "snarp:",
        "snarp:1000",
        "new york:-1",
        "John 3:16",
        "10:30",
    ],
)
def test_a_doubtful_line_is_named(tmp_path, line):
    (tmp_path / "boost.txt").write_text(f"fine\n{line}\n")
    with pytest.raises(HierdecodeError, match=r"boost\.txt, line 2"):
        read_boosts(tmp_path / "boost.txt")


def test_numbers_with_a_colon_in_a_phrase():
    assert [weight for _, weight in read_boosts(["John 3:16: 7", "route 66: 8", "mp3:9"])] == [7, 8, 9]
    assert read_boosts("John 3:16:7")[0][0] == ("john", "three", "sixteen")


@given(st.text("ab 1.,:;\t-'\"é#", max_size=12))
def test_any_boost_is_read_or_refused(text):
    with suppress(HierdecodeError):
        ((words, weight),) = read_boosts(text)
        assert words
        assert abs(weight) <= 100
