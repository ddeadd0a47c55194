"""The command line's entry point, and its exit statuses: 0 good, 1 failed, 2 bad usage or input."""

import io
import json
import sys

import typer

from gpulab.cli import (
    backups,
    bench,
    course,
    debug,
    doctor,
    exercises,
    explain,
    grade,
    hand_in,
    isa,
    language,
    optimize,
    port,
    record,
    report,
    run,
    trace,
)
from gpulab.errors import GpulabError
from gpulab.language.choice import chosen, is_chinese
from gpulab.language.translating import say, translated

app = typer.Typer(
    help="Run, check and time the GPU Lab course's kernels.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("init")(course.init)
app.command("update")(course.update)
app.command("language")(language.language)
app.command("explain")(explain.explain)
app.command("doctor")(doctor.doctor)
app.command("run")(run.run)
app.command("debug")(debug.debug)
app.command("isa")(isa.isa)
app.command("list")(exercises.list_exercises)
app.command("check")(exercises.check)
app.command("hint")(exercises.hint)
app.command("solution")(exercises.solution)
app.command("bench")(bench.bench)
app.command("record")(record.record)
app.command("trace")(trace.trace)
app.command("profile", context_settings={"allow_interspersed_args": False})(trace.profile)
app.command("optimize")(optimize.optimize)
app.command("port")(port.port)
app.add_typer(report.app, name="report")
app.command("student")(hand_in.student)
app.command("variant")(hand_in.variant)
app.command("submit")(hand_in.submit)
app.command("backup")(backups.backup)
app.command("restore")(backups.restore)
app.command("grade")(grade.grade)
app.command("demo-class")(grade.demo_class)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command = typer.main.get_command(app)
        if sys.argv[1:2] != ["language"]:  # which can mend a bad setting
            chosen()
        if is_chinese() and (len(sys.argv) < 2 or {"-h", "--help"} & {*sys.argv}):
            language.translate_help(command)
        command(prog_name="gpulab")
    except GpulabError as error:
        say(error, file=sys.stderr)
        if "--json" in sys.argv:
            print(json.dumps({"error": translated(error)}))
        sys.exit(2)
