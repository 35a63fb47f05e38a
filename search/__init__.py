"""The read side: query language, pager, statistics, monitors, API and pages."""

import tingchao.compat  # noqa: F401
