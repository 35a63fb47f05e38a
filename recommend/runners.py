"""The engines that run the formula. Each reads the staged files and writes Parquet beside them."""

import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, NamedTuple, Protocol

import duckdb

from corpus.errors import InputError
from recommend.live import MAX_HALVINGS
from recommend.settings import RecommendSettings
from recommend.sources import PROFILE_FIELDS
from recommend.trails import ACTION_BITS
from recommend.trending import HOUR

_COUNTS = ("history", "max_steps", "shortlist", "neighbours")
_CONSTANTS = (
    *("activity_base", "activity_offset", "backward_share"),
    *("recency_scale", "popular_after", "damping"),
)


class Formula(NamedTuple):
    lists: str
    neighbours: str


def formula(settings: RecommendSettings, now: int) -> Formula:
    weights = sorted((getattr(settings.weights, name), bit) for name, bit in ACTION_BITS.items())
    lightest = (f"WHEN (actions & {bit}) > 0 THEN {_double(weight)}" for weight, bit in weights)
    shared = (f"sign(m.actions & n.actions & {bit}) * {_double(weight)}" for weight, bit in weights)
    values = dict(
        {name: getattr(settings, name) for name in _COUNTS},
        **{name: _double(getattr(settings, name)) for name in _CONSTANTS},
        now=now,
        half_life=_double(settings.half_life_hours * HOUR),
        max_halvings=MAX_HALVINGS,
        lightest_weight=f"CASE {' '.join(lightest)} END",
        shared_weights=" + ".join(shared),
        likeness=_likeness(settings.profile_floor),
        reader_factors=" * ".join(["1e0", *sorted(settings.factors - {"profile"})]),
        profile_factor="profile" if "profile" in settings.factors else "1e0",
    )

    def filled(name: str) -> str:
        return Template(files("recommend").joinpath(name).read_text("utf-8")).substitute(values)

    return Formula(filled("lists.sql"), filled("formula.sql"))


def _likeness(floor: float) -> str:
    """Summed over the fields that both stories fill; null if there is none."""
    sizes = {name: f"array_size(m.{name}) * array_size(n.{name})" for name in PROFILE_FIELDS}
    terms = (
        f"coalesce((array_size(array_intersect(m.{name}, n.{name})) + {_double(floor)})"
        f" / sqrt(nullif({size}, 0)), 0)"
        for name, size in sizes.items()
    )
    return f"CASE WHEN {' + '.join(sizes.values())} > 0 THEN {' + '.join(terms)} END"


def _double(number: float) -> str:
    # Without an exponent, both engines would take a decimal and round differently.
    return f"{number:.17e}"


EVENTS_FILE, PROFILES_FILE, RESULT_FOLDER = "events.csv", "profiles.jsonl", "neighbours"
EVENT_COLUMNS = {"reader": "BIGINT", "story": "BIGINT", "action_bit": "INT", "moment": "BIGINT"}
# A visit makes about twenty pairs. Summing those in memory is faster than spilling them.
_VISITS_A_GB = 250_000
# Spark's own defaults open its pages and its driver to the network, with no password.
_NO_SPARK_UI: dict[str, Any] = {"spark.ui.enabled": False}
_LOCAL_SPARK: dict[str, Any] = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.authenticate": True,
}
# The driver and the workers move each other's files. The build's folder keeps others out.
_SHARED_FILES: dict[str, Any] = {"spark.hadoop.fs.permissions.umask-mode": "000"}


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
        is_local = self.master.startswith("local")
        if not is_local:
            share_with_workers(folder)
        options = _NO_SPARK_UI | (_LOCAL_SPARK if is_local else _SHARED_FILES)
        with builder.config(map=options).getOrCreate() as spark:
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


def share_with_workers(folder: Path) -> None:
    """Open a build's folder to the group that may write in the work folder, and to nobody else.

    A cluster's workers often run under another account, and the files tell what readers read.
    """
    work_folder = folder.parent.stat()
    if not work_folder.st_mode & stat.S_IWGRP:
        return
    with suppress(PermissionError):  # We are not of that group, as with /tmp.
        os.chown(folder, -1, work_folder.st_gid)
        folder.chmod(0o770)
        for name in (EVENTS_FILE, PROFILES_FILE):
            (folder / name).chmod(0o644)
