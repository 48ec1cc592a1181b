# Shapes, and the axis to transform along.
PROBLEMS = [
    ([1024], 0),
    ([1000], 0),
    ([32768], 0),
    ([5003], 0),
    ([48, 1536], 1),
    ([32, 509], 1),
    ([3000, 16], 1),
    ([256, 256], 1),
    ([8, 64, 129], 1),
    ([8, 64, 129], 0),
    ([1000, 48], 0),
]


def experiment(random, has_dma):
    shape, axis = random.choice(PROBLEMS)
    if not has_dma:
        shape, axis = random.choice([([1024], 0), ([32, 256], 1), ([24, 250], 1), ([4, 32, 33], 1)])
    problem = {
        "axis": axis,
        "real": random.random() < 0.3,
        "shift": random.random() < 0.5,
        "type": random.choice(["float32", "float32", "int16"]),
    }
    inputs = {"x": {"signal": "cells", "shape": shape, "at": [[0] * len(shape)]}}
    if random.random() < 0.4:
        inputs["window"] = {"signal": "window", "samples": shape[axis]}
    return {"problem": problem, "inputs": inputs}
