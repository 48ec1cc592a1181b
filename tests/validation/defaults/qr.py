# batch, m, n
SIZES = [
    (1, 16, 16),
    (1, 64, 16),
    (1, 48, 48),
    (1, 128, 128),
    (1, 200, 60),
    (1, 3000, 8),
    (1, 1000, 24),
    (3, 64, 64),
    (20, 64, 16),
    (100, 24, 8),
    (500, 4, 4),
]
MESH_SIZES = [(1, 12, 12), (1, 40, 40), (1, 128, 8), (1, 70, 21), (12, 16, 8), (60, 6, 3)]


def experiment(random, has_dma):
    batch, m, n = random.choice(SIZES if has_dma else MESH_SIZES)
    options = {"complex": random.random() < 0.5, "form_q": random.random() < 0.25}
    return {"problem": {"batch": batch, "m": m, "n": n, **options}}
