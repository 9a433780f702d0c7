from pathlib import Path
from typing import Literal

import numpy as np
from numpy.random import Generator

from stylecontent import Array, Count, Dataset, InputError, NonNegative, Samples, Share
from stylecontent_plugins.algorithms import colorimetry
from stylecontent_plugins.readers import cie
from stylecontent_plugins.readers.numerals import Decimal
from stylecontent_plugins.readers.spectra import HEADINGS, read_spectra
from stylecontent_plugins.readers.tables import read_table
from stylecontent_plugins.tasks.translation import NOISELESS

CANONICAL = "D65"


class Spectra(Dataset):
    """Cone responses to surfaces under lights, rendered from spectra: light x surface.

    An observation is a few samples of one patch, each with its own share of specular reflection,
    which it keeps under every light (Freeman & Tenenbaum 1997, Section 7.1). D65 is canonical.
    """

    name = "spectra"

    reflectances: Literal["linear", "measured"] = "linear"
    """The 99 measured reflectances of CIE 2017, or draws from a 3-D linear model of them."""
    illuminants: Literal["daylight", "standard"] = "daylight"
    """Draws from the 3-D CIE daylight model, or the standard illuminants: lamps and LEDs too."""
    path: Path | None = None
    """A table of your own reflectance spectra, in place of `reflectances`."""
    lights_path: Path | None = None
    """A table of your own lights' spectra, in place of `illuminants`."""
    decimal: Decimal | None = None
    """Those tables' decimal mark, if the numbers leave it in doubt."""
    encoding: str = "utf-8"
    """Those tables' text encoding."""
    surfaces: Count = 300
    """How many surfaces to draw from the linear model."""
    lights: Count = 100
    """How many daylights to draw."""
    samples: Count = 3
    """The samples in an observation."""
    specularity: Share = 0.1
    """A sample's specular share is uniform between 0 and this."""
    noise: NonNegative = 0.0
    """The standard deviation of sensor noise, as a share of the mean response. Truth has none."""

    def load(self, rng: Generator) -> Samples:
        lights, surfaces, cones = self._lights(rng), self._surfaces(rng), cie.cones()
        specular = rng.uniform(0, self.specularity, (len(surfaces), self.samples))
        emitted, reflected = (np.array(list(named.values())) for named in (lights, surfaces))
        clean = colorimetry.render(cones, emitted, reflected, specular).reshape(-1, self.samples, 3)
        plain = self.specularity == 0 or self.samples == 1
        note = (
            "Without samples that differ in specularity, a wrong light fits as well as the right "
            "one. Any correction then rests on what lights and surfaces are usually like."
        )
        return Samples(
            clean + self.noise * clean.mean() * rng.normal(size=clean.shape),
            {
                "light": np.repeat(list(lights), len(surfaces)),
                "surface": np.tile(list(surfaces), len(lights)),
            },
            {NOISELESS: clean} if self.noise else {},
            style="light",
            content="surface",
            kind="colour",
            meta={"canonical": CANONICAL, "to_rgb": _to_rgb(cones, lights[CANONICAL]).tolist()},
            notes=(note,) if plain else (),
        )

    def _lights(self, rng: Generator) -> dict[str, Array]:
        standard = cie.illuminants()
        if self.lights_path:
            return {CANONICAL: standard[CANONICAL]} | self._read(self.lights_path)
        if self.illuminants == "standard":
            return standard
        basis = cie.daylight_basis()
        # D65 is a daylight, but its table is rounded. The fit puts it back inside the model.
        canonical = np.linalg.lstsq(basis.T, standard[CANONICAL])[0] @ basis
        drawn = colorimetry.daylights(basis, self.lights, rng)
        return {CANONICAL: canonical} | _numbered("daylight", drawn)

    def _surfaces(self, rng: Generator) -> dict[str, Array]:
        if self.path:
            own = self._read(self.path)
            for name, spectrum in own.items():
                if spectrum.max() > 2:  # Fluorescent surfaces do pass 1.
                    raise InputError(
                        f'{self.path}: "{name}" reflects {spectrum.max():g}. Give reflectance '
                        "from 0 to 1, not in percent; or, for lights, set dataset.lights_path."
                    )
            return own
        measured = cie.reflectances()
        if self.reflectances == "measured":
            return _numbered("CES", measured)
        return _numbered("surface", colorimetry.linear_surfaces(measured, self.surfaces, rng))

    def _read(self, file: Path) -> dict[str, Array]:
        return read_spectra(
            read_table(file, HEADINGS, encoding=self.encoding, decimal=self.decimal)
        )


def _numbered(name: str, spectra: Array) -> dict[str, Array]:
    return {f"{name} {number}": spectrum for number, spectrum in enumerate(spectra, 1)}


def _to_rgb(cones: Array, light: Array) -> Array:
    """The matrix from cone responses to linear sRGB under which white, in `light`, is white."""
    matrix = np.linalg.lstsq(cones.T, cie.rgb_sensitivities().T)[0]
    white = cones @ light
    return np.asarray(matrix / (white / white.mean() @ matrix))
