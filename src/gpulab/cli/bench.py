"""gpulab bench"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gpulab.cli.options import AnswersFolder, Json, Reference, Shape, TargetName, print_json, sizes_of
from gpulab.language.translating import say


def bench(
    op: Annotated[str | None, typer.Argument(metavar="[OP]", help="Default: every operation.")] = None,
    file: Annotated[Path | None, typer.Option(metavar="F", help="Your own kernel, with --reference.")] = None,
    reference: Reference = None,
    shape: Shape = None,
    target: TargetName = None,
    answers: AnswersFolder = None,
    as_json: Json = False,
) -> None:
    """Time every rung of a ladder and your answer, or else your own kernel, beside torch."""
    from gpulab.api.bench import NotTimed, bench
    from gpulab.files import shorten
    from gpulab.machine import targets
    from gpulab.measure import ladder
    from gpulab.measure.suites import suite_json
    from gpulab.measure.table import describe

    ops = [op] if op or file or reference or shape else list(ladder.all_benchmarks())
    where, measurements = targets.target(target), []
    for each in ops:
        try:
            measurements.append(
                bench(each, file=file, reference=reference, shape=sizes_of(shape), target=target, answers=answers)
            )
        except NotTimed as error:
            say(error, file=sys.stderr)
            if as_json:
                print_json({"error": str(error)})
            raise typer.Exit(1) from None
        if not as_json:
            say(describe(measurements[-1]), end="\n\n", flush=True)
    if roof := measurements and measurements[0].roof:
        from gpulab.notebook.roofline_picture import draw_roofline

        picture = ladder.new_result(measurements[0].op).with_suffix(".png")
        draw_roofline(roof, measurements[0].points, measurements[0].title).savefig(picture)
    if as_json:
        recorded = [m.recorded for m in measurements if m.recorded]
        timed = [m for m in measurements if m.baseline_time]  # a GPU leaves a ladder for AMD alone to the CPU
        print_json({
            "device": where.device if timed or not where.gpu else targets.target("cpu").device,
            "versions": measurements[0].versions if measurements else {},
            "results": [row for measurement in measurements for row in measurement.rows()],
            "suites": [suite_json(m) for m in measurements if m.suite],
            "recorded": [
                {"device": m.device, "date": m.date, "results": m.rows(), "suite": suite_json(m) if m.suite else None}
                for m in recorded
            ],
        })  # fmt: skip
    elif any(measurement.baseline_time for measurement in measurements):
        say(f"Saved in {shorten(ladder.results_folder())}.")
    raise typer.Exit(1 if any(measurement.wrong for measurement in measurements) else 0)
