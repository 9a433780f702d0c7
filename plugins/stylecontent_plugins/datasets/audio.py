from pathlib import Path

from numpy.random import Generator

from stylecontent import Count, Samples
from stylecontent_plugins.datasets.stored import FileSet
from stylecontent_plugins.readers.sounds import SUFFIXES, common_rate, read_sounds


class Audio(FileSet):
    """Sound files, labelled by a pattern in their paths or by a manifest table.

    Channels are averaged, and all files are brought to one rate.
    """

    name = "audio"
    suffixes = SUFFIXES

    rate: Count | None = None
    """Samples a second. By default, the lowest among the files."""

    def sources(self) -> list[Path]:
        listing = self.listing()
        common_rate(listing.files, self.rate)
        return self.files_read(listing)

    def load(self, rng: Generator) -> Samples:
        listing = self.listing()
        sounds, rate = read_sounds(listing.files, self.rate)
        return self.samples(listing, sounds, "audio", rate=rate)
