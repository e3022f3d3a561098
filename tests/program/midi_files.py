"""Writes MIDI files. A track is a list of events, each a time in quarter notes and a message."""

import struct

import numpy as np

END = b"\xff\x2f\0"


def number(value):
    """In seven bits a byte."""
    groups = [value >> shift & 0x7F for shift in range(0, max(value.bit_length(), 1), 7)]
    return bytes([*(group | 0x80 for group in groups[:0:-1]), groups[0]])


def meta(kind, data, time=0):
    return time, bytes([0xFF, kind]) + number(len(data)) + data


def tempo(per_minute, time=0):
    return meta(0x51, round(6e7 / per_minute).to_bytes(3, "big"), time)


def part(notes, channel=0, program=19, volume=None, velocity=100):
    """Each note is a start, a length and a pitch. The default is an organ, which does not fade."""
    events = [(0, bytes([0xC0 | channel, program]))]
    events += [(0, bytes([0xB0 | channel, 7, volume]))] if volume is not None else []
    for start, length, pitch in notes:
        events += [(start, bytes([0x90 | channel, pitch, velocity]))]
        events += [(start + length, bytes([0x80 | channel, pitch, 0]))]
    return events


def melody(pitches, start=0, step=1, length=0.5, **options):
    return part([(start + i * step, length, pitch) for i, pitch in enumerate(pitches)], **options)


def random_band(seed, beats=96, transpose=0):
    """Tracks of bass, a tune, chords and drums."""
    random = np.random.default_rng(seed)
    roots = random.integers(12, size=beats // 2) + transpose
    triads = [(2 * i, 2, 55 + root + third) for i, root in enumerate(roots) for third in (0, 4, 7)]
    return [
        melody(36 + roots, step=2, length=1.5, channel=0, program=33, volume=110),
        melody(random.integers(65, 80, beats) + transpose, channel=1, program=73),
        part(triads, channel=2, program=0, volume=90),
        melody([36, 38] * (beats // 2), channel=9),
    ]


def encode(events, ticks=96, terse=False):
    """If `terse`, with running status, and a velocity of 0 to end a note."""
    data, now, status = bytearray(), 0, None
    for time, message in sorted(events, key=lambda event: event[0]):
        if terse and message[0] & 0xF0 == 0x80:
            message = bytes([message[0] | 0x10, *message[1:]])
        data += number(round(time * ticks) - now) + message[terse and message[0] == status :]
        now = round(time * ticks)
        status = message[0] if message[0] < 0xF0 else None
    return bytes(data) + b"\0" + END


def chunk(data, kind=b"MTrk", excess=0):
    return kind + struct.pack(">I", len(data) + excess) + data


def header(tracks, form=1, division=96):
    return chunk(struct.pack(">3H", form, tracks, division), b"MThd")


def midi_file(*tracks, form=1, ticks=96, division=None, terse=False):
    chunks = [chunk(encode(track, ticks, terse)) for track in tracks]
    return header(len(tracks), form, ticks if division is None else division) + b"".join(chunks)


def riff(file):
    body = b"RMIDdata" + struct.pack("<I", len(file)) + file + b"\0" * (len(file) % 2)
    body += b"LIST\4\0\0\0INFO"
    return b"RIFF" + struct.pack("<I", len(body)) + body
