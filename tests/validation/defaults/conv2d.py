# batch, channels, height, width, filters, rows
IMAGES = [(1, 1, 240, 320, 1, 3), (1, 1, 120, 160, 1, 7), (500, 1, 12, 12, 1, 3)]
LAYERS = [(1, 3, 56, 56, 16, 7), (1, 32, 14, 14, 32, 3), (1, 64, 7, 7, 128, 1), (60, 4, 8, 8, 8, 3)]
ON_A_MESH = [(1, 1, 48, 64, 1, 3), (40, 1, 8, 8, 1, 3), (1, 4, 14, 14, 4, 3)]


def experiment(random, has_dma):
    sizes = random.choice(IMAGES + LAYERS if has_dma else ON_A_MESH)
    problem = dict(zip(["batch", "channels", "height", "width", "filters", "rows"], sizes))
    problem["padding"] = problem["rows"] // 2
    problem["stride"] = random.choice([1, 1, 2])
    problem["type"] = random.choice(["float32", "uint8"])
    return {"problem": problem}
