import os
import select
import shutil
import socket
from pathlib import Path

import numpy as np
import pytest
from samples import assert_skipped, chroma_of
from sounds import RATE, assert_hears, ffmpeg, needs_audio, song, write_wav

pytestmark = needs_audio


def test_every_format_rate_and_layout_is_heard_alike(coverseek):
    samples, chords = song()
    write_wav("song.wav", samples)
    outputs = {
        "8k.wav": "-ar 8000 -c:a pcm_u8",
        "odd.wav": "-ar 12345 -c:a pcm_f64le",
        "96k.flac": "-ar 96000 -sample_fmt s32",
        "six.flac": "-ac 6",
        "opposed.flac": "-af pan=stereo|c0=c0|c1=-1*c0",
        "opposed.mp3": "-af pan=stereo|c0=c0|c1=-1*c0",
        "quiet.flac": "-af volume=-50dB",
        "telephone.wav": "-af highpass=250,lowpass=3000 -ar 8000 -c:a pcm_mulaw",
        "muffled.wav": "-af lowpass=600,lowpass=600",
        "stereo.MP3": "-ar 44100 -ac 2",
        "headerless.mp3": "-q:a 5 -write_xing 0",
        **{f"song.{kind}": "" for kind in ("ogg", "opus", "m4a", "aac", "aiff", "wma")},
        **{f"video.{kind}": "-map 1 -c:v mpeg4" for kind in ("mp4", "mkv", "avi", "ts", "wmv")},
    }
    video = "-f lavfi -i color=s=16x16:r=5:d=20"  # longer than the audio
    ffmpeg(f"-i song.wav {video} " + " ".join(f"-map 0 {o} {name}" for name, o in outputs.items()))
    with open("streamed.wav", "wb") as file:  # its header has no size
        ffmpeg("-i song.wav -f wav -", stdout=file)
    shutil.copy("stereo.MP3", "misnamed.wav")

    expected = chroma_of(coverseek, "song.wav")
    assert_hears(expected, chords)
    for name in (*outputs, "streamed.wav", "misnamed.wav"):
        print(name)
        assert_hears(chroma_of(coverseek, name), chords)
    assert coverseek("add", "lib", *outputs, "streamed.wav", "misnamed.wav")[1] == ""  # no notes
    for name in ("odd.wav", "96k.flac", "six.flac"):
        assert np.abs(chroma_of(coverseek, name) - expected).mean() < 0.01


@pytest.mark.parametrize("tempo", [75, 100, 135, 165])
def test_the_tempo_is_neither_doubled_nor_halved(coverseek, tempo):
    samples, chords = song(40, tempo)
    write_wav("song.wav", samples)
    assert_hears(chroma_of(coverseek, "song.wav"), chords)


@pytest.mark.parametrize("semitones", [-0.4, 0.4, 3])
def test_a_recording_is_heard_at_its_own_tuning(coverseek, semitones):
    write_wav("tuned.wav", song()[0])
    write_wav("other.wav", song(semitones=semitones)[0])
    expected = np.roll(chroma_of(coverseek, "tuned.wav"), round(semitones), 1)
    assert np.abs(chroma_of(coverseek, "other.wav")[:20] - expected[:20]).mean() < 0.04


@pytest.mark.parametrize("rate", [3001, 37_800, 192_000])
def test_beat_times_are_in_seconds_at_any_rate(coverseek, rate):
    write_wav("song.wav", song(rate=rate)[0], rate)
    coverseek("add", "lib", "song.wav")
    (times,) = map(np.load, Path("lib/shards").glob("*.times.npy"))
    assert np.median(np.diff(times)) == pytest.approx(0.5, abs=0.02)
    assert 11 < times[-1] < 12.05


def test_more_than_an_hour(coverseek):
    samples, chords = song(120, rate=2000)
    write_wav("long.wav", np.tile(samples, 65), 2000)
    assert_hears(chroma_of(coverseek, "long.wav"), np.tile(chords, (65, 1)))


def test_a_reader_remembers_nothing_of_the_file_before(coverseek):
    write_wav("a.wav", song(tempo=90, semitones=0.4)[0])
    write_wav("b.wav", song(tempo=140, seed=1)[0] / 100)
    coverseek("add", "lib", "a.wav", "b.wav", "--threads", 1)
    shards = sorted(Path("lib/shards").glob("*.chroma.npy"))
    alone = np.concatenate([chroma_of(coverseek, name) for name in ("a.wav", "b.wav")])
    assert np.array_equal(np.concatenate([*map(np.load, shards)]), np.rint(alone * 65535))


def test_a_music_folder_to_an_answer_with_tags(coverseek):
    write_wav("query.wav", song(90, tempo=110, semitones=2)[0])
    write_wav("song.wav", song(90)[0])
    for seed in (1, 2):
        write_wav(f"music/{seed}.wav", song(90, seed=seed)[0])
    write_wav("music/clip.wav", song(8)[0])
    Path("music/notes.txt").write_text("text")
    Path("music/album.m3u").write_text("1.wav")
    ffmpeg("-f lavfi -i color=s=16x16 -frames 1 music/cover.jpg")
    tags = "-metadata title=Jóga -metadata artist=Björk"
    art = "-map 0 -map 1 -c:v copy -disposition:v attached_pic"
    ffmpeg(f"-i song.wav -i music/cover.jpg {art} {tags} music/a.mp3 -map 0 {tags} music/a.ogg")

    assert coverseek.json("add", "lib", "music")["added"] == 5
    matches = coverseek.json("search", "lib", "query.wav", "--model", "ftm")["matches"]
    assert [(m["title"], m["artist"]) for m in matches[:2]] == [("Jóga", "Björk")] * 2
    errors = coverseek.error("search", "lib", "music/clip.wav", "--model", "ftm", status=3)
    assert "fewer than the model's window" in errors


def test_each_bad_file_is_skipped_with_its_reason(coverseek):
    samples = song()[0]
    write_wav("in/good.wav", samples)
    write_wav("in/silent.wav", samples * 0)
    write_wav("in/none.wav", samples[:0])
    write_wav("in/sample.wav", samples[5:6])
    write_wav("in/frame.wav", samples[:100])
    write_wav("in/slow.wav", samples, rate=10)
    Path("in/empty.mp3").touch()
    Path("in/text.flac").write_text("text\n" * 999)
    os.mkfifo("in/pipe.wav")
    ffmpeg("-f lavfi -i color=s=16x16:d=1 -c:v mpeg4 in/mute.mp4")
    raw = np.full(RATE, np.nan, "<f4").tobytes()
    ffmpeg(f"-f f32le -ar {RATE} -i - -c copy in/nan.wav", input=raw)
    ffmpeg("-i in/good.wav whole.m4a")
    Path("in/cut.m4a").write_bytes(Path("whole.m4a").read_bytes()[:9999])  # its index is at the end

    report = coverseek.json("add", "lib", "in", status=3)
    reasons = {
        "silent.wav": "is silent",
        "none.wav": "decodes to nothing",
        "sample.wav": "is silent",
        "frame.wav": "too short",
        "slow.wav": "only 10 Hz",
        "empty.mp3": "is empty",
        "text.flac": "has no audio",
        "pipe.wav": "regular file",
        "mute.mp4": "has no audio",
        "nan.wav": "is silent",
        "cut.m4a": "truncated",
    }
    assert_skipped(report, reasons)
    assert report["added"] == 1


def test_nothing_but_the_named_file_is_opened(coverseek):
    write_wav("other.wav", song()[0])
    ffmpeg("-i other.wav other.ts")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        stream = "#EXTM3U\n#EXT-X-TARGETDURATION:12\n#EXTINF:12,\n{}\n#EXT-X-ENDLIST\n"
        playlists = {
            "remote.m3u8": stream.format(f"http://{address}/a.ts"),
            "remote.mp3": stream.format(f"http://{address}/a.ts"),
            "local.m3u8": stream.format(Path("other.ts").absolute()),
            "local.mp3": "ffconcat version 1.0\nfile other.wav\n",
        }
        for name, text in playlists.items():
            Path(name).write_text(text)
        names = [f"tcp:{address}.wav", f"http://{address}/a.wav", "concat:other.wav", "%d.wav"]
        for name in names:
            write_wav(name, song(10)[0])

        report = coverseek.json("add", "lib", *playlists, *names, status=3)
        assert not select.select([listener], [], [], 0)[0]
    assert_skipped(report, dict.fromkeys(playlists, "is not audio"))
    assert report["added"] == len(names)
    assert coverseek.json("info", "lib")["beats"] <= 11 * len(names)
