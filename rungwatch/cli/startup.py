"""Starting a scan sooner."""

import importlib
import sys

_BLAS = "scipy.linalg.cython_blas"


def import_numba_without_scipy() -> None:
    """Save a fifth of the start-up.

    Numba imports most of SciPy to learn whether its np.convolve may use BLAS. No kernel here calls that.
    """
    if _BLAS not in sys.modules:
        sys.modules[_BLAS] = None  # type: ignore[assignment]
        try:
            importlib.import_module("numba.np.arraymath")
        finally:
            del sys.modules[_BLAS]
