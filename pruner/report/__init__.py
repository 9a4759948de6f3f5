"""Self-contained HTML pages that show what a pack or a compaction kept, and why."""

from pruner.report.conversation import write_history_report
from pruner.report.page import check_target
from pruner.report.repository import write_pack_report

__all__ = ["check_target", "write_history_report", "write_pack_report"]
