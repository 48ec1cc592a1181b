"""read_gif.py GIF PNG prints what another decoder finds in an animation.

That is its size, its count of loops, each picture's milliseconds, and whether its last picture is
close to the PNG, outside the panel of keys.
"""

import sys

from PIL import Image, ImageChops, ImageSequence, ImageStat

with Image.open(sys.argv[1]) as gif, Image.open(sys.argv[2]) as png:
    print(f"{gif.width}x{gif.height}", "loop", gif.info["loop"], end=" ")
    print([picture.info["duration"] for picture in ImageSequence.Iterator(gif)], end=" ")
    difference = ImageChops.difference(gif.convert("RGB"), png.convert("RGB"))
    left = difference.crop((0, 0, gif.width * 3 // 4, gif.height))
    print("close" if max(ImageStat.Stat(left).mean) < 1 else "far")
