"""menpofit's grey patch model on the arrays that landmarks.py hands it. Runs under Python 3.10."""

import sys
import time

import numpy as np
from menpo.image import Image
from menpo.shape import PointCloud
from menpofit.aam import LucasKanadeAAMFitter, PatchAAM


def cropped(pixels, points):
    """The surroundings of a shape, as menpofit's guide advises, and the way back to the image."""
    image = Image(pixels / 255)
    image.landmarks["shape"] = PointCloud(points[:, ::-1])
    return image.crop_to_landmarks_proportion(0.5, return_transform=True)


def main(source, target):
    data = dict(np.load(source))
    began = time.perf_counter()
    train = [cropped(data[f"train{i}"], points)[0] for i, points in enumerate(data["shapes"])]
    model = PatchAAM(
        train,
        diagonal=150,
        scales=(0.25, 0.5, 1),
        patch_shape=(17, 17),
        max_shape_components=20,
        max_appearance_components=100,
    )
    fitter = LucasKanadeAAMFitter(model, n_shape=[3, 8, 15], n_appearance=[20, 40, 60])
    trained = time.perf_counter()
    found = []
    for i, start in enumerate(data["starts"]):
        image, back = cropped(data[f"test{i}"], start)
        result = fitter.fit_from_shape(image, image.landmarks["shape"], max_iters=[20, 15, 10])
        found.append(back.apply(result.final_shape).points[:, ::-1])
    np.savez(target, found=found, seconds=[trained - began, time.perf_counter() - trained])


if __name__ == "__main__":
    main(*sys.argv[1:])
