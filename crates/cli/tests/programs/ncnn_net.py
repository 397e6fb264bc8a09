"""Runs a small convolutional net in ncnn, and prints a hash of each distinct result.

usage: ncnn_net.py RUNS
"""

import hashlib
import sys
import tempfile
from pathlib import Path

import ncnn
import numpy as np

LAYERS = """7767517
5 5
Input        image  0 1 image
Convolution  first  1 1 image first 0=8 1=3 6=216 9=1
Pooling      pool   1 1 first pool 1=2 2=2
Convolution  second 1 1 pool second 0=16 1=1 6=128
Pooling      mean   1 1 second mean 0=1 4=1
"""

random = np.random.default_rng(1)
net = ncnn.Net()
net.opt.use_vulkan_compute = True
net.set_vulkan_device(0)
with tempfile.TemporaryDirectory() as folder:
    layers, weights = Path(folder, "layers"), Path(folder, "weights")
    layers.write_text(LAYERS)
    # A zero word before each layer's weights says that they are float32.
    weights.write_bytes(
        b"".join(bytes(4) + random.random(count, "f4").tobytes() for count in (216, 128))
    )
    net.load_param(str(layers))
    net.load_model(str(weights))

pixels = random.random((3, 32, 32), "f4")
results = set()
for _ in range(int(sys.argv[1])):
    with net.create_extractor() as extractor:
        extractor.input("image", ncnn.Mat(pixels).clone())
        results.add(hashlib.sha256(np.array(extractor.extract("mean")[1])).hexdigest())
print(*sorted(results))

# Left to the exit, ncnn's teardown can hang beside the validation layers, also with no profiler.
del extractor, net
ncnn.destroy_gpu_instance()
