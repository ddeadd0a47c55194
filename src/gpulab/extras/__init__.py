"""Heavy tools, each in an environment of its own. See docs/extras.md."""

from gpulab.errors import GpulabError


class Skipped(GpulabError):
    """A job cannot run here, through no fault of the tool or of the lesson. Its script may raise this too."""
