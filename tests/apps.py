"""Services for tests. Building the routes takes a third of a second, so plain ones share them."""

from copy import copy
from functools import cache

from search.access.tokens import Access
from search.service import Service
from search.web.app import create_app


def app_of(service):
    if service.access != Access():  # Middleware is built from it.
        return create_app(service)
    app = copy(_never_started())
    app.state = type(app.state)({"service": service, "permissions": app.state.permissions})
    return app


@cache
def _never_started():
    return create_app(Service(store=None))
