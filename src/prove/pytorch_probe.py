"""The steps in PyTorch."""

import importlib
from typing import Any

from probe_kit import (
    EPOCHS,
    IMAGE_SHAPE,
    INPUT_WEIGHTS,
    KERNEL_SHAPE,
    LEARNING_RATE,
    LSTM_RATE,
    SEQUENCE_SHAPE,
    STATE_WEIGHTS,
    TRAINING_RATE,
    UNITS,
    Probe,
    Report,
    Trainer,
    Workload,
    computed,
)


class TorchProbe(Probe):
    def __init__(self, torch: Any, allow_gpu: bool) -> None:
        super().__init__(allow_gpu)
        self.torch = torch

    def uses_gpu(self) -> bool:
        return self.allow_gpu and bool(self.torch.cuda.is_available())

    def tensor(self, numbers: Any, shape: Any) -> Any:
        device = "cuda" if self.uses_gpu() else "cpu"
        return self.torch.tensor(numbers, dtype=self.torch.float32, device=device).reshape(shape)

    def descend(self, loss: Any, weights: Any, rate: float) -> None:
        """By hand, because torch.optim first imports a compiler, which takes seconds."""
        for weight, gradient in zip(weights, self.torch.autograd.grad(loss, weights)):
            weight.data -= rate * gradient

    def list_devices(self) -> Report:
        cuda = self.torch.cuda
        count = cuda.device_count() if self.uses_gpu() else 0
        return {
            "gpus": [cuda.get_device_name(index) for index in range(count)],
            "cuda": self.torch.version.cuda is not None,
            "targets": getattr(cuda, "get_arch_list", list)() if count else [],
        }

    def matmul(self) -> Report:
        left, right = self.matrices()
        product = left @ right
        return computed(product.flatten().tolist(), product.device)

    def house_price(self) -> Report:
        torch = self.torch
        rooms, prices = self.houses()
        model = torch.nn.Linear(1, 1).to(rooms.device)
        for _ in range(EPOCHS):
            loss = torch.nn.functional.mse_loss(model(rooms), prices)
            self.descend(loss, list(model.parameters()), 0.01)
        price = model(self.tensor([7], (1, 1)))
        return computed([price.item()], price.device)

    def convolution(self) -> Report:
        # PyTorch puts the channels before the rows and columns.
        images = self.pattern(IMAGE_SHAPE, 7).permute(0, 3, 1, 2)
        kernel = self.pattern(KERNEL_SHAPE, 5).permute(3, 2, 0, 1).requires_grad_()
        convolve = self.torch.nn.functional.conv2d
        before = convolve(images, kernel).pow(2).mean()
        before.backward()
        after = convolve(images, kernel - LEARNING_RATE * kernel.grad).pow(2).mean()
        return computed([before.item(), after.item()], after.device)

    def save_load(self) -> Report:
        line = {"weight": self.tensor([1.5], (1, 1)), "bias": self.tensor([3.5], (1,))}
        self.torch.save(line, "model.pt")
        model = self.torch.nn.Linear(1, 1).to(line["bias"].device)
        model.load_state_dict(self.torch.load("model.pt"))
        price = model(self.tensor([7], (1, 1)))
        return computed([price.item()], price.device, file="model.pt")

    def recurrent(self) -> Report:
        sequences, features = self.pattern(SEQUENCE_SHAPE, 7), SEQUENCE_SHAPE[2]
        lstm = self.torch.nn.LSTM(features, UNITS, bias=False, batch_first=True).to(
            sequences.device
        )
        lstm.weight_ih_l0.data.copy_(self.gate_weights(features, INPUT_WEIGHTS).t())
        lstm.weight_hh_l0.data.copy_(self.gate_weights(UNITS, STATE_WEIGHTS).t())

        def loss() -> Any:
            return (lstm(sequences)[0][:, -1] - 1).pow(2).mean()

        before = loss()
        self.descend(before, [lstm.weight_ih_l0], LSTM_RATE)
        after = loss()
        return computed([before.item(), after.item()], after.device)

    def all_reduce(self) -> Report:
        count = self.torch.cuda.device_count()
        held = [self.torch.full((1,), number + 1.0, device=number) for number in range(count)]
        # As DataParallel does it: through NCCL where there is one, and otherwise by copies.
        comm = importlib.import_module("torch.cuda.comm")
        sums = comm.broadcast(comm.reduce_add(held), list(range(count)))
        values = [one.item() for one in sums]
        return computed(values, sums[-1].device, replicas=count, through="torch.cuda.comm")

    def repeat_rows(self, rows: Any, count: int) -> Any:
        return rows[self.torch.arange(count, device=rows.device) % len(rows)]

    def trainer(self, work: Workload) -> Trainer:
        functional = self.torch.nn.functional
        inputs = work.inputs.permute(0, 3, 1, 2) if work.inputs.dim() == 4 else work.inputs
        weights = [one.permute(3, 2, 0, 1) if one.dim() == 4 else one for one in work.weights]
        inputs = inputs.contiguous()
        weights = [one.contiguous().requires_grad_() for one in weights]

        def train() -> Any:
            x = inputs
            for weight in weights[:-1]:
                if weight.dim() == 4:
                    x = functional.max_pool2d(functional.conv2d(x, weight, padding=1).relu(), 2)
                else:
                    x = (x @ weight).relu()
            scores = x.flatten(1) @ weights[-1]
            loss = -(work.targets * scores.log_softmax(1)).sum(1).mean()
            self.descend(loss, weights, TRAINING_RATE)
            return loss.detach()

        return Trainer(train, inputs.device)


def make_probe(torch: Any, allow_gpu: bool) -> Probe:
    return TorchProbe(torch, allow_gpu)
