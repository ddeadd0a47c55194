"""The draft of an issue."""

import os
from collections.abc import Sequence
from pathlib import Path

from gpulab.files import decode, read_bytes
from gpulab.hip.sources import with_includes
from gpulab.machine.process import require_time
from gpulab.machine.targets import Target
from gpulab.privacy import scrub
from gpulab.reporting import figures, markdown
from gpulab.reporting.markdown import Draft
from gpulab.reporting.observation import LANGUAGES, SECONDS, Observation, is_hip, observe, place_to_run, runnable
from gpulab.traces import loading
from gpulab.troubleshooting import explain

_LONG = 150  # lines


def draft_issue(
    file: str | Path,
    *,
    title: str | None = None,
    summary: str | None = None,
    expected: str | None = None,
    packages: Sequence[str] = (),
    trace: str | Path | None = None,
    target: str | None = None,
    arch: str | None = None,
    arguments: Sequence[str] = (),
    seconds: float = SECONDS,
) -> Draft:
    """Run the reproduction `file`, and describe what it did."""
    require_time(seconds)
    source, versions = runnable(file), figures.versions(packages)
    where = place_to_run(source, target, arch)
    files = with_includes(source) if is_hip(source) else {source: read_bytes(source)}
    # What was shown in a terminal stays true: it runs in the working folder, if it lies under that.
    root = Path.cwd() if source.is_relative_to(Path.cwd()) else source.parent
    profile = [("Profile", figures.kernel_times(loading.trace(trace)))] if trace else []
    seen, facts = observe(source, where, arguments, seconds, root), figures.facts(where, versions)
    if where.name == "cpu" and not is_hip(source) and not arch:
        facts = figures.without_architecture(facts)

    listings = [
        f"{markdown.inline(os.path.relpath(path, root))}\n\n{markdown.code(decode(data), LANGUAGES[source.suffix])}"
        for path, data in files.items()
    ]
    counts = figures.counts_by_line(seen.report, root) if seen.report else ""
    actual = [scrub(f"It {seen.ending}, on {seen.device}."), markdown.output(seen.output), counts]
    symptom = markdown.prose(title or _symptom(seen), "what goes wrong, in a few words")
    sections = [
        ("Summary", markdown.prose(summary, "What were you doing, and what went wrong?")),
        ("Reproduction", "\n\n".join([*listings, markdown.code(scrub(seen.command), "sh")])),
        ("Actual result", "\n\n".join(filter(None, actual))),
        ("Expected result", markdown.prose(expected, "What should have happened?")),
        *profile,
        ("Environment", markdown.table(["name", "value"], facts.items(), left=2)),
    ]
    lines = sum(data.count(b"\n") for data in files.values())
    warnings = [f"The reproduction has {lines:,} lines. A shorter one is answered sooner."] if lines > _LONG else []
    if seen.ending == "did not compile":
        warnings.append("The reproduction does not compile. If that is not the bug, mend it first.")
    tags = scrub(_tags(where, facts, versions, is_hip(source)))
    return Draft(f"{tags} {' '.join(symptom.split())}", tuple(sections), tuple(warnings))


def _tags(where: Target, facts: dict[str, str], packages: dict[str, str], hip: bool) -> str:
    names = [*packages, *(["ROCm"] if where.name == "amd" and "ROCm" in facts else [])]
    if not names:
        names = ["gpulab" if hip or "torch" not in facts else "torch"]
    versions = ", ".join(f"{name} {facts[name].partition(',')[0]}" for name in names)
    return f"[{facts.get('Architecture', 'CPU')}] [{versions}]"


def _symptom(seen: Observation) -> str | None:
    if seen.report and seen.report.findings:
        return f"{seen.report.findings[0].kind} in a kernel"
    if seen.ok:
        return None
    return explain(scrub(seen.output)).query or f"The program {seen.ending}"
