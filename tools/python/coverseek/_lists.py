"""Turns whatever a caller has for a list into the plain lists that `_core` works with.

Nothing here imports pandas. A table is anything with named columns.
"""

import numbers
import os
import reprlib
import warnings
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from . import _core

Columns = dict[str, list[Any]]


def is_single(value: object) -> bool:
    """Text and paths are never taken apart."""
    return isinstance(value, (str, bytes, os.PathLike)) or not isinstance(value, Iterable)


def items(source: Any) -> list[Any]:
    """The items of any iterable, or a single one. A set is sorted, so that runs agree."""
    if is_single(source):
        return [source]
    if isinstance(source, (set, frozenset)):
        return sorted(source, key=lambda item: str(item if is_single(item) else items(item)))
    return list(source)


def array(source: Any) -> object:
    """Numbers, or rows of them, as an array. Anything else is left for `_core` to refuse."""
    import numpy as np  # which is slow to load, and which many calls never need

    if is_single(source) or isinstance(source, (set, frozenset, Mapping)):
        return source
    found = np.asarray(source if hasattr(source, "__array__") else list(source))
    return np.asarray(found.tolist()) if found.dtype == object else found  # a Series of rows


def segments(source: Any) -> tuple[object, list[int] | None]:
    """Tracks' vectors as one array. A list with a matrix for each track, of any number of rows,
    is joined, and comes with those numbers."""
    import numpy as np

    if not is_single(source) and getattr(source, "ndim", 1) == 1:
        source = items(source)
        if source and np.ndim(source[0]) == 2:
            return np.concatenate(source, dtype=np.float32), [len(rows) for rows in source]
    return source, None


def name(value: object) -> str:
    """A track's name. Whole numbers count, since pandas reads ids such as 1042 as numbers."""
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return str(value)
    raise TypeError(f"a track is named by text, a path or a whole number, not {shown(value)}")


def shown(value: object) -> str:
    return reprlib.repr(value)


def names(source: Any) -> list[str]:
    """The tracks of a plain list, of a table, or of cliques."""
    if (table := columns_of(source)) is not None:
        return [name(track) for track in track_column(table)]
    if isinstance(source, Mapping) and not any(map(is_single, source.values())):
        source = source.values()
    listed = items(source)
    if all(type(track) is str for track in listed):
        return listed
    if (table := columns_of_records(listed)) is not None:
        return names(table)
    return [name(track) for entry in listed for track in items(entry)]


def ids(source: Any) -> list[str]:
    """The track of each row of a matrix."""
    if isinstance(source, (set, frozenset)):
        raise TypeError("a set has no order, so it cannot say which id goes with which row")
    table = columns_of(source)
    return [name(track) for track in (items(source) if table is None else track_column(table))]


def triplets(source: Any) -> list[list[str]]:
    table = columns_of(source)
    rows = items(source) if table is None else zip(*table.values(), strict=True)
    found = [[name(track) for track in items(row)] for row in rows]
    for row in found:
        if len(row) != 3:
            raise _core.UsageError(f"a triplet is a query, its cover and another, not {shown(row)}")
    return found


def cliques(source: Any) -> list[list[str]]:
    """The tracks of each work. docs/python.md lists the forms that they may come in."""
    if (table := columns_of(source)) is not None:
        return cliques_of_table(table)
    if hasattr(source, "items"):  # a dict or a Series
        return cliques_of_mapping(list(source.items()))

    entries = items(source)
    if (table := columns_of_records(entries)) is not None:
        return cliques_of_table(table)
    for entry in entries:
        if is_single(entry):
            raise TypeError(
                f"a clique is a list of tracks, not {shown(entry)}; "
                "give a column of works together with its tracks, as (works, tracks)"
            )
    lists = [items(entry) for entry in entries]
    are_pairs = all(len(entry) == 2 for entry in lists)
    if are_pairs and not any(is_single(tracks) for _, tracks in lists):
        return cliques_of_mapping(lists)  # from dict.items() or groupby()

    # Two columns, and their rows, look like cliques. But in cliques no name comes twice.
    if len(lists) == 2 and len(lists[0]) == len(lists[1]) and (pair := by_repeats(*lists)):
        if isinstance(source, list) and all(isinstance(entry, list) for entry in entries):
            note(f"the two lists are taken for columns, with {shown(pair[0][0])} as a work")
        return grouped(*pair)
    if are_pairs and (pair := by_repeats(*(list(column) for column in zip(*lists, strict=True)))):
        if isinstance(pair[0][0], str):
            note(f"the pairs are taken for rows of a table, with {shown(pair[0][0])} as a work")
        return grouped(*pair)
    return [[name(track) for track in clique] for clique in lists]


def cliques_of_mapping(pairs: list[Any]) -> list[list[str]]:
    """Work → tracks, or track → work. A Series may also repeat its works in its index."""
    keys, values = [key for key, _ in pairs], [value for _, value in pairs]
    if not all(map(is_single, values)):
        return [[name(track) for track in items(tracks)] for tracks in values]
    return grouped(*(by_repeats(values, keys) or (values, keys)))


def cliques_of_table(table: Columns) -> list[list[str]]:
    track, work = _core._find_columns(list(table))
    if track is not None and work is not None:
        return grouped(chosen(table, work, "work"), chosen(table, track, "track"))
    if len(table) == 2 and (pair := by_repeats(*table.values())):
        return grouped(*pair)
    raise _core.UsageError(
        f"cannot tell the works and the tracks among the columns {shown(list(table))}; "
        "name them work_id and track_id"
    )


def by_repeats(first: list[Any], second: list[Any]) -> tuple[list[Any], list[Any]] | None:
    """The two columns as (works, tracks), if the data shows it: works are fewer than tracks."""
    if not all(isinstance(value, Hashable) for value in (*first, *second)):
        return None
    surplus = len(set(second)) - len(set(first))
    return None if surplus == 0 else (first, second) if surplus > 0 else (second, first)


def grouped(works: list[Any], tracks: list[Any]) -> list[list[str]]:
    """In the order in which the works first come. A row may be repeated."""
    work_of: dict[str, object] = {}
    found: dict[object, list[str]] = {}
    for work, track in zip(works, map(name, tracks), strict=True):
        if is_missing(work):
            raise _core.Error(f"the track {track!r} has no work")
        if track not in work_of:
            work_of[track] = work
            found.setdefault(work, []).append(track)
        elif work_of[track] != work:
            raise _core.Error(f"the track {track!r} is in two works: {work_of[track]} and {work}")
    return list(found.values())


def is_missing(value: object) -> bool:
    """None, empty text, and what does not equal itself: NaN and pandas.NA."""
    equal = value == value
    return value is None or str(equal) != "True" or value == ""


def columns_of(source: Any) -> Columns | None:
    """Those of a DataFrame, with its index if that has a name; or of a dict of columns."""
    if hasattr(source, "columns"):
        table = {str(column): list(source[column]) for column in source.columns}
        index_name = getattr(getattr(source, "index", None), "name", None)
        return table if index_name is None else {str(index_name): list(source.index)} | table
    if isinstance(source, Mapping) and not any(map(is_single, source.values())):
        header = [str(key) for key in source]
        # A few songs may be called "Title" or "Name", but then the lists differ in length.
        if None not in _core._find_columns(header) and all(
            hasattr(column, "__len__") for column in source.values()
        ):
            if len({len(column) for column in source.values()}) == 1:
                return dict(zip(header, map(list, source.values()), strict=True))
    return None


def columns_of_records(rows: list[Any]) -> Columns | None:
    """Of a dict for each row, as `records` and `csv.DictReader` give them."""
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        return None
    return {str(key): [row.get(key) for row in rows] for key in rows[0]}


def track_column(table: Columns) -> list[Any]:
    if len(table) == 1:
        return next(iter(table.values()))
    track, _ = _core._find_columns(list(table))
    if track is None:
        raise _core.UsageError(
            f"cannot tell the tracks among the columns {shown(list(table))}; name one track_id"
        )
    return chosen(table, track, "track")


def chosen(table: Columns, place: int, role: str) -> list[Any]:
    """That column. As with a list's file, a note names it if another could have been meant."""
    header = list(table)
    column = header.pop(place)
    rival = _core._find_columns(header if role == "track" else ["track_id", *header])
    if column not in ("track_id", "work_id", "id") and rival[role == "work"] is not None:
        note(f"the {role}s are taken from the column {column!r}")
    return table[column]


def note(message: str) -> None:
    warnings.warn(message, _core.Notice, stacklevel=2)
