"""A sweep as JSON and CSV. Times are seconds. NAME_low and NAME_high bound NAME."""

from collections.abc import Iterator
from typing import Any

from sim.reading.names import printable
from sim.scenario.writing import inline
from sim.units import NEVER, SECOND
from sim.whatif.sweep import Sweep
from sim.whatif.sweep.cell import Cell
from sim.whatif.sweep.confidence import Estimate
from tui.budget.figures import on_one_line
from tui.kit.spreadsheet import csv_text

Record = dict[str, Any]


def with_bounds(**estimates: Estimate) -> Record:
    return {
        name + suffix: None if figure >= NEVER / SECOND else float(f"{figure:.10g}")
        for name, estimate in estimates.items()
        for suffix, figure in zip(("", "_low", "_high"), estimate, strict=True)
    }


def sweep_record(result: Sweep) -> Record:
    cells = [cell_record(cell, result.replicas) for cell in result.cells]
    scenario = result.scenario
    about = {"scenario": scenario.name, "seed": scenario.seed, "confidence": 0.95}
    return about | {"inconclusive": result.is_inconclusive, "cells": cells}


def cell_record(cell: Cell, replicas: int | None = None) -> Record:
    exits = {f"exit_p{percent}": time.map(lambda each: each / SECOND) for percent, time in cell.exit_at.items()}
    record = {
        "set": {key: inline(value) if isinstance(value, dict | list) else value for key, value in cell.set.items()},
        "runs": cell.runs,
        **with_bounds(lost_per_run=cell.lost_per_run, kill_rate=cell.kill_rate, **exits),
        **with_bounds(loss_rate=cell.loss_rate, lag_rate=cell.lag_rate, sidecar_kill_rate=cell.sidecar_kill_rate),
        **with_bounds(**{f"jobs_{end}_per_run": each for end, each in cell.jobs_per_run.items()}),
        "clumping": round(cell.clumping, 3),
        "worst_seed": cell.worst_seed,
        **{f"{way}_per_run": count / cell.runs for way, count in cell.ways_lost.items()},
        "inconclusive": cell.is_inconclusive,
        "classes": {
            name: {"sent": each.sent, **with_bounds(lost_per_run=each.lost_per_run, lost_share=each.lost_share)}
            for name, each in cell.classes.items()
        },
    }
    if replicas:
        record["rollout"] = {"replicas": replicas, **with_bounds(**cell.rollout(replicas)._asdict())}
    return record


def sweep_csv(result: Sweep) -> str:
    """Write a row for each cell, with its settings first."""
    records = [cell_record(cell, result.replicas) for cell in result.cells]
    rows = [record.pop("set") | dict(_flattened(record, "")) for record in records]
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return csv_text([map(printable, columns), *([_cell(row.get(name)) for name in columns] for row in rows)])


def _cell(value: Any) -> str:
    return "" if value is None else on_one_line(value)


def _flattened(record: Record, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
