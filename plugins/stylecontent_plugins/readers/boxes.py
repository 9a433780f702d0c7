"""The files that hold the boxes of a video's target, or of a face."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stylecontent import Array, InputError, natural_key
from stylecontent_plugins.algorithms.boxes import SMALLEST
from stylecontent_plugins.readers import pictures
from stylecontent_plugins.readers.files import files_under, read_text, reading
from stylecontent_plugins.readers.videos import FRAME_FOLDERS, SUFFIXES, Film, Frames, Video

BOX_FILE = re.compile(r"(?:groundtruth(?:_rect)?(?:\.\d+)?|.*_gt)\.(?:txt|csv)", re.I)
# OTB's videos that have boxes for some frames only, by their names and counts of boxes; and the
# frames before the first box. No file of theirs tells this.
OTB_STARTS = {
    ("david", 471): 299,
    ("diving", 215): 0,
    ("football1", 74): 0,
    ("freeman3", 460): 0,
    ("freeman4", 283): 0,
}


def face_box(file: Path) -> pictures.Box:
    """The box in a file that ends with a face's centre x, centre y, width and height."""
    with reading(file, "a face box, which ends with four whole numbers"):
        x, y, width, height = map(int, file.read_bytes().split()[-4:])
    left, top = x - width // 2, y - height // 2
    return left, top, left + width, top + height


def box_files(source: Path) -> list[Path]:
    """A video file's boxes, in a file of its name or else of a usual one; or a folder's."""
    if source.is_file():
        names = (source.stem + end for end in ("_gt.txt", ".txt", ".csv"))
        if own := [file for name in names if (file := source.with_name(name)).is_file()]:
            return own[:1]
        beside = [file for file in source.parent.iterdir() if file.suffix.lower() in SUFFIXES]
        return box_files(source.parent) if beside == [source] else []
    with reading(source, "a folder"):
        files = [f for f in source.iterdir() if BOX_FILE.fullmatch(f.name) and f.name[0] != "."]
    # One of OTB's videos has an empty file for its first target.
    return sorted(file for file in files if file.stat().st_size)


def annotated(path: Path) -> dict[str, tuple[Path, Path]]:
    """Each target's video and file of boxes, by name: at `path`, or else in what that holds."""
    files = files_under(path, (*pictures.SUFFIXES, *SUFFIXES))
    films = [file for file in files if file.suffix.lower() in SUFFIXES]
    if path.is_file() or (len(films) < 2 and box_files(path)):
        sources = [path]
    else:
        folders = {file.parent for file in files if file.suffix.lower() not in SUFFIXES}
        homes = {folder.parent if folder.name in FRAME_FOLDERS else folder for folder in folders}
        # Pictures beside a video file are its posters or stills, not another video.
        sources = [*films, *(homes - {film.parent for film in films})]
    found: dict[str, tuple[Path, Path]] = {}
    for source in sorted(sources, key=lambda source: natural_key(str(source))):
        if not (listed := box_files(source)):
            raise InputError(
                f"{source} has no boxes. Put them in groundtruth_rect.txt (OTB) or {source.stem}"
                "_gt.txt (MILTrack) beside the frames' folder or the video file."
            )
        name = path.name if source == path else source.relative_to(path).as_posix()
        for file in listed:
            found[f"{name}:{file.stem}" if len(listed) > 1 else name] = source, file
    return found


def read_boxes(file: Path) -> Array:
    """A line of x, y, width and height for each frame. Those of no size become NaN.

    OTB's files (groundtruth_rect) count pixels from 1, and all others from 0.
    """
    lines = read_text(file).rstrip(",; \t\r\n").splitlines()
    rows = []
    for number, line in enumerate(lines, 1):
        cells = re.split(r"\s*[,;]\s*|\s+", line.replace('"', "").strip().rstrip(",;"))
        if number == 1 and [cell[:1].lower() for cell in cells] == list("xywh"):
            continue
        try:
            x, y, width, height = map(float, cells)
        except ValueError:
            raise InputError(
                f'{file}, line {number} is "{line[:40]}". Write four numbers: x, y, width and '
                "height, or 0,0,0,0 for a frame without a box."
            ) from None
        rows.append((x, y, width, height))
    boxes = np.array(rows).reshape(-1, 4)
    boxes[~(np.isfinite(boxes).all(axis=1) & (boxes[:, 2:] > 0).all(axis=1))] = np.nan
    if not len(boxes) or np.isnan(boxes[0, 0]):
        raise InputError(f"{file} has no box for the first frame. Tracking starts from that one.")
    if file.name.lower().startswith("groundtruth_rect"):
        boxes[:, :2] -= 1
    return boxes


def unlabelled_start(video: Frames | Film, source: Path, boxes: int) -> int | None:
    """How many frames stand before the first of so many `boxes`, if the layout tells."""
    if isinstance(video, Film) or video.count() <= boxes:
        return None
    for file in source.glob("[!.]*_frames.txt"):  # MILTrack's: the first and last frame's number.
        with reading(file, "the numbers of the first and the last frame"):
            first = int(read_text(file).split(",")[0])
            return sum(int(re.sub(r"\D", "", frame.stem)) < first for frame in video.files)
    return OTB_STARTS.get((source.resolve().name.lower(), boxes))


def check_start(video: Video, box: Sequence[float] | Array, source: Path, origin: object) -> None:
    """Refuse a first box that cannot be tracked. `origin` is the file or setting that gave it."""
    if (frame := next(video.frames(), None)) is None:
        raise InputError(f"{source} has no frames. Give a video that does.")
    (height, width), box = frame.shape, np.asarray(box, float)
    where = f"The first box of {origin} (x, y, width, height: {', '.join(f'{n:g}' for n in box)})"
    if box[2:].min() < SMALLEST:
        raise InputError(f"{where} is too small. Give it sides of {SMALLEST} pixels or more.")
    middle = box[:2] + box[2:] / 2
    if (middle < 0).any() or (middle > (width, height)).any():
        raise InputError(
            f"{where} lies mostly outside the frames of {source}, which are {width} wide and "
            f"{height} high. Give a box within them."
        )
