"""Print, as JSON, the columns and rows that other tools read from a dataset.

Usage: read_dataset.py DATASET_FOLDER SINGLE_PARQUET_FILE

A column of any type but a string or a list of strings is an error.
"""

import json
import sys
from pathlib import Path

import datasets
import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

Result = dict[str, list[dict[str, object]]]


def from_arrow(table: pa.Table) -> Result:
    columns: list[dict[str, object]] = []
    for field in table.schema:
        is_list = pa.types.is_list(field.type)
        if (field.type.value_type if is_list else field.type) != pa.string():
            raise TypeError(f"{field.name} is {field.type}")
        columns.append({"name": field.name, "list": is_list})
    return {"columns": columns, "rows": table.to_pylist()}


def with_pyarrow(folder: Path) -> Result:
    # Concatenation fails unless every month has the same schema.
    months = sorted(folder.glob("data/*.parquet"))
    return from_arrow(pa.concat_tables(pq.read_table(month) for month in months))


def with_duckdb(folder: Path) -> Result:
    relation = duckdb.read_parquet(str(folder / "data" / "*.parquet"))
    is_list = {"VARCHAR": False, "VARCHAR[]": True}
    return {
        "columns": [
            {"name": name, "list": is_list[str(kind)]}
            for name, kind in zip(relation.columns, relation.types)
        ],
        "rows": [dict(zip(relation.columns, row)) for row in relation.fetchall()],
    }


def with_datasets(folder: Path) -> Result:
    return from_arrow(datasets.load_dataset(str(folder), split="test").data.table)


def main() -> None:
    folder, single = map(Path, sys.argv[1:])
    results = {
        "pyarrow": with_pyarrow(folder),
        "pyarrow, one file": from_arrow(pq.read_table(single)),
        "duckdb": with_duckdb(folder),
        "datasets": with_datasets(folder),
    }
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
