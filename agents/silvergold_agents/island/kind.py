"""What `kinds.py` needs of this family without torch."""

from typing import Any

from silvergold_agents.kinds import Settings
from silvergold_env.io import fields

WIDTH, DEPTH = 32, 1


def read_settings(given: Settings) -> dict[str, Any]:
    given = fields.keyed(given, "settings", ("width", "depth"))
    return {
        "width": fields.whole_number(given.get("width", WIDTH), "width", 1, 1024),
        "depth": fields.whole_number(given.get("depth", DEPTH), "depth", 0, 64),
    }
