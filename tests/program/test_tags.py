import csv
import os
import struct
from pathlib import Path

import pytest
from sounds import ffmpeg, needs_audio, song, write_wav

pytestmark = needs_audio

LATIN = "Café Noël"
WIDE = "Jóga 愛 🎵"


@pytest.fixture
def title_of(coverseek):
    """Makes song.wav, and returns a function from a file to the title that `search` shows."""
    write_wav("song.wav", song(90)[0])

    def title(name):
        coverseek("add", "lib", name)
        (match,) = coverseek.json("search", "lib", "song.wav", "--model", "ftm")["matches"]
        return match.get("title") or ""

    return title


def bare_mp3():
    ffmpeg("-i song.wav -id3v2_version 0 bare.mp3")
    return Path("bare.mp3").read_bytes()


def id3v1(title):
    return b"TAG" + title.encode("latin1").ljust(124, b"\0") + b"\xff"


def id3v2(version, text):
    """A tag with only a title. `text` starts with the number of its encoding."""
    size = bytes([0, 0, 0, len(text)])
    frame = (b"TT2" + size[1:] if version == 2 else b"TIT2" + size + bytes(2)) + text
    return b"ID3" + bytes([version, 0, 0, 0, 0, 0, len(frame)]) + frame


@pytest.mark.parametrize("name", ["a.mp3", "misnamed.flac"])
@pytest.mark.parametrize("version", [0, 4])
def test_id3v1_is_latin1(title_of, name, version):
    ffmpeg(f"-i song.wav -f mp3 -id3v2_version {version} {name}")  # its ID3v2 tag has no title
    Path(name).write_bytes(Path(name).read_bytes() + id3v1(LATIN))
    assert title_of(name) == LATIN


@pytest.mark.parametrize(
    ("version", "text", "title"),
    [
        (2, b"\0" + LATIN.encode("latin1"), LATIN),
        (3, b"\0" + LATIN.encode("latin1"), LATIN),
        (3, b"\1\xff\xfe" + WIDE.encode("utf-16-le"), WIDE),
        (3, b"\1\xfe\xff" + WIDE.encode("utf-16-be"), WIDE),
        (4, b"\2" + WIDE.encode("utf-16-be"), WIDE),
        (4, b"\3" + WIDE.encode(), WIDE),
        (4, b"\3One\0Two", "One; Two"),
    ],
)
def test_id3v2_in_every_encoding(title_of, version, text, title):
    Path("a.mp3").write_bytes(id3v2(version, text) + bare_mp3() + id3v1("older"))
    assert title_of("a.mp3") == title


def test_an_ape_tag_on_an_mp3(title_of):
    item = struct.pack("<II", len(WIDE.encode()), 0) + b"Title\0" + WIDE.encode()
    footer = b"APETAGEX" + struct.pack("<IIII8x", 2000, len(item) + 32, 1, 0)
    Path("a.mp3").write_bytes(bare_mp3() + item + footer)
    assert title_of("a.mp3") == WIDE


@pytest.mark.parametrize("encoding", ["latin1", "utf-8"])
def test_wav_info_as_its_standard_says_and_as_ffmpeg_writes_it(title_of, encoding):
    ffmpeg("-i song.wav -metadata", b"title=" + LATIN.encode(encoding), "a.wav")
    assert title_of("a.wav") == LATIN


@pytest.mark.parametrize(
    "kind", ["flac", "ogg", "oga", "opus", "spx", "m4a", "mov", "wma", "wv", "tta", "mka", "caf"]
)
def test_formats_whose_tags_are_unicode(title_of, kind):
    ffmpeg("-i song.wav -metadata", f"title={WIDE}", f"a.{kind}")
    assert title_of(f"a.{kind}") == WIDE


def test_a_streams_name_is_no_title(title_of):
    ffmpeg("-i song.wav -metadata:s:a title=Stereo a.mka")
    assert title_of("a.mka") == ""


def test_a_tag_that_breaks_its_standard_is_still_utf8(title_of, coverseek):
    ffmpeg("-i song.wav -metadata", b"title=Caf\xe9", "a.mka")
    assert title_of("a.mka") == "Caf\ufffd"
    assert "Caf\ufffd" in coverseek("search", "lib", "song.wav", "--model", "ftm")[0]


def test_album_composer_and_isrc_are_kept_and_shown(title_of, coverseek):
    tags = {"album": WIDE, "composer": "=Bach, J. S.", "isrc": "GBAAA9300001"}
    ffmpeg(
        "-i song.wav",
        *(word for tag in tags.items() for word in ("-metadata", "=".join(tag))),
        "a.flac",
    )
    title_of("a.flac")
    coverseek("merge", "merged", "lib")
    search = ("search", "merged", "song.wav")
    assert coverseek.json(*search)["matches"][0].items() >= tags.items()
    (row,) = csv.DictReader(coverseek(*search, "--csv")[0].splitlines())
    assert row.items() >= {**tags, "composer": "'=Bach, J. S."}.items()


def test_a_file_name_that_is_not_utf8_is_written_as_utf8_and_read_back(title_of, coverseek):
    name = os.fsdecode(b"Caf\xe9.wav")
    os.link("song.wav", name)
    title_of(name)
    for form in ([], ["--json"], ["--csv"]):  # each output is decoded strictly
        assert "Caf" in coverseek("search", "lib", name, "song.wav", *form)[0]
    coverseek("embed", "lib", "-o", "x.npy")
    assert Path("x.ids.txt").read_text().endswith("Caf\ufffd.wav\n")
    assert coverseek.json("add", "lib", "--vectors", "x.npy", "--ids", "x.ids.txt")["tracks"] == 1
