"""Whether programs will get the right AMD GPU."""

import os
from collections.abc import Iterator

from gpulab.doctor.check import Check, judged
from gpulab.machine import amd
from gpulab.machine.topology import TOPOLOGY, Node


def amd_checks(nodes: list[Node]) -> Iterator[Check]:
    if not nodes:
        fix = "Load the amdgpu driver, and read `sudo dmesg | grep -i kfd`. Give a container --device=/dev/kfd."
        yield Check("gpu", False, f"no AMD GPU is listed in /{TOPOLOGY}", fix)
        return
    yield _access(nodes)
    yield _visibility(nodes)
    if gpus := amd.visible(nodes):
        first, best = gpus[0], amd.largest(gpus)
        problem = None
        if first.arch != best.arch:
            problem = (
                f"device 0 is {first.arch} with {first.compute_units} compute units, probably the integrated GPU; "
                f"programs will take it and not the {best.arch}"
            )
        settings = " ".join(f"{name}={value}" for name, value in amd.only_devices([best.index]).items())
        fix = f"Run `source ./activate-rocm.sh`, or `export {settings}`."
        yield judged("first device", problem, fix, f"device 0 is {first.name}")
        yield _override(best.arch)


def _access(nodes: list[Node]) -> Check:
    if any(node.can_be_opened for node in nodes):
        return Check("device access", True, f"{nodes[0].devices[0]} can be opened")
    barred = next(device for device in nodes[0].devices if not os.access(device, os.R_OK | os.W_OK))
    cause = f"belongs to group {barred.stat().st_gid}, and you have no permission" if barred.exists() else "is missing"
    return Check("device access", False, f"{barred} {cause}", amd.ACCESS_FIX)


def _visibility(nodes: list[Node]) -> Check:
    filters, seen = amd.filters(), len(amd.visible(nodes))
    settings = " and ".join(f"{name}={value}" for name, value in filters.items())
    stacked = amd.ROCR_FILTER in filters and len(filters) > 1
    problem = None
    if not seen:
        reason = f": the second counts from 0 within what {amd.ROCR_FILTER} leaves" if stacked else ""
        problem = f"no GPU is left by {settings}{reason}"
    elif len({filters[name] for name in amd.HIP_FILTERS if filters.get(name)}) > 1:
        problem = f"{settings} disagree, and libraries differ in which they obey"
    fix = f"Run `unset {' '.join(filters)}`, then set one alone if you need it."
    return judged(
        "visibility", problem, fix, f"{seen} of {len(nodes)} visible" + (f", by {settings}" if filters else "")
    )


def _override(arch: str) -> Check:
    problem, names = None, [name for name in os.environ if name.startswith("HSA_OVERRIDE_GFX_VERSION")]
    for name in names:
        parts = os.environ[name].split(".")
        is_version = len(parts) == 3 and all(part.isdecimal() for part in parts)
        claimed = f"gfx{int(parts[0])}{int(parts[1]):x}{int(parts[2]):x}" if is_version else "no known GPU"
        # With GPULAB_ARCH to match, it is a deliberate choice for a card that has no packages of its own.
        if os.environ[name] and claimed != (os.environ.get("GPULAB_ARCH") or arch):
            problem = f"{name}={os.environ[name]} makes this {arch} claim to be {claimed}"
    fix = f"Run `unset {' '.join(names)}`, and take it out of ~/.bashrc. If you mean it, set GPULAB_ARCH to match."
    return judged("architecture override", problem, fix, "HSA_OVERRIDE_GFX_VERSION is not in the way")
