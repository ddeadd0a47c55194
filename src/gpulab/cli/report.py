"""gpulab report issue, and gpulab report pr"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gpulab.cli.options import Json, TargetName, print_json
from gpulab.errors import GpulabError
from gpulab.files import write_whole
from gpulab.language.translating import say

if TYPE_CHECKING:
    from gpulab.reporting import Draft

app = typer.Typer(help="Draft an issue or a pull request in Markdown. Nothing is posted.", no_args_is_help=True)

Arguments = Annotated[list[str] | None, typer.Argument(metavar="[-- ARGS]", help="For the program.")]
Output = Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE.md", help="Default: print it.")]
Packages = Annotated[
    list[str] | None, typer.Option("--package", metavar="NAME[=VERSION]", help="A project that it concerns.")
]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="For each run.")]


@app.command()
def issue(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The reproduction: .hip, .py or .sh. It is run.")],
    arguments: Arguments = None,
    title: Annotated[str | None, typer.Option(help="The symptom. The architecture and version are added.")] = None,
    summary: Annotated[str | None, typer.Option(help="What you did, and what went wrong.")] = None,
    expected: Annotated[str | None, typer.Option(help="What should have happened.")] = None,
    packages: Packages = None,
    trace: Annotated[Path | None, typer.Option(metavar="PATH", help="A profile, whose top kernels are listed.")] = None,
    target: TargetName = None,
    arch: Annotated[str | None, typer.Option(metavar="A", help="The architecture to emulate.")] = None,
    timeout: Timeout = 120,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Run a reproduction, and draft an issue with its real output."""
    from gpulab.reporting import draft_issue

    _require_new(output)
    draft = draft_issue(
        file,
        title=title,
        summary=summary,
        expected=expected,
        packages=packages or (),
        trace=trace,
        target=target,
        arch=arch,
        arguments=arguments or (),
        seconds=timeout,
    )
    _deliver(draft, output, as_json)


@app.command("pr")
def pull_request(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A program in the repository that shows the change.")],
    arguments: Arguments = None,
    base: Annotated[str | None, typer.Option(metavar="REV", help="Default: upstream's or your main branch.")] = None,
    title: Annotated[str | None, typer.Option(help="Default: the subject of your first commit.")] = None,
    background: Annotated[str | None, typer.Option(help="What is wrong, and for whom.")] = None,
    cause: Annotated[str | None, typer.Option(help="Why it happens.")] = None,
    fix: Annotated[str | None, typer.Option(help="What changes.")] = None,
    test: Annotated[str | None, typer.Option(metavar="COMMAND", help="Run from the repository's root.")] = None,
    traces: Annotated[tuple[Path, Path] | None, typer.Option(metavar="BEFORE AFTER", help="Earlier profiles.")] = None,
    packages: Packages = None,
    target: TargetName = None,
    arch: Annotated[list[str] | None, typer.Option(metavar="A", help="Repeat it for each architecture.")] = None,
    timeout: Timeout = 120,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Run a program and a test before and after your change, and draft a pull request."""
    from gpulab.reporting import draft_pull_request

    _require_new(output)
    draft = draft_pull_request(
        file,
        base=base,
        title=title,
        background=background,
        cause=cause,
        fix=fix,
        test=test,
        traces=traces,
        packages=packages or (),
        target=target,
        archs=arch or (),
        arguments=arguments or (),
        seconds=timeout,
    )
    _deliver(draft, output, as_json)


def _require_new(output: Path | None) -> None:
    if output and output.exists():
        raise GpulabError(f"{output} exists, and may hold your edits. Choose another name, or delete it.")


def _deliver(draft: "Draft", output: Path | None, as_json: bool) -> None:
    if output:
        write_whole(output, draft.markdown)
    if as_json:
        print_json({"title": draft.title, "markdown": draft.markdown, "todo": draft.todo, "warnings": draft.warnings})
        return
    print(f"Wrote {output}.\n" if output else draft.markdown, end="", flush=True)
    todo = [f"Still to write: {', '.join(draft.todo)}."] if draft.todo else []
    last = "Nothing was posted. Home paths, this machine's name and tokens were removed; read it for anything else."
    say(*(f"Warning: {warning}" for warning in draft.warnings), *todo, last, sep="\n", file=sys.stderr)
