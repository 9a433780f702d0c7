"""Samples that a program built, written down so that workers and `reproduce` can read them."""

from pathlib import Path

from numpy.random import Generator

from stylecontent import archive
from stylecontent.contracts import Dataset
from stylecontent.digests import digest
from stylecontent.drafts import draft_of
from stylecontent.errors import InputError
from stylecontent.samples import Samples


class Saved(Dataset):
    """The `data=` of a call from Python, as kept under `<outputs>/data`."""

    name = "saved"

    path: Path
    """The file."""

    def load(self, rng: Generator) -> Samples:
        try:
            return archive.load(self.path, lambda name: Samples)  # type: ignore[no-any-return]
        except archive.UNREADABLE as error:
            raise InputError(f"{self.path} holds no saved samples: {error}") from None


def keep(samples: Samples, folder: Path) -> Path:
    """Write `samples` into `folder`, under the digest of their content."""
    file = folder / f"{digest(samples)}.npz"
    if not file.exists():
        with draft_of(file) as draft:
            archive.save(draft, samples)
    return file
