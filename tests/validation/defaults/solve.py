def experiment(random, has_dma):
    large = [(256, 192, 1), (512, 1, 1), (48, 1000, 1), (96, 8, 6)] if has_dma else [(64, 40, 1)]
    n, columns, batch = random.choice([*large, (16, 1, 128), (16, 16, 64), (4, 2, 1000)])
    return {
        "problem": {
            "n": n,
            "columns": columns,
            "batch": batch,
            "complex": random.choice([False, True]),
            "triangle": random.choice(["lower", "upper"]),
            "op_a": random.choice(["none", "adjoint"]),
        }
    }
