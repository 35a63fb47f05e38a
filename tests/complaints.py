"""Finds the error messages in the source that a page can come to show."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
_PACKAGES = ("search", "indexer", "recommend", "engine", "corpus")
# Only commands and the JSON API run these.
_OFF_THE_PAGES = re.compile(
    r"engine/node/|indexer/(backup|restoring|dictionary_file|tones/training)|search/access/origins"
    r"|recommend/(replay/|runners|settings|report|strategies)|search/web/api/(articles|events)"
)


def messages_in_source():
    """Each with `{}` for its values, and the file that raises it."""
    found = {}
    for path in sorted(each for name in _PACKAGES for each in (ROOT / name).rglob("*.py")):
        name = path.relative_to(ROOT).as_posix()
        if not _OFF_THE_PAGES.match(name):
            tree = ast.parse(path.read_text(encoding="utf-8"))
            calls = filter(_makes_an_error, ast.walk(tree))
            templates = (_template(argument) for call in calls for argument in call.args)
            found |= {each: name for each in templates if re.search("[a-z]{2} [a-z]+ ", each)}
    return found


def _makes_an_error(node):
    if not isinstance(node, ast.Call):
        return False
    called = ast.unparse(node.func)
    return called == "super().__init__" or bool(
        re.fullmatch(
            r"\w*(Error|Exception|Failed|Refused|Unavailable|Lost)|NotFound|OverLimit|OutOfReach"
            r"|NoText|DiskFull|Incom\w+",
            called,
        )
    )


def _template(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(_template(part) or "{}" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
