"""The engines that run the formula. Each reads the staged files and writes Parquet beside them."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import duckdb

from corpus.errors import InputError
from recommend.formula import Formula
from recommend.sources import PROFILE_FIELDS

EVENTS_FILE, PROFILES_FILE, RESULT_FOLDER = "events.csv", "profiles.jsonl", "neighbours"
EVENT_COLUMNS = {"reader": "BIGINT", "story": "BIGINT", "action_bit": "INT", "moment": "BIGINT"}
# A visit makes about twenty pairs. Summing those in memory is faster than spilling them.
_VISITS_A_GB = 250_000


def quiet_duckdb(config: dict[str, Any] | None = None) -> duckdb.DuckDBPyConnection:
    """In memory. Its own progress bar would be drawn over ours."""
    return duckdb.connect(config=config or {}).execute("SET enable_progress_bar = false")


class Runner(Protocol):
    def run(self, formula: Formula, folder: Path) -> None: ...


@dataclass(frozen=True)
class DuckDbRunner:
    memory_gb: float = 4
    """Stories are worked out in slices that fit in this. Beyond it, DuckDB spills to disk."""

    def run(self, formula: Formula, folder: Path) -> None:
        profile_columns = {"story": "BIGINT"} | dict.fromkeys(PROFILE_FIELDS, "VARCHAR[]")
        config = {
            "memory_limit": f"{self.memory_gb}GB",
            "temp_directory": str(folder / "spill"),
            "preserve_insertion_order": False,
        }
        shutil.rmtree(folder / RESULT_FOLDER, ignore_errors=True)  # An earlier run's slices.
        (folder / RESULT_FOLDER).mkdir()
        with quiet_duckdb(config) as database:
            database.execute("CREATE MACRO array_size(items) AS len(items)")
            events = database.read_csv(folder / EVENTS_FILE, header=False, columns=EVENT_COLUMNS)
            events.create_view("events")
            database.read_json(folder / PROFILES_FILE, columns=profile_columns).create("profiles")
            try:
                self._in_slices(database, formula, folder / RESULT_FOLDER)
            except duckdb.OutOfMemoryException as error:
                raise InputError(
                    f"The build does not fit in {self.memory_gb} GB and the work folder's disk. "
                    "Raise --memory-gb, or use --engine spark."
                ) from error

    def _in_slices(self, database: duckdb.DuckDBPyConnection, formula: Formula, out: Path) -> None:
        database.sql(formula.lists).create("lists")
        lists = database.table("lists")
        slices = int(len(lists) / (self.memory_gb * _VISITS_A_GB)) + 1
        for number in range(slices):
            lists.filter(f"hash(story) % {slices} = {number}").create_view("sources")
            database.sql(formula.neighbours).write_parquet(str(out / f"{number}.parquet"))


@dataclass(frozen=True)
class SparkRunner:
    master: str = "local[*]"

    def __post_init__(self) -> None:
        try:
            import pyspark  # noqa: F401
        except ImportError:
            raise InputError(
                "Spark needs Java 17 or later and the spark extra: `pip install '.[spark]'`."
            ) from None

    def run(self, formula: Formula, folder: Path) -> None:
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException

        try:
            self._run(formula, folder)
        except (Py4JError, PySparkException) as error:
            raise InputError(
                f"Spark failed; its log is above. Check that Java 17 or later is installed, that "
                f"the master is up, and that every worker reaches {folder.parent} (see --work-dir)."
            ) from error

    def _run(self, formula: Formula, folder: Path) -> None:
        from pyspark.sql import SparkSession

        schemas = (
            ", ".join(f"{name} {kind}" for name, kind in EVENT_COLUMNS.items()),
            ", ".join(["story BIGINT", *(f"{name} ARRAY<STRING>" for name in PROFILE_FIELDS)]),
        )
        builder = SparkSession.builder.master(self.master).appName("tingchao-neighbours")
        # The web UI would listen on every interface, with no password.
        with builder.config("spark.ui.enabled", "false").getOrCreate() as spark:
            events = spark.read.csv(f"file://{folder / EVENTS_FILE}", schemas[0])
            profiles = spark.read.json(f"file://{folder / PROFILES_FILE}", schemas[1])
            events.createOrReplaceTempView("events")
            profiles.createOrReplaceTempView("profiles")
            lists = spark.sql(formula.lists)
            lists.createOrReplaceTempView("lists")
            lists.createOrReplaceTempView("sources")  # Spark slices the work by itself.
            spark.sql(formula.neighbours).write.parquet(
                f"file://{folder / RESULT_FOLDER}", mode="overwrite"
            )
