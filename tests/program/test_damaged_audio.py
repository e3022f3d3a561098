"""Audio is read for what decodes, whatever its header says, and a note tells of what is lost."""

import struct
from pathlib import Path

import numpy as np
import pytest
from sounds import RATE, assert_hears, ffmpeg, needs_audio, song, write_wav

pytestmark = needs_audio

SAMPLES, CHORDS = song(120)  # a minute

# How to encode each file. Each takes over 120 kB.
ENCODINGS = {
    "a.wav": "",
    "a.w64": "",
    "a.aiff": "",
    "a.au": "",
    "a.caf": "",
    "a.flac": "",
    "a.mp3": "-b:a 64k",
    "bare.mp3": "-b:a 64k -write_xing 0",
    "a.aac": "",
    "a.ac3": "-ar 32000",
    "a.m4a": "-movflags faststart",
    "a.ogg": "",
    "a.opus": "-compression_level 0",
    "a.mka": "",
    "a.ts": "",
    "a.wma": "",
    "a.wv": "",
}


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    """The bytes of each of `ENCODINGS`."""
    folder = tmp_path_factory.mktemp("healthy")
    write_wav(folder / "song.wav", SAMPLES)
    ffmpeg(
        "-i song.wav " + " ".join(f"{how} {name}" for name, how in ENCODINGS.items()), cwd=folder
    )
    return {name: (folder / name).read_bytes() for name in ENCODINGS}


def read(coverseek, name, content=None):
    """The file's chroma, and the notes about it."""
    if content is not None:
        Path(name).write_bytes(content)
    notes = coverseek("chroma", name, "-o", "chroma.npy")[1]
    assert notes == "" or f"{name}: " in notes
    return np.load("chroma.npy"), notes


def assert_whole(coverseek, name, content=None):
    chroma, notes = read(coverseek, name, content)
    assert_hears(chroma, CHORDS)
    assert notes == ""


def patched(content, offset, new):
    return content[:offset] + new + content[offset + len(new) :]


@pytest.mark.parametrize("name", ENCODINGS)
def test_a_healthy_file_gets_no_note(coverseek, healthy, name):
    assert_whole(coverseek, name, healthy[name])


@pytest.mark.parametrize("output", ["-page_duration 20000000 a.ogg", "a.m2ts"])
def test_unusual_packing_is_no_damage(coverseek, output):
    write_wav("song.wav", SAMPLES)
    ffmpeg(f"-i song.wav {output}")
    assert_whole(coverseek, output.split()[-1])


@pytest.mark.parametrize("offset", [20, 600, 30_000])
@pytest.mark.parametrize("output", ["a.opus", "a.oga", "a.ogg", "a.mka", "a.m4a", "a.ts"])
def test_timestamps_may_start_late(coverseek, output, offset):
    write_wav("song.wav", SAMPLES)
    ffmpeg(f"-i song.wav -compression_level 0 -output_ts_offset {offset} {output}")
    assert_whole(coverseek, output)


@pytest.mark.parametrize("gap", [100, 30_000])
@pytest.mark.parametrize("output", ["a.webm", "a.m4a", "a.opus"])
def test_timestamps_may_have_a_gap(coverseek, output, gap):
    write_wav("song.wav", SAMPLES)
    ffmpeg(f"-i song.wav -compression_level 0 -af asetpts=PTS+gte(T\\,30)*{gap}/TB {output}")
    chroma, notes = read(coverseek, output)
    assert_hears(chroma, CHORDS)
    assert "gap was skipped at 30 s" in notes or "only 60 of the" in notes


@pytest.mark.parametrize("kind", ["wav", "w64", "aiff", "flac", "mp3", "m4a", "mka", "wma", "wv"])
def test_a_file_that_is_cut_short_is_read_with_a_note(coverseek, healthy, kind):
    whole = healthy[f"a.{kind}"]
    chroma, notes = read(coverseek, f"a.{kind}", whole[: len(whole) * 2 // 3])
    assert len(chroma) == pytest.approx(80, abs=8)
    assert "of the 60 seconds that it states" in notes


@pytest.mark.parametrize("kind", ["mkv", "avi", "wmv"])
def test_a_video_that_is_cut_short_gets_a_note(coverseek, kind):
    write_wav("song.wav", SAMPLES)
    ffmpeg(f"-i song.wav -f lavfi -i color=s=16x16:r=5:d=60 -c:v mpeg4 whole.{kind}")
    whole = Path(f"whole.{kind}").read_bytes()
    assert "that it states" in read(coverseek, f"a.{kind}", whole[: len(whole) // 2])[1]


def test_a_fragmented_mp4_that_ends_at_its_damage_gets_a_note(coverseek):
    write_wav("song.wav", SAMPLES)
    ffmpeg("-i song.wav -movflags empty_moov -frag_duration 2000000 whole.m4a")
    whole = Path("whole.m4a").read_bytes()
    assert read(coverseek, "a.m4a", patched(whole, len(whole) // 2, bytes(50_000)))[1]


def test_a_flac_file_that_was_cut_without_encoding(coverseek, healthy):
    Path("whole.flac").write_bytes(healthy["a.flac"])
    ffmpeg("-i whole.flac -t 30 -c copy cut.flac")
    assert_hears(read(coverseek, "cut.flac")[0], CHORDS[:60])


# A file, the bytes before a size in its header, how far past their start it is, and its format.
SIZES = [
    ("a.wav", b"RIFF", 4, "<I"),
    ("a.wav", b"data", 4, "<I"),
    ("a.w64", b"data", 16, "<I"),
    ("a.aiff", b"COMM", 10, ">I"),
    ("a.aiff", b"SSND", 4, ">I"),
    ("a.au", b".snd", 8, ">I"),
    ("a.caf", b"data", 8, ">I"),
    ("a.flac", b"fLaC", 22, ">I"),
    ("a.mp3", b"Info", 8, ">I"),
    ("a.mp3", b"Info", 12, ">I"),
    ("a.m4a", b"mdhd", 20, ">I"),
    ("a.m4a", b"mvhd", 20, ">I"),
    ("a.mka", b"\x18\x53\x80\x67", 8, ">I"),
    ("a.wv", b"wvpk", 12, "<I"),
]


@pytest.mark.parametrize("factor", [0, 0.25, 1000])
@pytest.mark.parametrize(("name", "mark", "distance", "form"), SIZES)
def test_a_size_in_a_header_may_be_wrong(coverseek, healthy, name, mark, distance, form, factor):
    if factor == 0 and name in ("a.w64", "a.aiff", "a.au") and mark != b"COMM":
        pytest.skip("not every FFmpeg opens such a file")
    offset = healthy[name].index(mark) + distance
    (size,) = struct.unpack_from(form, healthy[name], offset)
    wrong = patched(healthy[name], offset, struct.pack(form, int(size * factor) // 8 * 8))
    assert_hears(read(coverseek, name, wrong)[0], CHORDS)


@pytest.mark.parametrize(("name", "offset"), [("a.mp3", 6), ("a.flac", 43)])
def test_the_size_of_the_tags_may_be_past_the_end(coverseek, healthy, name, offset):
    assert_hears(read(coverseek, name, patched(healthy[name], offset, b"\x7f"))[0], CHORDS)


def test_what_follows_the_samples_of_a_wav_file_is_not_heard(coverseek, healthy):
    expected = read(coverseek, "a.wav", healthy["a.wav"])[0]
    picture = np.random.default_rng(0).bytes(300_000)
    for trailer in (b"pict" + struct.pack("<I", len(picture)) + picture, bytes(300_000)):
        chroma, notes = read(coverseek, "a.wav", healthy["a.wav"] + trailer)
        assert np.array_equal(chroma, expected)
        assert notes == ""


COMPRESSED = [name for name in ENCODINGS if name[2:] not in ("wav", "w64", "aiff", "au", "caf")]


@pytest.mark.parametrize("filler", [bytes, np.random.default_rng(0).bytes], ids=["zeros", "junk"])
@pytest.mark.parametrize("size", [10_000, 70_000])
@pytest.mark.parametrize("name", COMPRESSED)
def test_audio_after_damage_is_read(coverseek, healthy, name, size, filler):
    if (name, size) == ("a.wv", 10_000):
        pytest.skip("FFmpeg reports no damage that lies inside one block of WavPack")
    whole = healthy[name]
    chroma, notes = read(coverseek, name, patched(whole, len(whole) // 4, filler(size)))
    assert_hears(chroma[-12:], CHORDS[-12:])
    assert len(chroma) > 120 * (1 - size / len(whole)) - 20  # a block or cluster is lost whole
    assert notes


@pytest.mark.parametrize("name", COMPRESSED)
def test_a_download_that_stopped_half_way_gets_a_note(coverseek, healthy, name):
    half = len(healthy[name]) // 2
    chroma, notes = read(coverseek, name, healthy[name][:half] + bytes(half))
    assert len(chroma) == pytest.approx(60, abs=8)
    assert notes


@pytest.mark.parametrize("name", ["a.flac", "a.mp3", "a.aac", "a.ogg", "a.opus", "a.ts", "a.mka"])
def test_junk_may_come_between_frames(coverseek, healthy, name):
    whole = healthy[name]
    middle = len(whole) // 2
    chroma, _ = read(coverseek, name, whole[:middle] + b"<html>" * 20_000 + whole[middle:])
    assert len(chroma) > 105
    assert_hears(chroma[-24:], CHORDS[-24:])


@pytest.mark.parametrize("kind", ["f32", "f64"])
@pytest.mark.parametrize("value", [np.nan, np.inf, -1e30])
def test_an_invalid_sample_counts_as_zero(coverseek, kind, value):
    samples = SAMPLES.astype(f"<f{int(kind[1:]) // 8}")
    for name, sample in (("zero.wav", 0), ("bad.wav", value)):
        samples[20 * RATE] = sample
        ffmpeg(f"-f {kind}le -ar {RATE} -i - -c copy {name}", input=samples.tobytes())
    chroma, notes = read(coverseek, "bad.wav")
    assert np.array_equal(chroma, read(coverseek, "zero.wav")[0])
    assert "at 20 s" in notes


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("a.ogg", "-c:a libvorbis", "-c:a libvorbis"),
        ("a.ogg", "-c:a libvorbis", "-c:a libvorbis -ar 44100 -ac 2"),
        ("a.ogg", "-c:a libvorbis", "-c:a libopus"),
        ("a.ogg", "-c:a libopus", "-c:a libopus -ac 2"),
        ("a.ogg", "-c:a libopus", "-c:a flac -ar 22050"),
        ("a.ogg", "-c:a flac", "-c:a libvorbis -fflags bitexact"),
        ("a.wav", "", "-ar 22050 -ac 2"),
        ("a.aiff", "", "-ar 22050 -ac 2"),
        ("a.flac", "", ""),
        ("a.flac", "", "-ar 22050 -ac 2"),
        ("a.mp3", "", "-ar 44100 -ac 2"),
        ("a.aac", "", "-ar 44100 -ac 2"),
        ("a.ts", "", "-ar 44100 -ac 2"),
        *((name, "-ar 22050", "-ar 44100 -ac 2") for name in ("a.tta", "a.wma", "a.caf", "a.flv")),
    ],
)
def test_files_that_are_joined_end_to_end(coverseek, name, first, second):
    write_wav("song.wav", SAMPLES)
    ffmpeg(f"-i song.wav -t 30 {first} 1{name} -ss 30 {second} 2{name}")
    joined = Path(f"1{name}").read_bytes() + Path(f"2{name}").read_bytes()
    chroma, notes = read(coverseek, name, joined)
    assert len(chroma) == pytest.approx(120, abs=2)
    assert_hears(chroma[:40], CHORDS[:40])
    assert_hears(chroma[-40:], CHORDS[-40:])
    assert notes == "" or name != "a.ogg"


def test_a_capture_that_starts_inside_a_link_of_a_chain(coverseek, healthy):
    chroma, notes = read(coverseek, "a.ogg", healthy["a.opus"][-50_000:] + healthy["a.ogg"])
    assert_hears(chroma, CHORDS)
    assert "50000 of its bytes" in notes


@pytest.mark.parametrize("stated", [True, False])
def test_more_than_six_hours_are_refused(coverseek, stated):
    ffmpeg("-f lavfi -i anullsrc=1000:cl=mono -t 23000 -frame_size 16384 long.flac")
    if not stated:
        Path("long.flac").write_bytes(patched(Path("long.flac").read_bytes(), 22, bytes(4)))
    assert "limit of 6 hours" in coverseek.error("chroma", "long.flac", "-o", "chroma.npy")
