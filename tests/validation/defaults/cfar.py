"""One long row or many short ones, and one large matrix or many small ones, by every method."""


def experiment(random, has_dma):
    method = random.choice(["ca", "ca", "go", "os"])
    cells = random.choice([1 << 13, 1 << 15, 1 << 17] if has_dma else [1 << 13, 1 << 15])
    if method == "os":
        cells //= 4
    problem = {"method": method, "edges": random.choice(["truncate", "wrap"]), "guard": 2}
    if random.random() < 0.5:
        n = min(random.choice([64, 1000, 4096, cells]), cells)
        problem |= {"n": n, "rows": cells // n, "window": random.choice([4, 16, 24])}
        return {"problem": problem | {"complex": random.random() < 0.5}}
    rows, n = random.choice([(16, 32), (64, 129), (cells // 128, 128)])
    matrices = {"channels": max(cells // (rows * n), 1), "pulses": rows, "gates": n}
    problem |= {"window": random.choice([2, 8])}
    problem |= {"window_rows": random.choice([2, 4]), "guard_rows": 1}
    return {"problem": problem, "inputs": {"x": {"signal": "echoes", **matrices}}}
