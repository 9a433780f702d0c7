"""Generated inputs of any size, as files. No method was tuned on anything like them."""

import csv
from functools import partial

import numpy as np
import soundfile
from PIL import Image
from scipy.ndimage import gaussian_filter

from stylecontent.grid import quoted
from stylecontent_plugins.datasets.synthetic import Synthetic
from stylecontent_plugins.readers.typefaces import matplotlib_fonts


def rng():
    return np.random.default_rng(1)


def generated(folder, **sizes):
    return ["dataset=synthetic", *(f"dataset.{name}={size}" for name, size in sizes.items())]


def table(folder, **sizes):
    Synthetic(**sizes).load(rng()).to_frame().to_csv(folder / "t.csv", index=False)
    return ["dataset=table", quoted("dataset.path", folder / "t.csv")]


def arrays(folder, **sizes):
    samples = Synthetic(**sizes).load(rng())
    np.savez(folder / "a.npz", values=samples.values, **samples.factors)
    return ["dataset=arrays", quoted("dataset.path", folder / "a.npz")]


def pictures(pattern, *words):
    """Closed strokes with 12 landmarks. A content bends them; a style turns and thickens them."""

    def write(folder, styles, contents, features):
        side, around = round(features**0.5), np.linspace(0, 2 * np.pi, 12, endpoint=False)
        y, x = (np.indices((side, side)) - side / 2) / side
        for content, (a, b) in enumerate(rng().uniform(-0.04, 0.04, (contents, 2))):
            for style in range(styles):
                turn = 2 * np.pi * style / styles

                def radius(angle, a=a, b=b, turn=turn):
                    return (
                        0.27
                        + a * np.cos(2 * angle)
                        + b * np.sin(3 * angle)
                        + 0.02 * np.cos(angle + turn)
                    )

                depth = (
                    0.05 + 0.01 * np.sin(turn) - np.abs(np.hypot(x, y) - radius(np.arctan2(y, x)))
                )
                file = folder / pattern.format(style=style, content=content)
                file.parent.mkdir(exist_ok=True)
                Image.fromarray(np.uint8(255 * np.clip(depth * side + 0.5, 0, 1))).save(file)
                if "dataset=landmarks" in words:
                    points = side * (
                        0.5 + radius(around) * np.array([np.cos(around), np.sin(around)])
                    )
                    np.savetxt(
                        file.with_suffix(".pts"),
                        points.T,
                        header="version: 1\nn_points: 12\n{",
                        footer="}",
                        comments="",
                    )
        step = [f"dataset.step={360 / styles}"] * ("dataset=objects" in words)
        return [*words, *step, quoted("dataset.path", folder)]

    return write


def sounds(folder, styles, contents, features, repeats, dataset="audio"):
    for style, content, take in np.ndindex(styles, contents, repeats):
        tone = np.sin(
            np.arange(features) * (0.1 + 2.5 * content / contents) * (1 + style / styles / 20)
        )
        soundfile.write(folder / f"{content}_s{style}_{take}.wav", tone / 2, 8000)
    pattern = [quoted("dataset.pattern", "{content}_{style}_{take}.wav")] * (dataset == "audio")
    return [f"dataset={dataset}", quoted("dataset.path", folder), *pattern]


def fonts(folder, styles, contents, features):
    files = sorted(matplotlib_fonts().glob("DejaVu*[!y].ttf"))
    for index in range(styles):
        (folder / f"{index}.ttf").symlink_to(files[index % len(files)])
    characters = "".join(map(chr, [*range(0x41, 0x5B), *range(0xC0, 0x17F)]))[:contents]
    size = f"dataset.size={round(features**0.5)}"
    return [
        "dataset=fonts",
        quoted("dataset.path", folder),
        quoted("dataset.characters", characters),
        size,
    ]


def spectra(folder, styles, contents):
    return ["dataset=spectra", f"dataset.lights={styles}", f"dataset.surfaces={contents}"]


def video(folder, frames, features):
    """A textured square that circles over a textured ground, in OTB's layout."""
    side = round(features**0.5)
    ground, target = (
        gaussian_filter(noise, side / 80) for noise in rng().normal(size=(2, side, side))
    )
    (folder / "img").mkdir()
    with (folder / "groundtruth_rect.txt").open("w") as boxes:
        for frame in range(frames):
            x, y = (round(side * (0.37 + 0.2 * wave(frame / 12))) for wave in (np.cos, np.sin))
            image, box = ground.copy(), side // 4
            image[y : y + box, x : x + box] = 2 * target[:box, :box]
            grey = np.uint8(np.clip(128 + 30 * image / ground.std(), 0, 255))
            Image.fromarray(grey).save(folder / "img" / f"{frame:05}.jpg")
            csv.writer(boxes).writerow([x + 1, y + 1, box, box])
    return ["dataset=videos", quoted("dataset.path", folder)]


def moving(folder, frames, features):
    words = pictures("obj{content}__{style}.png", "dataset=moving")(folder, 72, 2, features)
    return [*words, "dataset.objects=2", f"dataset.frames={frames}"]


VECTORS = {"styles": 8, "contents": 12, "features": 60, "repeats": 2}
IMAGES = {"styles": 12, "contents": 8, "features": 1024}
SOUNDS = {"styles": 4, "contents": 6, "features": 4000, "repeats": 2}

# Each input's writer, and its usual size in every dimension that can grow.
INPUTS = {
    "synthetic": (generated, VECTORS),
    "images": (pictures("{style}/{content}.png", "dataset=images"), IMAGES),
    "objects": (pictures("obj{content}__{style}.png", "dataset=objects"), IMAGES | {"styles": 36}),
    "landmarks": (
        pictures("{style}-{content}.png", "dataset=landmarks"),
        IMAGES | {"contents": 3, "features": 9216},
    ),
    "cropped": (
        pictures("{style}-{content}.png", "dataset=landmarks", "dataset.crop=48"),
        IMAGES | {"contents": 3, "features": 9216},
    ),
    "audio": (sounds, SOUNDS),
    "videos": (video, {"frames": 60, "features": 160**2}),
    "moving": (moving, {"frames": 30, "features": 1024}),
    "table": (table, VECTORS),
    "arrays": (arrays, VECTORS),
    "faces": (pictures("s{content}/{style}.png", "dataset=faces"), IMAGES),
    "speech": (partial(sounds, dataset="speech"), SOUNDS),
    "fonts": (fonts, {"styles": 4, "contents": 20, "features": 38**2}),
    "spectra": (spectra, {"styles": 30, "contents": 100}),
}
