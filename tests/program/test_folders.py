from pathlib import Path

from samples import chroma_files


def touch(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def notes_of_add(coverseek, *inputs):
    return coverseek.start("add", "lib", *inputs).communicate()[1].decode()


def test_a_folder_of_files_that_cannot_be_read_gets_a_note(coverseek):
    touch("in/a.mscz", "in/b/b.MSCZ", "in/c.aax", "in/cover.jpg", "in/.hidden")
    notes = coverseek.error("add", "lib", "in", status=3)
    assert "passed over 4 files" in notes
    assert "(2 .mscz, 1 .aax, 1 .jpg)" in notes


def test_what_comes_with_music_gets_no_note(coverseek):
    chroma_files("in", 1)
    touch("in/cover.JPG", "in/scans/back.png", "in/album.m3u", "in/rip.log", "in/album.cue")
    assert notes_of_add(coverseek, "in") == ""
    touch("in/bonus.mscz")
    assert "passed over 1 file whose" in notes_of_add(coverseek, "in")
