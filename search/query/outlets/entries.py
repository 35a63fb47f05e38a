"""The outlets that a team has added or overridden, laid over those that are shipped."""

import secrets
from collections.abc import Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import Literal
from weakref import WeakKeyDictionary

from pydantic import BaseModel, Field, ValidationError, computed_field

from corpus.article import hashed_id
from corpus.errors import InputError, NotFound, OverLimit
from corpus.outlets.directory import Directory, Listing, key_of_name, shipped
from engine.connection import Json
from engine.editing import UNREAD, AsRead, Editable
from engine.records import Records
from engine.store import Store
from phrases import placed, say
from phrases.fields import raised_in

MAX_OUTLETS = 20_000


class Outlet(Editable, Listing):
    KIND = "outlets"

    checksum: int = Field(default=0, description="Changes whenever the entry does.")

    @staticmethod
    def of(listing: Listing, outlet_id: str = "") -> "Outlet":
        stated = listing.model_dump(include=set(Listing.model_fields))
        outlet_id = outlet_id or hashed_id(key_of_name(listing.name))
        return Outlet(id=outlet_id, checksum=int(hashed_id(stated)[:9], 16), **stated)

    def editable(self) -> Json:
        return self.model_dump(mode="json", include=set(Listing.model_fields))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def origin(self) -> Literal["shipped", "overridden", "added"]:
        if not (original := _shipped().get(self.id)):
            return "added"
        return "shipped" if original.checksum == self.checksum else "overridden"


class LoadedOutlets(BaseModel):
    added: int
    updated: int
    unchanged: int


def directory_of(store: Store) -> Directory:
    return _latest(store).directory


def list_outlets(store: Store, part: str = "") -> list[Outlet]:
    """Those with a name or a domain that holds `part`. The team's own come first."""
    wanted = key_of_name(part)
    found = [
        each for each in _latest(store).outlets.values() if any(wanted in k for k in each.claims())
    ]
    return sorted(found, key=lambda each: each.origin == "shipped")


def find_outlet(store: Store, outlet_id: str) -> Outlet:
    if not (outlet := Records(store, Outlet).get(outlet_id) or _shipped().get(outlet_id)):
        raise NotFound(say("outlet_error.missing"))
    return outlet


def add_outlet(store: Store, listing: Listing) -> Outlet:
    """Adding the same again changes nothing, since a request can arrive twice."""
    current = _latest(store).outlets
    if not (namesake := _by_name(current.values()).get(key_of_name(listing.name))):
        _save(store, current, [outlet := _new(listing, current)])
        return outlet
    if namesake.checksum != Outlet.of(listing).checksum:
        raise InputError(say("outlet_error.listed", name=namesake.name))
    return namesake


def change_outlet(
    store: Store, outlet_id: str, listing: Listing, as_read: AsRead = UNREAD
) -> Outlet:
    find_outlet(store, outlet_id)
    changed = Outlet.of(listing, outlet_id)
    _check(_latest(store).outlets, [changed])
    change = as_read.guarding(lambda _: changed)
    if not Records(store, Outlet).update(outlet_id, change, absent=_shipped().get(outlet_id)):
        raise NotFound(say("outlet_error.missing"))
    return changed


def remove_outlet(store: Store, outlet_id: str) -> None:
    """One that was overridden is as shipped again."""
    if (outlet := find_outlet(store, outlet_id)).origin == "shipped":
        raise InputError(say("outlet_error.shipped", name=outlet.name))
    Records(store, Outlet).remove(outlet_id)


def load_outlets(store: Store, listings: Iterable[Listing]) -> LoadedOutlets:
    """All or none. An outlet that is listed already gains names and domains, and loses none."""
    current = _latest(store).outlets
    by_name, loaded = _by_name(current.values()), dict[str, Outlet]()
    for listing in listings:
        key = key_of_name(listing.name)
        known = by_name.get(key)
        outlet = Outlet.of(_joined(known, listing), known.id) if known else _new(listing, current)
        by_name[key] = loaded[outlet.id] = outlet
    added = [each for each in loaded.values() if each.id not in current]
    updated = [
        each for each in loaded.values() if current.get(each.id, each).checksum != each.checksum
    ]
    _save(store, current, added + updated)
    unchanged = len(loaded) - len(added) - len(updated)
    return LoadedOutlets(added=len(added), updated=len(updated), unchanged=unchanged)


def _joined(known: Outlet, listing: Listing) -> Listing:
    stated = listing.model_dump(include={"tier", "platform"}, exclude_unset=True)
    stated["aliases"] = tuple(dict.fromkeys(known.aliases + listing.aliases))
    stated["domains"] = tuple(dict.fromkeys(known.domains + listing.domains))
    try:
        return Listing.model_validate(known.editable() | stated)
    except ValidationError as error:  # Too many names.
        raise InputError(placed(known.name, raised_in(error.errors()[0]))) from None


def _new(listing: Listing, current: dict[str, Outlet]) -> Outlet:
    """Its id follows from its name, unless an outlet that was renamed still has that one."""
    outlet = Outlet.of(listing)
    return outlet.but(id=secrets.token_hex(12)) if outlet.id in current else outlet


def _save(store: Store, current: dict[str, Outlet], outlets: Sequence[Outlet]) -> None:
    _check(current, outlets)
    Records(store, Outlet).put(*outlets)


def _check(current: dict[str, Outlet], outlets: Sequence[Outlet]) -> None:
    """A team's entry may take a name from a shipped one, but not from another of its own."""
    after = current | {each.id: each for each in outlets}
    if len(after) > MAX_OUTLETS:
        raise OverLimit(say("outlet_error.too_many", limit=MAX_OUTLETS))
    holders: dict[str, list[Outlet]] = {}
    for outlet in after.values():
        for key in _own_claims(outlet):
            holders.setdefault(key, []).append(outlet)
    for outlet in outlets:
        for key, name in _own_claims(outlet).items():
            if other := next((each for each in holders[key] if each.id != outlet.id), None):
                raise InputError(say("outlet_error.taken", name=name, outlet=other.name))


def _own_claims(outlet: Outlet) -> dict[str, str]:
    """The names and domains that the team gave it."""
    inherited = original.claims() if (original := _shipped().get(outlet.id)) else {}
    return {key: name for key, name in outlet.claims().items() if key not in inherited}


def _by_name(outlets: Iterable[Outlet]) -> dict[str, Outlet]:
    return {key_of_name(each.name): each for each in outlets}


class _Edition:
    """The directory as one reading of the team's entries gave it."""

    def __init__(self, own: list[Outlet]) -> None:
        self.checksum = sum(each.checksum for each in own)
        self.outlets = _shipped() | {each.id: each for each in sorted(own, key=attrgetter("name"))}
        everyone = self.outlets.values()
        inherited = {key: each for each in everyone for key in each.claims()}
        given = {key: each for each in own for key in _own_claims(each)}
        self.directory = Directory(inherited | given)


_last_read: WeakKeyDictionary[Store, _Edition] = WeakKeyDictionary()


def _latest(store: Store) -> _Edition:
    """One small request tells whether any entry has changed, so they are seldom read."""
    if not (edition := _last_read.get(store)) or edition.checksum != _stored_checksum(store):
        edition = _last_read[store] = _Edition(list(Records(store, Outlet).find()))
    return edition


def _stored_checksum(store: Store) -> int:
    if not store.is_used(Outlet.KIND):
        return 0
    summing = {"size": 0, "aggs": {"all": {"sum": {"field": "checksum"}}}}
    answer = store.engine.search(store.index(Outlet.KIND), summing)
    return int(answer["aggregations"]["all"]["value"])


@cache
def _shipped() -> dict[str, Outlet]:
    return {outlet.id: outlet for outlet in map(Outlet.of, shipped())}
