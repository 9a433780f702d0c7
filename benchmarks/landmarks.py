"""Our landmark models beside menpofit's grey patch model, from the same starts on IMM.

menpofit needs an old environment of its own, whose interpreter is the argument:

    uv venv --python 3.10 menpo
    uv pip install --python menpo/bin/python menpofit==0.7.1 'setuptools<80' numpy==1.23.5 \
        scipy==1.13.1 'opencv-python-headless==4.8.*'
    python benchmarks/landmarks.py menpo/bin/python

Each is given one decoded image at a time.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from stylecontent_plugins.datasets.landmarks import Landmarks
from stylecontent_plugins.models.active_appearance import ActiveAppearance
from stylecontent_plugins.models.active_shape import ActiveShape
from stylecontent_plugins.models.descent import Descent
from stylecontent_plugins.tasks.alignment import FAILURE, Alignment, Marked, point_errors
from timing import command, header, race, row

PEER = Path(__file__).resolve().parent / "peers" / "menpo_patches.py"


def menpofit(python, train, images, starts):
    """The landmarks that it finds, and its seconds to train and to search."""
    arrays = {f"train{i}": image for i, image in enumerate(train.values)}
    arrays |= {f"test{i}": image for i, image in enumerate(images)}
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "asked.npz"), Path(folder, "answered.npz")
        np.savez(source, shapes=train.annotations["landmarks"], starts=starts, **arrays)
        command(python.absolute(), PEER, source, target, cwd=folder)
        with np.load(target) as answer:
            return answer["found"], *answer["seconds"]


def ours(model, train, images, starts):
    began = time.perf_counter()
    fitted = model.fit(train, np.random.default_rng(0))
    training = time.perf_counter() - began

    def search():
        return np.concatenate([fitted.align(images[[i]], starts[[i]]) for i in range(len(starts))])

    found, seconds = race({"search": search}, seconds=0.1, rounds=2)
    return found["search"], training, seconds["search"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", type=Path, help="an interpreter that has menpofit")
    python, rng = parser.parse_args().python, np.random.default_rng(0)
    data = Landmarks(public="imm-faces", eyes="standard").load(rng)
    episodes = list(Alignment(starts=1).episodes(data, rng))
    parts = [
        (e.query.values, e.query.annotations["start"], e.truth.points, e.truth.scales)
        for e in episodes
    ]
    images, starts, *truth = map(np.concatenate, zip(*parts, strict=True))
    problem = episodes[0].train, images, starts
    results = {"menpofit, grey patches": menpofit(python, *problem)}
    peer = results["menpofit, grey patches"][2]
    results |= {m.name: ours(m, *problem) for m in (Descent(), ActiveAppearance(), ActiveShape())}
    header("model", "mean", "median", f"over {FAILURE}", "training, s", "an image, ms", "speed-up")
    for name, (found, training, seconds) in results.items():
        errors = point_errors(found, Marked(*truth))
        failures = f"{np.sum(errors > FAILURE)} of {len(errors)}"
        times = training, 1000 * seconds / len(errors), peer / seconds
        row(name, errors.mean(), np.median(errors), failures, *times)


if __name__ == "__main__":
    main()
