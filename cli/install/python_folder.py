"""Prints the folder under a prefix where this Python looks for packages, if there is one."""

import site
import sys

prefix = sys.argv[1].rstrip("/")
for folder in [*site.getsitepackages(), site.getusersitepackages()]:
    if folder.startswith(f"{prefix}/lib/"):
        print(folder.removeprefix(f"{prefix}/"))
        break
