"""Bulk actions that a writer sends in its turn, which cannot overwrite a later turn's work.

The turn is the document's version. A lease alone cannot stop a request that was already on its way
when its sender stalled.
"""

import orjson


def put_in_turn(index: str, document_id: str, document: bytes, turn: int) -> bytes:
    return _head("index", index, document_id, turn) + document + b"\n"


def delete_in_turn(index: str, document_id: str, turn: int) -> bytes:
    return _head("delete", index, document_id, turn)


def _head(action: str, index: str, document_id: str, turn: int) -> bytes:
    target = {"_index": index, "_id": document_id, "version": turn, "version_type": "external_gte"}
    return orjson.dumps({action: target}, option=orjson.OPT_APPEND_NEWLINE)
