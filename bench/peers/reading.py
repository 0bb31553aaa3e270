"""Times one peer at reading a synthetic log of orders: reading.py JOB FILE.

Prints the seconds, and then what the peer found. The job "write" makes the files, and takes a number of rows.
"""

import importlib
import sys
import timeit
from collections.abc import Callable
from typing import Any

# Each job imports what it needs, so that one missing peer does not stop the others.
need: Callable[[str], Any] = importlib.import_module


def write(rows: str) -> str:
    """Two years of orders in time order, by 200,000 customers, of 50,000 products of uneven popularity."""
    np, pl = need("numpy"), need("polars")
    random, n = np.random.default_rng(1), int(rows)
    drawn = pl.DataFrame(
        {
            "user": random.integers(200_000, size=n),
            "item": (50_000 * random.random(n) ** 3).astype(int),
            "quantity": random.geometric(0.5, n),
            "time": np.sort(random.integers(1_672_531_200, 1_735_689_600, n)),
        }
    )
    log = drawn.with_columns(
        user="C" + pl.col("user").cast(str).str.zfill(7),
        item="SKU-" + pl.col("item").cast(str).str.zfill(5),
        time=pl.from_epoch("time"),
    )
    log.write_parquet("log.parquet")
    text = log.with_columns(pl.col("time").dt.to_string("%F %T"))
    text.write_csv("log.csv")
    text.write_ndjson("log.jsonl")
    return ""


def polars_log(path: str) -> str:
    """Numbers the ids and parses the times. Unlike prefbook, it does not sort the ids or group the rows."""
    pl = need("polars")
    scan = {"csv": pl.scan_csv, "jsonl": pl.scan_ndjson, "parquet": pl.scan_parquet}[path.rpartition(".")[2]]
    columns = [pl.col(name).cast(pl.Categorical(pl.Categories.random())) for name in ("user", "item")]
    if not path.endswith(".parquet"):
        columns.append(pl.col("time").str.to_datetime("%F %T"))
    return f"{scan(path).with_columns(columns).collect().height} rows"


def polars_frame(path: str) -> str:
    return f"{need('polars').read_csv(path, infer_schema=False).height} rows"


def duckdb_log(path: str) -> str:
    """Likewise, into a table. Joins number the ids about three times as fast as enums do."""
    db = need("duckdb").connect()
    db.execute(f"create table raw as from '{path}'")
    for name in "user", "item":
        db.execute(f'create table {name}s as select distinct "{name}" from raw')
    query = """create table log as select users.rowid as u, items.rowid as i, quantity, "time"::timestamp
        from raw join users using ("user") join items using (item)"""
    return f"{db.execute(query).fetchone()[0]} rows"


def duckdb_frame(path: str) -> str:
    query = f"create table log as from read_csv('{path}', all_varchar = true)"
    return f"{need('duckdb').connect().execute(query).fetchone()[0]} rows"


def main(name: str, argument: str) -> None:
    job = {
        "write": write,
        "polars": polars_log,
        "polars-frame": polars_frame,
        "duckdb": duckdb_log,
        "duckdb-frame": duckdb_frame,
    }[name]
    found: list[str] = []
    times = timeit.repeat(lambda: found.append(job(argument)), number=1, repeat=1 if job is write else 3)
    print(min(times), found[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
