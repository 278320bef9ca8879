"""The report in a real browser."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from playwright.sync_api import Error, expect, sync_playwright

from hierdecode import Decoder, HierdecodeError, LanguageModel
from hierdecode.export.report import describe_decoding, describe_failure, write_report
from hierdecode.phones.phone_set import PHONES

DATA = Path(__file__).parents[2] / "examples/data"
BROWSERS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}
AWKWARD = ["<script>window.broken=1</script>", '"];', "<img/src=x>", "<!--", "$style"]
# When the page's sound, as the browser decodes it, first reaches half of its peak.
ONSET = """async () => {
  const sound = JSON.parse(document.getElementById("data-item-0").textContent).evidence.sound;
  const bytes = Uint8Array.from(atob(sound.split(",")[1]), (letter) => letter.charCodeAt(0));
  const samples = (await new OfflineAudioContext(1, 1, 16000).decodeAudioData(bytes.buffer)).getChannelData(0);
  return samples.findIndex((sample) => Math.abs(sample) > 0.45) / 16000;
}"""


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    program = next(filter(None, map(shutil.which, BROWSERS[request.param])), None)
    if program is None:
        pytest.skip(f"needs {request.param} on the PATH")
    with sync_playwright() as playwright:
        channel = "moz-firefox" if request.param == "firefox" else None  # a stock Firefox, through WebDriver BiDi
        browser = getattr(playwright, request.param).launch(executable_path=program, channel=channel)
        try:
            yield browser.new_context()
        except Error as error:
            if "unknown command" not in error.message:
                raise
            pytest.skip("this Playwright needs a newer Firefox; Playwright 1.58 drives Debian's")


@pytest.fixture
def page(browser, tmp_path):
    """Any error in the page, or request beyond it, fails the test."""
    page, faults = browser.new_page(), []
    page.set_viewport_size({"width": 1360, "height": 900})
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda sent: sent.url.startswith((tmp_path.as_uri(), "data:")) or faults.append(sent.url))
    yield page
    page.close()
    assert not faults


@pytest.fixture
def report(page, run, tmp_path):
    """Runs a command and opens its page."""

    def report(*arguments, **options):
        run(*arguments, "--report", "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return report


@pytest.fixture(scope="module")
def batch_report(tmp_path_factory):
    """400 utterances. By errors, "two" and "one" lead; by uncertainty, "one" does. "bad" failed."""
    decoder, path = Decoder(), tmp_path_factory.mktemp("batch") / "batch.html"
    certain, uncertain = (
        describe_decoding(decoder, evidence, decoder.decode_prepared(evidence, lattice=True), "")
        for evidence in map(decoder.prepare, ["TH AE NG K | Y UW", "R AY T"])
    )
    described = [certain._replace(name=f"u{number}") for number in range(397)]
    described += [uncertain._replace(name="one"), certain._replace(name="two")]
    described.append(describe_failure("bad", HierdecodeError("'QQ' is no phone", "in.txt", 400)))
    references = {each.name: "thank you" for each in described} | {"one": "rite", "two": "tank ewe", "u9": "tank you"}
    write_report(path, described, references)
    return path


@pytest.fixture
def batch(page, batch_report, tmp_path):
    page.goto(Path(shutil.copy(batch_report, tmp_path)).as_uri())
    return page


def edges(locator):
    box = locator.bounding_box()
    return box["x"], box["x"] + box["width"]


def test_audio_lines_up_and_plays(report):
    page = report("decode", DATA / "speech.wav")
    names = page.locator(".name b").all_inner_texts()
    assert names[1:6] == ["Spectrogram", "HMM states", "Phonemes", "Words", "Sentence"]
    assert page.locator(".lane img").evaluate("image => image.naturalHeight") == 64
    for side, pick in enumerate(("first", "last")):
        lanes = (".lane.states > span", ".phone", ".lane .word", ".lane.sentence > div")
        places = [edges(getattr(page.locator(lane), pick))[side] for lane in lanes]
        assert places == pytest.approx([places[0]] * 4, abs=1)
    word = page.locator(".lane .word", has_text="market")
    word.click()
    expect(page.locator(".chosen-word h2")).to_have_text("“market”")
    page.get_by_role("button", name="Hear it").click()
    expect(page.locator(".playhead")).to_be_visible()
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    assert edges(page.locator(".playhead"))[0] > edges(word)[1] - 2


def test_the_sound_is_not_shifted_by_its_encoding(report, tmp_path):
    tone = np.sin(np.arange(8000) / 4)
    soundfile.write(tmp_path / "tone.wav", np.concatenate([np.zeros(16_000), 0.2 * tone]), 16_000)
    assert report("decode", "tone.wav").evaluate(ONSET) == pytest.approx(1, abs=0.01)


def test_choosing_a_word_shows_its_rivals(report):
    page = report("decode", "-", stdin="T ER N | R AY T | HH IY R")
    page.locator("h1 button", has_text="right").click()
    cells = page.locator(".chosen-word tr", has_text="write").first.locator("td").all_inner_texts()
    assert cells[1] == "0.0"
    assert cells[3].startswith("−")
    expect(page.locator(".answer")).to_contain_text("Decoded “turn right here”.")
    tiers = ["Evidence", "Pronunciation", "Language"]
    for place in (".key .swatch:has(small)", ".name:is(.phones, .words, .sentence) small", ".ranking th"):
        expect(page.locator(place)).to_contain_text(tiers)


def test_the_answer_says_what_is_uncertain_and_why(report, tmp_path):
    LanguageModel.train(["right"] * 5 + ["write"] * 3).save(tmp_path / "lm.hdm")
    page = report("decode", "-", "--lm", "lm.hdm", stdin="R AY T")
    why = r"Only “right” \(\d+%\) is uncertain. “right” beat “write” because it makes a likelier sentence"
    expect(page.locator(".answer")).to_have_text(re.compile(why))


def test_each_difference_of_a_rival_has_its_own_scores(report, run):
    phonemes = ("--phonemes", "DH EH R K AA R IH Z OW V ER DH EH R")
    page = report("score", "their car is over there", "there car is over their", *phonemes)
    for number, changed in [(0, "there car is over there"), (4, "their car is over their")]:
        command = ("score", "their car is over there", changed, *phonemes, "--format", "json")
        winner, rival = json.loads(run(*command).stdout)
        page.locator("h1 button").nth(number).click()
        expect(page.locator(".chosen-word .total")).to_have_text(f"−{winner['total'] - rival['total']:.1f}")


@pytest.mark.parametrize("command", [("decode", "-"), ("score", "night", "knight", "--phonemes", "N AY T")])
def test_boosts_and_context_have_their_own_columns(report, command):
    page = report(*command, "--lm-weight", 1, "--boost", "knight:8", "--context", "A knight rode by.", stdin="N AY T")
    row = page.locator(".chosen-word tbody tr").first
    expect(row.locator(".pronunciation")).to_have_text("0.0")
    expect(row.locator(".boost")).to_have_text("−8.0")
    expect(row.locator(".context")).to_have_text(re.compile("−"))
    expect(page.locator(".answer")).to_contain_text("because it is favoured by the boosts (by 8.0)")


def test_the_word_penalty_is_named_when_it_decides(report):
    page = report("score", "ice cream", "i scream", "eye sk ream", "--word-penalty", 0)
    expect(page.locator("th.penalty")).to_have_count(0)
    page = report("score", "a lot", "allot", "--word-penalty", 30)
    expect(page.locator(".answer")).to_contain_text(
        re.compile("“allot” wins .* because it is favoured by the word pen")
    )


def test_a_deletion_is_called_leaving_the_word_out(report, tmp_path):
    (tmp_path / "phrases.txt").write_text("take a seat\ntake seat\n")
    page = report("decode", "-", "--grammar", "phrases.txt", stdin="T EY K AH S IY T")
    expect(page.locator(".answer")).to_contain_text("“a” beat leaving it out")


def test_an_alignment_opens_on_its_worst_mismatch(report, tmp_path):
    said = "DH AH | B AE T | S AE T | AA N | DH AH | B IH G | R EH D | W UH L AH N | M AE T | AO L | D EY"
    (tmp_path / "said.txt").write_text(said)
    page = report("align", "said.txt", "-", stdin="the cat sat on the mat all day")
    expect(page.locator(".answer")).to_contain_text("The worst is extra speech, between “the” and “mat”")
    expect(page.locator(".chosen-word h2")).to_have_text("Extra speech")
    expect(page.locator("h1 [aria-pressed=true]")).to_have_text("extra speech")
    expect(page.locator("tr.chosen")).to_contain_text("B IH G R EH D")
    page.locator("h1 button", has_text="cat").click()
    expect(page.locator("tr.chosen")).to_contain_text("cat")
    expect(page.locator(".chosen-word .chip").first).to_contain_text("sounds like B")


def test_a_batch_counts_references_without_input_and_lists_no_words_first(report, run, tmp_path):
    soundfile.write(tmp_path / "silent.wav", np.zeros(16_000), 16_000)
    shutil.copy(DATA / "speech.wav", tmp_path)
    (tmp_path / "right.txt").write_text(f"speech\t{(DATA / 'speech.txt').read_text()}\nlost\tone two three\n")
    page = report("decode", "speech.wav", "silent.wav", "--reference", "right.txt", "-o", "words.txt")
    (tmp_path / "found.txt").write_text((tmp_path / "words.txt").read_text().splitlines()[0])
    rate = float(re.search(r"[\d.]+", run("wer", "right.txt", "found.txt").stdout)[0])
    expect(page.locator(".answer")).to_contain_text(re.compile(f"1 reference with no input.* the rate is {rate:.1f}%"))
    page.get_by_label("Order").select_option("least certain first")
    expect(page.locator(".index tbody tr").first).to_contain_text(re.compile(r"silent.*100%.*\(no words\)"))


def test_the_slider_re_ranks_with_the_shares_of_score(report, run):
    command = ("score", "good morning", "good warning", "good war ning", "--phonemes", "G UH D W AO R N IH NG")
    page = report(*command, "--lm-weight", 2.03)
    readings, answer = page.locator(".ranking .reading"), page.locator(".answer")
    expect(answer).to_contain_text(re.compile("“good morning” wins .* likelier sentence .* although .* the evidence"))
    for weight in ("0", "0.5"):
        page.get_by_label("Language weight").first.fill(weight)
        rivals = json.loads(run(*command, "--lm-weight", weight, "--format", "json").stdout)
        expect(page.locator(".ranking .share")).to_have_text([f"{rival['share']:.1%}" for rival in rivals])
    expect(page.locator(".leader .reading")).to_have_text("good warning")
    expect(page.locator(".ranking tr", has_text="the answer above")).to_contain_text("good morning")
    page.get_by_role("button", name="Reset").click()
    expect(readings.first).to_have_text("good morning")
    expect(page.locator("output")).to_have_text("2.03")


def test_on_a_phone_tables_fit_and_a_list_leads_to_each_edit(report, tmp_path):
    (tmp_path / "phrases.txt").write_text("open the kitchen window\nopen the kitchen windows\n")
    page = report("decode", "-", "--grammar", "phrases.txt", stdin="OW B AH N | DH AH | K IH CH Z AH N | W IH N OW")
    page.set_viewport_size({"width": 390, "height": 800})
    edits = page.locator(".edits button")
    expect(edits).to_have_text(["B changed to P in “open”", "Z extra in “kitchen”", "D missing in “window”"])
    for number, shown in enumerate([".symbol.changed", ".symbol.extra", ".unseen"]):
        edits.nth(number).click()
        (left, right), (first, last) = edges(page.locator(shown)), edges(page.locator(".view"))
        assert first <= left < right <= last
    overflowing = "all => all.filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.outerHTML)"
    assert page.locator("html, .scrolls, th, td").evaluate_all(overflowing) == []
    assert page.locator(".ranking td.text").first.bounding_box()["width"] > 300


def test_posteriors_are_a_heat_map(report, tmp_path):
    labels, said = ["<blank>", *PHONES], ["HH", "AH", "L", "OW"]
    (tmp_path / "labels").write_text("\n".join(labels))
    np.save(tmp_path / "m.npy", 12 * np.eye(len(labels))[[0, *map(labels.index, said), 0, 0]])
    page = report("decode", "m.npy", "--labels", "labels")
    expect(page.locator(".peak")).to_have_text(said)
    assert page.locator(".lane img").evaluate("image => [image.naturalWidth, image.naturalHeight]") == [7, 5]


def test_a_batch_lists_its_errors_and_failures(report, tmp_path):
    (tmp_path / "right.txt").write_text(f"sure\tthank you\n{AWKWARD[0]}\trite\nbad\tso long\n")
    lines = f"sure\tTH AE NG K | Y UW\n{AWKWARD[0]}\tR AY T\nbad\tS OW QQ\n"
    page = report("decode", "-", "--reference", "right.txt", stdin=lines, ok=False)
    expect(page.locator(".index td.title")).to_have_text(["bad", AWKWARD[0], "sure"])
    expect(page.locator(".index td.text").first).to_contain_text("line 3")
    expect(page.locator(".answer")).to_contain_text("1 utterance failed. The word error rate is 60.0%")
    expect(page.locator(".confusions")).to_have_count(0)
    page.get_by_label("Find").fill("rite")
    page.locator(".index a").click()
    expect(page.locator(".reference")).to_contain_text("1 error")


def test_previous_and_next_follow_the_index(batch):
    expect(batch.locator(".confusions .chip")).to_have_text(["thank tank 2 ×"])
    titles = {batch.title()}
    batch.locator(".index a").first.click()
    expect(batch.locator(".eyebrow span")).to_have_text("two")
    expect(batch.locator(".answer")).to_be_focused()
    batch.locator("nav [rel=next]").focus()
    for name in ("one", "u9", "u0"):
        batch.keyboard.press("Enter")
        expect(batch.locator(".eyebrow span")).to_have_text(name)
        titles.add(batch.title())
    assert len(titles) == 4
    batch.get_by_role("link", name="Index").click()
    batch.get_by_label("Order").select_option("as given")
    batch.get_by_role("link", name="u9", exact=True).click()
    batch.get_by_role("link", name="Previous").click()
    expect(batch.locator(".eyebrow span")).to_have_text("u8")


def test_back_keeps_the_place_and_the_focus(batch):
    batch.get_by_role("button", name="Show more").click()
    link = batch.locator(".index a").nth(350)
    link.scroll_into_view_if_needed()
    top = link.bounding_box()["y"]
    link.click()
    expect(batch.locator("nav")).to_be_in_viewport()
    batch.evaluate("history.back()")
    expect(link).to_be_focused()
    assert link.bounding_box()["y"] == pytest.approx(top, abs=1)


@pytest.mark.parametrize("command", ["align", "score"])
def test_markup_stays_text(report, command):
    sentence = " ".join([*AWKWARD, (DATA / "speech.txt").read_text().strip()])
    if command == "align":
        page = report("align", DATA / "speech.wav", "-", stdin=sentence)
        expect(page.locator(".card", has_text="Mismatches with the transcript")).to_contain_text(AWKWARD[0])
        expect(page.locator(".answer")).to_contain_text(re.compile("Aligned .* mismatch"))
    else:
        page = report("score", sentence, f"{sentence} <b>too</b>")
        expect(page.locator(".reading mark")).to_have_text("<b>too</b>")
    assert page.locator("h1 button:not(.gap)").all_inner_texts() == sentence.split()
    assert page.evaluate("window.broken") is None
    assert page.locator("main script, main img:not([alt])").count() == 0
