"""The one table of the kinds of model. Other code asks a `Kind` what a model can do, and never which one it is.

A new kind is a folder and a row. A row names its code, which is imported when it is first called, so that a config
can be checked, and most models played, without torch.
"""

import dataclasses
import pkgutil
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from silvergold_env.io import fields

Settings: TypeAlias = Mapping[str, Any]
FeatureRecord: TypeAlias = Mapping[str, str]


@dataclasses.dataclass(frozen=True)
class Code:
    """A function or a class of this package, as `module:name`."""

    place: str

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return pkgutil.resolve_name(f"silvergold_agents.{self.place}")(*arguments, **keywords)


def _no_settings(given: Settings) -> dict[str, Any]:
    if given:
        raise ValueError(f"this kind of network has no settings, so leave out {fields.quote(next(iter(given)))}")
    return {}


GUMBEL = Code("networks.agents:searching_agent")


@dataclasses.dataclass(frozen=True)
class Kind:
    """How the models of one kind are built, played and searched, and what a trainer may expect of them."""

    name: str  # in model files and configs
    network: Code | None = None  # the torch module that trainers build, from `players=`, `rules=` and the settings
    read_settings: Callable[[Settings], dict[str, Any]] = _no_settings  # checks them, and fills in the defaults
    compiled_agent: Callable[..., Any] | None = None  # (model, rules, seed); without one, it plays with torch
    searching_agent: Code | None = GUMBEL  # (model, players, rules, seed, device, simulations), for `+search`
    record: Callable[[Settings], FeatureRecord] | None = None  # of its inputs, unless those are just the planes
    unrecorded: FeatureRecord | None = dataclasses.field(default=None, hash=False)  # what a file with no record reads
    starts_from: Mapping[str, Code] = dataclasses.field(default_factory=dict, hash=False)  # of a model to weights
    devices: tuple[str, ...] = ("cpu", "cuda", "mps")
    in_torch_alone: bool = False  # otherwise its inputs are computed on the CPU, in float32, and it cannot be exported
    gains_from_bfloat16: bool = False
    reads_features: bool = False  # hand-made ones
    has_q_head: bool = False  # it values each move, and not only the turn
    prunable: bool = False  # a move's logit does not depend on which other moves are allowed

    @property
    def is_own(self) -> bool:
        """Whether its network is the user's own."""
        return self.name == OWN.name

    @property
    def search_needs_objective(self) -> bool:
        """Whether its search adds rewards to values, and so must know the values' units."""
        return self.searching_agent == GUMBEL

    def can_start_from(self, other: str) -> bool:
        return other == self.name or other in self.starts_from

    def weights_from(self, model: Any) -> Mapping[str, Any]:
        """The weights of a `ModelFile`, for a network of this kind."""
        if not self.can_start_from(model.kind):
            raise ValueError(f"a network of the kind {self.name} cannot start from one of the kind {model.kind}")
        return self.starts_from[model.kind](model) if model.kind in self.starts_from else model.weights

    def check_record(self, recorded: Any, settings: Settings) -> None:
        """Refuse a model that was trained on other features than it would get here."""
        if self.record is None:
            return
        ours, theirs = self.record(settings), fields.mapping(recorded or self.unrecorded, "features")
        if theirs.get("name") != ours["name"]:
            raise ValueError(
                f"it reads the features {fields.quote(theirs.get('name'))}, and would get {ours['name']!r}"
            )
        if theirs.get("digest") != ours["digest"]:
            raise ValueError(
                f"the features {ours['name']!r} have been edited since it was trained. "
                "Restore them, and put the change in a new version"
            )


_MASTERS = {"afterstate-v0": "frozen.master_v0.kind", "afterstate-v1": "afterstate.kind"}


def _master_module(settings: Settings) -> str:
    """Both versions of the value network are stored as one kind, and their features tell them apart."""
    return _MASTERS[fields.choice(settings.get("features", "afterstate-v0"), "features", _MASTERS)]


def _master_record(settings: Settings) -> FeatureRecord:
    return Code(f"{_master_module(settings)}:record")(settings)


def _master_agent(model: Any, *arguments: Any) -> Any:
    return Code(f"{_master_module(model.settings)}:master_agent")(model, *arguments)


OWN = Kind("own", read_settings=dict, in_torch_alone=True)
_WITH_POLICY, _RACING = Code("afterstate.kind:with_policy"), Code("afterstate.kind:searching_agent")
_ROWS = (
    Kind(
        "n-tuple",
        network=Code("afterstate.network:NTupleNetwork"),
        compiled_agent=Code("afterstate.kind:agent"),
        searching_agent=_RACING,
        record=Code("afterstate.kind:n_tuple_record"),
        starts_from={"n-tuple": _WITH_POLICY},
        devices=("cpu",),
        has_q_head=True,
        prunable=True,
    ),
    Kind(
        "island",
        network=Code("island.network:IslandNetwork"),
        read_settings=Code("island.kind:read_settings"),
        in_torch_alone=True,
        gains_from_bfloat16=True,
        prunable=True,
    ),
    Kind(
        "afterstate",
        read_settings=dict,
        compiled_agent=_master_agent,
        searching_agent=None,
        record=_master_record,
        unrecorded={"name": "afterstate-v0", "digest": "c0ae57f1e7cf"},
        devices=("cpu",),
        reads_features=True,
        has_q_head=True,
    ),
    Kind(
        "afterstate-policy",
        network=Code("afterstate.network:AfterstatePolicy"),
        compiled_agent=Code("afterstate.kind:agent"),
        searching_agent=_RACING,
        record=Code("afterstate.kind:record"),
        starts_from={"afterstate": _WITH_POLICY, "afterstate-policy": _WITH_POLICY},
        devices=("cpu",),
        reads_features=True,
        has_q_head=True,
        prunable=True,
    ),
    Kind(
        "placement",
        network=Code("frozen.placement_v0.network:PlacementNetwork"),
        read_settings=Code("frozen.placement_v0.kind:read_settings"),
        compiled_agent=Code("frozen.placement_v0.kind:policy_agent"),
        record=Code("frozen.placement_v0.kind:record"),
        unrecorded={"name": "placement-v0", "digest": "c410d8febed3"},
        reads_features=True,
        has_q_head=True,
        prunable=True,
    ),
    OWN,
)
KINDS = {kind.name: kind for kind in _ROWS}
TRAINABLE = tuple(kind.name for kind in _ROWS if kind.network)
_OF_CLASS = {f"silvergold_agents.{kind.network.place}": kind for kind in _ROWS if kind.network}


def kind_named(name: str) -> Kind:
    """The kind of a network to train, which is named by its kind or, if it is the user's own, as `module:Class`."""
    return OWN if ":" in name else KINDS[fields.choice(name, "kind", (*TRAINABLE, "module:Class"))]


def kind_of_class(network: type) -> Kind:
    """A subclass of one of our networks is the user's own."""
    return _OF_CLASS.get(f"{network.__module__}:{network.__qualname__}", OWN)


def kind_of(network: object) -> Kind:
    return kind_of_class(type(network))
