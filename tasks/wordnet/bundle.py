"""The bundled files: JSON, compressed."""

import json
import lzma
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("data")


def read_bundled(path: Path) -> Any:
    return json.loads(lzma.decompress(path.read_bytes()))
