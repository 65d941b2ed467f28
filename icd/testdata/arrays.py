"""Uses pyopencl's generated kernels, and checks their results with NumPy."""

import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl import clmath
from pyopencl.algorithm import RadixSort
from pyopencl.clrandom import PhiloxGenerator
from pyopencl.scan import InclusiveScanKernel


def open_queue() -> cl.CommandQueue:
    (platform,) = cl.get_platforms()
    assert platform.name == "Weft"
    return cl.CommandQueue(cl.Context(platform.get_devices()))


def total(count: int) -> int:
    return int(cla.sum(cla.arange(open_queue(), count, dtype=np.int64)).get())


def check_processes() -> None:
    """Workers may fork from a process that has only listed the platforms."""
    cl.get_platforms()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(total, [10, 1000]) == [45, 499500]


def check_threads() -> None:
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(total, [1, 2, 3, 4])) == [0, 1, 3, 6]


def check_algorithms(queue: cl.CommandQueue) -> None:
    random = np.random.default_rng(1)
    reals = random.random(10_001, dtype=np.float32)
    x = cla.to_device(queue, reals)
    np.testing.assert_allclose((2 * clmath.sin(x) + x).get(), 2 * np.sin(reals) + reals, rtol=1e-6)
    np.testing.assert_allclose(cla.dot(x, x).get(), reals @ reals, rtol=1e-4)
    waves = (reals + 1j * reals[::-1]).astype(np.complex128)
    z = cla.to_device(queue, waves)
    np.testing.assert_allclose((z * z.conj()).get(), waves * waves.conj(), atol=1e-12)

    keys = random.integers(0, 1 << 16, 10_001, dtype=np.int32)
    scan = InclusiveScanKernel(queue.context, np.int32, "a + b", "0")
    np.testing.assert_array_equal(scan(cla.to_device(queue, keys)).get(), np.cumsum(keys))
    sort = RadixSort(queue.context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    (ordered,), _ = sort(cla.to_device(queue, keys), key_bits=16)
    np.testing.assert_array_equal(ordered.get(), np.sort(keys))

    uniform = PhiloxGenerator(queue.context, seed=1).uniform(queue, 100_000, np.float32).get()
    assert abs(uniform.mean() - 0.5) < 0.01


def check_callback(queue: cl.CommandQueue) -> None:
    called = threading.Event()
    cl.enqueue_marker(queue).set_callback(cl.command_execution_status.COMPLETE, lambda status: called.set())
    assert called.wait(60)


if __name__ == "__main__":
    check_processes()
    check_threads()
    check_algorithms(open_queue())
    check_callback(open_queue())
    print("right")
