"""A video and its first box; and the track, as a table."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from stylecontent import Array, InputError, Samples
from stylecontent_plugins.algorithms.boxes import corners
from stylecontent_plugins.forms.writing import names_table, write_table
from stylecontent_plugins.readers.boxes import (
    box_files,
    check_start,
    read_boxes,
    unlabelled_start,
)
from stylecontent_plugins.readers.videos import open_video
from stylecontent_plugins.tasks.tracks import objects


class VideoForm:
    description = "a video file, or a folder of frames"
    settings: ClassVar[dict[str, Any]] = {"box": Any}

    def suits(self, source: Path, like: Samples) -> bool:
        return like.kind == "video"

    def read(self, source: Path, like: Samples, settings: dict[str, Any]) -> Samples:
        video = open_video(source)
        if settings.get("box") is not None:
            box, origin = _given(settings["box"]), "dataset.box"
        elif len(files := box_files(source)) == 1:
            boxes, origin = read_boxes(files[0]), str(files[0])
            box = boxes[0]
            if skip := unlabelled_start(video, source, len(boxes)):
                video = video.part(skip, video.count())
        else:
            raise InputError(
                f"{source} has {len(files) or 'no'} files of boxes. "
                "Give the first box as dataset.box=[x,y,width,height]."
            )
        check_start(video, box, source, origin)
        return replace(
            like,
            values=objects([video]),
            factors={like.style: [source.resolve().name]},
            annotations={"box": box[None]},
        )

    def write(self, result: Samples, source: Path, to: Path, settings: dict[str, Any]) -> None:
        """The table `to`, or track.csv in that folder."""
        numbers = result.annotations
        columns = {"frame": numbers["frame"]}
        columns |= dict(zip(result.meta["features"], result.values.T.round(2), strict=True))
        columns |= {"confidence": numbers["confidence"].round(3), "lost": numbers["lost"] * 1}
        columns |= {name: labels for name, labels in result.factors.items() if name == "view"}
        points = corners(numbers["poses"]).round(2)
        columns |= {f"{'xy'[axis]}{k + 1}": points[:, k, axis] for k, axis in np.ndindex(4, 2)}
        if not names_table(to):
            if to.suffix:
                raise InputError(f"The track is a table, and {to.name} is none. End it in .csv.")
            to.mkdir()
            to /= "track.csv"
        write_table(to, {name: column.tolist() for name, column in columns.items()})


def _given(box: Any) -> Array:
    numbers = isinstance(box, list) and all(type(n) in (int, float) for n in box)
    if not (numbers and len(box) == 4 and np.isfinite(box).all()):
        raise InputError(f"dataset.box={box} is not valid. Use [x,y,width,height], in pixels.")
    return np.array(box, float)
