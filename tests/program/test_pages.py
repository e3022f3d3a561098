"""The pages of `search`, `scan` and `group`, in a real browser."""

import os
import shutil
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

import numpy as np
import pytest
from samples import chroma_files, msd_song, write_msd
from sounds import RATE, ffmpeg, needs_audio, song, write_wav

webdriver = pytest.importorskip("selenium.webdriver", reason="needs Selenium")
waiting = pytest.importorskip("selenium.webdriver.support.wait")
pytestmark = pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium's driver")

MARKUP = "</script><img src=x onerror='window.hacked=1'>\"&amp;"
AWKWARD = os.fsdecode("a#b?c %41 'd' \"é\" <i>&\\\n".encode() + b"\xff.wav")

# Every sound that starts is noted with its URL and its second. It plays as slowly as it can, so
# that a busy machine notes the same second.
LISTEN = """window.starts = [];
audio.defaultPlaybackRate = 1 / 16;
audio.addEventListener('playing', () => starts.push([audio.currentSrc, audio.currentTime]));"""


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path):
        self.driver.get(Path(path).absolute().as_uri())
        self.driver.execute_script(LISTEN)

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def texts(self, selector):
        return [element.get_attribute("textContent") for element in self.all(selector)]

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def wait(self, expression):
        return waiting.WebDriverWait(self.driver, 60, 0.02).until(lambda _: self.value(expression))

    def heard(self):
        """The file that has just started, and from which second."""
        url, second = self.wait("starts.pop()")
        return Path(os.fsdecode(unquote_to_bytes(urlsplit(url).path))), second

    def press(self, selector, index=0):
        self.all(selector)[index].click()
        return self.heard()

    def pause_at(self, second):
        self.value(f"audio.pause(), audio.currentTime = {second}")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    # The sandbox refuses root. No name resolves, so that the browser stays off the network.
    for flag in ("headless", "no-sandbox", "mute-audio", "disable-dev-shm-usage"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.add_argument("--window-size=1280,900")
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(options=options, service=service) as driver:
        yield Browser(driver)


def music(seed, beats=160, **changes):
    """Two chords at a time, so that unrelated songs seldom share a beat."""
    return sum(song(beats, seed=seed + voice, **changes)[0] for voice in (0, 100)) / 2


def at(name, second, within=0.5):
    return Path(name).resolve(), pytest.approx(second, abs=within)


@needs_audio
def test_a_match_plays_both_files_from_corresponding_moments(coverseek, browser):
    """The query has 20 s of other music, then the track from its 30th second, a fifth slower."""
    write_wav("plain.wav", music(1, 200))
    Path("in").mkdir()
    ffmpeg("-i plain.wav -metadata", f"title={MARKUP}", f"in/{AWKWARD}")
    slower = music(1, 200, tempo=100, semitones=2)[36 * RATE :]
    write_wav("query #1.wav", np.concatenate([music(2, 40), slower]))
    coverseek("add", "lib", "in")
    (match,) = coverseek.json("search", "lib", "query #1.wav", "--report", "r.html")["matches"]
    assert (match["a"]["start"], match["b"]["start"]) == pytest.approx((20, 30), abs=6)

    browser.open("r.html")
    assert browser.press(".play.A") == at("query #1.wav", match["a"]["start"])
    assert browser.press(".play.B") == at(f"in/{AWKWARD}", match["b"]["start"])
    assert browser.texts("#playing") == [MARKUP]
    browser.all(".play.B")[0].click()
    assert browser.value("audio.paused")

    browser.pause_at(80)
    assert browser.press("tr .switch") == at("query #1.wav", 20 + 50 * 1.2, within=1.5)
    browser.pause_at(50)
    browser.all("body")[0].send_keys("s")
    assert browser.heard() == at(f"in/{AWKWARD}", 30 + 30 / 1.2, within=1.5)
    browser.pause_at(1)  # where nothing corresponds
    assert browser.press("#player .switch") == at("query #1.wav", match["a"]["start"])
    assert browser.press(".bar.B") == at(f"in/{AWKWARD}", 50, within=1.5)

    assert browser.texts("td.name")[0].startswith(MARKUP)
    assert [len(browser.all(tag)) for tag in ("audio", "script", "img", "i")] == [1, 1, 0, 0]


@needs_audio
def test_switching_follows_a_cover_that_changes_its_pace(coverseek, browser):
    """In its first half, the cover holds every fourth chord for two beats."""
    beats = music(1).reshape(160, -1)
    lengths = np.where((np.arange(160) < 80) & (np.arange(160) % 4 == 0), 2, 1)
    write_wav("in/song.wav", beats.ravel())
    write_wav("cover.wav", beats.repeat(lengths, axis=0).ravel())
    coverseek("add", "lib", "in")
    coverseek("search", "lib", "cover.wav", "--report", "r.html")

    browser.open("r.html")
    browser.press(".play.A")
    browser.pause_at(50)
    assert browser.press("tr .switch") == at("in/song.wav", 40, within=1.5)  # not 50 × 80 / 90


@needs_audio
def test_a_page_says_why_a_track_does_not_play(coverseek, browser):
    for name in ("query.wav", "in/gone.wav", "in/moved.wav"):
        write_wav(name, music(1, 60))
    write_msd("in/msd.h5", msd_song(1))
    ffmpeg("-i query.wav in/rare.wv")
    coverseek("add", "lib", "in")
    Path("in/gone.wav").unlink()
    coverseek("search", "lib", "query.wav", "missing.wav", "--report", "r.html", status=3)
    Path("in/moved.wav").unlink()

    browser.open("r.html")
    assert browser.texts(".silent small") == ["file is gone", "no audio file"]
    assert browser.texts(".caveat")[0].startswith("Skipped: ")
    for name in ("moved.wav", "rare.wv"):
        assert browser.press(".play.A")[0].name == "query.wav"
        assert browser.texts("#trouble") == [""]
        browser.all(f".play[title$='{name}']")[0].click()
        assert "cannot play" in browser.wait("trouble.textContent")


@needs_audio
def test_a_timeline_plays_its_segments_and_their_tracks(coverseek, browser):
    for seed in range(3):
        write_wav(f"in/{seed}.wav", music(seed))
    write_wav(AWKWARD, np.concatenate([music(2), music(7), music(0)[20 * RATE :]]))
    coverseek("add", "lib", "in")
    segments = coverseek.json("scan", "lib", AWKWARD, "--report", "r.html")["segments"]
    assert [segment["start"] for segment in segments] == pytest.approx([0, 80, 160], abs=8)

    browser.open("r.html")
    names = [cell.text.splitlines()[0] for cell in browser.all("td:nth-child(2)")]
    assert names == ["2.wav", "Unidentified", "0.wav"]
    line, last = browser.all(".timeline")[0].rect, browser.all(".timeline button")[2].rect
    assert (last["x"] - line["x"]) / line["width"] == pytest.approx(160 / 220, abs=0.04)
    assert browser.press(".timeline button", 2) == at(AWKWARD, segments[2]["start"])
    browser.pause_at(190)
    assert browser.press("#player .switch") == at("in/0.wav", 50, within=1.5)
    assert browser.press(".play.A", 1) == at(AWKWARD, segments[1]["start"])
    assert not browser.all("#player .switch")[0].is_displayed()


@needs_audio
def test_a_work_shows_its_copies_and_plays_its_links(coverseek, browser):
    write_wav("in/a.wav", music(1))
    write_wav("in/b.wav", music(1)[20 * RATE :])
    write_wav("in/other.wav", music(2))
    coverseek("add", "lib", "in")
    (work,) = coverseek.json("group", "lib", "--report", "r.html")["works"]
    (link,) = work["links"]

    browser.open("r.html")
    assert browser.texts("h2 small") == ["2 tracks, 1 recording"]
    assert browser.texts(".verdict span") == ["copy of 1", "copy"]
    assert browser.press(".play", 1) == at("in/b.wav", 0)
    for side, place in zip("ab", link["between"], strict=True):
        heard = browser.press(f".play.{side.upper()}")
        assert heard == at(work["tracks"][place]["id"], link[side]["start"])


def test_a_long_page_stops_at_its_limit_and_can_be_narrowed(coverseek, browser):
    chroma_files("in", 160, beats=80)
    coverseek("add", "lib", "in")
    search = ["search", "lib", "--all", "-k", 150, "--rerank", 0, "--csv"]
    errors = coverseek(*search, "--report", "r.html")[1]
    assert "only the first 134 of the 160 queries" in errors

    browser.open("r.html")
    assert "only the first 134 of the 160 queries" in browser.texts(".caveat")[0]
    assert browser.value("document.querySelectorAll('section').length") == 134
    browser.all("input")[0].send_keys("%")
    assert browser.all("section:not([hidden])") == []
