from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Count, InputError, Samples
from stylecontent_plugins.datasets.stored import Stored
from stylecontent_plugins.readers.boxes import face_box
from stylecontent_plugins.readers.listings import Listing, Pattern, excluded, named_files
from stylecontent_plugins.readers.pictures import SUFFIXES, ImageReader


@dataclass(frozen=True)
class Layout:
    title: str
    pattern: str
    style: str
    content: str
    size: tuple[int, int] | None = None
    angles: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()
    """Images in the makers' archive that are no part of the table."""


POINTING = Layout(
    "Pointing'04",
    "**/person*{person:2d}{series:1d}{index:2d}{tilt:d}{pan:d}.*",
    style="person",
    content="pose",
    size=(32, 22),
    angles=("tilt", "pan"),
    extras=("Front",),
)
YALE = Layout(
    "Yale B",
    "**/yaleB{person:d}_P00A{azimuth:d}E{elevation:d}.*",
    style="light",
    content="person",
    size=(40, 24),
    angles=("azimuth", "elevation"),
    extras=("*_Ambient.*",),
)
ORL = Layout("ORL", "**/s{person:d}/{take:d}.*", style="take", content="person")
LAYOUTS = (POINTING, YALE, ORL)

POSES = {
    "3x5": set(product((-30, 0, 30), (-60, -30, 0, 30, 60))),
    "5x9": set(product((-60, -30, 0, 30, 60), (-90, -60, -45, -30, 0, 30, 45, 60, 90))),
}
LIGHTS = {
    "paper": {(0, 0), (-50, 0), (50, 0), (0, 45)},
    "core": {
        *product([0], (-35, -20, 0, 20, 45)),
        *product((-70, -50, -25, 25, 50, 70), [0]),
        *product((-35, 35), (-20, 15)),
    },
}


class Faces(Stored):
    """Grey faces, laid out as Pointing'04 (pose), Yale B (light) or ORL (identity) is.

    The layout is told from the files' names. Pointing'04 is cropped to its face boxes.
    """

    name = "faces"

    size: tuple[Count, Count] | Literal["native"] | None = None
    """Height and width. By default [32, 22] for Pointing'04, [40, 24] for Yale B, else native."""
    poses: Literal["3x5", "5x9", "all"] = "3x5"
    """Pointing'04's grid of tilts by pans."""
    lights: Literal["core", "paper", "all"] = "core"
    """Yale B's lights: 15 that leave most of a face lit, four like the paper's, or all."""
    exclude: tuple[str, ...] = ()
    """Files or folders to leave out, by name or with * as a wildcard."""

    def sources(self) -> list[Path]:
        layout, listing = self._find()
        self._reader(layout).check_size(listing.files)
        boxes = [file.with_suffix(".txt") for file in listing.files if layout is POINTING]
        return listing.files + boxes

    def load(self, rng: Generator) -> Samples:
        layout, listing = self._find()
        factors, boxes = dict(listing.factors), None
        if layout is POINTING:
            boxes = [face_box(file.with_suffix(".txt")) for file in listing.files]
            factors["pose"] = _named("tilt{:+.0f}_pan{:+.0f}", listing)
            del factors["index"]
        elif layout is YALE:
            factors["light"] = _named("A{:+04.0f}E{:+03.0f}", listing)
        return Samples(
            self._reader(layout).read_all(listing.files, boxes),
            factors,
            listing.angles,
            layout.style,
            layout.content,
            kind="image",
            meta={
                "pattern": layout.pattern,
                "resized": self._reader(layout).size is not None,
                "boxed": layout is POINTING,
                **({"angles": list(layout.angles)} if layout.angles else {}),
            },
        )

    def _reader(self, layout: Layout) -> ImageReader:
        if self.size == "native" and layout is POINTING:
            raise InputError("Face boxes differ in size. Give one, as in dataset.size=[96,66].")
        return ImageReader(None if self.size == "native" else self.size or layout.size)

    def _find(self) -> tuple[Layout, Listing]:
        """The layout that most of the files follow, and the chosen ones among them."""
        folder = self.location()
        files = named_files(folder, SUFFIXES, self.exclude)
        counts = [sum(map(Pattern(layout.pattern).matches, files)) for layout in LAYOUTS]
        if not any(counts):
            raise InputError(
                f"{folder} is not laid out as {', '.join(layout.title for layout in LAYOUTS)}: "
                f"it holds {next(iter(files))}. Use dataset=images with a dataset.pattern."
            )
        layout = LAYOUTS[counts.index(max(counts))]
        files = {name: file for name, file in files.items() if not excluded(name, layout.extras)}
        listing = Pattern(layout.pattern).listing(files, layout.angles)
        chosen = {POINTING: POSES.get(self.poses), YALE: LIGHTS.get(self.lights)}.get(layout)
        if chosen:
            pairs = zip(*listing.angles.values(), strict=True)
            listing = listing.take(np.array([pair in chosen for pair in pairs], bool))
        if not listing.files:
            setting = "poses" if layout is POINTING else "lights"
            raise InputError(
                f"{folder} has none of the chosen {setting}. Set dataset.{setting}=all."
            )
        return layout, listing


def _named(template: str, listing: Listing) -> Array:
    """A label for each pair of angles. Adding zero turns -0 into 0."""
    return np.array(
        [template.format(*pair) for pair in np.transpose([*listing.angles.values()]) + 0.0]
    )
