"""`list`, and the tables of `list` and `search`."""

import csv
import io
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from samples import chroma_files, msd_song, write_msd

TAGS = [
    ("100% Pure", "Ann"),
    ("100 Years", "snake_case"),
    ("Jo\u0301ga", "Bjo\u0308rk"),
    ("Straße", "ΣΟΦΟΣ"),
    ('=1+1,"x"\n', "O'Brien \\"),
]


def add_tagged(coverseek, tags):
    """They all have the same music, so a search fills every column."""
    songs = [
        msd_song(0, 200, track_id=f"TR{number:016}", title=title, artist_name=artist)
        for number, (title, artist) in enumerate(tags)
    ]
    write_msd("songs.h5", *songs[::-1])
    coverseek("add", "lib", "songs.h5")


def width(line):
    letters = [c for c in line if not unicodedata.combining(c)]
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in letters)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("", [0, 1, 2, 3, 4]),
        ("100", [0, 1]),
        ("%", [0]),
        ("_", [1]),
        ("\\", [4]),
        ("o’brien", [4]),  # noqa: RUF001
        ("BJÖRK", [2]),
        ("jo\u0301", [2]),
        ("STRASSE", [3]),
        ("σοφος", [3]),
        ("tr0000000000000001", [1]),
        ("PureAnn", []),
        ("Début", []),
    ],
)
def test_text_is_found_as_people_type_it(coverseek, text, numbers):
    add_tagged(coverseek, TAGS)
    assert [int(track["id"][2:]) for track in coverseek.lines("list", "lib", text)] == numbers


def test_a_track_reads_alike_in_every_format(coverseek):
    add_tagged(coverseek, TAGS)
    title, artist = TAGS[4]
    track = {"id": f"TR{4:016}", "title": title, "artist": artist, "album": "Début"}
    listed = coverseek.json("list", "lib", "brien")
    assert listed == {**track, "front_end": "echo-nest", "beats": listed["beats"]}
    (row,) = csv.DictReader(io.StringIO(coverseek("list", "lib", "brien", "--csv")[0]))
    assert row.items() >= {**track, "title": "'" + title, "beats": str(listed["beats"])}.items()
    header, line = coverseek("list", "lib", "brien")[0].splitlines()
    assert header.split() == ["title", "artist", "beats", "source"]
    assert line.startswith('=1+1,"x"\\x0a  O\'Brien \\')
    assert line.endswith(track["id"])


def test_only_narrows_and_removed_tracks_are_gone(coverseek):
    chroma_files("in", 12)
    coverseek("add", "lib", "in")
    coverseek("remove", "lib", "10")
    Path("only.txt").write_text("11\n10\n2\n1\n")
    output, notes = coverseek("list", "lib", "1.NPY", "--only", "only.txt")
    assert [line.split() for line in output.splitlines()[1:]] == [
        ["1.npy", "101", "in/"],
        ["11.npy", "102", "in/"],
    ]
    assert "1 of the 4 tracks of --only are not in the catalog" in notes
    assert coverseek("list", "lib", "/10.npy") == (
        "",
        "note: no track's id, title or artist holds '/10.npy'\n",
    )


def test_a_long_listing_is_whole_and_keeps_no_writer_waiting(coverseek):
    ids = [f"id-{number * 7919 % 10_000:05}" for number in range(10_000)]
    Path("ids").write_text("\n".join(ids))
    np.save("v.npy", np.ones((len(ids), 1)))
    coverseek("add", "lib", "--vectors", "v.npy", "--ids", "ids")
    listing = coverseek.start("list", "lib", bufsize=0)
    assert listing.stdout.readline().split() == [b"title", b"beats"]
    coverseek("remove", "lib", "id-09999")  # while the listing waits for its reader
    assert listing.communicate()[0].decode().split()[::2] == sorted(ids)


@pytest.mark.parametrize(
    "command", ["list lib", f"search lib --id TR{5:016}", f"search lib --id TR{5:016} --rerank 0"]
)
def test_tables_fit_and_line_up_and_their_rows_differ(coverseek, command):
    long = "Symphony No. 9 in D minor, Op. 125, for orchestra and choir: "
    titles = [long + end + " (recorded live in Berlin)" for end in ("I. Allegro", "II. Molto")]
    titles += ["上を向いて歩こう" * 9, "e\u0301" * 90, "Short"]
    add_tagged(coverseek, [(title, "坂本九と" * 20) for title in [*titles, "Short"]])
    lines = coverseek(*command.split())[0].splitlines()
    assert 95 < max(map(width, lines)) <= 100
    rows = [line for line in lines if "坂本" in line]
    header = next(line for line in lines if line.startswith("title"))
    shown = {row[: row.index("坂本")] for row in rows}
    assert {width(title) for title in shown} == {header.index("artist")}
    assert len(shown) == len(titles)
    assert any(title.startswith("Symph") and "II. Molto" in title for title in shown)


def test_files_with_one_name_are_told_apart_by_their_folders(coverseek):
    for disc in "one", "two":
        chroma_files(f"music/{disc}/{'a long name of an album ' * 6}", 1, seed=len(disc))
    coverseek("add", "lib", "music")
    _, first, second = coverseek("list", "lib")[0].splitlines()
    assert first.startswith("0.npy")
    assert ("one/" in first, "two/" in second, len(first) <= 100) == (True, True, True)
