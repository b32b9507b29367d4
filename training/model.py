"""The network: the first three stages of a ResNet-18, a coarser stage for context, and a light decoder."""

from pathlib import Path

import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import interpolate, max_pool2d, relu

from converter.tracing.network import ANSWERS

_BACKBONE = "timm/resnet18.tv_in1k"  # torchvision's weights, under the BSD 3-clause licence


def _layer(before: int, after: int, size: int = 3) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(before, after, size, padding=size // 2, bias=False), nn.BatchNorm2d(after), nn.ReLU(True)
    )


class _Block(nn.Module):
    """Its parts are named as in the backbone's file."""

    def __init__(self, before: int, after: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after)
        self.conv2, self.bn2 = nn.Conv2d(after, after, 3, 1, 1, bias=False), nn.BatchNorm2d(after)
        shortcut = [nn.Conv2d(before, after, 1, stride, bias=False), nn.BatchNorm2d(after)] if stride > 1 else []
        self.downsample = nn.Sequential(*shortcut)

    def forward(self, x: Tensor) -> Tensor:
        return relu(self.bn2(self.conv2(relu(self.bn1(self.conv1(x)), True))) + self.downsample(x), True)


def _stage(before: int, after: int, stride: int) -> nn.Module:
    return nn.Sequential(_Block(before, after, stride), _Block(after, after))


class WallFinder(nn.Module):
    """From RGB values of 0 to 255 to the log odds of each answer, at half the size."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1, self.layer2, self.layer3 = _stage(64, 64, 1), _stage(64, 128, 2), _stage(128, 256, 2)
        self.context = _stage(256, 128, 2)
        self.across = nn.ModuleList(_layer(a, b, 1) for a, b in ((256, 128), (128, 96), (64, 64), (64, 16)))
        self.merge = nn.ModuleList(
            [_layer(128, 96), _layer(96, 64), nn.Sequential(_layer(64, 48), _layer(48, 16, 1)), _layer(16, 16)]
        )
        self.head = nn.Conv2d(16, len(ANSWERS), 1)
        nn.init.constant_(self.head.bias, -3)
        weights = load_file(hf_hub_download(_BACKBONE, "model.safetensors"))
        self.pretrained = set(self.state_dict()) & set(weights)
        self.load_state_dict(weights, strict=False)

    def forward(self, pictures: Tensor) -> Tensor:
        seen = [relu(self.bn1(self.conv1((pictures - 115) / 58)), True)]
        x = max_pool2d(seen[0], 3, 2, 1)
        for stage in (self.layer1, self.layer2, self.layer3):
            seen.append(x := stage(x))
        x = self.context(x)
        for across, merge, finer in zip(self.across, self.merge, reversed(seen), strict=True):
            x = merge(interpolate(x, scale_factor=2.0) + across(finer))
        return self.head(x)


def export(network: nn.Module, path: Path) -> None:
    """As ONNX, for any size. The weights are stored in half precision, and widened as they are loaded."""
    sizes = {2: "height", 3: "width"}
    torch.onnx.export(
        nn.Sequential(network, nn.Sigmoid()).eval(),
        (torch.zeros(1, 3, 64, 64),),
        path,
        input_names=["picture"],
        output_names=["chances"],
        dynamic_axes={"picture": sizes, "chances": {axis: f"half {name}" for axis, name in sizes.items()}},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(path)
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and len(weights.dims) == 4:
            name = weights.name
            weights.CopyFrom(
                onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weights).astype(np.float16), f"{name} half")
            )
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(model, path)
