"""The network as it is trained. docs/network.md describes it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, relu

# Each layer's taps, stride and channels.
LAYERS = [(4, 2, 64), (4, 2, 128), (4, 2, 160), (3, 1, 160), (3, 1, 160), (1, 1, 640)]
DIMENSIONS = 32  # for each of the 12 keys
FLAT = 0.27  # a beat with no more contrast than this counts as silent


def contrast(chroma: Tensor) -> Tensor:
    """How each beat's bins stand out from their mean, at a length of 1."""
    centred = chroma.sqrt() - chroma.sqrt().mean(-1, keepdim=True)
    return normalize(centred, dim=-1) * (centred.norm(dim=-1, keepdim=True) > FLAT)


def scale_and_shift(norm: nn.Module) -> tuple[Tensor, Tensor]:
    """What a batch normalisation does to each channel once training is over."""
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    return scale, norm.bias - scale * norm.running_mean


class Network(nn.Module):
    """It has batch normalisation and skip connections, which `folded` multiplies out."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList()
        inputs = 12
        for taps, stride, channels in LAYERS:
            # The two axes are keys and time. Nothing mixes the keys.
            padding = (0, (taps - 1) // 2)
            convolution = nn.Conv2d(inputs, channels, (1, taps), (1, stride), padding, bias=False)
            self.layers.append(nn.Sequential(convolution, nn.BatchNorm2d(channels)))
            inputs = channels
        self.head = nn.Sequential(nn.BatchNorm1d(inputs), nn.Linear(inputs, DIMENSIONS))
        self.transpositions = (torch.arange(12)[:, None] + torch.arange(12)) % 12
        self.to(memory_format=torch.channels_last)

    def forward(self, chroma: Tensor, share: Tensor) -> Tensor:
        """Tracks × keys × dimensions, from the first `share` of each of tracks × beats × 12."""
        x = contrast(chroma)[:, :, self.transpositions].permute(0, 3, 2, 1)
        x = x.contiguous(memory_format=torch.channels_last)
        with torch.autocast(x.device.type, torch.bfloat16, enabled=x.is_cuda):
            for layer in self.layers:
                y = layer(x)
                x = relu(x + y if y.shape == x.shape else y)
            x = x.permute(0, 2, 3, 1)  # tracks × keys × time × channels
            used = (torch.arange(x.shape[2]) < share[:, None] * x.shape[2]).to(x.dtype)
            energy = (used[:, None, None] @ (x * x))[:, :, 0]
        pooled = (energy.float() / used.sum(1)[:, None, None] + 1e-6).sqrt()
        return normalize(self.head(pooled.flatten(0, 1)).view(len(x), -1)).view(len(x), 12, -1)

    def folded(self) -> dict[str, Tensor]:
        """The tensors of a model file: plain matrices and biases, in float16."""
        tensors: dict[str, Tensor] = {}
        for i, (convolution, norm) in enumerate(self.layers):
            scale, shift = scale_and_shift(norm)
            matrix = (convolution.weight[:, :, 0] * scale[:, None, None]).transpose(1, 2)
            if convolution.stride[1] == 1 and convolution.in_channels == convolution.out_channels:
                matrix[:, matrix.shape[1] // 2] += torch.eye(len(matrix))  # the skip connection
            tensors |= {f"layer{i}.matrix": matrix, f"layer{i}.bias": shift}
        norm, linear = self.head
        scale, shift = scale_and_shift(norm)
        tensors |= {"head.matrix": linear.weight * scale, "head.bias": linear(shift)}
        return {name: value.detach().half().cpu().contiguous() for name, value in tensors.items()}
