import csv
import io
import json
import re
import zipfile
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from corpus.article import Article
from indexer.writing.writer import write_articles
from search.export import spreadsheets
from search.export.files import file_name
from tests.searching import NOON, prose, story

LONG_ID = "4750000000000000001"
AWKWARD = ["=1+1", "+86", "-2", "@SUM(A1)", "<r><t>x</r>", 'a,"b"\nc']


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    first, copy = story("a", 2, "停水")
    write_articles(
        store,
        [
            first.model_copy(update={"source": "云溪日报"}),
            copy.model_copy(update={"source": "临江晚报", "id": LONG_ID}),
            Article(id="long", title="长文", content=prose(1, 40_000)),
            *(
                Article(
                    id=f"t{n}", title=title, content="符号", published_at=NOON.replace(minute=n)
                )
                for n, title in enumerate(AWKWARD)
            ),
        ],
    )
    return store


def table(content):
    header, *rows = (
        CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0).to_python()
    )
    return [dict(zip(header, row, strict=True)) for row in rows]


def exported(client, **asked):
    return client.get("/api/search/export", params={"sort": "oldest"} | asked).content


def test_the_first_publisher_is_named_even_if_it_does_not_match(client):
    (row,) = table(exported(client, source="临江晚报"))
    assert (row["id"], row["copies"], row["first_source"]) == (LONG_ID, 1, "云溪日报")
    assert row["first_published_at"] == datetime(2025, 3, 1, 12, 0)


def test_no_xlsx_cell_is_a_formula(client):
    content = exported(client, q="符号", dedup="off", headers="zh")
    assert [row["标题"].strip() for row in table(content)] == AWKWARD
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_a_csv_file_opens_in_excel_as_text(client):
    content = exported(client, format="csv", dedup="off")
    assert content.startswith(b"\xef\xbb\xbf")
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))}
    assert rows[f"{LONG_ID}\t"]["published_at"] == "2025-03-01 12:01:00"
    assert [rows[f"t{n}"]["title"] for n in range(6)] == [f"'{t}" for t in AWKWARD[:4]] + AWKWARD[
        4:
    ]
    assert len(rows["long"]["content"]) == 32_767
    assert rows["long"]["content"].endswith(spreadsheets.CUT_NOTICE)


@given(st.lists(st.lists(st.text('云a ,"\n\u2028') | st.just("云\r"), min_size=2, max_size=3)))
def test_csv_is_quoted_as_the_standard_library_would(rows):
    expected = io.StringIO()
    csv.writer(expected).writerows([["a,b", "c"], *rows])
    written = b"".join(spreadsheets.csv_bytes(["a,b", "c"], rows))
    assert written.decode("utf-8-sig") == expected.getvalue()


def test_rows_past_a_sheet_go_on_in_the_next(client, monkeypatch):
    monkeypatch.setattr(spreadsheets, "ROWS_PER_SHEET", 4)
    book = CalamineWorkbook.from_filelike(io.BytesIO(exported(client, dedup="off")))
    assert [len(book.get_sheet_by_name(name).to_python()) for name in book.sheet_names] == [5, 5, 2]


def test_a_json_lines_export_imports_again_unchanged(tingchao, tmp_path):
    path = tmp_path / "all.jsonl"
    tingchao("export", "--dedup", "off", "-o", str(path))
    assert len([json.loads(line) for line in path.read_bytes().splitlines()]) == 9
    assert "9 unchanged" in tingchao("index", str(path)).output


def test_a_faulty_search_leaves_an_earlier_export_alone(client, tingchao, tmp_path):
    assert client.get("/api/search/export?q=(").status_code == 400
    path = tmp_path / "report.csv"
    path.write_text("earlier")
    assert tingchao("export", "(", "-o", str(path)).exit_code == 1
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_only_web_addresses_that_excel_takes_become_links(monkeypatch):
    monkeypatch.setattr(spreadsheets, "LINKS_PER_SHEET", 2)
    refused = ["javascript:x", "file:///c:/x", "http://", "http://a:b", "http://a/" + "长" * 300]
    urls = [*refused, "http://a/\x01", "https://a.example/?b&c", "HTTP://b.example", "http://c"]
    rows = [[spreadsheets.Link(url), "https://text.example"] for url in urls]
    content = b"".join(spreadsheets.xlsx_bytes(["url", "title"], rows, [9, 9]))
    links = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/_rels/sheet1.xml.rels")
    assert re.findall(b'Target="(.*?)"', links) == [
        b"https://a.example/?b&amp;c",
        b"HTTP://b.example",
    ]
    assert [row["url"] for row in table(content)] == urls


@pytest.mark.parametrize(
    ("subject", "stem"),
    [
        ("云溪+(停水|断水) -招聘", "云溪_停水_断水_-招聘"),
        ('../"a"\r\n:b', "a_b"),
        ("-招聘", "tingchao_-招聘"),
        ("", "tingchao"),
        ("水" * 999, "水" * 50),
    ],
)
def test_a_file_is_named_by_its_query_and_time(subject, stem):
    assert file_name(subject, NOON, "csv") == f"{stem}_2025-03-01_040000.csv"
