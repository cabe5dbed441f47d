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
    if folder := os.environ.get("LEXPROBE_DATA"):
        return _supplied(source, Path(folder).expanduser() / source.file)
    path = cache_folder() / "data" / source.file
    if not (path.is_file() and file_digest(path) == source.sha256):
        _download(source, path)
    return path


def _supplied(source: Source, path: Path) -> Path:
    if not path.is_file():
        raise UnavailableError(
            f"{path} is missing. Save {source.url} there, or unset LEXPROBE_DATA to have it downloaded."
        )
    _check(source, path, str(path), f"Replace it with {source.url}")
    return path


def _download(source: Source, path: Path) -> None:
    import pooch
    from requests import RequestException

    # Not pooch.retrieve, whose bare ValueError for a wrong hash can't be told from a bad proxy setting.
    download = pooch.HTTPDownloader(timeout=(CONNECT_SECONDS, READ_SECONDS))
    by_hand = f"Save that file as {source.file} in a folder, and set LEXPROBE_DATA to the folder."
    with replacing(path) as draft:
        try:
            download(source.url, str(draft), None)
        except RequestException as error:
            response = error.response
            cause = "no connection" if response is None else f"HTTP status {response.status_code}"
            raise UnavailableError(f"can't download {source.url} ({cause}). {by_hand}") from error
        _check(source, draft, f"the download of {source.url}", f"Try again on another network. {by_hand}")
    notice(f"Downloaded {source.file}")


def _check(source: Source, path: Path, what: str, fix: str) -> None:
    if (found := file_digest(path)) != source.sha256:
        raise LexprobeError(f"{what} has the wrong SHA-256 hash: {found}, not {source.sha256}. {fix}")
