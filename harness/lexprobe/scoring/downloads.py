"""Task data that is fetched at first use, or found under LEXPROBE_DATA, and checked against a pinned hash."""

import csv
import os
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from pydantic import Field, ValidationError

from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.files import cache_folder, file_digest, replacing
from lexprobe.progress import notice
from lexprobe.records import Record

HOST = "https://raw.githubusercontent.com"
CONNECT_SECONDS = 3
READ_SECONDS = 30


class Source(Record):
    """A row of a sources.tsv: one file at one commit of a GitHub repository."""

    file: Annotated[str, Field(pattern=r"^\w[\w.+-]*(/\w[\w.+-]*)*$")]
    """Its place under LEXPROBE_DATA."""
    repository: str
    commit: str
    path: str
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]

    @property
    def url(self) -> str:
        return f"{HOST}/{quote(f'{self.repository}/{self.commit}/{self.path}')}"


def read_sources(path: Path) -> list[Source]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        try:
            return [Source.model_validate(row) for row in rows]
        except ValidationError as error:
            fault = error.errors()[0]
            raise LexprobeError(
                f"{path}, line {rows.line_num}: {fault['loc'][0]}: {fault['msg']}. "
                f"The columns are {', '.join(Source.model_fields)}."
            ) from error


def fetch(source: Source) -> Path:
    """The path of a checked copy. Nothing is downloaded when LEXPROBE_DATA is set."""
    path = data_folder() / source.file
    if not os.environ.get("LEXPROBE_DATA"):
        if not path.is_file() or _wrong_hash(source, path):
            _download(source, path)
    elif not path.is_file():
        fix = f"Save {source.url} there, or unset LEXPROBE_DATA to have it downloaded."
        raise UnavailableError(f"{path} is missing. {fix}")
    elif fault := _wrong_hash(source, path):
        raise LexprobeError(f"{path} has {fault}. Replace it with {source.url}")
    return path


def data_folder() -> Path:
    return Path(os.environ.get("LEXPROBE_DATA") or cache_folder() / "data").expanduser()


def _download(source: Source, path: Path) -> None:
    import pooch
    from requests.exceptions import RequestException, SSLError

    # Not pooch.retrieve, whose bare ValueError for a wrong hash can't be told from a bad proxy setting.
    download = pooch.HTTPDownloader(timeout=(CONNECT_SECONDS, READ_SECONDS))
    by_hand = f"Save that file as {source.file} in a folder, and set LEXPROBE_DATA to the folder."
    with replacing(path) as draft:
        try:
            download(source.url, str(draft), None)
        except RequestException as error:
            if error.response is not None:
                cause = f"HTTP status {error.response.status_code}"
            elif isinstance(error, SSLError):
                cause = "its certificate was not accepted"
            else:
                cause = "it broke off" if draft.stat().st_size else "no connection"
            raise UnavailableError(f"can't download {source.url} ({cause}). {by_hand}") from error
        # A network that blocks the host may answer with a page of its own.
        if fault := _wrong_hash(source, draft):
            raise UnavailableError(f"the download of {source.url} has {fault}. {by_hand}")
    notice(f"Downloaded {source.file}")


def _wrong_hash(source: Source, path: Path) -> str | None:
    found = file_digest(path)
    return None if found == source.sha256 else f"the wrong SHA-256 hash: {found}, not {source.sha256}"
