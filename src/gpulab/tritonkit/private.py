"""Every use of Triton's and torch's private API, so that a new release can break only this file.

TRITON_INTERPRET is never set. Kernels stay the real thing, which can be compiled or run on a GPU, and Triton's
language is switched to its interpreter only for the length of a launch.
"""

import contextlib
import dataclasses
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
import triton
import triton.language as tl
from numpy.typing import NDArray
from torch.utils._python_dispatch import TorchDispatchMode
from triton.backends.compiler import GPUTarget
from triton.language.extra import libdevice
from triton.runtime import interpreter
from triton.runtime.autotuner import Autotuner
from triton.runtime.jit import JITFunction
from triton.tools.tensor_descriptor import TensorDescriptor

from gpulab.errors import GpulabError
from gpulab.machine.architectures import ARCHITECTURES, wave_size_of
from gpulab.tritonkit.memory import Memory
from gpulab.tritonkit.numbers import bfloat16_bits, bfloat16_values, poison_value
from gpulab.tritonkit.report import Fault
from gpulab.tritonkit.rewriting import rewritten
from gpulab.tritonkit.semantics import LIBDEVICE, Semantics

Handle = interpreter.TensorHandle
launch_on_gpu = JITFunction.run
tune_on_gpu = Autotuner.run
semantics = Semantics()
_builder = interpreter.interpreter_builder
_numpy_type_of_number = cache(interpreter._get_np_dtype)  # it builds a table at every call


def _numpy_type(dtype: Any) -> Any:
    return np.dtype(np.uint64) if dtype.scalar.is_ptr() else _numpy_type_of_number(dtype.scalar)


# Launches


def intercept(launch: Callable[..., Any], tune: Callable[..., Any]) -> None:
    """Both are called with the kernel, its arguments, `grid` and `warmup`."""
    if not isinstance(tl.sum, JITFunction):
        raise GpulabError("TRITON_INTERPRET is set, which bypasses the course's checks. Unset it, and restart Python.")
    triton.knobs.runtime.interpret = False  # even if the variable is set later, as tutorials advise
    JITFunction.run, Autotuner.run = launch, tune


def parameters(kernel: Any) -> dict[str, bool]:
    """Whether each is a tl.constexpr."""
    return {parameter.name: parameter.is_constexpr for parameter in kernel.params}


def bound(kernel: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    call = kernel.signature.bind(*args, **{name: kwargs[name] for name in kwargs if name in kernel.arg_names})
    call.apply_defaults()
    return dict(call.arguments)


def place_of(kernel: Any) -> tuple[str, int]:
    """The file and line of its `def`."""
    decorators = next(i for i, line in enumerate(kernel.raw_src) if re.match(r"\s*def\s", line))
    return kernel.fn.__code__.co_filename, kernel.fn.__code__.co_firstlineno + decorators


def tensors_in(value: Any) -> list[torch.Tensor]:
    if isinstance(value, tuple | list):
        return [tensor for item in value for tensor in tensors_in(item)]
    value = value.base if isinstance(value, TensorDescriptor) else value
    return [value] if isinstance(value, torch.Tensor) else []


def offered(tuner: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Any]:
    """The configurations that the autotuner would time for this call."""
    tuner.nargs = dict(zip(tuner.arg_names, args, strict=False))
    return list(tuner.prune_configs(dict(kwargs)) if len(tuner.configs) > 1 else tuner.configs)


def run_config(tuner: Any, config: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    tuner.best_config, named = config, dict(zip(tuner.arg_names, args, strict=False))
    everything = {**named, **kwargs, **config.all_kwargs()}
    for name in tuner.reset_to_zero if len(tuner.configs) > 1 else ():  # as after tuning
        everything[name].zero_()
    if config.pre_hook:
        config.pre_hook(everything)
    return tuner.fn.run(*args, **kwargs, **config.all_kwargs())


def is_reset(tuner: Any, name: str) -> bool:
    """Whether the argument is put back between the autotuner's trials."""
    hooked = tuner.user_defined_pre_hook or any(config.pre_hook for config in tuner.configs)
    return hooked or name in (*tuner.reset_to_zero, *tuner.restore_value)


# Compiling for a GPU that is not here


class StandInDriver:
    """Answers Triton's questions about the GPU as a card of that architecture would."""

    def __init__(self, arch: str) -> None:
        self.arch, self.asked, self.utils = arch, False, self

    def get_current_target(self) -> Any:
        self.asked = True
        return GPUTarget("hip", self.arch, wave_size_of(self.arch))

    def get_current_device(self) -> str:
        return self.arch  # Triton keeps compiled kernels by device

    def get_current_stream(self, _device: object = None) -> int:
        return 0

    def get_active_torch_device(self) -> torch.device:
        return torch.device("cpu")

    def get_device_properties(self, _device: object = None) -> dict[str, int]:
        self.asked, card = True, ARCHITECTURES[self.arch]
        return {
            "max_shared_mem": card.lds_bytes,
            "multiprocessor_count": card.compute_units,
            "warpSize": card.wave_size,
        }

    def get_device_interface(self) -> Any:
        raise GpulabError("Timing needs a GPU. Here the kernels run in Triton's interpreter, which only counts.")

    get_benchmarker = get_device_interface


def set_driver(driver: StandInDriver | None) -> Any:
    """Returns the one that was set before. With None, Triton looks for a real GPU."""
    before = triton.runtime.driver._active
    triton.runtime.driver.set_active(driver)
    return before


def stand_in() -> StandInDriver | None:
    active = triton.runtime.driver._active
    return active if isinstance(active, StandInDriver) else None


def compiled(kernel: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[str, int, int, bool]:
    """The facts of a Compiled, for the active driver, specialised on the arguments as a launch would be."""
    binary = launch_on_gpu(kernel, *args, grid=(1,), warmup=True, **kwargs)
    half_dot = bool(re.search(r"tt\.dot .*xb?f16> \*", binary.asm["ttir"]))
    return binary.asm["amdgcn"], binary.metadata.shared, binary.metadata.num_warps, half_dot


def explain_compile_error(error: BaseException, kernel: Any) -> tuple[str, int]:
    """The innermost cause, and the line of the kernel from which it was reached."""
    line = place_of(kernel)[1] + getattr(getattr(error, "node", None), "lineno", 1) - 1
    while error.__cause__:
        error = error.__cause__
    return str(getattr(error, "error_message", None) or error).strip(), line


def prepare_compiler() -> None:
    """Triton hashes its own library before a process's first compile, which takes a second."""
    triton.runtime.cache.triton_key()


# The interpreter


def _is_bfloat16(handle: Any) -> bool:
    return bool(handle.dtype.scalar.name == "bf16" and handle.data.dtype == np.uint16)


def _refuse_fp8(dtype: Any) -> None:
    if dtype.scalar.name.startswith("fp8"):
        raise GpulabError("The interpreter does not compute in 8-bit floats, whose rounding it would get wrong.")


def _values(handle: Any) -> NDArray[Any]:
    _refuse_fp8(handle.dtype)
    return bfloat16_values(handle.data) if _is_bfloat16(handle) else handle.data


def _handle(values: NDArray[Any], dtype: Any) -> Any:
    dtype = dtype.scalar
    _refuse_fp8(dtype)
    bits = bfloat16_bits(values) if dtype.name == "bf16" else values.astype(_numpy_type(dtype), copy=False)
    return Handle(bits, dtype)


_OPERATORS = (
    *("add", "sub", "mul", "truediv", "floordiv", "mod", "and", "or", "xor", "lshift", "rshift"),
    *("lt", "le", "gt", "ge", "eq", "ne"),
)
_ATOMICS: dict[str, Callable[[Any, Any], Any]] = {
    **dict.fromkeys(("ADD", "FADD"), np.add),
    **dict.fromkeys(("MIN", "UMIN"), np.minimum),
    **dict.fromkeys(("MAX", "UMAX"), np.maximum),
    **{"AND": operator.and_, "OR": operator.or_, "XOR": operator.xor, "XCHG": lambda _, new: new},
}


class _CheckedBuilder(interpreter.InterpreterBuilder):  # type: ignore[misc]
    """Block pointers and tensor descriptors end in the same three methods as plain pointers."""

    memory: Memory

    def create_masked_load(self, pointers: Any, mask: Any, other: Any, *_: Any, **__: Any) -> Any:
        dtype = pointers.get_element_ty()
        if other is None:
            if not _mask_data(mask).all():
                self.memory.holds_poison = self.memory.launch.loaded_poison = True
            fill = np.full(pointers.data.shape, poison_value(_numpy_type(dtype)))
        else:
            fill = np.broadcast_to(other.data, pointers.data.shape).astype(_numpy_type(dtype))
        return Handle(self.memory.load(pointers.data, _mask_data(mask), fill), dtype)

    def create_masked_store(self, pointers: Any, value: Any, mask: Any, *_: Any, **__: Any) -> None:
        block = value.data.astype(_numpy_type(pointers.get_element_ty()), copy=False)
        self.memory.store(pointers.data, _mask_data(mask), np.broadcast_to(block, pointers.data.shape))

    def create_atomic_rmw(self, op: Any, pointers: Any, value: Any, mask: Any, *_: Any) -> Any:
        dtype = value.dtype.scalar

        def combine(found: NDArray[Any], lanes: NDArray[Any]) -> Any:
            pair = [_values(Handle(found, dtype)), _values(value).flat[lanes]]
            if op.name in ("UMIN", "UMAX", "MIN", "MAX"):
                pair = [x.view(f"{'u' if op.name[0] == 'U' else 'i'}{x.itemsize}") for x in pair]
            return _handle(_ATOMICS[op.name](*pair), dtype).data

        old = np.full(pointers.data.shape, poison_value(_numpy_type(dtype)))
        return Handle(self.memory.atomic(pointers.data, _mask_data(mask), old, combine, "ADD" in op.name), dtype)

    def create_atomic_cas(self, pointers: Any, expected: Any, value: Any, *_: Any) -> Any:
        def combine(found: NDArray[Any], lanes: NDArray[Any]) -> Any:
            return np.where(found == expected.data.flat[lanes], value.data.flat[lanes], found)

        old = np.zeros(pointers.data.shape, value.data.dtype)
        return Handle(self.memory.atomic(pointers.data, np.array(True), old, combine, False), value.dtype.scalar)

    def get_bf16(self, value: float) -> Any:
        return _handle(np.array([value]), tl.bfloat16)

    def cast_impl(self, source: Any, dtype: Any) -> Any:
        return _handle(_values(source), dtype)

    def create_fp_to_fp(self, source: Any, dtype: Any, rounding: Any) -> Any:
        exact, result = _values(source), _handle(_values(source), dtype)
        if getattr(rounding, "name", "") == "RTZ":  # one step back wherever the nearest lies further from zero
            bits = result.data.view(f"u{result.data.itemsize}")
            result.data = (bits - (np.abs(_values(result)) > np.abs(exact))).view(result.data.dtype)
        return result

    def binary_op(self, left: Any, right: Any, op: Any) -> Any:
        result = op(_values(left), _values(right))
        return Handle(result, tl.int1) if result.dtype == bool else _handle(result, left.dtype)

    def unary_op(self, value: Any, op: Any) -> Any:
        return _handle(op(_values(value)), value.dtype)

    def create_fma(self, x: Any, y: Any, z: Any) -> Any:
        return _handle(_values(x).astype(np.float64) * _values(y) + _values(z), z.dtype)

    # A GPU's maximum passes over NaN. Poison must not be passed over, since on a GPU it could be any number.
    def create_maxnumf(self, left: Any, right: Any) -> Any:
        return self.binary_op(left, right, np.maximum if self.memory.holds_poison else np.fmax)

    def create_minnumf(self, left: Any, right: Any) -> Any:
        return self.binary_op(left, right, np.minimum if self.memory.holds_poison else np.fmin)

    def create_dot(self, a: Any, b: Any, total: Any, *_: Any) -> Any:
        self.memory.launch.counts["dot_flops"] += 2 * total.data.size * a.data.shape[-1]
        wide = np.promote_types(total.data.dtype, np.float32) if total.dtype.is_floating() else total.data.dtype
        return _handle(_values(a).astype(wide) @ _values(b).astype(wide) + total.data, total.dtype)

    def create_dot_scaled(self, *_: Any) -> Any:
        raise GpulabError("The interpreter does not compute tl.dot_scaled.")


def _mask_data(mask: Any) -> NDArray[Any]:
    return mask if isinstance(mask, np.ndarray) else mask.data


def _widened(original: Callable[..., Any], blocks: Any, axis: Any, combine_fn: Any, *args: Any, **kwargs: Any) -> Any:
    """tl.reduce or tl.associative_scan, with bfloat16 carried in float32."""
    if not isinstance(blocks, tuple | tl.tuple):
        return _widened(original, (blocks,), axis, combine_fn, *args, **kwargs)[0]
    wide = tuple(block.to(tl.float32) if block.dtype == tl.bfloat16 else block for block in blocks)
    results = original(wide, axis, combine_fn, *args, **kwargs)
    pairs = zip(results, blocks, strict=True)
    return tuple(result.to(tl.bfloat16) if block.dtype == tl.bfloat16 else result for result, block in pairs)


def _min_max(original: Callable[..., Any], self: Any, block: Any, val_reduce_op: Any, idx_reduce_op: Any = None) -> Any:
    plain = {np.nanmax: np.max, np.nanmin: np.min, np.nanargmax: np.argmax, np.nanargmin: np.argmin}
    if _builder.memory.holds_poison:
        return original(self, block, plain.get(val_reduce_op, val_reduce_op), plain.get(idx_reduce_op, idx_reduce_op))
    quiet = {np.nanmax: np.fmax.reduce, np.nanmin: np.fmin.reduce}  # nanmax warns of a row that is all NaN
    return original(self, block, quiet.get(val_reduce_op, val_reduce_op), idx_reduce_op)


def _libdevice(name: str, *values: Any) -> Any:
    if name not in LIBDEVICE:
        raise GpulabError(f"The interpreter lacks libdevice.{name}. It has: {', '.join(sorted(LIBDEVICE))}.")
    first, *rest = (tl.core.to_tensor(value) for value in values)
    if rest:
        first, rest[0] = tl.broadcast(first, rest[0])
    result = LIBDEVICE[name](*(_values(block.handle) for block in (first, *rest)))
    return tl.tensor(_handle(result, first.dtype), first.type)


def _truth(block: Any) -> bool:
    """Triton's own code tests blocks, to see whether an argument was given."""
    return block.handle.data.size != 1 or bool(_values(block.handle).item())


def _deferring(method: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """An operator of tl.constexpr that leaves a block on its right to do the work, as the compiler does."""
    return lambda constant, other: NotImplemented if isinstance(other, tl.tensor) else method(constant, other)


def _as_python(kernel: Any) -> Callable[..., Any]:
    if not hasattr(kernel, "gpulab_python"):
        kernel.gpulab_python = rewritten(kernel.fn, kernel.src, place_of(kernel)[1], semantics)
    return kernel.gpulab_python  # type: ignore[no-any-return]


@cache
def _patches() -> list[tuple[Any, str, Any]]:
    """What turns the language into the interpreter: Triton's own changes, found by comparison, and ours."""
    # Triton imports these late, and they keep what they find in the language, so they must find the real one.
    import_module("triton.compiler.code_generator")
    interpreter._implicit_cvt(torch.empty(0))
    owners = (tl, tl.core, tl.math, tl.tensor, tl.dtype, tl.core.tensor_descriptor_base)
    before = [dict(vars(owner)) for owner in owners]
    interpreter._patch_lang(SimpleNamespace(__globals__={"tl": tl, "core": tl.core}))
    patches = {}
    for owner, old in zip(owners, before, strict=True):
        for name, value in list(vars(owner).items()):
            if value is not old.get(name):
                patches[owner, name] = value
                setattr(owner, name, old[name]) if name in old else delattr(owner, name)
    for key in [(owner, name) for owner in (tl, tl.core) for name in ("reduce", "associative_scan")]:
        patches[key] = partial(_widened, patches[key])
    min_max = interpreter.ReduceOps.min_max
    patches |= {
        (tl.tensor, "__bool__"): _truth,
        (tl.tensor, "__index__"): lambda block: int(block.handle.data.item()),
        (tl.tensor, "__str__"): lambda block: str(_values(block.handle)),
        (interpreter.ReduceOps, "min_max"): lambda *args, **kwargs: _min_max(min_max, *args, **kwargs),
        (JITFunction, "__call__"): lambda kernel, *args, **kwargs: _as_python(kernel)(*args, **kwargs),
        (JITFunction, "__get__"): lambda kernel, block, _=None: kernel if block is None else partial(kernel, block),
        (interpreter, "_get_np_dtype"): _numpy_type,
        (_builder, "options"): dataclasses.replace(_builder.options, sanitize_overflow=False),
    }
    for name in (f"__{word}__" for word in _OPERATORS):
        patches[tl.constexpr, name] = _deferring(getattr(tl.constexpr, name))
    patches |= {(libdevice, name): partial(_libdevice, name) for name in vars(libdevice) if name[0] != "_"}
    return [(owner, name, value) for (owner, name), value in patches.items()]


@contextlib.contextmanager
def _interpreting(memory: Memory) -> Iterator[None]:
    absent = object()
    before = [(owner, name, vars(owner).get(name, absent)) for owner, name, _ in _patches()]
    try:
        _builder.__class__, _builder.memory = _CheckedBuilder, memory
        for owner, name, value in _patches():
            setattr(owner, name, value)
        with np.errstate(all="ignore"):  # a GPU overflows in silence
            yield
    finally:
        _builder.__class__, _builder.memory = interpreter.InterpreterBuilder, None
        for owner, name, value in before:
            delattr(owner, name) if value is absent else setattr(owner, name, value)


def _argument(name: str, value: Any, memory: Memory) -> Any:
    if isinstance(value, torch.Tensor):
        pointer = interpreter._implicit_cvt(value)
        pointer.handle.data = np.array([memory.add(name, value)], np.uint64)
        return pointer
    if isinstance(value, TensorDescriptor):
        descriptor = interpreter._implicit_cvt(value)
        descriptor.handle.base.data = np.array([memory.add(name, value.base)], np.uint64)
        return descriptor
    if isinstance(value, tuple):
        items = [_argument(f"{name}[{i}]", item, memory) for i, item in enumerate(value)]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    if isinstance(value, float):
        return tl.tensor(_handle(np.array([value]), tl.float32), tl.float32)
    if isinstance(value, int):
        return tl.core.to_tensor(value)
    if value is None or isinstance(value, str | tl.constexpr | tl.dtype | JITFunction):
        return value
    raise Fault("invalid-launch", f"{name} is a {type(value).__name__}. A kernel takes torch tensors and numbers.")


def interpret(kernel: Any, arguments: Mapping[str, Any], memory: Memory) -> None:
    """Run the programs of `memory.launch` one after another."""
    grid, constant = (*memory.launch.grid, 1, 1)[:3], parameters(kernel)
    with _interpreting(memory):
        values = {name: v if constant[name] else _argument(name, v, memory) for name, v in arguments.items()}
        _builder.set_grid_dim(*grid)
        for number, index in enumerate(np.ndindex(*reversed(grid))):
            _builder.set_grid_idx(*reversed(index))
            memory.start_program(number)
            semantics.turns = 0
            _as_python(kernel)(**values)


# torch


class TorchWatcher(TorchDispatchMode):
    """Within `with`, each torch operation is made by `through(name, is_view, operands, written, run)`."""

    def __init__(self, through: Callable[..., Any]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.through = through

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or the first operation imports the compiler, which takes seconds

    def __torch_dispatch__(self, op: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        named = dict(zip((a.name for a in op._schema.arguments), args, strict=False)) | (kwargs or {})
        written = [named.get(a.name) for a in op._schema.arguments if a.alias_info and a.alias_info.is_write]
        operands = tensors_in(list(named.values()))
        run = partial(op, *args, **(kwargs or {}))
        return self.through(op.overloadpacket.__name__, op.is_view, operands, tensors_in(written), run)
