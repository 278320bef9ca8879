import contextlib
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hierdecode.io.errors import HierdecodeError
from hierdecode.phones.phone_set import PHONES, PhoneSet
from hierdecode.phones.phoneme_files import parse_phoneme_lines, read_phoneme_file


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("phonemes") / "in.txt"

    def shown(item):
        if isinstance(item, HierdecodeError):
            return str(item).replace(str(path), "in.txt")
        return item.id, " ".join(PHONES[phone] for phone in item.phonemes.likeliest_phones())

    def read(text, encoding="utf-8", **options):
        path.write_bytes(text.encode(encoding))
        return [shown(item) for item in read_phoneme_file(path, **options)]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "u1\tHH AY\nu2\tB AY", "u1 HH AY\nu2 B AY\n", "\ufeffu1\tHH AY\r\n\r\nu2\tB AY\r\n\t\r\n",
        "u1: hh ay\nu2: b ay",
        "u1,HH AY\nu2,B AY\n,\n", "u1;HH AY;\nu2;B AY;", '"u1","HH AY"\n"u2","B AY"', "u1|HH AY\nu2|B AY",
        "u1\tHH\tAY\nu2\tB\tAY", "u1,HH,AY\nu2,B,AY", "u1\xa0HH\xa0AY\nu2\xa0B\xa0AY", "u1 \t HH AY \nu2\t\tB AY\t",
        "u1\t['HH', 'AY1']\nu2\t['B', 'AY1']", "u1 haɪ\nu2 baɪ", "u1\t/haɪ/\nu2\t/baɪ/", "u1\thaɪ\nu2\tb ay",
        "# made by hand\nu1\tHH AY\nu2\tB AY", "id\tphonemes\nu1\tHH AY\nu2\tB AY", "ID,Phones\nu1,HH AY\nu2,B AY",
        "id phonemes\nu1 HH AY\nu2 B AY", 'id;text;ipa\nu1;"hi; there";haɪ\nu2;bye;baɪ',
        'id,output\nu1,"HH,AY"\nu2,"B,AY"', "id,phonemes\nu1,HH,AY\nu2,B,AY", "sep=;\nid;phones\nu1;HH AY\nu2;B AY",
        "Phonemes of run 4,,\n\nid,phones,score\nu1,HH AY,0.5\n,,\nu2,B AY,0.1", ",id,phones\n0,u1,HH AY\n1,u2,B AY",
        'phones,utt_id,note\nHH AY,u1,"two\nlines"\nB AY,u2,', "id,n_phones,phones\nu1,2,HH AY\nu2,2,B AY",
        "HH AY\tu1\nB AY\tu2", "u1\tHH AY\t-3.2\nu2\tB AY\t-1.5", "u1\thi there\thaɪ\nu2\tbye\tbaɪ",
        "clip,guess\nu1,HH AY\nu2,B AY", "Phonemes, run 4\nid,phones\nu1,HH AY\nu2,B AY",
    ],
)  # fmt: skip
def test_ways_to_save_two_utterances(read, text):
    assert read(text) == [("u1", "HH AY"), ("u2", "B AY")]


def test_utf16(read):
    assert read("u1\thaɪ\r\n", "utf-16") == [("u1", "HH AY")]


@pytest.mark.parametrize("name", ["utt1", "1", "a01", "1272-128104-0000", "spk_a", "S1", "hello", "a.wav", "b"])
@pytest.mark.parametrize("gap", " \t")
def test_ids(read, name, gap):
    assert read(f"{name}{gap}HH AY") == [(name, "HH AY")]


@pytest.mark.parametrize(
    "text", ["HH AY\nB AY", "HH\tAY\nB\tAY", "\tHH AY\nB AY\t", "phonemes\nHH AY\nB AY", "haɪ\nbaɪ", "hh,ay\nb,ay"]
)
def test_no_ids(read, text):
    assert read(text) == [(None, "HH AY"), (None, "B AY")]


def test_words_in_the_case_of_the_phones_are_ids_if_every_line_has_one(read):
    assert read("FIRST HH AY\nSECOND B AY") == [("FIRST", "HH AY"), ("SECOND", "B AY")]


@pytest.mark.parametrize("first", ["XX", "AH3"])
def test_an_unknown_first_symbol_is_no_id(read, first):
    good, bad, last = read(f"HH AY\n{first} B AY\nS IY")
    assert (good, last) == ((None, "HH AY"), (None, "S IY"))
    assert bad.startswith("in.txt, line 2: ") and f"'{first}'" in bad


def test_a_mistyped_first_phone_is_no_id(read):
    assert "'HX'" in read("HX AH L OW")[0]


def test_a_line_without_its_id_keeps_its_first_phone(read):
    assert read("u1 HH AY\nB AY\nu3 S IY")[1] == (None, "B AY")


@pytest.mark.parametrize("text", ["u1\tHH AY\nu2\t", "u1\tHH AY\nu2", "u1 HH AY\nu2 ", "id,phones\nu1,HH AY\nu2,"])
def test_an_id_alone_is_an_empty_utterance(read, text):
    assert read(text) == [("u1", "HH AY"), ("u2", "")]


def test_bad_lines_do_not_stop_good_ones(read):
    first, unknown, english, last = read("a\tHH AY\n\nb\tHH QQ\nc\tsee you later\nd\tB AY")
    assert (first, last) == (("a", "HH AY"), ("d", "B AY"))
    assert unknown.startswith("in.txt, line 3: unknown arpabet symbol 'QQ'")
    assert english.startswith("in.txt, line 4: ") and "ordinary English" in english


@pytest.mark.parametrize("text", ["hello world", "The phones are ringing\nWho is it", "phone home", "I am, you see"])
def test_plain_english_gets_its_own_hint(read, text):
    errors = read(text)
    assert len(errors) == len(text.splitlines()) and all("ordinary English" in error for error in errors)


def test_the_file_decides_where_a_line_could_be_either(read):
    assert read("haɪ ðɛɹ\nbit")[1] == (None, "B IY T")
    assert "'bit'" in read("HH AY\nbit")[1]


def test_columns(read):
    table = "id,predicted,target\nu1,HH AY,B AY"
    assert read(table, column="Target") == [("u1", "B AY")]
    with pytest.raises(HierdecodeError, match="choose with --column: predicted, target"):
        read(table)
    with pytest.raises(HierdecodeError, match="no column 'guess'; choose one of: id, predicted, target"):
        read(table, column="guess")
    with pytest.raises(HierdecodeError, match="no header"):
        read("u1\tHH AY", column="phones")


def test_a_row_with_too_many_cells_is_not_cut_short(read):
    assert "line 2: 4 cells under a header of 3" in read("id,phones,note\nu1,HH,AY,x\nu2,B AY,y")[0]


def test_a_timit_phn_file_is_one_utterance(read):
    assert read("0 3050 h#\n3050 4559 sh\n4559 5723 iy\n") == [(None, "SH IY")]


def test_an_empty_file_has_no_utterances(read):
    assert read("\n \n") == []


def test_memory_does_not_grow_with_the_file(tmp_path):
    def peak(lines):
        path = tmp_path / "big.txt"
        path.write_text(f"{'7' * 1000}\tHH AH L OW\n" * lines)
        tracemalloc.start()
        assert sum(1 for _ in read_phoneme_file(path)) == lines
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(9000) < 1.2 * peak(4500)


@pytest.mark.parametrize(
    ("name", "count", "notation"),
    [
        ("dev.phonemes.breaks.txt", 271, "arpabet"),
        ("espeak-ipa.txt", 271, "ipa"),
        ("pocketsphinx-allphone.tsv", 5, "arpabet"),
    ],
)
def test_real_recognisers(shared, name, count, notation):
    utterances = list(read_phoneme_file(shared / "recognisers" / name))
    assert len({utterance.id for utterance in utterances}) == count
    assert {utterance.phonemes.notation for utterance in utterances} == {notation}


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*'\n\n\t,;|" #', "id", "phones", "u1", "HH AY", "haɪ", "1 2 sh"]) | st.text(max_size=2)),
    st.sampled_from([None, "phones"]),
)
def test_any_file_is_read_or_refused(read, pieces, column):
    with contextlib.suppress(HierdecodeError):
        for item in read("".join(pieces), column=column):
            assert isinstance(item, tuple) or item.startswith("in.txt, line ")


def test_an_unclosed_quote_costs_only_its_own_row(read):
    first, error, *rest = read('id,phonemes\nu0,HH AY\nu1,"HH AH\nu2,"W ER\nL D"\nu3,K AE T\n')
    assert [first, *rest] == [("u0", "HH AY"), ("u2", "W ER L D"), ("u3", "K AE T")]
    assert error.startswith("in.txt, line 3:")


LINES = [
    "HH AY", "utt1 B AY", "AA\tHH AH L OW", "JH\thaɪ", "7 baɪ", "h@l'oU", "u2\tk { t",
    "mI kˈæt", "Zorblax* ɪz", "S IY  M IY",
]  # fmt: skip


def test_a_line_reads_the_same_among_any_neighbours(read):
    alone = [read(line)[0] for line in LINES]
    assert [name for name, _ in alone] == [None, "utt1", "AA", "JH", "7", None, "u2", None, None, None]
    assert read("\n".join(LINES)) == alone == read("\n".join(reversed(LINES)))[::-1]


def test_ids_that_look_like_phones(read):
    assert read("AA\tHH AY\nB\tAY\nJH\tB AY") == [("AA", "HH AY"), ("B", "AY"), ("JH", "B AY")]
    assert read("AA,HH AY\nB,AY\nJH,B AY") == [("AA", "HH AY"), ("B", "AY"), ("JH", "B AY")]
    assert [name for name, _ in read("AA B AY\nAB AY\nAC AY\nAD AY\nAE AY\nAF AY")] == [
        "AA",
        "AB",
        "AC",
        "AD",
        "AE",
        "AF",
    ]
    assert read("id,heard\nAA,HH AY\nJH,B AY") == [("AA", "HH AY"), ("JH", "B AY")]


def test_a_very_long_cell_is_one_utterance(read):
    long, short = read('id,phones\nu1,"' + "HH AY DH EH R\n" * 12_000 + '"\nu2,B AY')
    assert (long[0], len(long[1].split()), short) == ("u1", 60_000, ("u2", "B AY"))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("0.2 0.1 h\n0.3 0.1 a\n0.4 0.1 j\n1.0 0.1 j\n1.1 0.2 uː", None),
        ("u 1 0.2 0.1 HH_B\nu 1 0.3 0.2 AY1_E\nu 1 1.0 0.1 Y_B 0.9\nu 1 1.1 0.2 UW1_E", "u"),
        ("0.2\t0.3\thh\n0.3\t0.5\tay\n0.5\t1.0\tsil\n1.0\t1.1\ty\n1.1\t1.3\tuw", None),
        ("3200 4800 hh\n4800 8000 ay\n8000 16000 pau\n16000 17600 y\n17600 20800 uw", None),
        ("Take 1\nphone;start;end\nh;0,2;0,3\naɪ;0,3;0,5\n;0,5;1\nj;1;1,1\nu;1,1;1,3", None),
    ],
)
def test_a_timed_phone_a_row(text, name):
    (utterance,) = parse_phoneme_lines([text.splitlines()])
    assert (utterance.id, [(*PHONES, "|")[phone] for phone in utterance.phonemes.phone_ids]) == (
        name,
        ["HH", "AY", "|", "Y", "UW"],
    )
    assert utterance.phonemes.edges == pytest.approx([0.2, 0.3, 0.5, 1.0, 1.1, 1.3])


def test_timed_utterances_are_parted_by_id_or_by_starting_again(read):
    assert read("a 1 0 0.1 HH\na 1 0.1 0.1 AY\nb 1 0.2 0.1 OW") == [("a", "HH AY"), ("b", "OW")]
    assert read("#a.wav\n0.1 0.1 h\n0.2 0.1 i\n\n#b.wav\n0.1 0.1 ʃ\n0.2 0.1 i") == [(None, "HH IY"), (None, "SH IY")]


@pytest.mark.parametrize(
    "text", ["u1\tm a1 | zh ang1", "u1 m a1 | zh ang1", "id,phones\nu1,m a1 | zh ang1", "u1\tm-a1 zh-ang1"]
)
def test_files_in_a_set_of_their_own(text):
    (found,) = parse_phoneme_lines([text.splitlines()], phone_set=PhoneSet(("a1", "ang1", "m", "zh")))
    assert (found.id, str(found.phonemes)) == ("u1", "m a1 | zh ang1")
