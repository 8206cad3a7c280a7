"""Runs steps of gpuready's proof and reports what it saw. gpuready judges the numbers.

    python tensorflow_probe.py cpu|auto STEP...

It must work on Python 3.5, TensorFlow 1.4 and Keras 2 as well as on the newest of each.
"""

import json
import math
import sys
import time
import traceback
from typing import Any, Callable, Dict, List, Tuple

Report = Dict[str, Any]

EPOCHS = 1000
IMAGE_SHAPE = (2, 8, 8, 3)
KERNEL_SHAPE = (3, 3, 3, 4)
LEARNING_RATE = 0.1


def emit(**fields: Any) -> None:
    sys.stdout.write("\n@gpuready " + json.dumps(fields) + "\n")
    sys.stdout.flush()


def computed(values: Any, device: str) -> Report:
    numbers = [float(value) for value in values]
    return {
        "values": [number if math.isfinite(number) else None for number in numbers],
        "device": "gpu" if "gpu" in device.lower() else "cpu",
    }


class Probe:
    """The steps as TensorFlow 2 runs them, eagerly."""

    def __init__(self, tf: Any, np: Any, allow_gpu: bool) -> None:
        self.tf, self.np, self.allow_gpu = tf, np, allow_gpu

    def gpus(self) -> List[str]:
        config = self.tf.config.experimental
        found = config.list_physical_devices("GPU")
        if not hasattr(config, "get_device_details"):
            return [gpu.name for gpu in found]
        return [config.get_device_details(gpu).get("device_name", gpu.name) for gpu in found]

    def device(self) -> Any:
        return self.tf.device("/gpu:0" if self.allow_gpu and self.gpus() else "/cpu:0")

    def matrices(self) -> Tuple[Any, Any]:
        numbers = self.np.arange(1, 7, dtype="float32")
        return numbers.reshape(2, 3), numbers.reshape(3, 2)

    def pattern(self, shape: Tuple[int, ...], period: int) -> Any:
        ramp = self.np.arange(self.np.prod(shape)) % period
        return (ramp / period - 0.25).astype("float32").reshape(shape)

    def convolve(self, images: Any, kernel: Any) -> Any:
        return self.tf.nn.conv2d(images, kernel, [1, 1, 1, 1], "VALID")

    def trained_model(self) -> Any:
        keras, np = self.tf.keras, self.np
        inputs = keras.layers.Input(shape=(1,))
        model = keras.models.Model(inputs, keras.layers.Dense(1)(inputs))
        model.compile(optimizer="sgd", loss="mean_squared_error")
        # Each batch is the whole data set, and so one epoch, without Keras' cost per epoch.
        rooms = np.tile(np.arange(1, 7, dtype="float32"), EPOCHS).reshape(-1, 1)
        model.fit(rooms, 1.5 * rooms + 3.5, batch_size=6, shuffle=False, verbose=0)
        return model

    def list_devices(self) -> Report:
        built_with_cuda = bool(self.tf.test.is_built_with_cuda())
        return {"gpus": self.gpus() if self.allow_gpu else [], "cuda": built_with_cuda}

    def matmul(self) -> Report:
        with self.device():
            product = self.tf.matmul(*self.matrices())
        return computed(product.numpy().flat, product.device)

    def house_price(self) -> Report:
        with self.device():
            model = self.trained_model()
            price = model(self.tf.constant([[7.0]]))
        weight = model.weights[0]
        # Keras 3 wraps TensorFlow's variable.
        variable = weight if isinstance(weight, self.tf.Variable) else weight.value
        on_one_device = ("GPU" in variable.device) == ("GPU" in price.device)
        return computed(price.numpy().flat, price.device if on_one_device else "cpu")

    def convolution(self) -> Report:
        tf = self.tf
        with self.device():
            images = tf.constant(self.pattern(IMAGE_SHAPE, 7))
            kernel = tf.Variable(self.pattern(KERNEL_SHAPE, 5))
            with tf.GradientTape() as tape:
                before = tf.reduce_mean(tf.square(self.convolve(images, kernel)))
            kernel.assign_sub(LEARNING_RATE * tape.gradient(before, kernel))
            output = self.convolve(images, kernel)
            after = tf.reduce_mean(tf.square(output))
        return computed([before.numpy(), after.numpy()], output.device)


class GraphProbe(Probe):
    """The steps as TensorFlow 1 runs them, in sessions."""

    def gpus(self) -> List[str]:
        if hasattr(self.tf, "config"):
            return super().gpus()
        from tensorflow.python.client import device_lib

        return [d.name for d in device_lib.list_local_devices() if d.device_type == "GPU"]

    def run(self, session: Any, fetch: Any, feed: Dict[Any, Any], op: str) -> Tuple[Any, str]:
        """Also gives the device on which the runtime really placed the operation `op`."""
        options = self.tf.RunOptions(output_partition_graphs=True)
        metadata = self.tf.RunMetadata()
        result = session.run(fetch, feed, options=options, run_metadata=metadata)
        nodes = [node for graph in metadata.partition_graphs for node in graph.node]
        return result, next(node.device for node in nodes if op in node.op)

    def session(self) -> Any:
        return self.tf.Session(config=self.tf.ConfigProto(allow_soft_placement=True))

    def matmul(self) -> Report:
        tf = self.tf
        with tf.Graph().as_default(), self.device(), self.session() as session:
            # Placeholders, because constants would be multiplied on the CPU beforehand.
            left, right = tf.placeholder("float32"), tf.placeholder("float32")
            feed = dict(zip((left, right), self.matrices()))
            product, device = self.run(session, tf.matmul(left, right), feed, "MatMul")
        return computed(product.flat, device)

    def house_price(self) -> Report:
        with self.tf.Graph().as_default(), self.device(), self.session() as session:
            self.tf.keras.backend.set_session(session)
            model = self.trained_model()
            price, device = self.run(session, model.output, {model.input: [[7.0]]}, "MatMul")
        return computed(price.flat, device)

    def convolution(self) -> Report:
        tf = self.tf
        with tf.Graph().as_default(), self.device(), self.session() as session:
            images = tf.placeholder("float32", IMAGE_SHAPE)
            kernel = tf.Variable(self.pattern(KERNEL_SHAPE, 5))
            loss = tf.reduce_mean(tf.square(self.convolve(images, kernel)))
            train = tf.train.GradientDescentOptimizer(LEARNING_RATE).minimize(loss)
            feed = {images: self.pattern(IMAGE_SHAPE, 7)}
            session.run(tf.global_variables_initializer())
            before = session.run(loss, feed)
            session.run(train, feed)
            after, device = self.run(session, loss, feed, "Conv2D")
        return computed([before, after], device)


def attempt(step: str, work: Callable[[], Report]) -> bool:
    emit(begin=step)
    start = time.time()
    try:
        report = work()
    except Exception as error:
        traceback.print_exc()
        sys.stderr.flush()
        report = {"error": type(error).__name__ + ": " + str(error)}
    emit(end=step, seconds=time.time() - start, **report)
    return "error" not in report


def main(mode: str, *steps: str) -> None:
    probes = []

    def load() -> Report:
        import tensorflow

        import numpy  # isort: skip (after TensorFlow, so that an empty Python names that one)

        kind = GraphProbe if tensorflow.__version__.startswith("1.") else Probe
        probes.append(kind(tensorflow, numpy, mode != "cpu"))
        return {"version": tensorflow.__version__}

    if attempt("import", load):
        for step in steps:
            attempt(step, getattr(probes[0], step.replace("-", "_")))


if __name__ == "__main__":
    main(*sys.argv[1:])
