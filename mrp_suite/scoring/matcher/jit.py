"""Numba decorators, array types and constants of the compiled kernels.

Numba invalidates its cache only when the file of a cached function changes, not the files of its callees:
after editing this package, delete its `__pycache__`.

In the kernels, `value + 0` widens an int32 to int64, so that Numba compiles one signature for each function.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

from mrp_suite.utils.files import attach_path_to_errors

type IntArray = NDArray[np.int32]
type BoolArray = NDArray[np.bool_]

#: The value of a mapping at a node that has no counterpart.
UNMAPPED = -1
#: The fixed-point score of one tuple. Integer arithmetic makes the search identical on every machine.
SCORE_SCALE = 1 << 12

# Numba's annotations omit most of the options of `njit`.
_njit: Callable[..., Any] = numba.njit


def compile_entry_point[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    dispatcher = _njit(cache=True, nogil=True, no_cfunc_wrapper=True)(function)
    if dispatcher is not function:  # NUMBA_DISABLE_JIT returns the function itself
        # Compilation writes the cache, and Numba's error for a full disk names no path.
        dispatcher.compile = attach_path_to_errors(dispatcher.stats.cache_path)(dispatcher.compile)
    return cast(F, dispatcher)


def compile_kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only compiled code calls, and that allocates no memory.

    Reference counting is disabled, because it would take longer than the computation.
    """
    return cast(F, _njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)(function))
