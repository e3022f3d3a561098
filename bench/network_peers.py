"""The default model's network in PyTorch and in ONNX Runtime, each on one thread."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from numpy.typing import NDArray
from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info
from safetensors.numpy import load_file
from torch.nn.functional import conv2d

Floats = NDArray[np.float32]
Layers = Callable[[Floats], Floats]  # from 1 × pitches × keys × beats, to channels × keys
TURNS = (np.arange(12)[:, None] + np.arange(12)) % 12
FILE = Path(__file__).resolve().parents[1] / "src/model/seek-2.safetensors"
WEIGHTS = {name: tensor.astype(np.float32) for name, tensor in load_file(FILE).items()}


def convolutions() -> list[tuple[Floats, Floats, int, int]]:
    """Each layer's kernel (outputs × inputs × 1 × taps), bias, stride and padding."""
    layers = []
    for layer in range(len(WEIGHTS) // 2 - 1):
        kernel = WEIGHTS[f"layer{layer}.matrix"].swapaxes(1, 2)[:, :, None].copy()
        taps = kernel.shape[3]
        layers.append((kernel, WEIGHTS[f"layer{layer}.bias"], 1 + (taps == 4), (taps - 1) // 2))
    return layers


@cache
def in_torch(kind: torch.dtype) -> Layers:
    torch.set_num_threads(1)

    def convert(x: Floats) -> torch.Tensor:
        return torch.from_numpy(x).to(kind, memory_format=torch.channels_last)

    layers = [(convert(k), torch.from_numpy(b).to(kind), s, p) for k, b, s, p in convolutions()]

    def run(beats: Floats) -> Floats:
        with torch.inference_mode():
            x = convert(beats)
            for kernel, bias, stride, padding in layers:
                x = conv2d(x, kernel, bias, (1, stride), (0, padding)).relu_()
            energy: Floats = x[0].permute(1, 2, 0).square_().mean(1, dtype=torch.float32).T.numpy()
            return energy

    return run


@cache
def in_onnx_runtime() -> Layers:
    nodes, tensors, x = [], [], "beats"
    for i, (kernel, bias, stride, padding) in enumerate(convolutions()):
        tensors += [
            onnx.numpy_helper.from_array(kernel, f"k{i}"),
            onnx.numpy_helper.from_array(bias, f"b{i}"),
        ]
        shape = {"strides": [1, stride], "pads": [0, padding] * 2}
        nodes += [
            make_node("Conv", [x, f"k{i}", f"b{i}"], [f"y{i}"], **shape),
            make_node("Relu", [f"y{i}"], [x := f"x{i}"]),
        ]
    nodes += [
        make_node("Mul", [x, x], ["squares"]),
        make_node("ReduceMean", ["squares"], ["energy"], axes=[0, 3], keepdims=0),
    ]
    ends = [
        [make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
        for name, shape in [("beats", [1, 12, 12, "n"]), ("energy", None)]
    ]
    model = make_model(
        make_graph(nodes, "network", *ends, tensors),
        opset_imports=[make_opsetid("", 13)],
        ir_version=8,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda beats: session.run(None, {"beats": beats})[0]


def vector(layers: Callable[[], Layers], chroma: Floats) -> Floats:
    centred = np.sqrt(chroma) - np.sqrt(chroma).mean(1, keepdims=True)
    length = np.linalg.norm(centred, axis=1, keepdims=True)
    contrast = centred * (length > 0.27) / np.maximum(length, 0.27)
    pooled = np.sqrt(layers()(contrast.T[TURNS][None]) + 1e-6)
    parts = (pooled.T @ WEIGHTS["head.matrix"].T + WEIGHTS["head.bias"]).ravel()
    unit: Floats = parts / np.linalg.norm(parts)
    return unit


# The peer, its package, and how it embeds a track.
PEERS = [
    ("ONNX Runtime", "onnxruntime", partial(vector, in_onnx_runtime)),
    ("PyTorch", "torch", partial(vector, partial(in_torch, torch.float32))),
    ("In bfloat16, PyTorch", "torch", partial(vector, partial(in_torch, torch.bfloat16))),
]
