"""Drawn objects whose landmarks are known exactly, in images of different sizes."""

import numpy as np
from PIL import Image, ImageDraw

POINTS = 12


def drawn(rng):
    """A bright, lopsided polygon on a dark ground, and its corners as (x, y)."""
    height, width = rng.integers(90, 110, 2)
    angles = 2 * np.pi * np.arange(POINTS) / POINTS
    lengths = 1 + 0.2 * np.cos(3 * angles) + 0.1 * np.sin(2 * angles)
    lengths += 0.08 * rng.normal(size=2) @ np.cos(np.outer([2, 4], angles))
    shape = rng.uniform(24, 28) * lengths * np.exp(1j * (angles + rng.normal(0, 0.04)))
    points = np.column_stack([shape.real + width / 2, shape.imag + height / 2])
    large = Image.new("L", (4 * width, 4 * height), 40)
    ImageDraw.Draw(large).polygon((4 * points + 1.5).ravel().tolist(), 200)
    middle = 4 * points.mean(axis=0) + 1.5
    ImageDraw.Draw(large).polygon((2 * points + 0.75 + middle / 2).ravel().tolist(), 110)
    return np.asarray(large.reduce(4)), points


def text(suffix, points, size):
    if suffix == ".pts":
        rows = "\n".join(f"{x + 1} {y + 1}" for x, y in points)
        return f"version: 1\nn_points:  {len(points)}\n{{\n{rows}\n}}\n"
    if suffix == ".csv":
        return "x,y\n" + "".join(f"{x},{y}\n" for x, y in points)
    count = len(points)
    rows = "".join(
        f"0 \t0 \t{x / size[1]} \t{y / size[0]} \t{i} \t{(i - 1) % count} \t{(i + 1) % count}\n"
        for i, (x, y) in enumerate(points)
    )
    return f"# number of model points\n{count}\n\n{rows}\n# host image\n1 2.png\n"


def write_folder(folder, suffix=".pts", people=8, conditions=3):
    """Files named as IMM's are. Returns their landmarks, in order."""
    rng, shapes = np.random.default_rng(0), []
    folder.mkdir(exist_ok=True)
    for person, condition in np.ndindex(people, conditions):
        image, points = drawn(rng)
        file = folder / f"{person + 1:02}-{condition + 1}m.png"
        Image.fromarray(image).save(file)
        file.with_suffix(suffix).write_text(text(suffix, points, image.shape))
        shapes.append(points)
    return np.array(shapes)
