"""For the released commit to run: `imported_by_release.py FOLDER`."""

import sys
from pathlib import Path

from indexer.importer import import_articles

import indexer
from indexer.files import ReadOptions, read_articles
from tingchao.settings import Settings
from tingchao.wiring import open_store

assert Path(indexer.__file__).is_relative_to(Path.cwd()), "This is not the released code."
items = read_articles([Path(sys.argv[1])], ReadOptions(columns={"帖文": "content"}))
print(import_articles(open_store(Settings()), items).new)
