"""`compare --plot` and `eval --report`."""

import base64
import html
import os
import re
import struct
import zlib
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from samples import chroma_files, msd_song, write_msd

SVG = "{http://www.w3.org/2000/svg}"
MARKUP = "<script>'a'&\"b\"</script>"


def song(beats, seed):
    return np.random.default_rng(seed).random((beats, 12)) ** 3


def plot(coverseek, a, b):
    np.save("a.npy", a)
    np.save("b.npy", b)
    coverseek("compare", "a.npy", "b.npy", "--plot", "match.svg")
    return ElementTree.parse("match.svg").getroot()


def texts(svg):
    return [text.text for text in svg.iter(f"{SVG}text")]


def pixels(image):
    """The shades of an embedded PNG, bottom row first."""
    data = base64.b64decode(image.get("href").removeprefix("data:image/png;base64,"), validate=True)
    chunks, start = {}, 8
    while start < len(data):
        end = start + 8 + int.from_bytes(data[start : start + 4], "big")
        assert zlib.crc32(data[start + 4 : end]).to_bytes(4, "big") == data[end : end + 4]
        chunks[data[start + 4 : start + 8]] = data[start + 8 : end]
        start = end + 4
    width, height = struct.unpack(">II", chunks[b"IHDR"][:8])
    rows = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(height, width + 1)
    return rows[::-1, 1:]


def path_places(svg):
    """From 0 to 1 along A and along B."""
    matrix = svg.find(f"{SVG}image")
    x, y, width, height = (float(matrix.get(name)) for name in ("x", "y", "width", "height"))
    points = svg.find(f".//{SVG}polyline").get("points").split()
    return (np.array([p.split(",") for p in points], float) - [x, y + height]) / [width, -height]


@pytest.mark.parametrize("slower", [1, 2])
def test_the_path_lies_on_the_similar_beats_in_the_matched_key(coverseek, slower):
    a = song(300, 1)
    b = np.concatenate([song(40, 2), np.roll(a[100:260], 3, axis=1)]).repeat(slower, axis=0)
    svg = plot(coverseek, a, b)
    matrix, across, up = map(pixels, svg.iter(f"{SVG}image"))
    places = path_places(svg)
    assert places[[0, -1]] == pytest.approx(np.array([[1 / 3, 0.2], [0.87, 1]]), abs=0.1)
    columns, rows = (places * matrix.shape[::-1]).round().astype(int).T
    assert np.median(matrix[rows, columns]) == 8
    assert matrix.mean() < 1
    assert np.array_equal(across[:, 100:260].T, up[40 * slower :: slower])
    assert any("+3 semitones" in text for text in texts(svg) if text)
    assert "250" in texts(svg)


def test_the_longest_track_is_shown_around_its_match(coverseek):
    a = song(50_000, 1)
    svg = plot(coverseek, a, a[40_000:40_300])
    assert os.path.getsize("match.svg") < 200_000
    assert path_places(svg)[:, 0].mean() == pytest.approx(0.5, abs=0.02)
    assert any(text.endswith("of 50,000 beats, shown in part") for text in texts(svg) if text)
    assert "40000" in texts(svg)


@pytest.mark.parametrize("beats", [1, 200])
def test_a_plot_of_nothing_that_aligns_says_so(coverseek, beats):
    svg = plot(coverseek, song(1, 1).repeat(beats, axis=0), song(100, 2))
    assert "Nothing in them aligns." in texts(svg)
    assert svg.find(f".//{SVG}polyline") is None
    assert not pixels(svg.find(f"{SVG}image")).any()


def test_a_plot_has_times_and_keeps_names_as_text(coverseek):
    write_msd("a.h5", msd_song(1, beats=300, title=MARKUP))
    odd = os.fsdecode(b"\x1b\xff\xed\xa0\x80\xef\xbf\xbf.npy")
    np.save(odd, song(100, 2))
    coverseek("compare", "a.h5", odd, "--plot", "match.svg")
    shown = texts(ElementTree.parse("match.svg").getroot())
    assert f"Björk – {MARKUP}" in shown
    assert "2:00" in shown
    assert any(text.endswith(r"\xed\xa0\x80\xef\xbf\xbf.npy") for text in shown if text)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source = Path(path).read_text(encoding="utf-8")
        self.tags, self.attributes = set(), set()
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def all(self, pattern):
        return re.findall(pattern, self.source, re.DOTALL)


def add_vectors(coverseek, name, ids, vectors):
    np.save("vectors.npy", vectors)
    Path("ids.txt").write_text("\n".join(ids))
    coverseek("add", "lib", "--vectors", "vectors.npy", "--ids", "ids.txt", "--name", name)


def test_a_report_shows_each_models_scores_ranks_and_worst_queries(coverseek):
    Path("cliques.csv").write_text("work_id,track_id\nx,a\nx,b\ny,c\ny,d\ny,gone\n")
    add_vectors(coverseek, "good", "abcde", np.array([[0.0], [1], [10], [11], [30]]))
    add_vectors(coverseek, "poor", "abcde", np.array([[0.0], [1], [10], [-30], [4]]))
    models = ["--model", "good", "--model", "poor"]
    scores = coverseek.lines(
        "eval", "lib", "--cliques", "cliques.csv", *models, "--report", "r.html"
    )
    page = Page("r.html")
    assert [score["map"] for score in scores] == [1, 0.625]
    cells = page.all(r"<td>([\d.]+)<small>(.*?)</small>")
    assert cells[0] == ("1.000", "1.000–1.000")
    assert cells[7:] == [
        ("0.625", "0.250–1.000"),
        ("0.625", "0.250–1.000"),
        ("0.500", "0.000–1.000"),
        ("0.100", "0.100–0.100"),
        ("2.5", "1.0–4.0"),
        ("2.5", "1.0–4.0"),
        ("50.00", "0.00–100.00"),
    ]
    assert "<td>-0.375<small>-0.750 to +0.000</small>" in page.source
    shares = ["1: 100.0", "1: 50.0", "2–3: 0.0", "2–3: 0.0", "4–10: 0.0", "4–10: 50.0"]
    assert page.all(r"<title>([^<]*)%</title>") == shares
    curves = [[float(p.split(",")[1]) for p in c.split()] for c in page.all("points='(.*?)'")]
    good, poor, good_recall, poor_recall = curves
    assert good_recall == [good[0]] * 4
    assert poor_recall == [good[1]] * 3 + [good[0]]  # half of the covers, and then all
    assert (np.array(poor) - good[0]) / (good[1] - good[0]) == pytest.approx(
        2 - 2 * np.array([1 / 2, 1 / 4, 1 / 6, 1 / 4]), abs=0.01
    )
    assert page.all(r"<td title='(\w+)'.*?<td>([\d.]+)</td><td>(\d+)") == [
        ("c", "0.250", "4"),
        ("d", "0.250", "4"),
    ]
    assert page.all("<li title='(.)") == list("eba" + "abe")
    assert "Every query ranks all of its covers first" in page.source
    assert "Missing from these scores: 1 of the 5" in page.source


def test_the_map_samples_whole_cliques_and_keeps_them_together(coverseek):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(1000, 1, 64)) + 0.5 * random.normal(size=(1000, 3, 64))
    ids = [f"{work}-{version}" for work in range(1000) for version in range(3)]
    add_vectors(coverseek, "noisy", ids, vectors.reshape(-1, 64))
    Path("cliques.csv").write_text("work_id,track_id\n" + "".join(f"{i[:-2]},{i}\n" for i in ids))
    coverseek("eval", "lib", "--cliques", "cliques.csv", "--model", "noisy", "--report", "r.html")
    dots = Page("r.html").all(r"<circle cx='(.*?)' cy='(.*?)'.*?<title>(\d+)-")
    points, works = np.array(dots, float)[:, :2], np.array(dots)[:, 2]
    assert len(points) == 498
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 1e9 * np.eye(len(points))
    assert np.mean(works[distances.argmin(axis=1)] == works) > 0.95


def test_a_report_needs_nothing_else_and_keeps_names_as_text(coverseek):
    folder = Path(os.fsdecode(b"in/<img src=x onerror='y'>\x1b\xff"))
    chroma_files(folder, 3)
    Path("in/msd").mkdir()
    for number in range(2):
        write_msd(f"in/msd/{number}.h5", msd_song(number, title=MARKUP))
    coverseek("add", "<b>", "in")
    coverseek("eval", "<b>", "--cliques-from-folders", "--report", "r.html")
    page = Page("r.html")
    assert not page.tags & {"script", "img", "b", "link"}
    assert not page.attributes & {"src", "href", "onerror"}
    assert "url(" not in page.source
    assert f"Björk – {MARKUP}" in html.unescape(page.source)
    assert r"<img src=x onerror='y'>\x1b\xff/0.npy" in html.unescape(page.source)


def test_no_input_is_overwritten_and_no_work_is_wasted(coverseek):
    chroma_files("in", 2)
    Path("cliques.csv").write_text("work_id,track_id\na,0\na,1\n")
    coverseek("add", "lib", "in")
    evaluate = ["eval", "lib", "--cliques", "cliques.csv", "--model", "ftm", "--report"]
    assert "cannot be the output" in coverseek.error(*evaluate, "cliques.csv", status=2)
    for own in [path for path in Path("lib").rglob("*") if path.is_file()]:
        assert "is part of a catalog" in coverseek.error(*evaluate, own, status=2)
    assert coverseek(*evaluate, "no/r.html", status=1)[0] == ""
    compare = ["compare", "in/0.npy", "in/1.npy", "--plot"]
    assert "cannot be the output" in coverseek.error(*compare, "in/1.npy", status=2)
    for _ in range(2):
        coverseek(*evaluate, "lib/r.html")
