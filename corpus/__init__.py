"""What an article is: model, text, words, fingerprints and the reprint rule."""

import tingchao.compat  # noqa: F401
