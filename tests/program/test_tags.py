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


def test_wav_info_is_latin1(title_of):
    ffmpeg("-i song.wav -metadata", b"title=" + LATIN.encode("latin1"), "a.wav")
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
