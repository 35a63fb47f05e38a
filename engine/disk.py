"""How much the cluster's disks can take before the engine blocks writes."""

import re

from engine.gateway import Engine

_FLOOD_STAGE = "cluster.routing.allocation.disk.watermark.flood_stage"
_SIZE = re.compile(r"([\d.]+)([kmgtp]?)b")


def free_bytes(engine: Engine) -> int:
    """Summed over the data nodes."""
    asked = {"include_defaults": "true", "flat_settings": "true"}
    layers = engine.request("GET", "/_cluster/settings", params=asked)
    settings = layers["defaults"] | layers["persistent"] | layers["transient"]
    watermark, headroom = settings[_FLOOD_STAGE], settings.get(f"{_FLOOD_STAGE}.max_headroom", "")
    nodes = engine.request("GET", "/_nodes/data:true/stats/fs")["nodes"].values()
    return sum(
        max(0, disk["available_in_bytes"] - reserve(disk["total_in_bytes"], watermark, headroom))
        for disk in (node["fs"]["total"] for node in nodes)
    )


def reserve(total: int, watermark: str, headroom: str = "") -> int:
    """What must stay free. A watermark is that size, or the share that may be used: 95% or 0.95."""
    if (size := _bytes_of(watermark)) is not None:
        return size
    share = float(watermark.rstrip("%")) / (100 if watermark.endswith("%") else 1)
    return min(round(total * (1 - share)), _bytes_of(headroom) or total)


def bytes_of_index(engine: Engine, index: str) -> int:
    """With its replicas."""
    sizes = engine.request("GET", f"/{index}/_stats/store")["_all"]["total"]
    return int(sizes.get("store", {}).get("size_in_bytes", 0))


def _bytes_of(size: str) -> int | None:
    if not (match := _SIZE.fullmatch(size.lower())):
        return None
    return int(float(match[1]) * 1024 ** " kmgtp".index(match[2] or " "))
