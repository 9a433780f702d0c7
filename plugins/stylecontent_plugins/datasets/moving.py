from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Bounds, Count, NonNegative, Samples, Share
from stylecontent_plugins.algorithms.boxes import box_of, pose_of
from stylecontent_plugins.datasets.objects import Objects
from stylecontent_plugins.datasets.stored import Stored
from stylecontent_plugins.tasks.occluders import PHOTOGRAPHS
from stylecontent_plugins.tasks.tracks import Course, Views, videos

WIDTH, HEIGHT, SIDE = 320, 240, 64
BACKDROP = 0.12  # The turntable's black is darker than this.
# How far the object goes across, down (pixels), in log size, rotation (radians), stretch and shear.
REACH = np.array([70, 45, 0.2, 0.3, 0.06, 0.06])


@dataclass(frozen=True)
class Scene:
    """A video that is drawn as it is read: pictures under known poses, over a background."""

    images: Array
    masks: Array
    shown: Array
    """Which of the images each frame has."""
    poses: Array
    background: Array
    occluder: Array
    """As large as the frame. Only an upright band of it is shown."""
    covered: Array
    """The share of the object's box, from the left, that the band covers in each frame."""

    def frames(self) -> Iterator[Array]:
        from PIL import Image

        to_image = pose_of(np.array([0, 0, *self.images.shape[:0:-1]]))
        columns, size = np.arange(self.background.shape[1]) + 0.5, self.background.shape[::-1]
        for index, pose, share in zip(self.shown, self.poses, self.covered, strict=True):
            matrix = (to_image @ np.linalg.inv(pose))[:2].ravel().tolist()
            image, mask = (
                np.asarray(
                    Image.fromarray(picture[index].astype(np.float32)).transform(
                        size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR
                    )
                )
                for picture in (self.images, self.masks)
            )
            left, _, width, _ = box_of(pose)
            band = (share > 0) & (columns > left - width / 2) & (columns < left + share * width)
            frame = self.background + mask * (image - self.background)
            yield np.where(band, self.occluder, frame).astype(np.float32)


def wander(count: int, rng: Generator) -> Array:
    """Poses (count, 3, 3) that start upright in the middle. Each motion is a sine of its own."""
    speeds = rng.uniform(0.04, 0.08, 6) * rng.choice([-1, 1], 6)
    x, y, growth, angle, stretch, shear = (REACH * np.sin(np.outer(range(count), speeds))).T
    turned = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    skewed = SIDE * np.exp(growth) * np.array([[1 + stretch, shear], [shear, 1 - stretch]])
    poses = np.tile(np.eye(3), (count, 1, 1))
    poses[:, :2, :2] = np.einsum("ijn,jkn->nik", turned, skewed)
    poses[:, :2, 2] = np.transpose([x + WIDTH / 2, y + HEIGHT / 2])
    return poses


def photograph(name: str) -> Array:
    """One of scikit-image's, in grey and as large as a frame."""
    from PIL import Image, ImageOps
    from skimage import data

    grey = Image.fromarray(getattr(data, name)()).convert("L")
    return np.asarray(ImageOps.fit(grey, (WIDTH, HEIGHT)), np.float32) / 255


class Moving(Stored):
    """Videos of turning objects that move over a photograph, with known motion and an occluder.

    The objects are read as by "objects". Some views of each are there to be learned beforehand.
    """

    name = "moving"

    public: str | None = "coil-20"
    objects: Count = 8
    """The most objects to film, counted from the first. Each has one video."""
    frames: Annotated[int, Bounds(least=2)] = 90
    """The length of each video."""
    turn: NonNegative = 2.5
    """The degrees that the turntable moves in a frame. The nearest view is shown."""
    every: Count = 2
    """One in so many views is given to learn from."""
    occluded: Share = 0.3
    """The share of the object's box that is covered in the middle third of each video."""

    def load(self, rng: Generator) -> Samples:
        from scipy.ndimage import binary_closing, binary_fill_holes

        data = Objects(path=self.location(), size=(SIDE, SIDE)).load(rng)
        names = data.levels("object")[: self.objects].tolist()
        photographs, time = list(map(photograph, PHOTOGRAPHS)), np.arange(self.frames)
        covered = self.occluded * (3 * time // self.frames == 1)
        scenes, courses, views = [], [], []
        for name in names:
            own = data.take(data.contents == name)
            own = own.take(np.argsort(own.annotations["angle"]))
            angles, bright = own.annotations["angle"], own.values > BACKDROP
            masks = np.array([binary_fill_holes(b | binary_closing(b)) for b in bright])
            shown = abs((angles - self.turn * time[:, None] + 180) % 360 - 180).argmin(axis=1)
            poses = wander(self.frames, rng)
            behind, before = (photographs[i] for i in rng.permutation(len(photographs))[:2])
            scenes.append(Scene(own.values, masks, shown, poses, behind, before, covered))
            courses.append(Course(box_of(poses), poses, angles[shown]))
            images, outlines, known = (tuple(x[:: self.every]) for x in (own.values, masks, angles))
            views.append(Views(images, outlines, tuple(f"{name}/{a:g}" for a in known), known))
        return videos([f"object {name}" for name in names], names, scenes, courses, views)
