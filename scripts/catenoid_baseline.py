"""The recipe of `minsurf train catenoid --preset paper` in PyTorch, to time it against.

Prints one JSON object. --out also saves the weights as a plain state_dict, and --probe a few
values of the function, which `minsurf certify --probe` compares with its own.
"""

import argparse
import json
import math
import time
from pathlib import Path

import torch
from torch import Tensor, nn

WIDTH = 64
GRID = 600


def half_length() -> float:
    """The root of T tanh T = 1, by a fixed-point iteration."""
    length = 1.2
    for _ in range(100):
        length = 1 / math.tanh(length)
    return length


class Eigenfunction(nn.Module):
    """N(t) + sign * N(-t), with the eigenvalue as a parameter."""

    def __init__(self, sign: float, delta: float) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs in (1, WIDTH, WIDTH, WIDTH):
            layers += [nn.Linear(inputs, WIDTH), nn.Tanh()]
        self.net = nn.Sequential(*layers, nn.Linear(WIDTH, 1))
        self.delta = nn.Parameter(torch.tensor(delta))
        self.sign = sign

    def forward(self, t: Tensor) -> Tensor:
        value: Tensor = self.net(t) + self.sign * self.net(-t)
        return value


def paper_loss(model: Eigenfunction, t: Tensor, coefficient: Tensor) -> Tensor:
    """The residual, 5 times the Robin terms and twice the normalisation."""
    f = model(t)
    (slope,) = torch.autograd.grad(f.sum(), t, create_graph=True)
    (bend,) = torch.autograd.grad(slope.sum(), t, create_graph=True)
    ends = [0, -1]
    robin = t.detach()[ends] * slope[ends] - model.delta * f[ends]
    excess = torch.trapezoid(f.square(), t.detach(), dim=0).sum() - 1
    residual = bend + coefficient * f
    return residual.square().mean() + 5 * robin.square().sum() + 2 * excess.square()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mode", type=int, required=True)
    parser.add_argument("--parity", choices=["even", "odd"], required=True)
    parser.add_argument("--delta", type=float, required=True, help="its first value")
    parser.add_argument("--epochs", type=int, default=12_000)
    parser.add_argument("--float32", action="store_true")
    parser.add_argument("--out")
    parser.add_argument("--probe", type=Path)
    arguments = parser.parse_args()

    torch.manual_seed(0)
    torch.set_default_dtype(torch.float32 if arguments.float32 else torch.float64)
    model = Eigenfunction(1 if arguments.parity == "even" else -1, arguments.delta)
    t = torch.linspace(-half_length(), half_length(), GRID).unsqueeze(1)
    coefficient = 2 / t.cosh().square() - arguments.mode**2
    t.requires_grad_()
    adam = torch.optim.Adam(model.parameters(), lr=2e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(adam, arguments.epochs, 1e-5)

    start = time.perf_counter()
    for _ in range(arguments.epochs):
        adam.zero_grad()
        torch.autograd.backward(paper_loss(model, t, coefficient))
        adam.step()
        schedule.step()
    seconds = time.perf_counter() - start

    loss = paper_loss(model, t, coefficient).item()
    print(json.dumps({"seconds": seconds, "loss": loss, "delta": model.delta.item()}))
    if arguments.out:
        torch.save(model.state_dict(), arguments.out)
    if arguments.probe:
        points = torch.tensor([[-1.0], [0.25], [0.5], [1.125]])
        rows = torch.cat([points, model(points)], dim=1).tolist()
        arguments.probe.write_text("t,f\n" + "".join(f"{t},{f}\n" for t, f in rows))


if __name__ == "__main__":
    main()
