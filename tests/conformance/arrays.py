"""A host program in PyOpenCL, checked against NumPy. With an argument, it also scans."""

import sys

import numpy as np
import pyopencl
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl import array
from pyopencl.scan import ExclusiveScanKernel

COUNT = 10_000

queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
random = np.random.default_rng(1)
a, b = random.random((2, COUNT), dtype=np.float32)
x, y = array.to_device(queue, a), array.to_device(queue, b)

assert_allclose((2 * x + y * x - y / 3).get(), 2 * a + b * a - b / 3, atol=1e-6)
assert_allclose(array.sum(x).get(), a.sum(dtype=np.float64), rtol=1e-5)
assert_allclose(array.dot(x, y).get(), a.astype(np.float64) @ b, rtol=1e-5)
assert array.max(x).get() == a.max()

if sys.argv[1:]:
    counts = random.integers(0, 100, COUNT, dtype=np.int32)
    sums = array.to_device(queue, counts)
    assert_array_equal(array.cumsum(sums).get(), counts.cumsum())
    ExclusiveScanKernel(queue.context, np.int32, "a + b", neutral="0")(sums)
    assert_array_equal(sums.get(), counts.cumsum() - counts)
print("The arrays are right")
