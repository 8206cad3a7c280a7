"""The steps in JAX, which compiles every one of them with XLA."""

import importlib
import importlib.util
from typing import Any

from probe_kit import (
    EPOCHS,
    IMAGE_SHAPE,
    KERNEL_SHAPE,
    LEARNING_RATE,
    TRAINING_RATE,
    Probe,
    Report,
    Trainer,
    Workload,
    computed,
)


def device_of(array: Any) -> str:
    device = next(iter(array.devices())) if hasattr(array, "devices") else array.device()
    return str(device.platform)


class JaxProbe(Probe):
    """JAX puts arrays on the GPU by itself, unless JAX_PLATFORMS keeps it to the CPU."""

    def __init__(self, jax: Any, allow_gpu: bool) -> None:
        super().__init__(allow_gpu)
        self.jax, self.jnp = jax, importlib.import_module("jax.numpy")

    def tensor(self, numbers: Any, shape: Any) -> Any:
        array = importlib.import_module("numpy").array(numbers, "float32")
        return self.jax.device_put(array.reshape(shape))

    def repeat_rows(self, rows: Any, count: int) -> Any:
        return rows[self.jnp.arange(count) % len(rows)]

    def convolve(self, images: Any, kernel: Any, padding: str) -> Any:
        layouts = ("NHWC", "HWIO", "NHWC")
        return self.jax.lax.conv_general_dilated(
            images, kernel, (1, 1), padding, dimension_numbers=layouts
        )

    def list_devices(self) -> Report:
        gpus = [one.device_kind for one in self.jax.devices() if one.platform in ("gpu", "cuda")]
        # CUDA support is a plugin, or in old releases a part of jaxlib.
        parts = ("jax_plugins", "jaxlib.cuda")
        return {"gpus": gpus, "cuda": any(importlib.util.find_spec(part) for part in parts)}

    def matmul(self) -> Report:
        left, right = self.matrices()
        product = left @ right
        return computed(product.ravel().tolist(), device_of(product))

    def house_price(self) -> Report:
        rooms, prices = self.houses()
        gradient = self.jax.grad(lambda line: ((line[0] * rooms + line[1] - prices) ** 2).mean())
        train = self.jax.jit(lambda line: line - 0.01 * gradient(line))
        line = self.tensor([0, 0], (2,))
        for _ in range(EPOCHS):
            line = train(line)
        price = line[0] * 7 + line[1]
        return computed([price], device_of(price))

    def convolution(self) -> Report:
        images, kernel = self.pattern(IMAGE_SHAPE, 7), self.pattern(KERNEL_SHAPE, 5)

        def loss(weights: Any) -> Any:
            return (self.convolve(images, weights, "VALID") ** 2).mean()

        before, gradient = self.jax.value_and_grad(loss)(kernel)
        after = loss(kernel - LEARNING_RATE * gradient)
        return computed([before, after], device_of(after))

    def all_reduce(self) -> Report:
        jax, count = self.jax, self.jax.local_device_count()
        sums = jax.pmap(lambda own: jax.lax.psum(own, "gpus"), "gpus")(
            self.jnp.arange(1.0, count + 1)
        )
        return computed(sums.tolist(), device_of(sums), replicas=count, through="psum")

    def trainer(self, work: Workload) -> Trainer:
        jax, window = self.jax, (1, 2, 2, 1)

        def loss(weights: Any, x: Any, targets: Any) -> Any:
            for weight in weights[:-1]:
                if weight.ndim == 4:
                    x = jax.nn.relu(self.convolve(x, weight, "SAME"))
                    x = jax.lax.reduce_window(
                        x, -float("inf"), jax.lax.max, window, window, "VALID"
                    )
                else:
                    x = jax.nn.relu(x @ weight)
            scores = x.reshape(len(x), -1) @ weights[-1]
            return -(targets * jax.nn.log_softmax(scores)).sum(1).mean()

        def update(weights: Any, inputs: Any, targets: Any) -> Any:
            value, gradients = jax.value_and_grad(loss)(weights, inputs, targets)
            return value, [one - TRAINING_RATE * slope for one, slope in zip(weights, gradients)]

        compiled = jax.jit(update)

        def train() -> Any:
            value, work.weights = compiled(work.weights, work.inputs, work.targets)
            return value

        return Trainer(train, device_of(work.inputs))


def make_probe(jax: Any, allow_gpu: bool) -> Probe:
    return JaxProbe(jax, allow_gpu)
