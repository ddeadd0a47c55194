"""Drafts of issues and pull requests, from runs made on the spot. Nothing is posted. See docs/reports.md."""

from gpulab.reporting.issue import draft_issue
from gpulab.reporting.markdown import Draft
from gpulab.reporting.pull_request import draft_pull_request

__all__ = ["Draft", "draft_issue", "draft_pull_request"]
