"""The cache: one SQLite file per model, keyed by content, safe to share between runs."""

import sqlite3
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from lexprobe.files import cache_folder
from lexprobe.progress import notice

_SET_UP = """
PRAGMA page_size = 16384;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, checksum INTEGER, value BLOB);
"""
_KEYS_PER_QUERY = 900
_LARGEST = 900_000_000
"""SQLite refuses a value of a gigabyte."""
_DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}


class Cache:
    """Bytes by key. Trouble with the file costs time, never a run: what can't be read is computed again."""

    def __init__(self, path: Path | None) -> None:
        """Without a path, the entries last as long as this object."""
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._warned = False

    @classmethod
    def of_model(cls, label: str, model_key: str) -> "Cache":
        return cls(cache_folder() / "models" / f"{label}@{model_key}" / "outputs.sqlite")

    @property
    def lasts(self) -> bool:
        """Whether a later run can read it."""
        return self._path is not None

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """The intact entries among `keys`."""
        found: dict[bytes, bytes] = {}

        def read(database: sqlite3.Connection) -> None:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                some = keys[start : start + _KEYS_PER_QUERY]
                query = f"SELECT key, checksum, value FROM entries WHERE key IN ({','.join('?' * len(some))})"
                for key, checksum, value in database.execute(query, some).fetchall():
                    if isinstance(value, bytes) and checksum == _checksum(key, value):
                        found[key] = value

        self._attempt(read)
        return found

    def put(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        rows = [(key, _checksum(key, value), value) for key, value in entries if len(value) < _LARGEST]
        self._attempt(lambda database: database.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows))

    def remember(self, key: bytes, compute: Callable[[], bytes]) -> bytes:
        value = self.get([key]).get(key)
        if value is None:
            value = compute()
            self.put([(key, value)])
        return value

    def _attempt(self, action: Callable[[sqlite3.Connection], object], *, mend: bool = True) -> None:
        try:
            with self._connect() as database:
                action(database)
        except (sqlite3.Error, OSError) as error:
            if mend and self._path and getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                self._close()  # Windows can't remove a file that is open.
                with suppress(OSError):
                    self._path.unlink()
                self._attempt(action, mend=False)
            elif not self._warned:
                self._warned = True
                notice(f"The cache can't be used ({error}), so some work may be done again.")

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            if self._path:
                self._path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._path or "", timeout=60, check_same_thread=False)
            try:
                self._connection.executescript(_SET_UP)
            except sqlite3.Error:
                self._close()
                raise
        return self._connection

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))
