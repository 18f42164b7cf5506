"""Seeds. A deal is fixed by 64 bits, and those with the top bit set are kept for evaluation."""

import hashlib
import secrets

from silvergold_env.io import fields

_EVALUATION = 1 << 63
_REPORTED = 1 << 62
_PURPOSES = {"tuning": _EVALUATION, "report": _EVALUATION | _REPORTED}
MOST_DEALS = 10**7


def read_seed(seed: int | str | None) -> int:
    """A checked seed. For None, a fresh one that is not an evaluation seed."""
    return secrets.randbelow(_EVALUATION) if seed is None else fields.whole_number(seed, "seed", 0, 2**64 - 1)


def derive_seed(seed: int, *labels: int | str) -> int:
    """A seed for one part of a seeded job. It is never an evaluation seed."""
    text = "/".join(map(str, (seed, *labels)))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "big") % _EVALUATION


def agent_seed(seed: int) -> int:
    """A seed cut down for an agent's factory, which may hand it to any library's generator."""
    return seed % 2**31


def evaluation_seeds(count: int, seed: int = 0, purpose: str = "report") -> list[int]:
    """Seeds of deals that no environment or batch picks by itself.

    `purpose="tuning"` gives deals for tuning and learning curves, and `"report"` the other half, for reported results.
    A longer list begins with the shorter one.
    """
    top_bits, seed = _PURPOSES[fields.choice(purpose, "purpose", _PURPOSES)], read_seed(seed)
    count = fields.whole_number(count, "count", 0, MOST_DEALS)
    return [top_bits | derive_seed(seed, "deal", index) % _REPORTED for index in range(count)]
