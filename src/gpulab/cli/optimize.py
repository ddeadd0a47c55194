"""gpulab optimize"""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from gpulab.cli.options import AnswersFolder, Json, Reference, Shape, TargetName, print_json, sizes_of
from gpulab.errors import GpulabError
from gpulab.language.translating import say


def optimize(
    exercise: Annotated[str | None, typer.Argument(metavar="[ID]", help="A HIP or Triton exercise.")] = None,
    file: Annotated[Path | None, Option("--file", metavar="F", help="Default: your answer. It is only read.")] = None,
    reference: Reference = None,
    out: Annotated[
        Path | None, Option("--out", metavar="DIR", help="A run that is there is resumed. Default: new, in results/.")
    ] = None,
    attempts: Annotated[int, Option(min=0, metavar="N", help="The most candidates to try.")] = 100,
    seconds: Annotated[float, Option(min=0, metavar="S", help="After this long, no more are proposed.")] = 150,
    against: Annotated[list[Path] | None, Option(metavar="F", help="Compare the result with this kernel.")] = None,
    shape: Shape = None,
    count: Annotated[list[str] | None, Option(metavar="NAME", help="On cpu: a count to make smaller.")] = None,
    base_url: Annotated[
        str | None,
        Option(metavar="URL", help="Let the model at this OpenAI-compatible address propose. Key: GPULAB_API_KEY."),
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="The model's name at that address.")] = None,
    calls: Annotated[int, Option(min=1, metavar="N", help="The most requests to the model.")] = 20,
    timeout: Annotated[float, Option(min=0.1, metavar="S", help="How long to wait for one reply.")] = 120,
    max_tokens: Annotated[int, Option(min=1, metavar="N", help="The longest reply.")] = 4096,
    no_sandbox: Annotated[bool, Option("--no-sandbox", help="Run the model's code with all your rights.")] = False,
    target: TargetName = None,
    answers: AnswersFolder = None,
    as_json: Json = False,
) -> None:
    """Search for a faster version of a kernel: propose, check, measure, keep or reject."""
    from gpulab.agent import optimizer, wording
    from gpulab.agent.chat import Model
    from gpulab.agent.log import Log
    from gpulab.files import shorten

    if bool(base_url) != bool(model):
        raise GpulabError("A model needs both --base-url and --model. Give neither to search over parameters.")
    proposer = Model(base_url, model, None, calls, timeout, max_tokens) if base_url and model else None
    folder = out or optimizer.new_folder(exercise or (file.stem if file else ""))

    def tell(log: Log) -> None:
        if not as_json:
            heading = f"The objective is {log.objective}.\n" if len(log.attempts) == 1 else ""
            say(heading + wording.line(log), flush=True)

    try:
        run = optimizer.optimize(
            exercise, file, out=folder, proposer=proposer, attempts=attempts, seconds=seconds, against=against or (),
            shape=sizes_of(shape), reference=reference, counts=count or (), target=target, answers=answers,
            sandbox=not no_sandbox, on_attempt=tell,
        )  # fmt: skip
    except KeyboardInterrupt:
        say(f"\nInterrupted. To go on, repeat the command with --out {shorten(folder)}", file=sys.stderr)
        raise typer.Exit(130) from None
    files = {"best": run.best, "log": run.folder / optimizer.LOG_NAME, "plot": run.folder / optimizer.PLOT_NAME}
    if as_json:
        print_json(wording.to_json(run.log) | {name: str(path) for name, path in files.items()})
    else:
        say(f"\n{wording.summary(run.log)}", *(f"  {name:5}{shorten(path)}" for name, path in files.items()), sep="\n")
