"""Has NumPy write one small matrix of records in each layout, into a folder."""

import itertools
import sys

import numpy

folder = sys.argv[1]

for align, order, layout in itertools.product((False, True), "<>", "CF"):
    inner = numpy.dtype([("mass", order + "f8")], align=align)
    fields = [("flag", "u1"), ("ids", order + "i8", (2,)), ("inner", inner), ("x", order + "f2")]
    array = numpy.zeros((2, 3), numpy.dtype(fields, align=align), order=layout)
    index = numpy.arange(6).reshape(2, 3)
    array["flag"] = index
    array["ids"] = numpy.stack([2**62 + index, -index], axis=-1)
    array["inner"]["mass"] = index / 10
    array["x"] = index + 0.5
    numpy.save(f"{folder}/records-{align}{order}{layout}.npy", array)
