# batch, m, k, n
SIZES = [
    (1, 192, 192, 192),
    (1, 96, 96, 96),
    (1, 300, 40, 100),
    (1, 512, 512, 1),
    (1, 8, 8, 4096),
    (128, 16, 16, 16),
    (1000, 4, 4, 4),
    (32, 8, 64, 8),
    (32, 1, 8, 512),
]
MESH_SIZES = [(1, 40, 40, 40), (1, 50, 20, 9), (12, 8, 8, 8), (100, 3, 8, 3), (8, 1, 8, 64)]
OPS = ["none", "none", "transpose", "adjoint"]


def experiment(random, has_dma):
    batch, m, k, n = random.choice(SIZES if has_dma else MESH_SIZES)
    problem = {"batch": batch, "m": m, "k": k, "n": n, "complex": random.random() < 0.5}
    return {"problem": {**problem, "op_a": random.choice(OPS), "op_b": random.choice(OPS)}}
