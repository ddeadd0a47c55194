"""Rewrite the exact versions under `[tool.uv] constraint-dependencies` in pyproject.toml.

The pins take the place of a committed lock file, which would name one index's download addresses.
Run `python scripts/pin_versions.py` after changing a dependency; `--upgrade` moves every pin forward.
"""

import argparse
import re
import subprocess
import tempfile
import tomllib
from itertools import chain
from pathlib import Path

PYPROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"
TORCH = "torch==2.13.0"


def resolve(requirements: list[str], preferred: list[str]) -> list[str]:
    """Pins for every platform and Python version. uv keeps the versions in its output file if it can."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "wanted.in").write_text("\n".join(requirements))
        Path(folder, "torch.txt").write_text(TORCH)
        pins = Path(folder, "pins.txt")
        pins.write_text("\n".join(preferred))
        command = "uv pip compile wanted.in -c torch.txt -o pins.txt --universal --python-version 3.11"
        options = ["--no-header", "--no-annotate", "--quiet"]
        subprocess.run([*command.split(), *options], cwd=folder, check=True)
        return pins.read_text().splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--upgrade", action="store_true", help="take the newest versions, except of torch")
    upgrade = parser.parse_args().upgrade

    text = PYPROJECT.read_text()
    project = tomllib.loads(text)
    requirements = list(chain(project["project"]["dependencies"], *project["dependency-groups"].values()))
    pins = resolve(requirements, [] if upgrade else project["tool"]["uv"]["constraint-dependencies"])
    block = "constraint-dependencies = [\n" + "".join(f'    "{pin}",\n' for pin in pins) + "]"
    PYPROJECT.write_text(re.sub(r"(?ms)^constraint-dependencies = \[.*?^\]", lambda _: block, text))


if __name__ == "__main__":
    main()
