"""A document as one HTML file that needs nothing else."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from monitoring.documents.blocks import Outline

_STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()

POLICY = (
    f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; base-uri 'none'; form-action 'none'"
)
"""The page's own style is all that it may use."""

_TEMPLATES = Environment(
    loader=PackageLoader("monitoring.documents", ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def html_of(outline: Outline) -> bytes:
    template = _TEMPLATES.get_template("page.html")
    return template.render(outline=outline, style=_STYLE, policy=POLICY).encode()
