"""Services for tests. Building the routes takes a third of a second, so they are shared."""

from copy import copy
from functools import cache

from search.service import Service
from workbench.app import create_app


def app_of(service):
    app = copy(_never_started(service.access))
    app.state = type(app.state)({"service": service, "permissions": app.state.permissions})
    return app


@cache
def _never_started(access):
    """One for each `Access`, since middleware is built from it."""
    return create_app(Service(store=None, access=access))
