"""Has NumPy and Pillow write one small matrix in every form that they know, into a folder."""

import itertools
import sys

import numpy
from PIL import Image

folder = sys.argv[1]
values = numpy.array([[0, 1, 2], [30, 40, 100]])

for code, order, layout, version in itertools.product("bBhHiIlLefdgFDG", "<>", "CF", (1, 2, 3)):
    with open(f"{folder}/{ord(code)}{order}{layout}{version}.npy", "wb") as file:
        array = numpy.array(values, dtype=order + code, order=layout)
        numpy.lib.format.write_array(file, array, (version, 0))

grey = Image.fromarray(values.astype(numpy.uint8))
for mode in ("L", "LA", "P", "RGB", "RGBA"):
    grey.convert(mode).save(f"{folder}/{mode}.png")
grey.convert("RGB").quantize(6).save(f"{folder}/four-bit.png", bits=4, transparency=0)
Image.fromarray((values * 257).astype(numpy.uint16)).save(f"{folder}/deep.png")
