"""Reads a file with pandas, polars and DuckDB, and prints each one's rows as a line of JSON."""

import json
import sys
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import polars as pl

# CSV has no types, and pandas ignores those of JSON, so each reader is told there which columns are text.
TEXT = ["id", "title", "when"]


def with_pandas(path: Path) -> list[Any]:
    types = dict.fromkeys(TEXT, "string") | {"big": "Int64"}
    if ".csv" in path.suffixes:
        frame = pd.read_csv(path, dtype=types, float_precision="round_trip")
    elif ".jsonl" in path.suffixes:
        frame = pd.read_json(path, lines=True, dtype=types, convert_dates=False, precise_float=True)
    elif path.suffix == ".xlsx":
        frame = pd.read_excel(path, dtype=object)
    else:
        frame = pd.read_parquet(path)
    return list(frame.astype(object).where(frame.notna(), None).to_numpy().tolist())


def with_polars(path: Path) -> list[Any]:
    if ".csv" in path.suffixes:
        frame = pl.read_csv(path, schema_overrides=dict.fromkeys(TEXT, pl.String))
    elif ".jsonl" in path.suffixes:
        frame = pl.read_ndjson(path)
    else:
        frame = pl.read_parquet(path)
    return list(frame.rows())


def with_duckdb(path: Path) -> list[Any]:
    if ".csv" in path.suffixes:
        return list(duckdb.read_csv(str(path), dtype=dict.fromkeys(TEXT, "VARCHAR")).fetchall())
    return list(duckdb.execute("select * from query_table(?)", [str(path)]).fetchall())


def main() -> None:
    for path in map(Path, sys.argv[1:]):
        # The other two need further packages, or a download, to open a workbook.
        readers = [with_pandas] if path.suffix == ".xlsx" else [with_pandas, with_polars, with_duckdb]
        for read in readers:
            print(json.dumps({"reader": f"{path.name} {read.__name__}", "rows": read(path)}))


if __name__ == "__main__":
    main()
