"""Writes small recordings into a folder, with none of the libraries that tilesim reads them by."""

import json
import os
import struct
import sys
import tarfile
import wave
import zipfile
import zlib

import h5py
import numpy

os.chdir(sys.argv[1])
eight = numpy.arange(1, 9)
cube = numpy.arange(24).reshape(2, 3, 2, 2)
waves = (numpy.arange(6) - 1j * numpy.arange(1, 7)).reshape(2, 3)


def write(name, data):
    with open(name, "wb") as file:
        file.write(data)


def read(name):
    with open(name, "rb") as file:
        return file.read()


def raw():
    for name, code in dict(f32="f4", f64="f8", s32="i4", s16="i2", u16="u2", s8="i1").items():
        eight.astype("<" + code).tofile(f"{name}.bin")
        eight.astype(">" + code).tofile(f"{name}_be.bin")
    numpy.array([0, 255, 127, 128], "u1").tofile("radio.cu8")
    (numpy.arange(8) * 50 + 1).astype("<i2").tofile("quiet.cf32")
    (-eight).astype("<i2").tofile("negative.cf32")
    write("table.dat", b"1 2 3 4\n5 6 7 8\n")
    write("table.f32", b"1 2 3 4\n5 6 7 8\n")
    write("ascii.mat", b"   1.0000000e+00   2.0000000e+00\n")
    write("plain.pgm", b"P2\n# a comment\n3 2\n100\n0 1 2\n30 40 100\n")
    write("bytes.img", b"P5 3 2 255\n" + bytes([10, 32, 2, 30, 40, 255]))
    write("deep.pgm", b"P5 2 1 4095\n" + struct.pack(">HH", 1, 4095))


def arrays():
    numpy.save("pairs.npy", eight.astype("i2").reshape(4, 2))
    numpy.save("cube.npy", cube)
    numpy.save("fortran.npy", numpy.asfortranarray(cube))
    write("cube.csv", read("cube.npy"))
    numpy.save("parts.npy", numpy.array([(2, 1), (4, 3)], [("im", ">i2"), ("re", "<i2")]))
    numpy.save("dated.npy", numpy.zeros(2, [("when", "datetime64[ns]"), ("x", "f4")]))
    awkward = [("shape", "i4"), (("title", "descr': '<f8'"), "f4"), ("z", [("a", "u1")], (2,))]
    numpy.save("awkward.npy", numpy.array([(1, 2, [(3,), (4,)])], awkward))
    numpy.savez("one.npz", eight)
    numpy.savez_compressed("two.npz", cube=numpy.asfortranarray(cube), waves=waves)
    numpy.savez("long.npz", numpy.arange(100000))
    numpy.savez_compressed("long-compressed.npz", numpy.arange(100000))
    write("damaged.npz", read("one.npz").replace(struct.pack("<q", 7), struct.pack("<q", 9)))
    # Its header and its directory promise 16 GiB, and it holds none of that.
    with zipfile.ZipFile("huge.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("x.npy", "w", force_zip64=True) as member:
            header = {"descr": "|u1", "fortran_order": False, "shape": (2**34,)}
            numpy.lib.format.write_array_header_1_0(member, header)
        archive.filelist[0].file_size += 2**34


def element(kind, data):
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def variable(name, class_code, shape, contents):
    flags = element(6, struct.pack("<II", class_code, 0))
    sizes = element(5, struct.pack(f"<{len(shape)}i", *shape))
    return element(14, flags + sizes + element(1, name.encode()) + contents)


def matrix(name, array, shape=None):
    class_code, kind, code = (10, 3, "<i2") if array.dtype.kind == "i" else (6, 9, "<f8")
    parts = [array.real, array.imag] if array.dtype.kind == "c" else [array]
    contents = b"".join(element(kind, part.astype(code).tobytes("F")) for part in parts)
    return variable(name, class_code | 0x800 * (len(parts) - 1), shape or array.shape, contents)


def compressed(data):
    packed = zlib.compress(data)
    return struct.pack("<II", 15, len(packed)) + packed


def matlab():
    header = b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM"
    field = struct.pack("<HHi", 5, 4, 8) + element(1, b"echo".ljust(8, b"\0"))
    variables = [matrix("cube", cube), matrix("waves", waves), matrix("row", eight.reshape(1, 8)),
                 variable("radar", 2, (1, 1), field + matrix("", waves))]
    write("v4.mat", struct.pack("<5i", 30, 1, 8, 0, 2) + b"x\0" + eight.astype("<i2").tobytes())
    write("octave.mat", b"Octave-1-L" + bytes(200))
    write("cut-v4.mat", read("v4.mat")[:-2])
    write("v5.mat", header + b"".join(variables))
    write("v7.mat", header + b"".join(map(compressed, variables)))
    write("cut.mat", (header + variables[0])[:-16])
    write("damaged.mat", header + compressed(variables[0])[:-1] + b"?")
    write("huge.mat", header + compressed(matrix("x", eight, (2**16, 2**16))))
    with h5py.File("v73.mat", "w", userblock_size=512) as file:
        pairs = numpy.rec.fromarrays([waves.T.real, waves.T.imag], names="real,imag")
        arrays = (("cube", cube.T.astype("i2"), "int16"), ("waves", pairs, "double"))
        for name, array, kind in arrays:
            file.create_dataset(name, data=array).attrs["MATLAB_class"] = numpy.bytes_(kind)
    write("v73.mat", b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + read("v73.mat")[128:])


def sound():
    for name, channels, width in (("mono", 1, 2), ("stereo", 2, 2), ("deep", 1, 3)):
        with wave.open(f"{name}.wav", "wb") as file:
            file.setparams((channels, width, 48000, 0, "NONE", ""))
            samples = (int(-n).to_bytes(width, "little", signed=True) for n in eight)
            file.writeframes(b"".join(samples))
    write("cut.wav", read("mono.wav")[:-12])


def sigmf():
    for name, keys, captures in (
        ("iq", {"core:datatype": "ci16_be"}, {}),
        ("two", {"core:datatype": "ci16_be", "core:num_channels": 2}, {}),
        ("foreign",
         {"core:datatype": "ri16_le", "core:dataset": "s16.bin", "core:trailing_bytes": 2},
         {"core:header_bytes": 4}),
        ("untyped", {}, {}),
    ):
        write(f"{name}.sigmf-meta", json.dumps({"global": keys, "captures": [captures]}).encode())
        eight.astype(">i2").tofile(f"{name}.sigmf-data")
    with tarfile.open("iq.sigmf", "w") as archive:
        for name in ("iq.sigmf-data", "iq.sigmf-meta"):
            archive.add(name, f"iq/{name}")


for writer in (raw, arrays, matlab, sound, sigmf):
    writer()
