def experiment(random, has_dma):
    width, height = random.choice([(320, 240), (1000, 40), (48, 900), (64, 64)])
    kind = random.choice(["float32", "uint8"])
    return {"problem": {"width": width, "height": height, "type": kind}}
