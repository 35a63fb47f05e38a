import random

import psutil
import pytest

from recommend.events import ACTIONS, record_events
from tests.recommending import document, event, put
from tests.stored import documents_in

pytestmark = pytest.mark.spark


def watch_spark(monkeypatch):
    """Notes, as each session ends, where its Java listens and whether it asks for a secret."""
    from pyspark import SparkContext

    drivers, stop = [], SparkContext.stop

    def noting_stop(context):
        sockets = psutil.Process(context._gateway.proc.pid).net_connections()
        listening = {each.laddr.ip for each in sockets if each.status == "LISTEN"}
        addresses = {each.removeprefix("::ffff:") for each in listening}
        drivers.append((addresses, context.getConf().get("spark.authenticate")))
        stop(context)

    monkeypatch.setattr(SparkContext, "stop", noting_stop)
    return drivers


def test_spark_and_duckdb_publish_the_same_scores(store, tingchao, monkeypatch, tmp_path):
    drivers = watch_spark(monkeypatch)
    pick = random.Random(1)
    profiles = [dict.fromkeys(pick.sample("甲乙丙丁戊己", n % 4), 1) for n in range(50)]
    put(
        store,
        [
            document(f"a{n}", story=f"s{n % 45}", keywords=words, tags=["水", "电"][: n % 3])
            for n, words in enumerate(profiles)
        ],
    )
    record_events(
        store,
        [
            event(f"u{pick.randrange(40)}", f"a{pick.randrange(60)}", pick.randrange(9000), action)
            for action in pick.choices(ACTIONS, k=1500)
        ],
    )
    (folder := tmp_path / "工作 folder").mkdir()

    def built(*options):
        constants = '{"neighbours": 10, "popular_after": 15}'
        options = (*options, "--work-dir", str(folder))
        result = tingchao("recommend", "build", *options, recommend=constants)
        assert result.exit_code == 0, result.exception
        assert "Chose half_life_hours" in result.stdout
        return {
            (min(each["articles"]), neighbour, name): number
            for each in documents_in(store, "neighbours").values()
            for name in ("scores", "shared_readers", "audiences")
            for neighbour, number in zip(
                each["neighbours"]["ids"], each["neighbours"][name], strict=True
            )
        }

    expected = built()
    assert len(expected) == 55 * 10 * 3
    assert built("--engine", "spark", "--master", "local[2]") == pytest.approx(expected, rel=2e-5)
    assert drivers == [({"127.0.0.1"}, "true")]
