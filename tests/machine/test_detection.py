import shutil
import sys

import pytest

import gpulab
from gpulab.machine import topology

IGPU, W7900 = {"version": 100306, "compute_units": 2}, {}


def facts(gpus):
    return [(gpu.arch, gpu.compute_units, gpu.wave_size) for gpu in gpus]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("gfx90a_8x", [("gfx90a", 104, 64)] * 8), ("gfx942_mi308_partitioned", [("gfx942", 20, 64)] * 32)],
)
def test_real_topologies(sysroot, captures, name, expected):
    shutil.rmtree(sysroot.nodes)
    sysroot.nodes.symlink_to(captures / "kfd" / name / "nodes")
    assert facts(node.gpu for node in topology.read_nodes()) == expected


@pytest.mark.parametrize(
    ("name", "first", "count"),
    [
        ("gfx1101", ("gfx1101", 60, 32), 1),
        ("gfx1151", ("gfx1151", 40, 32), 1),
        ("gfx90a_8x", ("gfx90a", 104, 64), 8),
        ("gfx942_4x", ("gfx942", 304, 64), 4),
        ("hygon_gfx928", ("gfx928", 12, 64), 1),
    ],
)
def test_real_rocminfo(captures, name, first, count):
    assert facts(topology.parse_rocminfo((captures / f"rocminfo/{name}.txt").read_text())) == [first] * count


def test_no_gpu_means_the_emulator_unless_a_gpu_was_asked_for(sysroot, monkeypatch):
    assert gpulab.target().device == "CPU emulator of gfx1100 (32 lanes)"
    monkeypatch.setenv("GPULAB_TARGET", "amd")
    with pytest.raises(gpulab.GpulabError, match="No AMD GPU"):
        gpulab.target()


@pytest.mark.parametrize(
    ("variables", "arch", "index"),
    [
        ({}, "gfx1100", 1),
        ({"HIP_VISIBLE_DEVICES": "0"}, "gfx1036", 0),
        ({"CUDA_VISIBLE_DEVICES": "2,0"}, "gfx1201", 0),
        ({"HIP_VISIBLE_DEVICES": "0,7,1"}, "gfx1036", 0),  # the list ends at its first bad entry
        ({"ROCR_VISIBLE_DEVICES": "GPU-000000000000abc3"}, "gfx1201", 0),
        ({"ROCR_VISIBLE_DEVICES": "1,2", "HIP_VISIBLE_DEVICES": "1"}, "gfx1201", 0),
        ({"GPULAB_ARCH": "gfx1101"}, "gfx1101", 1),
    ],
)
def test_the_largest_visible_gpu_is_chosen(sysroot, monkeypatch, variables, arch, index):
    for gpu in (IGPU, W7900, {"version": 120001, "compute_units": 64}):
        sysroot.add_gpu(**gpu)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    target = gpulab.target()
    assert (target.name, target.arch, target.gpu.index) == ("amd", arch, index)
    assert target.environment == ({"HIP_VISIBLE_DEVICES": "1"} if index else {})


def test_nodes_that_a_container_withholds_are_skipped(sysroot):
    for _ in range(10):
        sysroot.add_gpu(90402, 304, opens=False)
    sysroot.add_gpu(90010, 104)
    (sysroot.nodes / "1/properties").unlink()
    (sysroot.nodes / "1/properties").mkdir()  # reading it fails, even for root
    sysroot.write("sys/bus/pci/devices/0000:0b:00.0/numa_node", "1\n")
    gpu = gpulab.target().gpu
    assert (gpu.arch, gpu.index, gpu.numa_node) == ("gfx90a", 0, 1)


@pytest.mark.parametrize(
    ("gpu", "variables", "words"),
    [
        ({"opens": False}, {}, "usermod"),
        (
            {},
            {"ROCR_VISIBLE_DEVICES": "0", "HIP_VISIBLE_DEVICES": "1"},
            "unset ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES",
        ),
        ({"version": 0}, {}, "Set GPULAB_ARCH"),
        ({}, {"GPULAB_ARCH": "7900"}, "not an architecture"),
    ],
)
def test_a_gpu_that_cannot_be_used_is_an_error_and_not_a_fall_to_the_cpu(sysroot, monkeypatch, gpu, variables, words):
    sysroot.add_gpu(**gpu)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(gpulab.GpulabError, match=words):
        gpulab.target()
    assert gpulab.target("cpu").name == "cpu"


def test_another_architecture_means_the_emulator_unless_a_target_is_named(sysroot):
    sysroot.add_gpu()
    assert [gpulab.target(arch=arch).name for arch in ("gfx1100", "gfx942")] == ["amd", "cpu"]
    assert gpulab.target("amd", "gfx942").arch == "gfx942"


def test_wsl_asks_windows_for_the_card(sysroot, monkeypatch):
    shutil.rmtree(sysroot.path / "sys")
    sysroot.write("dev/dxg")
    script = "#!/bin/sh\nprintf 'AMD Radeon(TM) Graphics\\r\\nAMD Radeon RX 7800 XT\\r\\n'"
    sysroot.write("bin/powershell.exe", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(sysroot.path / "bin"))
    assert (gpulab.target().name, gpulab.target().arch) == ("amd", "gfx1101")


def test_other_platforms_are_told_the_route(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(gpulab.GpulabError, match="WSL2"):
        gpulab.target()
