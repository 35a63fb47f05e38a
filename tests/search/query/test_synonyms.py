import io

import pytest
import xlsxwriter

from corpus.article import Article
from engine.store import Store
from indexer.writing.writer import write_articles
from monitoring import monitors
from monitoring.plans import Plan
from search.paging.results import search_page
from search.query.criteria import Search
from search.query.synonyms.files import read_sets
from search.query.synonyms.sets import SynonymError, add_sets
from search.service import Service
from tests.searching import hits_of, ids_of

NAMES = ("云溪水务", "云水集团", "Yunxi Water")
ALL = {"full", "short", "latin"}


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    write_articles(
        store,
        [
            Article(id="full", title="云溪水务发债"),
            Article(id="short", title="公告", content="雲水集團被处罚"),
            Article(id="latin", content="YUNXI WATER expands"),
            Article(id="other", content="北岭燃气被处罚"),
        ],
    )
    return store


@pytest.fixture
def service(store):
    add_sets(store, [NAMES, ("云水集团", "北岭燃气")], replace=True)
    return Service(store)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("云溪水务", ALL),
        ("雲水集團", ALL | {"other"}),
        ('~"yunxi water"', ALL),
        ('"云溪水务"', {"full"}),
        ("-云溪水务", {"other"}),
        ("title:云水集团", {"full"}),
        ("content:云溪水务", {"short", "latin"}),
        ("云溪水务 NEAR/3 处罚", {"short"}),
    ],
)
def test_a_keyword_finds_the_other_words_of_its_sets(service, query, found):
    assert ids_of(service, q=query) == found


def test_what_was_expanded_is_shown_and_marked(service, client, tingchao):
    assert hits_of(service, q="云溪水务 处罚")[0].snippet_html.startswith("<mark>雲水集團</mark>")
    answer = client.get("/api/search", params={"q": "雲溪水務"}).json()
    assert answer["expanded"] == [{"keyword": "雲溪水務", "synonyms": ["云水集团", "Yunxi Water"]}]
    page = client.get("/search", params={"q": "云溪水务"}).text
    assert "云水集团、Yunxi Water" in page
    assert "q=%22%E4%BA%91%E6%BA%AA%E6%B0%B4%E5%8A%A1%22" in page
    article = client.get("/article", params={"id": "short", "q": "云溪水务"}).text
    assert "<mark>雲水集團</mark>" in article
    assert "云溪水务 also stands for 云水集团" in tingchao("search", "云溪水务").stdout


def test_a_monitors_word_takes_its_synonyms(service):
    monitor = monitors.create_monitor(service, Plan(name="水务", subjects=("Yunxi Water",)))
    assert ids_of(service, q=monitor.plan.query()) == ALL


def test_a_change_reaches_another_service_at_once(service, client):
    def found():
        return ids_of(service, q="发债")

    assert found() == {"full"}
    made = client.post("/api/synonyms", json={"words": ["发债", "expands"]}).json()
    assert client.post("/api/synonyms", json={"words": ["EXPANDS", "發債"]}).json() == made
    assert found() == {"full", "latin"}
    client.put(f"/api/synonyms/{made['id']}", json={"words": ["发债", "公告"]})
    assert found() == {"full", "short"}
    client.delete(f"/api/synonyms/{made['id']}")
    assert found() == {"full"}
    assert client.put(f"/api/synonyms/{made['id']}", json={"words": NAMES}).status_code == 404


def test_a_walk_keeps_its_synonyms_in_a_process_that_has_not_seen_them(new_store):
    store, search = new_store(), Search(q="停水", dedup="off")
    texts = ["停水", "断水", "断水了", "无水", "又停水"]
    write_articles(store, [Article(id=text, content=text) for text in texts])
    walks = {}
    for words in ([], [("停水", "断水")], [("停水", "无水")], [], [("停水", "断水", "无水")]):
        add_sets(store, words, replace=True)
        first = search_page(Service(store), search, 1)
        walks[first.hits[0].id, first.next_cursor] = ids_of(Service(store), q="停水")
    assert [*map(len, walks.values())] == [2, 4, 3, 2, 5]

    for (first, cursor), found in walks.items():
        rest = search_page(Service(Store(store.engine, store.prefix)), search, 9, cursor)
        assert sorted([first, *(hit.id for hit in rest.hits)]) == sorted(found)


def test_the_command_and_the_page_load_files(service, client, tingchao, tmp_path):
    (file := tmp_path / "names.txt").write_text(f"{','.join(NAMES)}\n停水 断水", "utf-8")
    loaded = tingchao("synonyms", "import", str(file), "--replace")
    assert loaded.stdout == "1 added, 1 unchanged, 1 removed.\n"
    assert tingchao("synonyms", "list", "断").stdout.endswith("\t停水, 断水\n")
    refused = client.post("/synonyms/import", files={"file": "甲,乙\n丙".encode()})
    assert (refused.status_code, "第 2 行" in refused.text) == (400, True)
    assert "共 3 组" in client.post("/synonyms", data={"words": "降价，打折"}).text


def test_an_edit_on_a_stale_page_does_not_overwrite_a_later_one(client):
    made = client.post("/api/synonyms", json={"words": ["涨价", "提价"]}).json()

    def save(words):
        return client.post(f"/synonyms/{made['id']}", data={"words": words, "turn": made["turn"]})

    assert [save("涨价，提价，加价").status_code for _ in range(2)] == [200, 200]
    refused = save("涨价，提价，调价")
    assert (refused.status_code, "调价" in refused.text) == (409, True)
    assert client.get(f"/api/synonyms/{made['id']}").json()["words"] == ["涨价", "提价", "加价"]
    client.delete(f"/api/synonyms/{made['id']}")


def workbook(*rows):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        "\ufeff# 企业\r\n\r\n云溪水务、云水集团；Yunxi Water\r\n".encode(),
        '标准词,别名1,别名2\n云溪水务,"云水集团,Yunxi Water",\n,,\n'.encode("gb18030"),
        "云溪水务\t云水集团\tYunxi Water\t雲溪水務".encode("utf-16"),
        workbook(("企业名称", "简称"), (), ("云溪水务", "云水集团，Yunxi Water")),
    ],
    ids=["text", "csv", "tabs", "xlsx"],
)
def test_files_as_people_save_them(data):
    assert read_sets(io.BytesIO(data)) == [NAMES]


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "empty_file"),
        (b"ai,AI", "too_few_words"),
        (b"a, b => c", "one_way"),
        (b"PK\x03\x04 broken", "unreadable_file"),
        (b"a," + b"b" * 101, "long_word"),
        (",".join(map(str, range(101))).encode(), "too_many_words"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_refused_with_its_cause(data, code):
    with pytest.raises(SynonymError) as raised:
        read_sets(io.BytesIO(data))
    assert raised.value.code == code
