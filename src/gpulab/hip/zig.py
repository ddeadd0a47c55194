"""The package ziglang: a clang with C and C++ libraries of its own, so that nothing depends on the machine's."""

from importlib.util import find_spec
from pathlib import Path

GLIBC_MINOR = 28  # torch's wheels need as much
_HEADERS = (
    "libcxx/include",
    "libcxxabi/include",
    "include",
    *(f"libc/include/{name}" for name in ("x86-linux-gnu", "generic-glibc", "x86-linux-any", "any-linux-any")),
)
_LIBCXX_SETTINGS = (
    *("ABI_VERSION=1", "ABI_NAMESPACE=__1", "PSTL_BACKEND_SERIAL", "DISABLE_VISIBILITY_ANNOTATIONS"),
    *(f"HAS_{part}=1" for part in ("THREADS", "MONOTONIC_CLOCK", "TERMINAL", "FILESYSTEM", "RANDOM_DEVICE")),
    *(f"HAS_{part}=1" for part in ("LOCALIZATION", "UNICODE", "WIDE_CHARACTERS", "TIME_ZONE_DATABASE")),
    *("HAS_MUSL_LIBC=0", "HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0", "HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE"),
    "ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE",
)


def package_folder(name: str) -> Path | None:
    spec = find_spec(name)  # does not import it
    return Path(spec.origin).parent if spec and spec.origin else None


def zig_folder() -> Path | None:
    folder = package_folder("ziglang")
    return folder if folder and (folder / "zig").is_file() else None


def system_flags(folder: Path) -> list[str]:
    """What `zig clang` needs to use those libraries' headers as `zig c++` does."""
    return [
        *("--target=x86_64-linux-gnu", "-nostdinc", f"-D__GLIBC_MINOR__={GLIBC_MINOR}"),
        *(f"-D_LIBCPP_{setting}" for setting in _LIBCXX_SETTINGS),
        *(f"-isystem{folder / 'lib' / name}" for name in _HEADERS),
    ]
