"""`search.uploads`, whose import took a service where it now takes a store."""

from collections.abc import Iterator
from typing import BinaryIO

from indexer.files import ReadOptions
from indexer.intake import uploads
from search.service import Service


def import_upload(
    service: Service, file: BinaryIO, name: str, options: ReadOptions
) -> Iterator[uploads.ImportStatus]:
    return uploads.import_upload(service.store, file, name, options)
