"""Requests generated from the OpenAPI description never crash the service."""

import pytest
import schemathesis
from hypothesis import given, settings
from schemathesis import GenerationMode

from indexer.writer import write_articles
from search.service import Service
from search.web.app import create_app
from tests.searching import story

DESCRIPTION = schemathesis.openapi.from_dict(create_app(Service(store=None)).openapi())
OPERATIONS = [found.ok() for found in DESCRIPTION.get_all_operations()]


@pytest.fixture(scope="module")
def app(new_store):
    store = new_store()
    write_articles(store, [*story("a", 3), *story("b")])
    return create_app(Service(store))


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
def test_no_request_gets_a_server_error(app, operation):
    cases = operation.as_strategy()
    if operation.body or operation.query:
        cases |= operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)

    @settings(max_examples=20)
    @given(cases)
    def check(case):
        response = case.call(app=app, headers={"host": "localhost"})
        assert response.status_code < 500
        assert b"This host name is not served" not in response.content

    check()
