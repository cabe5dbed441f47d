"""What a model is."""

from pathlib import Path

_MODEL_SUFFIXES = {
    ".safetensors",
    ".bin",
    ".json",
    ".txt",
    ".model",
    ".py",
    ".codes",
    ".spm",
    ".tiktoken",
    ".vocab",
}
_TRAINER_FILES = {"training_args.bin", "trainer_state.json", "optimizer.bin"}


def model_files(folder: Path) -> list[Path]:
    """The weights, tokenizer and settings in a folder, without a trainer's state or earlier checkpoints."""
    paths = [*folder.iterdir(), *folder.glob("[0-9]*_*/**/*")]
    return sorted(
        p for p in paths if p.suffix in _MODEL_SUFFIXES and p.name not in _TRAINER_FILES and p.is_file()
    )
