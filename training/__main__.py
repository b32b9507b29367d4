"""Train the wall finder on a folder of real maps and on maps drawn here."""

import math
from pathlib import Path
from random import Random

import click
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.optim.lr_scheduler import LambdaLR
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import trange

import training
from converter.tracing.network import WEIGHTS
from training.examples import Example, bare_patches, crop, read_example
from training.model import WallFinder, export
from training.painting import drawn_example

_BATCH = 10
_RATE, _BACKBONE_RATE = 2e-3, 5e-4
_MISPLACED = "tower-prison-island"  # its walls lie several cells from its art


@click.command(help=training.__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--without", multiple=True, help="Hold back the maps whose names have this word, to choose settings on.")
@click.option("--drawn", default=3400, help="How many maps to draw.")
@click.option("--steps", default=5600)
@click.option("--seed", default=0)
@click.option("--out", default=WEIGHTS, type=Path)
def main(folder: Path, without: tuple[str, ...], drawn: int, steps: int, seed: int, out: Path) -> None:
    rnd = Random(seed)
    left_out = (*without, _MISPLACED)
    paths = [path for path in sorted(folder.glob("*.webp")) if not any(word in path.name for word in left_out)]
    real = [read_example(path) for path in paths]
    patches = [patch for example in real for patch in bare_patches(example, rnd)]
    made = [drawn_example(Random(f"{seed} {number}"), patches) for number in trange(drawn, desc="drawing")]
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # the order of sums, and so the weights, would differ with their number
    export(trained(WallFinder(), real + made, shares(paths, real, drawn), steps, rnd), out)


def shares(paths: list[Path], real: list[Example], drawn: int, real_share: float = 0.45) -> list[float]:
    """How often to show each map. A large map, or a maker with many, gets less than its part."""
    makers = [path.name.split("-")[0] for path in paths]
    weights = np.sqrt([one.picture.size**0.7 / makers.count(maker) for maker, one in zip(makers, real, strict=True)])
    return [*(weights / weights.sum() * real_share), *[(1 - real_share) / max(drawn, 1)] * drawn]


def trained(network: WallFinder, examples: list[Example], often: list[float], steps: int, rnd: Random) -> WallFinder:
    network.to(memory_format=torch.channels_last).train()
    named = dict(network.named_parameters())
    groups = [
        {"params": [named[name] for name in named if name in network.pretrained], "lr": _BACKBONE_RATE},
        {"params": [named[name] for name in named if name not in network.pretrained], "lr": _RATE},
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    schedule = LambdaLR(optimiser, lambda step: min(step / 60 + 0.02, 1, 1.5 * (1 - step / steps)))
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(math.exp(-100 / steps)), use_buffers=True)
    for step in (bar := trange(steps, desc="training", mininterval=20)):
        crops = [crop(example, rnd) for example in rnd.choices(examples, often, k=_BATCH)]
        pictures, wanted, counts = (torch.from_numpy(np.stack(part)).float() for part in zip(*crops, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            odds = network(pictures.permute(0, 3, 1, 2))
        loss = _loss(odds.float(), wanted, counts[:, None])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 4 == 0:
            average.update_parameters(network)
        bar.set_postfix(loss=loss.item(), refresh=False)
    return average.module


def _loss(odds: Tensor, wanted: Tensor, counts: Tensor) -> Tensor:
    """Cross entropy, and the Dice loss, without which rare doors would be cheapest to ignore."""
    entropy = (binary_cross_entropy_with_logits(odds, wanted, reduction="none") * counts).mean((0, 2, 3))
    found, wanted = odds.sigmoid() * counts, wanted * counts
    dice = ((found - wanted) ** 2).sum((0, 2, 3)) / ((found**2 + wanted**2).sum((0, 2, 3)) + 20)
    return entropy @ torch.tensor([3.0, 4.0, 3.0, 2.0]) + dice @ torch.tensor([1.0, 0.3, 0.1, 0.5])


if __name__ == "__main__":
    main()
