"""A batch's table as JSON."""

import json
from collections.abc import Sequence
from typing import Any

from converter.batch.rows import Row
from converter.files.text import encodable
from converter.pipeline.summary import cells_of
from converter.sources import PassedOver

REPORT_FORMAT = "vttgrid-report"


def report_bytes(rows: Sequence[Row], passed_over: Sequence[PassedOver]) -> bytes:
    scenes, others = [_row_to_json(row) for row in rows], passed_over_to_json(passed_over)
    return json_bytes({"format": REPORT_FORMAT, "version": 1, "scenes": scenes, "passed_over": others})


def passed_over_to_json(passed_over: Sequence[PassedOver]) -> list[dict[str, str]]:
    return [{"source": other.label, "reason": other.reason} for other in passed_over]


def json_bytes(value: Any) -> bytes:
    return encodable(json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode("utf-8")


def _row_to_json(row: Row) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": row.name, "source": row.source, "status": row.status}
    entry |= {"error": row.error} if row.error else {"output": row.output and str(row.output)}
    if summary := row.summary:
        entry |= {key: getattr(summary, key) for key in ("columns", "rows", "walls", "doors", "tokens")}
        entry["warnings"] = [
            {
                "code": notice.code,
                "message": notice.message,
                "count": notice.times,
                "cells": cells_of(notice),
            }
            for notice in summary.warnings
        ]
    return entry
