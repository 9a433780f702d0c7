from pathlib import Path

from numpy.random import Generator

from stylecontent import Count, Samples
from stylecontent_plugins.datasets.stored import FileSet
from stylecontent_plugins.readers.pictures import SUFFIXES, ImageReader


class Images(FileSet):
    """Image files, labelled by a pattern in their paths or by a manifest table.

    Each is turned upright, laid on white if it is transparent, and scaled to 0..1.
    """

    name = "images"
    suffixes = SUFFIXES

    size: tuple[Count, Count] | None = None
    """The height and width to resize to. By default, all must be of one size."""
    colour: bool = False
    """Whether to keep red, green and blue, rather than grey."""
    ink: bool = False
    """Whether these are dark drawings on a light ground. Ink is then 1, as in `fonts`."""

    @property
    def reader(self) -> ImageReader:
        return ImageReader(self.size, self.colour, self.ink)

    def sources(self) -> list[Path]:
        listing = self.listing()
        self.reader.check_size(listing.files)
        return self.files_read(listing)

    def load(self, rng: Generator) -> Samples:
        listing = self.listing()
        meta = {"ink": True} if self.ink else {}
        return self.samples(listing, self.reader.read_all(listing.files), "image", **meta)
