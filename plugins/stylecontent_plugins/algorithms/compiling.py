"""How the inner loops are compiled.

A compiled function calls only those of its own module: numba's cache on disk would not notice a
change in another. Nor does it notice one here: after editing this file, delete the `.nbi` files.
"""

from functools import partial

from numba import njit

_compile = partial(njit, cache=True, nogil=True, error_model="numpy")

compiled = _compile(fastmath=True)
"""Free to reorder sums, and to assume that every number is finite."""
inlined = _compile(fastmath=True, inline="always")
"""For short calls, where counting references to their arrays would cost as much as the work."""
compiled_in_order = _compile(fastmath={"contract", "nsz"})
"""For loops that must cope with infinities and NaN."""
