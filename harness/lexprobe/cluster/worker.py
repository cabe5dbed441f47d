"""What runs in a Dask worker: a seat for one model, with the files that were sent for it."""

import os
import pickle
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from distributed import get_worker
from threadpoolctl import threadpool_limits

from lexprobe.models.loaded import Loader
from lexprobe.models.loading import locate
from lexprobe.models.spec import ModelSpec

_ABANDONED_AFTER = 600
"""Seconds without a call after which another run may clear a seat. Its owner, if alive, loads again."""


class Vacant(Exception):
    """The seat is gone: its worker died, or was started again."""


class Seat:
    def __init__(self) -> None:
        self.files = TemporaryDirectory(prefix="lexprobe-", dir=get_worker().local_directory)
        self.model: Any = None
        self.used = monotonic()
        self.lock = threading.Lock()


_seats: dict[str, Seat] = {}
"""By client, so that two runs can share a worker."""


def open_seat(client: str) -> None:
    for other, seat in list(_seats.items()):
        if monotonic() - seat.used > _ABANDONED_AFTER and not seat.lock.locked():
            vacate(other)
    _seats[client] = Seat()


def vacate(client: str) -> None:
    _seats.pop(client, None)


def receive(client: str, name: str, offset: int, piece: bytes) -> None:
    path = Path(_seat(client).files.name, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(piece)


def load(client: str, loader: Loader, spec: ModelSpec, sent: bool, rank: int) -> None:
    """With `sent`, the spec's source is among the seat's files. `rank` numbers the workers of one machine."""
    seat = _seat(client)
    if sent:  # Finding it again checks its hash.
        spec = replace(spec, source=locate(spec.source, Path(seat.files.name), spec.revision).source)
    # Dask gives each process one thread for arithmetic. Here one call at a time has all of the worker's.
    threads = get_worker().state.nthreads
    os.environ["OMP_NUM_THREADS"] = str(threads)
    if spec.origin in ("hub", "folder"):
        import torch

        from lexprobe.models.devices import own_device

        torch.set_num_threads(threads)
        spec = replace(spec, options=replace(spec.options, device=own_device(spec.options.device, rank)))
    threadpool_limits(threads)
    with seat.lock:
        seat.model = loader(spec)
        seat.used = monotonic()


def serve(client: str, action: Callable[[Any], Any]) -> bytes:
    """Pickled here, since Dask would look through a long list entry by entry, and turn lists into tuples."""
    seat = _seat(client)
    with seat.lock:
        output = action(seat.model)
        seat.used = monotonic()
    return pickle.dumps(output)


def _seat(client: str) -> Seat:
    if (seat := _seats.get(client)) is None:
        raise Vacant
    seat.used = monotonic()
    return seat
