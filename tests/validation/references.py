"""Measured figures that the models are held to."""

from typing import NamedTuple


class Curve(NamedTuple):
    topology: str
    edge: int
    pattern: str
    packet_flits: int
    saturation_load: float
    latency_by_load: dict[float, float]


# Measured with BookSim2 (commit 28f43299) on the network of configs/validation/booksim2.yaml, with
# one seed a point. Saturation is the highest load tried at up to 3 times the lowest latency.
BOOKSIM = [
    Curve("mesh", 8, "uniform", 4, 0.4, {
        0.004: 29.7, 0.075: 31.1, 0.15: 32.4, 0.225: 35.5, 0.3: 40.9, 0.35: 48.2, 0.4: 88.7}),
    Curve("mesh", 8, "transpose", 4, 0.1429, {
        0.004: 30.3, 0.0214: 30.6, 0.0429: 30.1, 0.0643: 31.1, 0.0857: 32.3, 0.1: 33.3,
        0.1143: 34.5, 0.1286: 36.2, 0.1429: 54.2}),
    Curve("mesh", 8, "bitcomp", 4, 0.2313, {
        0.004: 40.9, 0.0375: 41.5, 0.075: 42.8, 0.1125: 44.2, 0.15: 47.1, 0.175: 50.8, 0.2: 57.5,
        0.225: 80.6, 0.2313: 102.9}),
    Curve("torus", 8, "uniform", 4, 0.525, {
        0.004: 25.0, 0.15: 26.8, 0.3: 29.8, 0.45: 36.2, 0.525: 44.5}),
    Curve("torus", 8, "transpose", 4, 0.25, {
        0.004: 25.2, 0.0429: 25.2, 0.0857: 26.1, 0.1286: 26.9, 0.1714: 28.9, 0.2: 31.2,
        0.2286: 37.5, 0.2429: 44.2, 0.25: 57.2}),
    Curve("torus", 8, "bitcomp", 4, 0.4125, {
        0.004: 25.0, 0.075: 25.5, 0.15: 26.2, 0.225: 27.6, 0.3: 30.3, 0.35: 34.2, 0.4: 50.5,
        0.4125: 69.1}),
    Curve("mesh", 4, "uniform", 1, 0.725, {
        0.004: 16.1, 0.15: 16.1, 0.3: 16.5, 0.45: 17.1, 0.6: 18.8, 0.7: 24.1, 0.725: 28.7}),
    Curve("mesh", 4, "transpose", 1, 0.325, {
        0.004: 16.1, 0.05: 16.0, 0.1: 16.0, 0.15: 16.1, 0.2: 16.2, 0.2333: 16.3, 0.2667: 16.6,
        0.3: 17.4, 0.3167: 18.9, 0.325: 22.3}),
    Curve("mesh", 4, "bitcomp", 1, 0.4625, {
        0.004: 22.1, 0.075: 22.0, 0.15: 22.2, 0.225: 22.4, 0.3: 22.9, 0.35: 23.5, 0.4: 25.3,
        0.45: 39.3, 0.4625: 65.9}),
    Curve("mesh", 4, "uniform", 20, 0.525, {
        0.004: 35.3, 0.15: 41.6, 0.3: 53.5, 0.45: 77.3, 0.525: 105.3}),
    Curve("mesh", 4, "transpose", 20, 0.3167, {
        0.004: 35.4, 0.05: 36.2, 0.1: 38.5, 0.15: 41.2, 0.2: 46.1, 0.2333: 52.2, 0.2667: 59.0,
        0.3: 72.3, 0.3167: 79.2}),
    Curve("mesh", 4, "bitcomp", 20, 0.3875, {
        0.004: 41.2, 0.075: 45.0, 0.15: 50.7, 0.225: 59.6, 0.3: 73.9, 0.35: 87.3, 0.375: 103.8,
        0.3875: 113.2}),
]

# Measured on Wormhole by Tenstorrent: noc_latencies.yaml in tenstorrent/tt-metal. Cycles for one PE
# to issue a number of transfers and wait for them, by (op, the two share a column, number).
WORMHOLE_BYTES = [64 << doublings for doublings in range(11)]
WORMHOLE_CYCLES = {
    ("read", False, 1): [293, 301, 301, 309, 333, 366, 437, 581, 880, 1453, 2589],
    ("read", True, 1): [205, 213, 213, 221, 245, 286, 357, 493, 792, 1381, 2525],
    ("read", False, 16): [587, 587, 587, 603, 899, 1460, 2611, 4883, 9436, 18732, 36836],
    ("read", True, 16): [491, 499, 499, 515, 811, 1372, 2523, 4803, 9372, 18676, 36804],
    ("read", False, 256): [
        6674, 6674, 6674, 6690, 9770, 18803, 36994, 73634, 146414, 295390, 584620],
    ("read", True, 256): [
        6579, 6586, 6586, 6594, 9698, 18723, 36922, 73554, 146322, 295318, 584548],
    ("write", False, 1): [293, 301, 309, 318, 334, 375, 464, 613, 905, 1453, 2501],
    ("write", True, 1): [210, 215, 215, 222, 248, 279, 351, 525, 805, 1339, 2431],
    ("write", False, 16): [625, 625, 633, 648, 913, 1450, 2522, 4600, 8799, 17238, 34055],
    ("write", True, 16): [538, 538, 544, 555, 825, 1376, 2408, 4521, 8718, 17166, 33925],
    ("write", False, 256): [
        5907, 5906, 5913, 5922, 8984, 17362, 34074, 67768, 135041, 269713, 538752],
    ("write", True, 256): [
        5818, 5818, 5824, 5833, 8899, 17325, 34018, 67706, 134913, 269953, 538160],
}

# From the cycle-accurate simulator of RAW's authors (Taylor et al., ISCA 2004), whose mappings are
# not given: (case, unit, their figure, our experiment as changes to configs/matmul-raw.yaml).
RAW: list[tuple[str, str, float, dict[str, object]]] = [
    ("matmul, 256 x 256", "MFLOP/s", 6310, {"problem": {"n": 256}, "mapping": {"r": 4}}),
    ("qr, 256 x 256, real", "MFLOP/s", 5170, {
        "kernel": "qr", "problem": {"n": 256, "complex": False}, "mapping": {"r": 4}}),
    ("conv, 256 x 16, on 256 channels", "MFLOP/s", 4610, {
        "kernel": "conv", "problem": {"n": 256, "taps": 16, "channels": 256},
        "mapping": {"r": 16, "lines": 1}}),
    ("copy through 14 ports", "GB/s", 47.6, {
        "kernel": "transpose", "problem": {"m": 1 << 20, "n": 1},
        "mapping": {"r": 7, "placement": {
            f"{('reader', 'writer')[port % 2]}_{port // 2}": [16 + port, 0] for port in range(14)}},
        "machine.ddr": {"channels": 16, "bytes_per_cycle": 8}}),
]
