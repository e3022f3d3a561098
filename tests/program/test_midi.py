from pathlib import Path

import numpy as np
import pytest
from midi_files import (
    chunk,
    encode,
    header,
    melody,
    meta,
    midi_file,
    part,
    random_band,
    riff,
    tempo,
)
from samples import assert_skipped

SCALE = [60, 62, 64, 65, 67, 69, 71, 72]


@pytest.fixture
def read(coverseek):
    """The chroma of a file's bytes, which must get the given note or none."""

    def read(file, name="a.mid", note=None):
        Path(name).write_bytes(file)
        notes = coverseek("chroma", name, "-o", "chroma.npy")[1]
        assert note in notes if note else notes == ""
        return np.load("chroma.npy")

    return read


def same(a, b):
    return a.shape == b.shape and np.allclose(a, b, atol=1e-4)


def test_a_note_gets_overtones_reverberation_and_a_floor(read):
    chroma = read(midi_file(melody([60] * 4, start=8, step=3)))
    heard = np.array([1, 0, 0, 0, 0.08, 0, 0, 0.2, 0, 0, 0, 0])
    expected = (heard + 0.2) / 1.2
    assert same(chroma, np.array([expected, expected, np.zeros(12)] * 3 + [expected]))


def test_stems_are_levelled_and_mixed(read):
    bass = melody([36] * 4, channel=0, velocity=10)
    line = melody([61] * 4, channel=1, volume=127)
    chords = part([(i, 0.5, pitch) for i in range(4) for pitch in (62, 74)], channel=2)
    first = read(midi_file(bass, line, chords))[0]
    assert same(first[:3], (np.array([0.6, 0.8, 1]) + 0.2) / 1.2)


def test_a_piano_fades_and_an_organ_does_not(read):
    def held_over_struck(program):
        notes = [(0, 8, 62)] + [(i, 0.5, 61) for i in range(8)]
        chroma = read(midi_file(part(notes, program=program)))
        return chroma[6, 2] / chroma[6, 1]

    assert held_over_struck(0) < 0.5 < 1 < held_over_struck(19)


def test_drums_effects_and_stray_notes_are_not_heard(read):
    others = [
        melody([38] * 8, channel=9),
        melody([61] * 8, channel=1, program=122),
        melody([61] * 3, channel=2),
    ]
    assert same(read(midi_file(melody(SCALE), *others)), read(midi_file(melody(SCALE))))


@pytest.mark.parametrize(
    ("conductor", "beats"),
    [
        ([], 24),
        ([tempo(60)], 48),
        ([tempo(200)], 12),
        ([tempo(200), tempo(100, time=2)], 24),
        ([tempo(150), meta(0x58, bytes([6, 3, 24, 8]))], 16),
    ],
)
def test_beats_are_what_a_listener_would_tap(read, conductor, beats):
    assert len(read(midi_file(conductor, melody(SCALE * 3, length=0.75)))) == beats


@pytest.mark.parametrize("smpte", [False, True])
def test_times_follow_the_tempo_map(coverseek, smpte):
    def seconds(quarters):
        return np.interp(quarters, [0, 40, 140], [0, 20, 80])

    Path("plain.mid").write_bytes(midi_file(*random_band(1)))
    late = [[(time + 8, message) for time, message in track] for track in random_band(1)]
    tracks = [[tempo(120), tempo(100, time=40)], *late]
    timing = {}
    if smpte:  # 25 frames a second, of 40 ticks
        tracks = [[(seconds(time), message) for time, message in track] for track in tracks]
        timing = {"ticks": 1000, "division": 0xE728}
    Path("slows.mid").write_bytes(midi_file(*tracks, **timing))
    found = coverseek.json("compare", "plain.mid", "slows.mid")
    stretch = found["b"]
    assert found["verdict"] != "none"
    assert stretch["end_beat"] > 80
    assert stretch["start"] == pytest.approx(seconds(8 + stretch["first_beat"]), abs=0.01)
    assert stretch["end"] == pytest.approx(seconds(8 + stretch["end_beat"]), abs=0.01)


@pytest.mark.parametrize("seed", range(12))
def test_however_a_song_is_saved_it_reads_the_same(read, seed):
    random = np.random.default_rng(seed)
    band = random_band(seed, beats=24)
    expected = read(midi_file(*band))

    extras = [b"\xf0\3\x7e\x7f\xf7", b"\xe0\0\x50", b"\xd1\x20", b"\xf8", meta(6, b"Verse")[1]]
    band[0] += [(random.integers(24), message) for message in extras]
    tracks = [sum(band, [])] if seed % 2 else [band[i] for i in random.permutation(4)]
    ticks = random.choice([2, 24, 480, 0x7FFE])
    file = random.choice([b"", b"MacBinary".ljust(128, b" ")])
    file += header(len(tracks) * (seed % 3 > 0), int(len(tracks) > 1), ticks)
    for track in tracks:
        file += chunk(b"of no use", b"XFIH") if random.integers(2) else b""
        data = encode(track, int(ticks), terse=bool(random.integers(2)))
        file += chunk(data, excess=int(random.choice([0, 0, -7, 5, 2**31])))
        file += b"\x1a" * random.integers(3)
    name = ("a.MID", "a.midi", "a.Kar", "a.rmi")[seed // 3]
    assert same(read(riff(file) if name == "a.rmi" else file, name), expected)


def test_what_only_looks_like_a_track_is_not_played(read):
    track, stray = chunk(encode(melody(SCALE))), chunk(encode(melody([61] * 8)))
    expected = read(header(1) + track)
    assert same(read(header(1) + chunk(stray, b"Copy") + track), expected)
    assert same(read(header(1) + track + stray), expected)


def test_the_tracks_of_format_2_play_in_turn(read):
    first, second = melody(SCALE, length=1), melody(SCALE[::-1], channel=1)
    in_turn = midi_file(first, melody(SCALE[::-1], start=8, channel=1))
    assert same(read(midi_file(first, second, form=2)), read(in_turn))


def test_a_note_that_never_ends_is_held_to_the_end_of_its_track(read):
    unended = [*melody(SCALE), (2, b"\x90\x3d\x64")]
    assert same(read(midi_file(unended)), read(midi_file(melody(SCALE) + part([(2, 5.5, 61)]))))


def test_what_plays_of_a_damaged_file_is_used(read):
    bass, tune, chords, _ = random_band(2)
    cut = midi_file(bass, tune, chords)[: len(midi_file(bass, tune))]
    assert same(read(cut, note="only 2 of the 3"), read(midi_file(bass, tune)))

    half = [event for event in tune if event[0] < 48]
    expected = read(midi_file(chords, half))
    cut = midi_file(chords, tune)[: len(midi_file(chords, half)) - 2]
    assert same(read(cut, note="cuts short 1 of"), expected)
    garbled = chunk(encode(half)[:-4] + b"\xff" * 9 + encode(tune))
    assert same(read(header(2) + garbled + chunk(encode(chords)), note="cuts short 1 of"), expected)


def test_unusable_files_are_skipped_with_the_reason(coverseek):
    far = melody(SCALE, step=2**28 - 1, length=1)
    files = {
        "empty.mid": (b"", "is empty"),
        "page.mid": (b"<html>Not found</html>", "is not a MIDI file"),
        "stub.mid": (header(1)[:11], "ends inside its MIDI header"),
        "bare.mid": (header(3), "only 0 of the 3"),
        "timeless.mid": (midi_file(melody(SCALE), division=0), "time division of 0"),
        "drums.mid": (midi_file(melody(SCALE, channel=9)), "no pitched instrument"),
        "endless.mid": (midi_file(far, ticks=1), "the limit is 50000"),
        "long.mid": (midi_file(melody([60] * 6, step=10_000)), "has 50001 beats"),
        "huge.mid": (midi_file(melody(SCALE)).ljust(2**24 + 1), "limit of 16 MiB"),
    }
    for name, (file, _) in files.items():
        Path(name).write_bytes(file)
    report = coverseek.json("add", "lib", *files, status=3)
    assert_skipped(report, {name: reason for name, (_, reason) in files.items()})


def test_a_track_may_have_as_many_beats_as_the_limit(read):
    assert len(read(midi_file(melody([60] * 4, step=49_999 / 3)))) == 50_000


def test_no_damage_crashes_the_reader(coverseek):
    random = np.random.default_rng(0)
    clean = np.frombuffer(midi_file([tempo(90)], *random_band(3, beats=8), terse=True), np.uint8)
    Path("in").mkdir()
    for i in range(300):
        file = clean[: random.integers(1, 2 * len(clean))].copy()
        file[random.integers(len(file), size=6)] = random.integers(256, size=6)
        file.tofile(f"in/{i}.mid")
    report = coverseek.json("add", "lib", "in", status=3)
    assert report["added"] == 300 - len(report["skipped"]) > 150
    assert not [entry for entry in report["skipped"] if "crashed" in entry["reason"]]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_search_finds_another_arrangement_and_names_a_karaoke_file(coverseek, encoding):
    lines = ["@KMIDI KARAOKE FILE", "@TJóga ", "@TBjörk", "@TSequenced by someone"]
    words = [meta(3, b"Words"), *(meta(1, line.encode(encoding)) for line in lines)]
    Path("in").mkdir()
    Path("in/0.kar").write_bytes(midi_file(words, *random_band(0, beats=160)))
    for seed in range(1, 4):
        Path(f"in/{seed}.mid").write_bytes(midi_file([meta(3, b"Piano")], *random_band(seed, 160)))
    Path("cover.mid").write_bytes(midi_file([tempo(90)], *random_band(0, 160, transpose=2)[::2]))
    coverseek("add", "lib", "in")
    best, *others = coverseek.json("search", "lib", "cover.mid")["matches"]
    assert (Path(best["id"]).name, best["title"], best["artist"]) == ("0.kar", "Jóga", "Björk")
    assert [match.get("title", "") for match in others] == [""] * 3
