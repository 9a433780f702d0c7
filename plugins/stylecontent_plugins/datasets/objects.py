from pathlib import Path

from numpy.random import Generator

from stylecontent import Count, InputError, Positive, Samples
from stylecontent_plugins.datasets.stored import Stored
from stylecontent_plugins.readers.listings import Listing, Pattern, named_files
from stylecontent_plugins.readers.pictures import SUFFIXES, ImageReader

COIL = "**/obj{object:d}__{view:d}.*"


class Objects(Stored):
    """Objects on a turntable: view x object, in files named as COIL's are (obj1__0.png)."""

    name = "objects"

    public: str | None = "coil-20"
    step: Positive | None = None
    """Degrees for each unit of a view's number. By default 5, as in COIL-20, unless the numbers
    reach 72 and are all multiples of 5: those are degrees already, as in COIL-100."""
    size: tuple[Count, Count] | None = None
    """The height and width to resize to. By default, all must be of one size."""
    colour: bool = False
    """Whether to keep red, green and blue, rather than grey."""
    exclude: tuple[str, ...] = ()
    """Files or folders to leave out, by name or with * as a wildcard."""

    @property
    def reader(self) -> ImageReader:
        return ImageReader(self.size, self.colour)

    def listing(self) -> Listing:
        files = named_files(self.location(), SUFFIXES, self.exclude)
        return Pattern(COIL).listing(files, ["view"])

    def sources(self) -> list[Path]:
        files = self.listing().files
        self.reader.check_size(files)
        return files

    def load(self, rng: Generator) -> Samples:
        listing = self.listing()
        views = listing.angles["view"]
        step = self.step or (1 if views.max() >= 72 and not (views % 5).any() else 5)
        if views.max() * step > 360:
            raise InputError(
                f"{listing.files[views.argmax()]} would be at {views.max() * step:g} degrees. "
                "Set dataset.step to the degrees from one view's number to the next."
            )
        return Samples(
            self.reader.read_all(listing.files),
            listing.factors,
            {"angle": views * step},
            style="view",
            content="object",
            kind="image",
            meta={"angles": ["angle"], "periods": {"angle": 360.0}},
        )
