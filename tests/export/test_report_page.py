"""The report in a real browser."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect, sync_playwright

from hierdecode.phones.inventory import PHONES

DATA = Path(__file__).parents[2] / "examples/data"
AWKWARD = ["<script>window.broken=1</script>", '"];', "<img/src=x>", "<!--", "$style"]
# When the page's sound, as the browser decodes it, first reaches half of its peak.
ONSET = """async () => {
  const sound = JSON.parse(document.getElementById("data-item-0").textContent).evidence.sound;
  const bytes = Uint8Array.from(atob(sound.split(",")[1]), (letter) => letter.charCodeAt(0));
  const samples = (await new OfflineAudioContext(1, 1, 16000).decodeAudioData(bytes.buffer)).getChannelData(0);
  return samples.findIndex((sample) => Math.abs(sample) > 0.45) / 16000;
}"""


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def report(browser, run, tmp_path):
    """Runs a command and opens its page. Any error in the page, or request beyond it, fails the test."""
    page, faults = browser.new_page(viewport={"width": 1360, "height": 900}), []
    address = (tmp_path / "report.html").as_uri()
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.startswith((address, "data:")) or faults.append(request.url))

    def report(*arguments, stdin=""):
        run(*arguments, "--report", "report.html", stdin=stdin)
        page.goto(address)
        return page

    yield report
    page.close()
    assert not faults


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


def test_the_language_weight_re_ranks(report):
    page = report("score", "good morning", "good warning", "--phonemes", "G UH D W AO R N IH NG", "--lm-weight", 2)
    readings = page.locator(".ranking .reading")
    expect(readings).to_have_text(["good morning", "good warning"])
    page.get_by_label("Language weight").first.fill("0")
    expect(readings).to_have_text(["good warning", "good morning"])
    page.get_by_role("button", name="Reset").click()
    expect(readings).to_have_text(["good morning", "good warning"])


def test_posteriors_are_a_heat_map(report, tmp_path):
    labels, said = ["<blank>", *PHONES], ["HH", "AH", "L", "OW"]
    (tmp_path / "labels").write_text("\n".join(labels))
    np.save(tmp_path / "m.npy", 12 * np.eye(len(labels))[[0, *map(labels.index, said), 0, 0]])
    page = report("decode", "m.npy", "--labels", "labels")
    expect(page.locator(".peak")).to_have_text(said)
    assert page.locator(".lane img").evaluate("image => [image.naturalWidth, image.naturalHeight]") == [7, 5]


def test_a_batch_has_an_index_with_errors(report, tmp_path):
    (tmp_path / "right.txt").write_text(f"sure\tthank you\n{AWKWARD[0]}\trite\n")
    page = report("decode", "-", "--reference", "right.txt", stdin=f"sure\tTH AE NG K | Y UW\n{AWKWARD[0]}\tR AY T\n")
    expect(page.locator(".index .title")).to_have_text([AWKWARD[0], "sure"])
    expect(page.locator(".figures")).to_contain_text("33.3%")
    expect(page.locator(".confusions .chip")).to_have_text(["right rite 1 ×"])
    page.get_by_label("Find").fill("thank")
    page.locator(".index a").click()
    expect(page.locator("h1")).to_have_text("thank you")
    page.get_by_role("link", name="More doubtful").click()
    expect(page.locator(".reference")).to_contain_text("1 error")


@pytest.mark.parametrize("command", ["align", "score"])
def test_markup_stays_text(report, command):
    sentence = " ".join([*AWKWARD, (DATA / "speech.txt").read_text().strip()])
    if command == "align":
        page = report("align", DATA / "speech.wav", "-", stdin=sentence)
        expect(page.locator(".card", has_text="Doubtful stretches")).to_contain_text(AWKWARD[0])
    else:
        page = report("score", sentence, f"{sentence} <b>too</b>")
        expect(page.locator(".ranking mark")).to_have_text("<b>too</b>")
    assert page.locator("h1 button").all_inner_texts() == sentence.split()
    assert page.evaluate("window.broken") is None
    assert page.locator("main script, main img:not([alt])").count() == 0
