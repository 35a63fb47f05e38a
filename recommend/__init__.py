"""Related reading, by content and by behaviour."""

import tingchao.compat  # noqa: F401
