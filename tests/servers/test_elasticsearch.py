"""Elasticsearch with security on: over TLS, as a user with just the role that the manual gives."""

import json
import re
from base64 import b64encode
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import pbkdf2_hmac
from pathlib import Path

import pytest

from engine.errors import EngineError
from engine.gateway import Engine
from engine.store import Store
from indexer.upkeep.restore import Backup
from indexer.writing.writer import write_articles
from search.service import Service
from tests.certificates import new_authority
from tests.indexer.upkeep.test_backup import contents_of, with_every_kind
from tests.searching import pages_of
from tests.servers.elastic import VERSION, elasticsearch
from tests.stored import stories_in
from tingchao.sample import sample_articles

pytestmark = pytest.mark.servers

MANUAL = Path(__file__).parents[2] / "docs" / "clusters.md"
SECURITY = {
    "xpack.security.enabled": True,
    "xpack.security.http.ssl.enabled": True,
    "xpack.security.http.ssl.key": "node.key",
    "xpack.security.http.ssl.certificate": "node.crt",
}


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    ca_file, _ = new_authority(folder := tmp_path_factory.mktemp("tls"))
    role = re.search(r"PUT /_security/role/.*?```json(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    salt = bytes(32)
    key = pbkdf2_hmac("sha512", b"low-tide", salt, 10_000, 32)
    # In files, since the index behind the security API needs more of analysis-common.
    accounts = {
        "roles.yml": f"tingchao: {json.dumps(json.loads(role))}",
        "users": f"tingchao:{{PBKDF2}}10000${b64encode(salt).decode()}${b64encode(key).decode()}",
        "users_roles": "tingchao:tingchao",
    }
    for name, text in accounts.items():
        (folder / name).write_text(text)
    with elasticsearch(SECURITY, folder.iterdir(), "high-tide", ca_file) as server:
        yield replace(server, user="tingchao", password="low-tide")


@pytest.fixture
def secured(endpoint):
    with closing(Engine(endpoint)) as engine:
        yield engine


@pytest.fixture
def run_there(tingchao, endpoint):
    def run_there(store, *arguments):
        done = tingchao(
            *map(str, arguments),
            index=store.prefix,
            es_url=endpoint.urls[0],
            es_user=endpoint.user,
            es_password=endpoint.password,
            es_ca_file=str(endpoint.ca_file),
        )
        assert done.exit_code == 0, done.exception
        return done.stdout

    return run_there


def pages_in(store, **criteria):
    pages = pages_of(Service(store), 3, **criteria)
    return [[(hit.id, hit.copies) for hit in page.hits] for page in pages]


def test_an_installation_moves_from_the_embedded_node(
    store, new_store, secured, tingchao, run_there, tmp_path
):
    write_articles(with_every_kind(store), sample_articles(datetime(2025, 1, 2, tzinfo=UTC)))
    moved = Store(secured, "tingchao-moved")
    assert tingchao("backup", str(tmp_path / "saved")).exit_code == 0
    run_there(moved, "restore", tmp_path / "saved")

    assert contents_of(moved) == contents_of(store)
    assert pages_in(moved, q="云溪", sort="newest") == pages_in(store, q="云溪", sort="newest")
    # Scores count the overwritten versions that an index still holds, and a restore leaves none.
    Backup(tmp_path / "saved").restore(stayed := new_store())
    for sort in ("relevance", "copies", "engagement"):
        assert len(expected := pages_in(stayed, q="云溪", sort=sort)) > 2
        assert pages_in(moved, q="云溪", sort=sort) == expected


def test_the_role_is_enough_for_every_kind_of_data_and_for_upkeep(secured, run_there, tmp_path):
    stories = stories_in(store := with_every_kind(Store(secured, "tingchao")))
    assert f"Elasticsearch {VERSION}" in run_there(store, "status")
    run_there(store, "recommend", "build")
    run_there(store, "rebuild")
    run_there(store, "backup", tmp_path / "saved")
    run_there(store, "restore", "--replace", tmp_path / "saved")
    assert stories_in(store) == stories
    assert pages_in(store, q="云溪")[0]


def test_a_missing_privilege_is_named(secured):
    with pytest.raises(EngineError, match=r"action \[indices:.*is unauthorized"):
        write_articles(Store(secured, "another"), sample_articles(datetime.now(UTC)))
