"""The standard spectra that come with colour-science, sampled at `WAVELENGTHS`.

Importing it sets NumPy to print twelve digits everywhere, even in pandas' CSV files. So each
function here puts the print options back.
"""

import numpy as np

from stylecontent import Array
from stylecontent_plugins.algorithms.colorimetry import WAVELENGTHS, resample


@np.printoptions()
def cones() -> Array:
    """Stockman & Sharpe's 2 degree L, M and S fundamentals."""
    from colour import MSDS_CMFS

    curves = MSDS_CMFS["Stockman & Sharpe 2 Degree Cone Fundamentals"]
    return resample(curves.wavelengths, curves.values.T)


@np.printoptions()
def daylight_basis() -> Array:
    from colour.colorimetry import SDS_BASIS_FUNCTIONS_CIE_ILLUMINANT_D_SERIES as BASIS

    return np.array([resample(BASIS[s].wavelengths, BASIS[s].values) for s in ("S0", "S1", "S2")])


@np.printoptions()
def illuminants() -> dict[str, Array]:
    """The standard illuminants that cover all the wavelengths, by name."""
    from colour import SDS_ILLUMINANTS

    return {
        name: resample(light.wavelengths, light.values)
        for name, light in SDS_ILLUMINANTS.items()
        if light.wavelengths[-1] >= WAVELENGTHS[-1]
    }


@np.printoptions()
def reflectances() -> Array:
    """The 99 test colour samples of CIE 224:2017."""
    from colour import SpectralShape
    from colour.quality.cfi2017 import load_TCS_CIE2017

    samples = load_TCS_CIE2017(SpectralShape(380, 780, 5))
    return resample(samples.wavelengths, samples.values.T)


@np.printoptions()
def rgb_sensitivities() -> Array:
    """The curves of linear sRGB, for pictures."""
    from colour import MSDS_CMFS, RGB_COLOURSPACES

    observer = MSDS_CMFS["CIE 1931 2 Degree Standard Observer"]
    xyz = resample(observer.wavelengths, observer.values.T)
    return np.asarray(RGB_COLOURSPACES["sRGB"].matrix_XYZ_to_RGB @ xyz)
