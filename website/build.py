"""Build the website in both languages from the stored outputs: `uv run --group website website/build.py [OUT]`."""

import argparse
import os
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from checking import faults_in
from pages import LANGUAGES
from sphinx.cmd.build import build_main
from staging import stage

from gpulab.course.chapters import course_root
from gpulab.errors import GpulabError

HERE = Path(__file__).resolve().parent
MARK = ".gpulab-website"  # only a folder that holds this is ever replaced


def build_edition(language: str, work: Path, site: Path) -> int:
    """In a process of its own, since Sphinx and the toolkit each keep one language."""
    os.environ["GPULAB_LANG"] = language
    sources = work / language
    stage(language, sources, site / language)
    options = ["--quiet", "--fail-on-warning", "--conf-dir", str(HERE), "--doctree-dir", str(sources / ".doctrees")]
    return build_main([*options, "-D", f"language={language.replace('-', '_')}", str(sources), str(site / language)])


def build(out: Path) -> None:
    if out.exists() and not (out / MARK).exists() and (out.is_file() or any(out.iterdir())):
        raise GpulabError(f"{out} holds something other than this website. Name a new or empty folder.")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(len(LANGUAGES), max_tasks_per_child=1) as pool:
        site = Path(folder, "site")
        editions = [pool.submit(build_edition, language, Path(folder), site) for language in LANGUAGES]
        if any(edition.result() for edition in editions):
            raise GpulabError("Sphinx found the faults above.")
        shutil.copy(HERE / "templates/entrance.html", site / "index.html")
        (site / MARK).touch()
        if faults := faults_in(site):
            raise GpulabError("\n".join(faults))
        if out.exists():
            shutil.rmtree(out)
        shutil.move(site, out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", nargs="?", type=Path, help="the folder to write; _site/ in the course unless named")
    try:
        build(out := (parser.parse_args().out or course_root() / "_site").resolve())
    except GpulabError as error:
        sys.exit(f"{error}\nThe website was not built.")
    print(f"Built the website. Open {(out / 'index.html').as_uri()}")


if __name__ == "__main__":
    main()
