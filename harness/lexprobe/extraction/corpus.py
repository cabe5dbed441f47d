"""A corpus as a stream of paragraphs."""

import glob
import lzma
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.progress import progress

_MARKUP = re.compile(r"</?(?:doc|br)\b[^<>]*>|formula_\d+")
_TOKEN = re.compile(r"\w+(?:[-'’]\w+)*|[^\w\s]")
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*(?<!\.txt)(?<!\.[gx]z)(?<!\.bz2)(?<!\.zst)(:.+)?")
_ROWS_AT_ONCE = 1000


def tokenise(paragraph: str) -> list[str]:
    """Lower-case words, and the punctuation between them."""
    return _TOKEN.findall(paragraph.lower())


@dataclass(frozen=True)
class Corpus:
    """Text files (compressed or not) and folders of them, or one Hub data set as ID or ID:CONFIG."""

    sources: Sequence[str | Path]
    column: str = "text"
    limit: int | None = None
    """Stop after this many paragraphs."""

    def paragraphs(self) -> Iterator[str]:
        """Each line that holds text, without WikiExtractor's tags and placeholders."""
        lines = (_MARKUP.sub(" ", line).strip() for text in self._texts() for line in text.splitlines())
        return islice(filter(None, lines), self.limit)

    def _texts(self) -> Iterator[str]:
        from datasets import load_dataset

        files = self._files()
        with progress("Reading the corpus", None) as advance:
            for source in files or self.sources:
                try:
                    if files:
                        # datasets reads a path as a pattern.
                        pattern = glob.escape(str(source))
                        rows = load_dataset("text", data_files=pattern, encoding="utf-8-sig", streaming=True)
                    else:
                        name, _, configuration = str(source).partition(":")
                        rows = load_dataset(name, configuration or None, streaming=True)
                    for batch in rows.get("train", next(iter(rows.values()))).iter(_ROWS_AT_ONCE):
                        if self.column not in batch:
                            raise LexprobeError(
                                f"{source} has no column {self.column!r}. Name one of {', '.join(batch)}."
                            )
                        yield from filter(None, batch[self.column])
                        advance(len(batch[self.column]))
                except (OSError, ValueError, EOFError, lzma.LZMAError) as error:
                    raise LexprobeError(
                        f"can't read the corpus {source}: {error}. Give UTF-8 text files, compressed or not, "
                        "or a Hub data set as ID or ID:CONFIG."
                    ) from error

    def _files(self) -> list[Path]:
        paths = [Path(source).resolve() for source in self.sources]
        first = self.sources[0]
        if len(paths) == 1 and not paths[0].exists() and isinstance(first, str) and _HUB_ID.fullmatch(first):
            return []
        files: list[Path] = []
        for source, path in zip(self.sources, paths, strict=True):
            found = sorted(filter(Path.is_file, path.rglob("[!.]*") if path.is_dir() else [path]))
            if not found:
                raise LexprobeError(f"there is no corpus file at {source}. Check the path.")
            files += found
        return files
