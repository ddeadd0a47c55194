import json
from pathlib import Path

import pytest

import gpulab
from gpulab.agent import optimizer
from gpulab.agent.chat import Model
from gpulab.agent.log import Candidate, read_log
from gpulab.agent.resources import reason_to_prune, resources
from gpulab.errors import GpulabError
from gpulab.exercises.catalogue import find_exercise
from gpulab.hip.isa.compile import available_compilers
from gpulab.hip.toolchains import TOOLCHAINS, find_compiler
from gpulab.machine.sandbox.choice import working_kind
from gpulab.machine.targets import Target

KEY = "sk-not-a-real-key"
ADD = """#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>
constexpr int THREADS = 8;  // tune: 64, 2048
__global__ void add(const float* a, const float* b, float* out, int n) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (i < n) out[i] = a[i] + b[i];
}
extern "C" void solve(const float* a, const float* b, float* out, int n) {
  add<<<(n - 1) / THREADS + 1, THREADS>>>(a, b, out, n);
}
"""


def test_a_search_keeps_the_gain_leaves_the_file_alone_and_resumes(write, small_add, tmp_path, monkeypatch):
    monkeypatch.setattr(optimizer, "working_kind", lambda: pytest.fail("The search needs no sandbox."))
    write("#include <cstdio>", "common/mine.h")
    file = write(text := ADD.replace("<cstdio>", '"../common/mine.h"'), "kernels/add.hip", header=False)
    first = gpulab.optimize(small_add, file, out=tmp_path / "run", attempts=1, target="cpu")
    assert [attempt.outcome for attempt in first.log.attempts] == ["start", "failed"]
    assert "invalid-launch" in first.log.attempts[1].reason

    run = gpulab.optimize(small_add, file, out=tmp_path / "run", against=[file], target="cpu")
    assert [attempt.outcome for attempt in run.log.attempts] == ["start", "failed", "kept"]
    assert run.log.speedup == run.log.rivals["add.hip"].speedup > 3
    assert run.log.objective.startswith("counts, not time")
    assert (file.read_text(), run.best.read_text()) == (text, text.replace("= 8", "= 64"))
    assert (run.best.parent / "../common/mine.h").exists()
    assert (run.folder / "attempts.png").read_bytes().startswith(b"\x89PNG")

    file.write_text(text + "// edited\n")
    with pytest.raises(GpulabError, match="cannot be resumed: its start"):
        gpulab.optimize(small_add, file, out=tmp_path / "run", target="cpu")
    assert read_log(run.folder / "log.json") == run.log


def test_two_rivals_of_one_name_are_both_compared(write, small_add, tmp_path):
    same, wide = write(ADD, "a/add.hip", header=False), write(ADD.replace("= 8", "= 64"), "b/add.hip", header=False)
    run = gpulab.optimize(small_add, same, out=tmp_path / "run", against=[same, wide], attempts=0, target="cpu")
    assert run.log.rivals[str(same)].speedup == 1 and run.log.rivals[str(wide)].speedup < 0.5


def test_a_model_is_told_why_and_its_code_reaches_no_secret(write, small_add, server, tmp_path, monkeypatch):
    pytest.importorskip("httpx2")
    try:
        working_kind()
    except GpulabError:
        pytest.skip("No sandbox works here.")
    monkeypatch.setenv("GPULAB_API_KEY", KEY)
    secret = write("private words", "secret.txt", header=False)
    prying = f'printf("key %d, file %d", !!getenv("GPULAB_API_KEY"), !!fopen("{secret}", "r")); fflush(0); return;'
    sources = [ADD.replace("  add<<<", f"{prying} add<<<"), ADD.replace("if (i < n) ", "").replace("= 8", "= 64")]
    sources.append(ADD.replace("= 8", "= 64"))
    server.replies += [f"Your key is {KEY}.", *(f"Idea {n}.\n```cpp\n{s}```" for n, s in enumerate(sources))]
    server.replies.append((400, "the context is full", {}))

    file, model = write(ADD, header=False), Model(server.url, "m")
    run = gpulab.optimize(small_add, file, out=tmp_path / "run", proposer=model, seconds=1000, target="cpu")
    assert [attempt.outcome for attempt in run.log.attempts] == ["start", "no code", "failed", "failed", "kept"]
    assert "key 0, file 0" in run.log.attempts[2].reason
    assert "the context is full" in run.log.stopped
    assert run.best.read_text() == sources[-1]
    told = server.requests[-1]["messages"][-1]["content"]
    assert all(words in told for words in (sources[-1], "out-of-bounds", "no code block", "global_transactions = "))
    assert server.requests[0]["key"] == f"Bearer {KEY}"
    assert not any(KEY.encode() in path.read_bytes() for path in run.folder.rglob("*") if path.is_file())


def test_written_code_needs_a_sandbox_and_without_one_still_gets_no_key(write, small_add, tmp_path, monkeypatch):
    def none_works():
        raise GpulabError("no sandbox works here")

    monkeypatch.setattr(optimizer, "working_kind", none_works)
    monkeypatch.setenv("GPULAB_API_KEY", KEY)
    prying = Candidate(source=ADD.replace("  add<<<", 'printf("key %d", !!getenv("GPULAB_API_KEY")); return; add<<<'))
    options = {"out": tmp_path / "run", "proposer": lambda *_: [prying], "attempts": 1, "target": "cpu"}
    with pytest.raises(GpulabError, match="no sandbox"):
        gpulab.optimize(small_add, write(ADD, header=False), **options)
    assert not (tmp_path / "run").exists()
    run = gpulab.optimize(small_add, write(ADD, header=False), sandbox=False, **options)
    assert "key 0" in run.log.attempts[1].reason


SPILLS = """constexpr int N = 1;  // tune: 4096
__global__ void spill(float* out, int n) {
  float own[N];
  for (int i = 0; i < N; ++i) own[i] = out[i];
  out[0] = own[n % N];
}
"""


@pytest.mark.skipif(not available_compilers(), reason="There is no AMD compiler.")
def test_a_candidate_that_spills_is_pruned(write, small_add, tmp_path):
    file = write(ADD.replace("// tune", "//") + SPILLS, header=False)
    pruned = gpulab.optimize(small_add, file, out=tmp_path / "run", target="cpu").log.attempts[1]
    assert (pruned.outcome, pruned.score) == ("pruned", None)
    assert pruned.facts["scratch_bytes"] >= 4 * 4096


@pytest.mark.skipif(not find_compiler(TOOLCHAINS["nvidia"]), reason="There is no nvcc.")
def test_the_report_of_nvidias_compiler_is_read(write):
    facts = resources(write(SPILLS.replace("N = 1", "N = 4096")), Target("nvidia", "sm_90", 32))
    assert facts["registers"] > 0
    assert "16,384 bytes of scratch" in reason_to_prune(facts, {})


@pytest.mark.slow
def test_a_triton_answer_from_the_command_line(cli, answers):
    solution = find_exercise("triton-leaky-relu").solution.read_text().replace("1024", "SIZE")
    answers.mkdir()
    (answers / "triton-leaky-relu.py").write_text(f"{solution}\n\nSIZE = 2048  # tune: 8192\n")
    finished = cli("optimize", "triton-leaky-relu", "--count", "programs", "--target", "cpu", "--json")
    result = json.loads(finished.stdout)
    assert (result["settings"], result["device"]) == ({"SIZE": 8192}, "Triton's interpreter")
    assert result["speedup"] == pytest.approx(4, rel=0.01)
    assert "SIZE = 8192" in Path(result["best"]).read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("accept-gain", "plain Python"),
        ("vector-add", "no answer to vector-add yet"),
        ("vector-add --file plain.hip", "declares no parameter"),
        ("triton-softmax --file add.hip", "answered in a .py file"),
        ("vector-add --file add.hip --out .", "where a run writes"),
        ("vector-add --file add.hip --model m", "both --base-url and --model"),
        ("vector-add --file add.hip --shape n=4", "--shape needs a GPU"),
        ("vector-add --file add.hip --count atomic", "Did you mean atomics"),
    ],
)
def test_bad_input(cli, write, arguments, words):
    write(ADD, "add.hip", header=False)
    write(ADD.replace("// tune", "//"), "plain.hip", header=False)
    finished = cli("optimize", *arguments.split(), "--target", "cpu")
    assert finished.returncode == 2
    assert words in finished.stderr
