"""A cluster's own CA is trusted, and nothing else about TLS is waived."""

import ssl
from contextlib import closing

import pytest

from engine.connection import Endpoint
from engine.errors import EngineError
from engine.gateway import Engine
from tests.certificates import new_authority
from tests.fault_proxy import FaultProxy


@pytest.fixture(autouse=True)
def strict_as_python_3_13(monkeypatch):
    default = ssl.create_default_context

    def strict(*arguments, **options):
        context = default(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict)


def version_through(engine_url, server, ca_file):
    with (
        FaultProxy(engine_url, tls=server) as proxy,
        closing(Engine(Endpoint((proxy.url,), ca_file=ca_file))) as engine,
    ):
        return engine.version


def test_a_ca_that_states_no_key_usage_is_trusted(engine, engine_url, tmp_path):
    ca_file, server = new_authority(tmp_path)
    assert version_through(engine_url, server, ca_file) == engine.version


def test_a_certificate_for_another_host_is_refused(engine_url, tmp_path):
    ca_file, server = new_authority(tmp_path, "DNS:elsewhere.example")
    with pytest.raises(EngineError, match=r"No trusted TLS.*mismatch"):
        version_through(engine_url, server, ca_file)


def test_a_certificate_from_another_ca_is_refused(engine_url, tmp_path):
    _, server = new_authority(tmp_path / "theirs")
    ours, _ = new_authority(tmp_path / "ours")
    for ca_file in (ours, None):
        with pytest.raises(EngineError, match=r"No trusted TLS.*verify failed"):
            version_through(engine_url, server, ca_file)


def test_a_ca_file_that_holds_no_certificate_is_named(engine_url, tmp_path):
    _, server = new_authority(tmp_path)
    with pytest.raises(EngineError, match=r"TINGCHAO_ES_CA_FILE.*PEM"):
        version_through(engine_url, server, tmp_path / "node.key")
