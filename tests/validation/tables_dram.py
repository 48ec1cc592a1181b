"""DRAMsim3's times for the access patterns of DMA engines, against the `requests` kernel."""

import csv
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cases import Case, Simulator, Table, each

BURST_BYTES = 64
PACKET_BYTES = 1024

Row = dict[str, str]


def chunk_starts(row: Row) -> Iterator[int]:
    chunk, span = int(row["chunk_bytes"]), int(row["random_span_bytes"])
    state = 1
    for sweep in range(int(row["passes"])):
        for number in range(int(row["chunks"])):
            for stream in range(int(row["streams"])):
                if span:
                    state = (1664525 * state + 1013904223) % 2**32
                    yield chunk * (state * (span // chunk) // 2**32)
                else:
                    base = stream * int(row["stream_offset_bytes"]) + sweep * chunk
                    yield base + number * int(row["stride_bytes"])


def program(row: Row, size: int) -> str:
    """The row's requests, each of that size. A copy writes each chunk after it has read it."""
    chunk = int(row["chunk_bytes"])
    lines = ["address,op,bytes"]
    for number, start in enumerate(chunk_starts(row)):
        steps = [(start, "write" if row["op"] == "write" else "read")]
        if row["op"] == "copy":
            steps.append((int(row["copy_to_bytes"]) + number * chunk, "write"))
        lines += [f"{at + part},{op},{size}" for at, op in steps for part in range(0, chunk, size)]
    return "\n".join(lines)


def replay(simulator: Simulator, row: Row, size: int) -> Case:
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write(program(row, size))
        file.flush()
        settings: dict[str, object] = {
            "machine.ddr.device": row["device"],
            "problem.outstanding": int(row["outstanding"]) * BURST_BYTES // size,
            "inputs.program": file.name,
        }
        seconds = simulator.report("validation/dram", settings)["seconds"]
    point = f"{row['pattern']} {row['op']} of {row['chunk_bytes']} B, {row['id']}"
    return Case(row["device"], point, seconds * 1e9, float(row["ns"]))


def packet_bytes(row: Row) -> int:
    return min(int(row["chunk_bytes"]), PACKET_BYTES)


def fits_packets(row: Row) -> bool:
    """Whether its chunks are longer than a burst, and several of them can be under way."""
    window = int(row["outstanding"]) * BURST_BYTES
    return packet_bytes(row) > BURST_BYTES and (not window or window >= 4 * packet_bytes(row))


def measure(simulator: Simulator, data: str, held_only: bool) -> list[Table]:
    if not data:
        print("DRAMsim3's patterns: skipped (set TILESIM_REFERENCE_DATA)")
        return []
    with open(Path(data) / "dram" / "measured.csv", newline="") as file:
        rows = list(csv.DictReader(file))[:: 2 if held_only else 1]
    bursts = each(lambda row: replay(simulator, row, BURST_BYTES), rows)
    # A DMA engine asks for a packet at a time, which the controller serves in runs of bursts.
    long_rows = [row for row in rows if fits_packets(row)]
    packets = each(lambda row: replay(simulator, row, packet_bytes(row)), long_rows)
    return [
        Table("dram", "DRAMsim3's patterns", bursts, (1.5, 14)),
        Table("dram_packets", "DRAMsim3's patterns, in packets", packets, (3, 14)),
    ]
