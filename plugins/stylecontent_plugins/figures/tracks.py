"""Success plots, and animations of a track."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from stylecontent import Array
from stylecontent_plugins.algorithms.boxes import THRESHOLDS, corners, pose_of, success
from stylecontent_plugins.figures.legends import plain_legend
from stylecontent_plugins.tasks.tracks import Track

MOST_NAMED, MOST_FRAMES, LONGEST_SIDE = 8, 40, 200
GREYS = 32
TRUE, FOUND, LOST, TEXT = range(GREYS, GREYS + 4)
BLUE, YELLOW, RED, WHITE = (0, 158, 255), (255, 200, 0), (255, 40, 40), (255, 255, 255)
PALETTE = [*np.repeat(np.linspace(0, 255, GREYS), 3), *BLUE, *YELLOW, *RED, *WHITE]


def save_success(file: Path, overlaps: Mapping[str, Array]) -> None:
    """A curve for each video, and their mean. The area under each is in the legend."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5, 4), layout="constrained")
    axes = figure.subplots()
    curves = {name: success(values) for name, values in overlaps.items()}
    named, lines = len(curves) <= MOST_NAMED, {}
    for name, curve in curves.items():
        (line,) = axes.plot(THRESHOLDS, curve, linewidth=1, color=None if named else "0.8")
        if named:
            lines[f"{name} ({curve.mean():.3f})"] = line
    if len(curves) > 1:
        mean = np.mean(list(curves.values()), axis=0)
        (lines[f"Mean ({mean.mean():.3f})"],) = axes.plot(THRESHOLDS, mean, "k", linewidth=2)
    axes.set(xlabel="Overlap", ylabel="Share of frames above it", xlim=(0, 1), ylim=(0, 1.02))
    plain_legend(axes, lines.values(), lines, loc="lower left")
    figure.savefig(file, dpi=110)


def save_animation(
    file: Path, name: str, frames: Iterable[Array], track: Track, boxes: Array
) -> None:
    """Some frames, with the true `boxes` in blue and the track in yellow, or in red while lost."""
    from PIL import Image, ImageDraw

    labelled = np.flatnonzero(~np.isnan(boxes[:, 0]))
    among = labelled if len(labelled) >= MOST_FRAMES else np.arange(len(boxes))
    shown, pictures = set(among[np.linspace(0, len(among) - 1, MOST_FRAMES).astype(int)]), []
    for index, frame in enumerate(frames):
        if index not in shown:
            continue
        picture = Image.fromarray(np.round(frame * (GREYS - 1)).astype(np.uint8))
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BOX)
        picture.putpalette(bytes(map(round, PALETTE)))
        pen, zoom, lost = ImageDraw.Draw(picture), picture.width / frame.shape[1], track.lost[index]
        for pose, ink in (
            (pose_of(boxes[index]), TRUE),
            (track.poses[index], LOST if lost else FOUND),
        ):
            if np.isfinite(pose).all():
                pen.polygon((zoom * corners(pose)).ravel().tolist(), outline=ink)
        state = "lost" if lost else f"{track.confidence[index]:.2f}"
        words = name[-16:], str(index), state, track.views[index]
        pen.rectangle((0, 0, picture.width, 11), fill=0)
        pen.text((2, 0), " | ".join(filter(None, words)), fill=TEXT)
        pictures.append(picture)
    pictures[0].save(file, save_all=True, append_images=pictures[1:], duration=150, loop=0)
