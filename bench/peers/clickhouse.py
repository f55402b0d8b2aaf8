"""ClickHouse, in-process through chdb, doing heatlog's work on heatlog's own Avro files.

Usage: clickhouse.py rollups|layouts|click-maps DATABASE_FOLDER JOB_AS_JSON. The last line printed is the result.
"""

import json
import os
import resource
import sys
import time
from typing import Any

from chdb.session import Session

Job = dict[str, Any]

CORES = len(os.sched_getaffinity(0))

# The Avro reader skips a record's other fields, but takes a nested record only whole.
VIEW_FIELDS = """
    url String, started DateTime64(3, 'UTC'), seq UInt32, depth UInt32, previous_depth UInt32, viewport_width UInt32,
    source Enum8('unknown' = 0, 'direct', 'search', 'social', 'referral', 'email', 'paid', 'internal')
"""
CLICK_FIELDS = """
    t UInt32, x Int32, y Int32, at_x Int32, at_y Int32, reaction_after Int32, error_after UInt32, late Bool, text Bool,
    fixed Bool, again UInt32, first Bool, input Enum8('mouse' = 0, 'touch', 'pen', 'keyboard'), element String
"""
USED_CLICK_FIELDS = "x Int32, y Int32, at_x Int32, at_y Int32, fixed Bool, again UInt32, first Bool, element String"

# Pages and elements are 64-bit hashes, which sort and group far quicker than their text.
SEGMENT = """
    cityHash64(url) AS page,
    toUInt8((viewport_width >= 640) + (viewport_width >= 1024)) AS band,
    toDate(started) AS day,
    source
"""
SEGMENT_COLUMNS = "page UInt64, band UInt8, day Date, source Int8"
SEGMENT_KEY = "page, band, day, source"
DRAWN_CLICKS = "ARRAY JOIN clicks WHERE clicks.again < 10"

# A cell is one number, so that a map groups by one key: 1 bit for fixed, 15 for the row and 9 for the column.
CELL = """toUInt32(
    clicks.fixed * 16777216 + intDiv(clicks.y, 8) * 512
    + intDiv(clicks.x * multiIf(band = 0, 390, band = 1, 820, 1440), viewport_width * 8)
)"""
CELL_PARTS = "cell % 512, intDiv(cell, 512) % 32768, intDiv(cell, 16777216)"

# Each rollup's own key columns, its other columns, and the query that feeds it. The engine adds up equal keys.
ROLLUPS = {
    "totals": ("", "views UInt32, click_count UInt32", "seq = 0 AS views, length(clicks.x) AS click_count FROM beacons"),
    "cells": ("cell UInt32", "count UInt32", f"{CELL} AS cell, 1 AS count FROM beacons {DRAWN_CLICKS}"),
    "elements": (
        "element UInt64, inside UInt16",
        "count UInt32, firsts UInt32",
        f"""cityHash64(clicks.element) AS element,
            intDiv(clicks.at_y * 32, 1000) * 32 + intDiv(clicks.at_x * 32, 1000) AS inside,
            1 AS count, clicks.first AS firsts
            FROM beacons {DRAWN_CLICKS} AND notEmpty(clicks.element)""",
    ),
    "depths": (
        "rows_before UInt16, rows_now UInt16",
        "count UInt32",
        "intDiv(previous_depth + 7, 8) AS rows_before, intDiv(depth + 7, 8) AS rows_now, 1 AS count FROM beacons",
    ),
}

# Each layout's table, and what counts its clicks. Small granules keep a quiet page from reading its neighbours' rows.
LAYOUTS = {
    "rows by day": ("by_day", "count()"),
    "rows by page": ("by_page", "count()"),
    "daily rollup": ("daily", "sum(count)"),
}
GRANULES = "SETTINGS index_granularity = 2048"


def rows(session: Session, query: str) -> list[Any]:
    text = session.query(query, "JSONCompactEachRow").bytes()
    return [json.loads(line) for line in text.splitlines()]


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def names_of(columns: str) -> list[str]:
    return [column.split()[0] for column in columns.split(",") if column]


def avro_files(job: Job) -> str:
    structure = f"{VIEW_FIELDS}, clicks Array(Tuple({CLICK_FIELDS}))"
    return f"file({literal(job['files'])}, Avro, {literal(structure)})"


def of_page(url: str, job: Job) -> str:
    return f"page = cityHash64({literal(url)}) AND band = {job['band']}"


def rollups(session: Session, job: Job) -> Any:
    """Reads the files once, and feeds every rollup from that one pass."""
    session.query(f"CREATE TABLE beacons ({VIEW_FIELDS}, clicks Nested({USED_CLICK_FIELDS})) ENGINE = Null")
    for name, (keys, counts, query) in ROLLUPS.items():
        columns = ", ".join(filter(None, [SEGMENT_COLUMNS, keys, counts]))
        order = ", ".join([SEGMENT_KEY, *names_of(keys)])
        session.query(f"CREATE TABLE {name} ({columns}) ENGINE = SummingMergeTree ORDER BY ({order})")
        session.query(f"CREATE MATERIALIZED VIEW to_{name} TO {name} AS SELECT {SEGMENT}, {query}")
    session.query("CREATE TABLE names (name String) ENGINE = ReplacingMergeTree ORDER BY name")
    for number, name in enumerate(["url", "arrayJoin(clicks.element)"]):
        session.query(f"CREATE MATERIALIZED VIEW to_names{number} TO names AS SELECT DISTINCT {name} AS name FROM beacons")
    # The rollups can be queried unmerged, so merging is left out of the time.
    session.query("SYSTEM STOP MERGES")

    used = ", ".join(f"clicks.{name}" for name in names_of(USED_CLICK_FIELDS))
    began = time.perf_counter()
    session.query(f"INSERT INTO beacons SELECT * EXCEPT clicks, {used} FROM {avro_files(job)}")
    seconds = time.perf_counter() - began
    peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    [[views, clicks]] = rows(session, "SELECT sum(views), sum(click_count) FROM totals")
    return {
        "seconds": seconds,
        "peak_megabytes": peak_megabytes,
        "totals": {"views": views, "clicks": clicks},
        "pages": [page_from_rollups(session, url, job) for url in job["urls"]],
    }


def page_from_rollups(session: Session, url: str, job: Job) -> Any:
    where = f"WHERE {of_page(url, job)}"
    named = "JOIN (SELECT DISTINCT name, cityHash64(name) AS element FROM names) AS named USING element"
    edges = "ARRAY JOIN [rows_now, rows_before] AS edge, [1, -1] AS sign"
    return {
        "url": url,
        "cells": rows(session, f"SELECT {CELL_PARTS}, sum(count) FROM cells {where} GROUP BY cell"),
        "elements": rows(session, f"SELECT name, sum(count) FROM elements {named} {where} GROUP BY name"),
        "depths": rows(session, f"SELECT edge, sum(count * sign) FROM depths {edges} {where} GROUP BY edge"),
    }


def layouts(session: Session, job: Job) -> Any:
    columns = f"{SEGMENT_COLUMNS}, cell UInt32"
    session.query(f"CREATE TABLE by_day ({columns}) ENGINE = MergeTree ORDER BY (day, page, band) {GRANULES}")
    session.query(f"CREATE TABLE by_page ({columns}) ENGINE = MergeTree ORDER BY (page, band, day) {GRANULES}")
    session.query(
        "CREATE TABLE daily (page UInt64, band UInt8, day Date, cell UInt32, count UInt32)"
        f" ENGINE = SummingMergeTree ORDER BY (page, band, day, cell) {GRANULES}"
    )
    session.query(f"INSERT INTO by_page SELECT {SEGMENT}, {CELL} FROM {avro_files(job)} {DRAWN_CLICKS}")
    session.query("INSERT INTO by_day SELECT * FROM by_page")
    session.query("INSERT INTO daily SELECT page, band, day, cell, 1 FROM by_page")
    for table, _ in LAYOUTS.values():
        session.query(f"OPTIMIZE TABLE {table} FINAL")


def click_maps(session: Session, job: Job) -> Any:
    """Times each layout with one thread and with all. The answer is packed cells, unsorted, as JSON text."""
    results = []
    for url in job["urls"]:
        for layout, (table, count) in LAYOUTS.items():
            source = f"FROM {table} WHERE {of_page(url, job)} AND day BETWEEN '{job['from']}' AND '{job['to']}' GROUP BY cell"
            for threads in sorted({1, CORES}):
                session.query(f"SET max_threads = {threads}")
                cells = rows(session, f"SELECT {CELL_PARTS}, {count} {source}")
                millis = [time_query(session, f"SELECT cell, {count} {source}") for _ in range(job["runs"])]
                results.append({"url": url, "layout": layout, "threads": threads, "millis": millis, "cells": cells})
    return results


def time_query(session: Session, query: str) -> float:
    began = time.perf_counter()
    session.query(query, "JSONCompactColumns")
    return (time.perf_counter() - began) * 1000


def main(task: str, database: str, job: str) -> None:
    # The cache of uncompressed blocks has no room by default.
    session = Session(f"{database}?uncompressed_cache_size={2 << 30}")
    session.query("CREATE DATABASE IF NOT EXISTS peer")
    session.query("USE peer")
    session.query(
        f"SET max_threads = {CORES}, max_insert_threads = {CORES}, parallel_view_processing = 1,"
        " use_uncompressed_cache = 1, output_format_json_quote_64bit_integers = 0,"
        " output_format_parallel_formatting = 0"
    )
    tasks = {"rollups": rollups, "layouts": layouts, "click-maps": click_maps}
    print(json.dumps(tasks[task](session, json.loads(job))))
    session.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
