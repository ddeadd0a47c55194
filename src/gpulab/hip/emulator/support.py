"""Names the HIP features that the emulator lacks, where the compiler would only report an unknown name."""

import re
from dataclasses import replace

from gpulab.hip.diagnostics import CompileError, Diagnostic

_MISSING = re.compile(
    r"'(\w+)' (?:was not declared|has not been declared|does not name a type)|(\S+): No such file"  # g++
    r"|(?:undeclared identifier|unknown type name|no template named) '(\w+)'|'(\S+)' file not found"  # clang
)
_FEATURES = {
    r"hipGraph|hipStream\w*Capture": "HIP graphs",
    r"cooperative|hipLaunchCooperative": "cooperative groups",
    r"hipTexture|hipArray|hipSurface|hipCreate\w+Object|hipMallocArray|tex[123]D": "textures and surfaces",
    r"hipModule|hiprtc|hipFunction_t": "modules and run-time compilation",
    r"hipOccupancy|hipFuncGetAttr": "occupancy queries (`gpulab isa` gives the figures)",
    r"bf16|bfloat": "bfloat16",
    r"fp8": "FP8",
    r"(hip|roc)(blas|cub|fft|rand|sparse|solver|prim|wmma)|thrust/": "ROCm's libraries",
    r"__builtin_amdgcn": "AMD's compiler builtins, except the 16x16x16 WMMA and MFMA from half to float",
    r"clock64|wall_clock": "the device's clock",
}


def unsupported(feature: str) -> str:
    return f"The emulator does not support {feature}."


def with_feature_names(error: CompileError) -> CompileError:
    return CompileError([_named(diagnostic) for diagnostic in error.diagnostics], error.log)


def _named(diagnostic: Diagnostic) -> Diagnostic:
    match = _MISSING.search(diagnostic.message)
    name = "".join(match.groups("")) if match else ""
    for pattern, feature in _FEATURES.items():
        if re.search(pattern, name):
            return replace(diagnostic, message=f"{name}: {unsupported(feature)}")
    if re.match(r"cuda[A-Z_.]", name):
        return replace(diagnostic, message=f"{name} is CUDA's. HIP's names begin with hip, from <hip/hip_runtime.h>.")
    if re.match(r"hip[A-Z/]|__[a-z]|atomic[A-Z]", name):
        remark = f"If it is spelt right and its header is included, the emulator does not support {name}."
        return replace(diagnostic, message=f"{diagnostic.message}. {remark}".replace("?.", "?"))
    return diagnostic
