"""NVIDIA GPUs, asked of the driver's own library, which needs no CUDA toolkit."""

from __future__ import annotations

import ctypes

from gpulab.errors import GpulabError
from gpulab.machine.gpu import Gpu, numa_node_of, system_path

_MULTIPROCESSORS, _MAJOR, _MINOR = 16, 75, 76  # CUdevice_attribute


def is_present() -> bool:
    return any(system_path("dev").glob("nvidia[0-9]*")) or system_path("usr/lib/wsl/lib/libcuda.so.1").exists()


def usable_gpu() -> Gpu:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        raise GpulabError("NVIDIA's driver library libcuda.so.1 is missing. Install the driver.") from None
    device = ctypes.c_int()
    if status := driver.cuInit(0) or driver.cuDeviceGet(ctypes.byref(device), 0):
        text = ctypes.c_char_p()
        driver.cuGetErrorString(status, ctypes.byref(text))
        raise GpulabError(
            f"NVIDIA's driver offers no GPU: {(text.value or b'unknown error').decode()}. Check `nvidia-smi` "
            "and CUDA_VISIBLE_DEVICES; after a driver update, restart the machine."
        )

    def attribute(number: int) -> int:
        value = ctypes.c_int()
        driver.cuDeviceGetAttribute(ctypes.byref(value), number, device)
        return value.value

    name, address = ctypes.create_string_buffer(256), ctypes.create_string_buffer(32)
    driver.cuDeviceGetPCIBusId(address, len(address), device)
    driver.cuDeviceGetName(name, len(name), device)
    arch = f"sm_{attribute(_MAJOR)}{attribute(_MINOR)}"
    return Gpu(
        name.value.decode(), arch, attribute(_MULTIPROCESSORS), 32, numa_node=numa_node_of(address.value.decode())
    )
