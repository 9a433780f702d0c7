"""Our trackers beside OpenCV's, on frames that are already decoded, and on one thread each."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from stylecontent_plugins.algorithms.boxes import overlap, success
from stylecontent_plugins.datasets.videos import Videos
from stylecontent_plugins.models.adaptive import Adaptive
from stylecontent_plugins.models.eigentracker import Eigentracker
from stylecontent_plugins.tasks.tracking import Tracking
from stylecontent_plugins.tasks.tracks import Start
from timing import header, race, row

RNG = np.random.default_rng(0)


@dataclass
class Decoded:
    held: list

    def frames(self):
        return iter(self.held)


def ours(model, episode, frames):
    fitted = model.fit(episode.train, RNG)
    return Tracking().ask(fitted, None, Start(Decoded(frames), episode.query.box)).boxes


def opencv(create, episode, frames):
    """A frame in which it fails keeps the last box, as ours do."""
    tracker, boxes = create(), [episode.query.box]
    tracker.init(frames[0], tuple(round(n) for n in boxes[0]))
    for frame in frames[1:]:
        found, box = tracker.update(frame)
        boxes.append(box if found else boxes[-1])
    return np.array(boxes, float)


def main():
    cv2.setNumThreads(1)
    header("video", "tracker", "AUC", "frames a second", "times CSRT")
    for episode in Tracking().episodes(Videos().load(RNG), RNG):
        video, truth = episode.query.video, episode.truth.boxes
        grey, labelled = list(video.frames()), ~np.isnan(truth[:, 0])
        colour = [np.asarray(Image.open(f).convert("RGB"))[..., ::-1].copy() for f in video.files]
        for model in Adaptive(), Eigentracker():  # Loads the compiled code.
            ours(model, episode, grey[:10])
        contenders = {
            "adaptive": partial(ours, Adaptive(), episode, grey),
            "eigentracker": partial(ours, Eigentracker(), episode, grey),
            "CSRT": partial(opencv, cv2.TrackerCSRT_create, episode, colour),
            "MedianFlow": partial(opencv, cv2.legacy.TrackerMedianFlow_create, episode, colour),
        }
        results, times = race(contenders, seconds=1.5, rounds=1)
        for name, boxes in results.items():
            auc = success(overlap(boxes[labelled], truth[labelled])).mean()
            row(
                episode.unit, name, auc, round(len(grey) / times[name]), times["CSRT"] / times[name]
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
