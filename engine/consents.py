"""Whether a reader may be recorded, and when they were forgotten. A restore obeys both."""

from collections.abc import Iterable
from datetime import datetime

import xxhash

from engine.connection import Json
from engine.records import Record, Records, remove_matching
from engine.store import Store

ACCOUNT_READER = "account:"
"""With a user's key, the reader under which that user's history is kept."""


class Consent(Record):
    KIND = "consents"

    user_id: str
    recording: bool | None = None
    """None until a user chooses. Other readers keep their choice in a cookie."""
    forgotten_at: datetime | None = None


def recording_chosen_by(store: Store, user_id: str) -> bool | None:
    consent = Records(store, Consent).get(_id_of(user_id))
    return consent.recording if consent else None


def declined_among(store: Store, user_ids: Iterable[str]) -> set[str]:
    ids = {_id_of(each) for each in user_ids if each.startswith(ACCOUNT_READER)}
    found = Records(store, Consent).get_all(list(ids)).values()
    return {each.user_id for each in found if each.recording is False}


def forgotten_among(store: Store, user_ids: Iterable[str]) -> dict[str, datetime]:
    found = Records(store, Consent).get_all([*map(_id_of, user_ids)]).values()
    return {each.user_id: each.forgotten_at for each in found if each.forgotten_at}


def change_consent(store: Store, user_id: str, **changes: object) -> None:
    absent = Consent(id=_id_of(user_id), user_id=user_id)
    Records(store, Consent).update(absent.id, lambda consent: consent.but(**changes), absent)


def forgotten_since(store: Store, moment: datetime) -> list[str]:
    """The readers of whom nothing from before that moment may be kept."""
    since = {"range": {"forgotten_at": {"gte": moment.isoformat(timespec="milliseconds")}}}
    Records(store, Consent).refresh()
    return [each.user_id for each in Records(store, Consent).find(since)]


def remove_histories(store: Store, readers: Json) -> int:
    """The events and impressions that match a query on `user_id`. Returns how many there were."""
    return sum(remove_matching(store, kind, readers) for kind in ("events", "impressions"))


def _id_of(user_id: str) -> str:
    """A reader's id can be longer than a document's may be."""
    return xxhash.xxh3_128_hexdigest(user_id.encode())
