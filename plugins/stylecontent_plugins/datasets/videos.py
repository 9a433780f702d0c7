from pathlib import Path

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Count, Dataset, InputError, Samples, data_folder
from stylecontent_plugins.readers import pictures
from stylecontent_plugins.readers.listings import named_files
from stylecontent_plugins.readers.videos import (
    Film,
    Frames,
    annotated,
    check_start,
    open_video,
    read_boxes,
)
from stylecontent_plugins.tasks.tracks import Course, Views, videos

# OTB's videos whose boxes are for some of their frames only, by the counts of frames and boxes,
# and the frames that stand before the first box.
OTB_SKIPS = {("david", 770, 471): 299, ("football1", 81, 74): 0, ("diving", 231, 215): 0}
OTB_SKIPS |= {("freeman3", 474, 460): 0, ("freeman4", 297, 283): 0}


class Videos(Dataset):
    """Videos with a box in each frame: OTB and MILTrack folders, or video files."""

    name = "videos"

    path: Path | None = None
    """A folder of frames with their boxes, a video file with its boxes beside it, or a folder of
    either."""
    public: tuple[str, ...] = ("otb-david", "mil-faceocc2")
    """The public data sets to read if there is no `path`."""
    first: Count | None = None
    """The frame, counted from 1, that the first box belongs to, if there are more frames than
    boxes."""
    views: Path | None = None
    """A folder of pictures of the target, each cut to its box, for a model to learn beforehand.
    A picture's label is its subfolder, or else its name."""

    def load(self, rng: Generator) -> Samples:
        paths = [self.path] if self.path else map(data_folder, self.public)
        found = {name: pair for path in paths for name, pair in annotated(path).items()}
        if not found:
            raise InputError('Dataset "videos" needs data. Set dataset.path.')
        handles, boxes = zip(*(self._read(*pair) for pair in found.values()), strict=True)
        views, count = self._views(), len(found)
        return videos(
            list(found), ["target"] * count, handles, [*map(Course, boxes)], [views] * count
        )

    def _read(self, source: Path, file: Path) -> tuple[Frames | Film, Array]:
        video, boxes = open_video(source), read_boxes(file)
        count = video.count()
        known = OTB_SKIPS.get((source.name.lower(), count, len(boxes)))
        skip = self.first - 1 if self.first else known
        if count > len(boxes) and skip is None:
            raise InputError(
                f"{source} has {count} frames, but {file} has {len(boxes)} boxes. "
                "Set dataset.first to the frame that the first box belongs to."
            )
        video = video.part(skip or 0, len(boxes))
        check_start(video, boxes[0], source, file)
        return video, boxes[: count - (skip or 0)]

    def _views(self) -> Views:
        if not self.views:
            return Views()
        files = named_files(self.views, pictures.SUFFIXES, ())
        images = tuple(map(pictures.ImageReader().read, files.values()))
        labels = tuple(name.rpartition("/")[0] or Path(name).stem for name in files)
        masks = tuple(np.ones(image.shape, bool) for image in images)
        return Views(images, masks, labels, (np.nan,) * len(images))
