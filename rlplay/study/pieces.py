"""JSON with tables by state, written a few states at a time: a million at once would take gigabytes."""

from collections.abc import Callable, Iterator, Mapping

from msgspec.json import encode

PIECE = 500  # states


def in_pieces(
    fields: Mapping[str, object], tables: Mapping[str, Callable[[slice], object]], n_states: int
) -> Iterator[bytes]:
    """One object on one line. A number that is not finite becomes null."""
    yield encode(fields)[:-1]
    for name, table in tables.items():
        yield b",%b:{" % encode(name)
        pieces = (encode(table(slice(first, first + PIECE)))[1:-1] for first in range(0, n_states, PIECE))
        for index, piece in enumerate(filter(None, pieces)):
            yield (b"," if index else b"") + piece
        yield b"}"
    yield b"}\n"
