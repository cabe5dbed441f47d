"""The processor's rate for float32 matrix products, and a count of those that a model computes."""

from collections.abc import Callable
from functools import partial
from time import perf_counter, process_time
from timeit import repeat
from typing import Any, NamedTuple


class Counted(NamedTuple):
    answers: Any
    operations: int


def counted(work: Callable[[], Any]) -> Callable[[], Counted]:
    """Counts the linear layers' products while `work` is timed. Attention's own are left out."""
    import torch

    linears = (torch.nn.functional.linear, torch.ops.mkldnn._linear_pointwise)

    class Counter(torch.overrides.TorchFunctionMode):
        operations = 0

        def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            output = func(*args, **kwargs or {})
            if getattr(func, "overloadpacket", func) in linears:
                self.operations += 2 * output.numel() * args[0].shape[-1]
            return output

    def run() -> Counted:
        with Counter() as counter:
            return Counted(work(), counter.operations)

    return run


def rates(cpu_time: bool) -> dict[str, float]:
    """Operations per second by library, each at its best, on the shape of BERT's widest layer."""
    import torch
    from lexprobe.models.transformer.kernels import has_onednn, product
    from threadpoolctl import threadpool_info

    linear, rows = torch.nn.Linear(768, 3072).requires_grad_(False), torch.randn(2048, 768)
    kernels = next(filter(None, (pool.get("architecture") for pool in threadpool_info())), "own")
    products = {
        "torch": lambda: linear(rows),
        f"numpy ({kernels} kernels)": lambda: rows.numpy() @ linear.weight.numpy().T,
    }
    if has_onednn(torch.float32):
        products["oneDNN"] = partial(product("oneDNN", linear.weight, linear.bias), rows)
    timer = process_time if cpu_time else perf_counter
    return {
        name: 2 * len(rows) * linear.weight.numel() / min(repeat(multiply, timer=timer, number=1, repeat=20))
        for name, multiply in products.items()
    }
