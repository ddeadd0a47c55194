import csv
import textwrap
from pathlib import Path

import pytest

from gpulab.troubleshooting import advice, explain, known_errors

SHARED = Path(__file__).resolve().parents[3] / "shared"
# The entry for each row of setup-errors.tsv, by a few words of its message.
ROWS = {
    "invalid device function": "torch-lacks-arch",
    "hipErrorInvalidImage": "no-device-package",
    "image is invalid": "igpu-first",
    "Permission denied": "kfd-permission",
    "Cannot allocate": "kfd-rejects-gpu",
    "(nil)": "stale-override",
    "NVIDIA driver": "cuda-torch",
    "not compiled": "cpu-torch",
    "uv run": "uv-swapped-torch",
    "triton-rocm": "triton-not-resolved",
    "403": "index-403",
    "device library": "device-library",
    "rocm[devel]": "no-rocm-devel",
    "cmath": "cxx-headers",
    "Python.h": "python-headers",
    "-lamdhip64": "amdhip64-link",
    "Tensile": "blas-lacks-arch",
    "Page not present": "bad-firmware",
    "shared memory": "triton-shared-memory",
    "bf16": "no-bf16",
    "amdgpu not found": "wsl-smi",
    "No HIP GPUs": "hidden-gpu",
    "configuration period": "two-profilers",
    "counters": "zero-counters",
    "64-bit": "mask-width",
    "constexpr": "constant-warp-size",
    "launch bounds": "launch-bounds",
    "Unsupported GPU": "unsupported-by-package",
    "galaxyhip": "dtk-libraries",
}
FAULT = "Memory access fault by GPU node-1 (Agent handle: 0x5581) on address 0x7f10. Reason: Page not present or "
FAULT += "supervisor privilege."
RESPELLINGS = [
    ("torch-lacks-arch", "torch.AcceleratorError: HIP error: no kernel image is available for execution"),
    ("wrong-offload-arch", "$ hipcc --offload-arch=gfx906 a.hip && ./a.out\nHIP error: invalid device function"),
    ("wrong-offload-arch", "invalid device function"),
    ("wrong-offload-arch", "launch failed: invalid kernel file"),
    ("wrong-offload-arch", "add.hip:12: device kernel image is invalid"),
    ("wrong-offload-arch", "$ hipcc --offload-arch=gfx90a a.hip\n$ ./a.out\nSegmentation fault (core dumped)"),
    ("nvidia-wrong-arch", "nvcc -arch=sm_90 a.hip\nline 4: no kernel image is available for execution on the device"),
    ("nvidia-wrong-arch", "GeForce RTX 5090 with CUDA capability sm_120 is not compatible with the current PyTorch"),
    ("no-device-package", "2.13.0+rocm10.0.0\nCUDA error: device kernel image is invalid\nhipErrorInvalidImage"),
    ("igpu-first", "0: gfx1036\n1: gfx1201\nRuntimeError: HIP error: device kernel image is invalid"),
    ("kfd-permission", "PermissionError: [Errno 13] Permission denied: '/dev/dri/renderD129'"),
    ("kfd-rejects-gpu", "Unable to open /dev/kfd read-write: Cannot allocate memory\nme is not member of video group"),
    ("kfd-rejects-gpu", "[    3.1] kfd kfd: amdgpu: OLAND  not supported in kfd"),
    ("stale-override", f"HSA_OVERRIDE_GFX_VERSION=10.3.0\n{FAULT}"),
    ("bad-firmware", f"Device: gfx1151\n{FAULT}"),
    ("bad-address", f"Device: gfx1100\n{FAULT}"),
    ("launch-bounds", f"Launch params (1024, 1, 1) are larger than launch bounds (256) for kernel f\n{FAULT}"),
    ("cuda-torch", "Successfully uninstalled torch-2.9.1+rocm7.2\nSuccessfully installed timm-1.0 torch-2.13.0"),
    ("uv-swapped-torch", " + nvidia-cublas==13.1\n - torch==2.13.0+rocm10.0.0\n + torch==2.13.0\n + triton==3.7.1"),
    ("triton-not-resolved", "Because there is no version of triton-rocm{sys_platform == 'linux'}==3.6.0"),
    ("triton-not-resolved", "Because there is no version of triton==3.8.0+git4cff872c.rocm10.0.0 and torch"),
    ("index-403", "HTTP status client error (403 Forbidden) for url (https://example.org/rocm/whl-next/numpy/)"),
    ("device-library", "clang: error: cannot find ROCm device library for gfx1201; provide its path"),
    ("cxx-headers", "wrapper.h:41:10: fatal error: 'cstdlib' file not found"),
    ("cxx-headers", "error: \"Could not find standard C++ header 'cmath'. Add -v to your compilation command"),
    ("python-headers", "/tmp/tmpx/main.c:5:10: fatal error: 'Python.h' file not found"),
    ("amdhip64-link", "/usr/bin/ld: cannot find -lamdhip64: No such file or directory"),
    ("blas-lacks-arch", "Cannot read /a/TensileLibrary.dat: No such file or directory for GPU arch : gfx1031"),
    ("triton-shared-memory", "out of resource: shared memory, Required: 196608, Hardware limit: 163840"),
    ("no-bf16", "LLVM ERROR: Cannot select: intrinsic %llvm.amdgcn.fdot2.f32.bf16"),
    ("wsl-smi", "ERROR:root:Driver not initialized (amdgpu not found in modules)"),
    ("hidden-gpu", "hipGetDeviceCount: no ROCm-capable device is detected"),
    ("two-profilers", ": CommandLine Error: Option 'spirv-expand-step' registered more than once!"),
    ("two-profilers", "ROCPROFILER_REGISTER_LIBRARY is already set to '/opt/rocm/lib/librocprofiler-sdk.so'"),
    ("zero-counters", "with rocprofv3 --pmc on gfx1201 the counters all read zero"),
    ("constant-warp-size", "error: use of undeclared identifier '__AMDGCN_WAVEFRONT_SIZE'"),
    ("unsupported-by-package", "Warning: Unsupported GPU architecture detected 'gfx1201'. Expected 'gfx942'."),
    ("dtk-libraries", "./a: error while loading shared libraries: libgalaxyhip.so.4: cannot open shared object file"),
    ("unset-variable", "/opt/dtk/env.sh:12: LD_LIBRARY_PATH: parameter not set"),
]
INNOCENT = [
    "",
    " \n\x1b[0m\n",
    "HIP version: 7.15.26333\nhipcc --offload-arch=gfx1100 a.hip -O2\nmax_error: 0\nstatus: PASS",
    "crw-rw---- 1 root render 235, 0 /dev/kfd\ncat: /etc/shadow: Permission denied",
    "ROCk module is loaded\nHSA_OVERRIDE_GFX_VERSION=11.0.0\nHIP_VISIBLE_DEVICES=0",
    "Segmentation fault (core dumped)",
    "fork: Cannot allocate memory",
    "curl: (22) The requested URL returned error: 403 Forbidden",
    "step 403: loss 0.403",
    "requests.exceptions.HTTPError: 403 Client Error: Forbidden for url: https://example.org/models/private",
    " - torch==2.9.1+rocm7.2\n + torch==2.13.0+rocm10.0.0",
    " - torch==2.13.0\n + torch==2.13.0+rocm10.0.0\n + pytorch-triton-rocm==3.5.1",
    "Successfully uninstalled torch-2.9.1+rocm7.2\nSuccessfully installed torch-2.13.0+rocm10.0.0",
    "Because there is no version of numpy==9.9, your requirements are unsatisfiable.",
    "a.hip:1:10: fatal error: 'my_vector' file not found",
    "a.hip:9:5: error: expected ';'\n    9 |     if (e == hipErrorInvalidImage) return 1\n      |     ^",
    '"add","GL2C_HIT_sum",0.00000000e+00\n"add","GL2C_MISS_sum",52311.0',
    '"add","SQ_LDS_BANK_CONFLICT",0.00000000e+00',
    "django.core.exceptions.ImproperlyConfigured: the model Book was registered more than once with the admin site",
    "deploy.sh: line 3: OUTPUT_PATH: unbound variable",
]
NOISE = "Loading weights: 100%|#####| 4/4 [00:02<00:00]\nINFO step 12 loss=0.31 lr=3e-4\n"
DISGUISES = {
    "plain": lambda text: text,
    "noise": lambda text: f"{NOISE}{text}\n{NOISE}",
    "capitals": str.upper,
    "colour": lambda text: " ".join(f"\x1b[1;31m{word}\x1b[0m" for word in text.split(" ")),
    "saved colour": lambda text: " ".join(f"^[[01;31m^[[K{word}[0m" for word in text.split(" ")),
    "wrapped": lambda text: "\r\n".join(text[i : i + 17] for i in range(0, len(text), 17)),
    "quoted": lambda text: textwrap.indent(textwrap.fill(text, 30), "> [rank0]: "),
}


def names(log):
    return [match.name for match in explain(log).matches]


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"../shared/{name} is absent")
    return SHARED / name


@pytest.mark.parametrize("disguise", DISGUISES)
def test_each_example_finds_its_own_entry_first(disguise):
    first = {error.name: names(DISGUISES[disguise](error.example))[:1] for error in known_errors()}
    assert first == {name: [name] for name in first}


@pytest.mark.parametrize(("name", "log"), RESPELLINGS)
def test_other_spellings(name, log):
    assert names(log)[:1] == [name]


def test_every_reported_failure_is_explained_and_doubt_is_kept():
    with shared("setup-errors.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert len(rows) == len(ROWS)
    for row in rows:
        (name,) = [name for words, name in ROWS.items() if words in row["error_line"]]
        best = explain(row["error_line"]).matches[0]
        assert best.name == name
        assert names(DISGUISES["noise"](DISGUISES["wrapped"](row["error_line"])))[0] == name
        assert best.source and row["url"].startswith(best.source)
        for part in ("cause", "fix"):
            assert ("unconfirmed" in getattr(best, part)) == ("[inferred]" in row[part]), (name, part)


@pytest.mark.parametrize("log", INNOCENT)
def test_no_cause_is_invented(log):
    assert names(log) == []
    assert advice(log) == ""


def test_healthy_tool_output_matches_nothing():
    files = [file for folder in ("rocminfo", "smi") for file in shared(f"captures/{folder}").iterdir()]
    assert files
    assert {file.name: found for file in files if (found := names(file.read_text(errors="replace")))} == {}


def test_a_log_gets_no_advice_for_the_other_vendor():
    assert names("CUDA error: invalid device function") == ["nvidia-wrong-arch"]
    assert "nvidia-wrong-arch" not in names("HIP error: invalid device function")


def test_the_root_cause_comes_before_its_symptom():
    log = "RuntimeError: No HIP GPUs are available\nUnable to open /dev/kfd read-write: Permission denied"
    assert names(log) == ["kfd-permission", "hidden-gpu"]


def test_one_line_is_found_in_a_long_log():
    assert names(f"{NOISE * 20_000}fatal error: 'cmath' file not found\n{NOISE * 20_000}") == ["cxx-headers"]


def test_advice_adds_a_second_cause_only_if_it_is_close():
    def labels(log):
        return [line.split(":")[0] for line in advice(log).splitlines()]

    assert labels("invalid device function") == ["Likely cause", "Fix", "Also possible", "Fix"]
    assert labels("add.hip: invalid device function") == ["Likely cause", "Fix"]
