"""gpulab bench"""

from typing import Annotated

import typer

from gpulab.cli.options import AnswersFolder, Json, TargetName, print_json
from gpulab.errors import GpulabError


def bench(
    op: Annotated[str | None, typer.Argument(metavar="[OP]", help="Default: every operation.")] = None,
    target: TargetName = None,
    answers: AnswersFolder = None,
    record: Annotated[bool, typer.Option("--record", help="For authors: replace what the lessons plot.")] = False,
    as_json: Json = False,
) -> None:
    """Time every rung of a ladder, and your answer, beside torch."""
    from gpulab.exercises import timing
    from gpulab.files import shorten
    from gpulab.machine import targets
    from gpulab.measure import ladder, results
    from gpulab.measure.table import describe

    benchmarks = [ladder.find_benchmark(op)] if op else list(ladder.all_benchmarks().values())
    where = targets.target(target)
    if record and not where.gpu:
        raise GpulabError("--record needs a GPU: the emulator does not time.")
    measurements = []
    for benchmark in benchmarks:
        if record:
            measurements.append(ladder.run_benchmark(benchmark, target))
            results.save(measurements[-1], benchmark.recorded)
        else:
            measurements.append(timing.bench(benchmark.op, target=target, answers=answers))
        if not as_json:
            print(describe(measurements[-1]), end="\n\n", flush=True)
    if as_json:
        recorded = [m.recorded for m in measurements if m.recorded]
        print_json({
            "device": where.device,
            "versions": measurements[0].versions if measurements else {},
            "results": [row for measurement in measurements for row in measurement.rows()],
            "recorded": [{"device": m.device, "date": m.date, "results": m.rows()} for m in recorded],
        })  # fmt: skip
    elif where.gpu and not record:
        print(f"Saved in {shorten(ladder.results_folder())}.")
    raise typer.Exit(0 if all(result.correct for m in measurements for result in m.results) else 1)
