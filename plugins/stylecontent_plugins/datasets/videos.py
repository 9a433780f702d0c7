from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from stylecontent import Count, Dataset, InputError, Samples, data_folder
from stylecontent_plugins.readers import pictures
from stylecontent_plugins.readers.boxes import (
    annotated,
    check_start,
    read_boxes,
    unlabelled_start,
)
from stylecontent_plugins.readers.listings import named_files
from stylecontent_plugins.readers.videos import open_video
from stylecontent_plugins.tasks.tracks import Course, Views, videos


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
        handles, courses, notes = [], [], []
        for name, (source, file) in found.items():
            video, boxes = open_video(source), read_boxes(file)
            count = video.count()
            if count > len(boxes):
                skip = self.first - 1 if self.first else unlabelled_start(video, source, len(boxes))
                if skip is None:
                    raise InputError(
                        f"{source} has {count} frames, but {file} has {len(boxes)} boxes. "
                        "Set dataset.first to the frame that the first box belongs to."
                    )
                video, count = video.part(skip, len(boxes)), count - skip
            check_start(video, boxes[0], source, file)
            if count < len(boxes):
                notes.append(
                    f"{name} has {count} frames for {len(boxes)} boxes. The rest are left out."
                )
            handles.append(video)
            courses.append(Course(boxes[:count]))
        data = videos(
            [*found], ["target"] * len(found), handles, courses, [self._views()] * len(found)
        )
        return replace(data, notes=tuple(notes))

    def _views(self) -> Views:
        if not self.views:
            return Views()
        files = named_files(self.views, pictures.SUFFIXES, ())
        images = tuple(map(pictures.ImageReader().read, files.values()))
        labels = tuple(name.rpartition("/")[0] or Path(name).stem for name in files)
        masks = tuple(np.ones(image.shape, bool) for image in images)
        return Views(images, masks, labels, (np.nan,) * len(images))
