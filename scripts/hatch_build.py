"""Puts the course into the wheel, for `gpulab init`. An editable install reads it from the checkout."""

import runpy
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleTheCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        if version != "editable":
            bundle = runpy.run_path(str(Path(self.root, "src/gpulab/distribution/bundle.py")))
            packed = Path(self.scratch.name, "course.zip")
            packed.write_bytes(bundle["pack"](bundle["from_folder"](Path(self.root))))
            build_data["force_include"][str(packed)] = bundle["IN_PACKAGE"]

    def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
        self.scratch.cleanup()
