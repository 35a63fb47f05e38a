"""Short texts through the index: the upgrade regroups them, and a monitor hears of a denial."""

import pytest

from benchmarks.released import checkout
from indexer.writing.writer import write_articles
from monitoring import monitors
from monitoring.plans import Plan
from monitoring.status import status_of
from search.service import Service
from tests.released import run_released
from tests.reprinting import article
from tests.stored import stories_in
from tingchao.jobs import upgrade

RUMOUR = "云溪市桂花新村下周一起停止供气三天，请住户提前备好电磁炉，关紧家里的阀门"
TEXTS = {
    "rumour": RUMOUR,
    "video": f"{RUMOUR}L云溪身边事大家都来说一说的微博视频",
    "trimmed": RUMOUR[:17],
    "denial": f"假的//@云溪小喇叭:{RUMOUR}",
    "denial again": f"转//@燃气公司:假的//@云溪小喇叭:{RUMOUR}",
}
POSTS = {name: article(name, text, minute) for minute, (name, text) in enumerate(TEXTS.items())}
STORIES = [["denial", "denial again"], ["rumour", "trimmed", "video"]]

_IMPORT = """
import sys
from corpus.article import Article
from indexer.writer import write_articles
from tingchao.settings import Settings
from tingchao.wiring import open_store
write_articles(open_store(Settings()), [*map(Article.model_validate_json, sys.argv[1:])])
"""


def test_a_denial_is_new_to_a_monitor_and_a_copy_is_not(store):
    service = Service(store)
    write_articles(store, [POSTS["rumour"]])
    monitor = monitors.create_monitor(service, Plan(name="供气", q="供气"))
    new_stories = []
    for name in [*POSTS][1:]:
        write_articles(store, [POSTS[name]])
        new_stories.append(status_of(service, monitor).new_stories)
    assert new_stories == [0, 0, 1, 1]
    assert stories_in(store) == STORIES


@pytest.mark.slow
def test_the_upgrade_regroups_what_the_release_folded(store, engine_url, tmp_path):
    script = tmp_path / "import_posts.py"
    script.write_text(_IMPORT)
    early = [POSTS[name].model_dump_json() for name in ("rumour", "trimmed", "denial")]
    release = checkout(tmp_path / "release")
    run_released(release, script, *early, es_url=engine_url, index=store.prefix)
    assert stories_in(store) == [["denial", "rumour", "trimmed"]]

    write_articles(store, [POSTS["video"], POSTS["denial again"]])
    assert ["denial", "denial again"] in stories_in(store)
    upgrade(store, lambda *progress: None)
    assert stories_in(store) == STORIES
