"""Prints the ids in each split of a publication, and saves two copies without its second task."""
import json
import pathlib
import shutil
import sys

import datasets
import pyarrow.compute
import pyarrow.parquet

source, copies = sys.argv[1], pathlib.Path(sys.argv[2])
names = datasets.get_dataset_split_names(source)
print(json.dumps({name: list(datasets.load_dataset(source, split=name)["instance_id"]) for name in names}))
second = "acme__ruler-2"

month = shutil.copytree(source, copies / "pyarrow") / "data/2026-03.parquet"
pyarrow.parquet.write_table(pyarrow.parquet.read_table(month).filter(pyarrow.compute.field("instance_id") != second), month)

data = shutil.copytree(source, copies / "datasets") / "data"
shutil.rmtree(data)
kept = datasets.load_dataset(source, split="test").filter(lambda row: row["instance_id"] != second)
kept.sort("instance_id", reverse=True).add_column("mine", [1, 2]).to_parquet(data / "test-00000-of-00001.parquet")
