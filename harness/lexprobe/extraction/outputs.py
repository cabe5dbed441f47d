"""The file that an extraction writes. It never takes the place of an input, or loses an earlier output."""

import filecmp
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.files import replacing
from lexprobe.progress import notice


@contextmanager
def output_file(out: str | Path, inputs: Iterable[object]) -> Iterator[Path]:
    """Yield a draft that becomes `out`. A bad `out` is refused before any work is done."""
    out = Path(out)
    if out.exists() and not out.is_file():
        raise LexprobeError(f"{out} is a folder or a device. Give --out a file's name.")
    paths = [Path(source).resolve() for source in inputs if isinstance(source, str | Path)]
    if out.exists() and any(out.resolve().is_relative_to(path) for path in paths):
        raise LexprobeError(f"{out} is an input of this command. Choose another --out.")
    with replacing(out) as draft:
        yield draft
        if out.is_file() and out.stat().st_size and not filecmp.cmp(out, draft, shallow=False):
            names = (out.with_name(f"{out.stem}.old-{number}{out.suffix}") for number in count(1))
            kept = out.rename(next(name for name in names if not name.exists()))
            notice(f"The earlier {out} is kept as {kept}.")
