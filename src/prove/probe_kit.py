"""What the probes of all frameworks share: the problems, and the way a network is timed."""

import functools
import math
import operator
import random
import time
from typing import Any, Callable, Dict, Tuple

Report = Dict[str, Any]
Shape = Tuple[int, ...]

EPOCHS = 1000
IMAGE_SHAPE = (2, 8, 8, 3)
KERNEL_SHAPE = (3, 3, 3, 4)
LEARNING_RATE = 0.1
# An LSTM: a batch of sequences of features, and the weights of its input, forget, cell and output
# gates.
SEQUENCE_SHAPE = (2, 5, 3)
UNITS = 4
INPUT_WEIGHTS = (1.5, 1.0, 2.0, 0.5)
STATE_WEIGHTS = (0.1, 0.2, -0.3, 0.4)
LSTM_RATE = 10.0

# The shape of a sample, then those of the weights. One with four sides is a convolution, and is
# followed by 2 x 2 max pooling. All layers but the last end in a ReLU.
NETWORKS = {
    "dense": ((784,), (784, 128), (128, 10)),
    "convolutional": ((32, 32, 3), (3, 3, 3, 32), (3, 3, 32, 64), (8 * 8 * 64, 10)),
}
SAMPLES = 32
TRAINING_RATE = 0.001
WARM_UP_STEPS = 3
SHORTEST_ROUND = 0.1
FEWEST_ROUNDS, MOST_ROUNDS, ENOUGH_SECONDS = 3, 7, 10


def size(shape: Shape) -> int:
    return functools.reduce(operator.mul, shape, 1)


def computed(values: Any, device: Any, **more: Any) -> Report:
    numbers = [float(value) for value in values]
    return {
        "values": [number if math.isfinite(number) else None for number in numbers],
        "device": "gpu" if any(word in str(device).lower() for word in ("gpu", "cuda")) else "cpu",
        **more,
    }


class Workload:
    """One batch of generated samples with one-hot targets, and weights to start from."""

    def __init__(self, probe: "Probe", network: str, batch_size: int) -> None:
        generator = random.Random(0)

        def noise(shape: Shape, spread: float) -> Any:
            return probe.tensor([generator.gauss(0, spread) for _ in range(size(shape))], shape)

        sample, *layers = NETWORKS[network]
        # The batch repeats a few samples: as much work for the network, and quick to make.
        one_hot = [float(i % 10 == j) for i in range(SAMPLES) for j in range(10)]
        self.inputs = probe.repeat_rows(noise((SAMPLES, *sample), 1), batch_size)
        self.targets = probe.repeat_rows(probe.tensor(one_hot, (SAMPLES, 10)), batch_size)
        self.weights = [noise(shape, size(shape[:-1]) ** -0.5) for shape in layers]


class Trainer:
    def __init__(self, step: Callable[[], Any], device: Any) -> None:
        """`step` starts one step of training, and gives a loss that `float` waits for."""
        self.step, self.device = step, device

    def train(self, steps: int) -> Tuple[float, float]:
        """Gives the seconds for each step, and the last loss."""
        start = time.perf_counter()
        for _ in range(steps):
            loss = self.step()
        last = float(loss)
        return (time.perf_counter() - start) / steps, last


class Probe:
    """A framework's probe fills in three methods, and adds one for each step of the proof.

    Nothing here uses NumPy, which PyTorch does not depend on.
    """

    def __init__(self, allow_gpu: bool) -> None:
        self.allow_gpu = allow_gpu

    def tensor(self, numbers: Any, shape: Shape) -> Any:
        raise NotImplementedError

    def repeat_rows(self, rows: Any, count: int) -> Any:
        raise NotImplementedError

    def trainer(self, work: Workload) -> Trainer:
        raise NotImplementedError

    def matrices(self) -> Tuple[Any, Any]:
        numbers = list(range(1, 7))
        return self.tensor(numbers, (2, 3)), self.tensor(numbers, (3, 2))

    def houses(self) -> Tuple[Any, Any]:
        rooms = self.tensor(list(range(1, 7)), (6, 1))
        return rooms, 1.5 * rooms + 3.5

    def pattern(self, shape: Shape, period: int) -> Any:
        return self.tensor([i % period / period - 0.25 for i in range(size(shape))], shape)

    def gate_weights(self, rows: int, weights: Tuple[float, ...]) -> Any:
        """A column for each unit of each gate."""
        row = [weight for weight in weights for _ in range(UNITS)]
        return self.tensor(row * rows, (rows, len(row)))

    def time(self, network: str, batch_size: str) -> Report:
        work = Workload(self, network, int(batch_size))
        start = time.perf_counter()
        trainer = self.trainer(work)
        _, first_loss = trainer.train(1)
        trainer.train(WARM_UP_STEPS - 1)
        warm_up = time.perf_counter() - start

        steps, rounds = 1, [trainer.train(1)]
        while steps * rounds[0][0] < SHORTEST_ROUND:
            steps *= 2
            rounds = [trainer.train(steps)]
        while len(rounds) < FEWEST_ROUNDS or (
            len(rounds) < MOST_ROUNDS and steps * sum(one[0] for one in rounds) < ENOUGH_SECONDS
        ):
            rounds.append(trainer.train(steps))
        report = computed([first_loss, rounds[-1][1]], trainer.device)
        report.update(warm_up=warm_up, step_seconds=[one[0] for one in rounds])
        return report
