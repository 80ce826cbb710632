"""The HTML report."""

from fastaspect.report.page import write_report

__all__ = ["write_report"]
