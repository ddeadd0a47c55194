"""Links where there is no g++, with ziglang's linker and libraries."""

import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.hip.diagnostics import compile_error
from gpulab.hip.toolchains import COMPILE_SECONDS, Toolchain, compiler_version, require_compiler
from gpulab.hip.zig import GLIBC_MINOR
from gpulab.language.translating import say
from gpulab.machine.cache import cached, digest
from gpulab.machine.process import run_child

_START = "crt1.o"
_LIBRARIES = (
    *("libc++abi.a", "libc++.a", "libunwind.a", "libm.so.6", "libc.so.6", "libld.so.2", "libpthread.so.0"),
    *("libdl.so.2", "librt.so.1", "libc_nonshared.a", "libcompiler_rt.a"),
)


def libraries(toolchain: Toolchain) -> Path:
    """ziglang holds them as source, and its first link builds them.

    They are taken out of its cache, to which every `zig c++` must be able to write, and a sandboxed one could not.
    """
    zig = require_compiler(toolchain)

    def build(folder: Path) -> None:
        notice = "There is no g++, so the emulator is building ziglang's C++ library. This takes two minutes, once."
        say(notice, file=sys.stderr, flush=True)
        (folder / "empty.cpp").write_text("int main() {}")
        command = [zig, "c++", "-target", f"x86_64-linux-gnu.2.{GLIBC_MINOR}", "-O2", "-s", "-w", "empty.cpp"]
        caches = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(folder / "cache"))
        finished = run_child(command, scratch=folder, seconds=6 * COMPILE_SECONDS, env=caches)
        built = {path.name: path for path in folder.glob("cache/o/*/*")}
        if absent := [name for name in (_START, *_LIBRARIES) if name not in built]:
            raise GpulabError(
                f"`zig c++` {finished.ending} and did not build {absent[0]}. Install g++ instead.\n"
                f"{finished.stderr[-2000:]}".strip()
            )
        (folder / "libraries").mkdir()
        for name in (_START, *_LIBRARIES):
            built[name].rename(folder / "libraries" / name)

    version = compiler_version(toolchain).splitlines()[0]
    return cached(lambda: digest([version, str(Path(zig).stat().st_size), str(GLIBC_MINOR)]), "libraries", build)


def link(
    toolchain: Toolchain, objects: Sequence[str | Path], product: str, folder: Path, sources: Collection[Path]
) -> None:
    built = libraries(toolchain)
    kind: list[str | Path] = ["--dynamic-linker", "/lib64/ld-linux-x86-64.so.2", built / _START]
    if product.endswith(".so"):
        kind = ["-shared", "-Bsymbolic", "--no-undefined", "--exclude-libs=ALL"]
    command: list[str | Path] = [require_compiler(toolchain), "ld.lld", "--eh-frame-hdr", "-znow", *kind, *objects]
    command += ["--as-needed", *(built / name for name in _LIBRARIES), "-o", product]
    finished = run_child(command, scratch=folder, seconds=COMPILE_SECONDS)
    if finished.exit_code:
        raise compile_error(finished.stderr, sources)
