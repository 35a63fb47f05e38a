"""A team's day, for the released commit to run: `written_by_release.py ARTICLES BACKUP`."""

import sys
from datetime import UTC, datetime
from pathlib import Path

from indexer.backup import back_up
from indexer.decisions import merge_stories, split_article
from indexer.writer import write_articles
from search.monitors import Plan, create_monitor

import search
from corpus.article import Article
from recommend.build import build_neighbours
from recommend.events import Event, record_events
from tingchao.server import open_service
from tingchao.settings import Settings

assert Path(search.__file__).is_relative_to(Path.cwd()), "This is not the released code."
service = open_service(Settings())
store = service.store
articles = list(map(Article.model_validate_json, Path(sys.argv[1]).read_bytes().splitlines()))
noon = datetime(2025, 3, 1, 4, tzinfo=UTC)

write_articles(store, [each for each in articles if not each.id.startswith("unread")])
split_article(store, "a-1")
merge_stories(store, "b-0", "c-0")
create_monitor(service, Plan(name="云溪", q="云溪"))
write_articles(store, [each for each in articles if each.id.startswith("unread")])
record_events(store, [Event(user_id="reader", item_id="a-0", timestamp=noon)])
record_events(store, [Event(user_id="reader", item_id="b-0", action="bookmark", timestamp=noon)])
build_neighbours(store, service.recommend)
back_up(store, Path(sys.argv[2]))
