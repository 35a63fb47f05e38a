"""A team's own tone model. An index names its model, so every process guesses as the index did."""

from base64 import b64decode, b64encode
from functools import lru_cache
from hashlib import sha256

from corpus.tone.model import ToneModel, shipped_model
from engine.errors import IncompatibleData
from engine.state import SharedValue
from engine.store import IndexVersion, Store
from phrases import say

SHIPPED = ""
"""Both the name and the packed form of the shipped model, which is never stored."""


def pack(model: ToneModel) -> str:
    return SHIPPED if model is shipped_model() else b64encode(model.to_bytes()).decode()


def save_model(store: Store, packed: str) -> str:
    """Store a packed model and return the name to record in an index."""
    if packed == SHIPPED:
        return SHIPPED
    name = sha256(packed.encode()).hexdigest()[:16]
    _saved(store, name).update(lambda _: {"weights": packed})
    return name


def packed_model(store: Store, name: str) -> str:
    if name == SHIPPED:
        return SHIPPED
    if saved := _saved(store, name).read():
        return str(saved["weights"])
    raise IncompatibleData(say("engine_error.no_tone_model", name=name))


def forget_model(store: Store, replaced: IndexVersion) -> None:
    """Call after a swap. Each model takes some megabytes."""
    if (name := model_name(replaced)) not in (SHIPPED, model_name(store.live("articles"))):
        _saved(store, name).update(lambda _: {})


def model_name(index: IndexVersion) -> str:
    return str(index.meta.get("tone_model", SHIPPED))


def model_of(store: Store, index: IndexVersion) -> ToneModel:
    name = model_name(index)
    return shipped_model() if name == SHIPPED else _own_model(store, name)


@lru_cache(maxsize=2)
def _own_model(store: Store, name: str) -> ToneModel:
    return ToneModel.from_bytes(b64decode(packed_model(store, name)))


def _saved(store: Store, name: str) -> SharedValue:
    return SharedValue(store, f"tone-model-{name}")
