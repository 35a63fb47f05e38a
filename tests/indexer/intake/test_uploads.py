import io
import json
from base64 import b64decode

import pytest
from python_calamine import CalamineWorkbook

from tests.reading import MILK, WATER, workbook

TABLE = "标题,发布时间,备注\n城东停水,2025-03-01 08:00,甲\n城西停电,某天,乙\n"


@pytest.fixture
def store(new_store):
    """One for each test, since these count what is in it."""
    return new_store()


def upload(client, path, content, name="新闻.csv", **options):
    return client.post(f"/api/imports{path}", files={"file": (name, content)}, data=options)


def test_a_preview_names_the_columns_and_writes_nothing(client, store):
    preview = upload(client, "/preview", TABLE.encode("utf-16")).json()
    assert preview["columns"] == {"标题": "title", "发布时间": "published_at", "备注": None}
    assert [each["published_at"] for each in preview["articles"]] == ["2025-03-01T08:00:00+08:00"]
    assert [each["line"] for each in preview["rejections"]] == [3]
    assert store.engine.count(store.index("articles")) == 0


def test_a_preview_says_that_an_id_is_another_sources(client):
    table = "id,来源,正文\n20261229001,{},{}\n"
    upload(client, "", table.format("云溪日报", WATER).encode())
    preview = upload(client, "/preview", table.format("临江晚报", MILK).encode())
    assert "Both are kept" in preview.text
    assert preview.json()["articles"][0]["id"] != "20261229001"


def test_an_unknown_layout_is_settled_by_a_map(client):
    table = "甲,乙\n城东停水,云溪日报\n".encode()
    assert upload(client, "/preview", table).json()["columns"] == {"甲": None, "乙": None}
    assert upload(client, "", table, map=["甲=title", "乙=source"]).json()["new"] == 1
    assert client.get("/api/search?q=停水").json()["hits"][0]["source"] == "云溪日报"


def test_rejected_rows_come_back_as_a_file_that_imports_once_mended(client):
    status = upload(client, "", TABLE.encode()).json()
    assert (status["state"], status["new"], status["rejected"]) == ("finished", 1, 1)
    mended = status["rejects_file"].replace("某天", "2025-03-02").encode()
    assert upload(client, "", mended, "import.rejects.jsonl").json()["stories"] == 2


def test_progress_is_streamed_and_the_file_name_is_only_a_hint(client):
    lines = upload(client, "?progress=true", TABLE.encode(), "../../x.csv").text.splitlines()
    assert [json.loads(line)["state"] for line in lines] == ["running", "finished"]


def test_a_wrong_option_is_refused_by_name(client):
    response = upload(client, "", TABLE.encode(), time_zone="Nowhere/Land")
    assert response.status_code == 400
    assert "Nowhere/Land" in response.json()["detail"]


def test_a_workbooks_rejects_are_a_table_that_is_read_as_the_workbook_was(client, tmp_path):
    rows = {
        1: ["一月汇总"],
        3: ["甲", "日期", "编号"],
        4: ["=城东停水", "某天", "4750000000000001"],
        5: ["城西停电", "25/02/2024", ""],
    }
    book = workbook(tmp_path / "a.xlsx", 说明=[["正文", "时间"], [WATER, "哪天"]], 新闻=rows)
    status = upload(client, "", book.read_bytes(), "a.xlsx", map=["新闻!甲=title"]).json()
    rejects = CalamineWorkbook.from_filelike(io.BytesIO(b64decode(status["rejects_workbook"])))
    assert rejects.sheet_names == ["说明", "新闻"]
    header, row = rejects.get_sheet_by_name("新闻").to_python()
    assert header[:2] + header[3:6] == ["Rejected row", "Rejected column", "甲", "日期", "编号"]
    assert row[:2] + row[3:6] == [5, "日期", "=城东停水", "某天", "4750000000000001"]

    mended = [
        header,
        ["01/02/2024" if cell == "某天" else cell for cell in row],
    ]
    file = workbook(tmp_path / "mended.xlsx", 新闻=mended).read_bytes()
    (article,) = upload(client, "/preview", file, "mended.xlsx").json()["articles"]
    assert (article["title"], article["published_at"][:10]) == ("=城东停水", "2024-02-01")
    assert article["extra"] == {"编号": "4750000000000001"}


def test_warnings_say_what_was_guessed_unused_and_missing(client):
    table = f"标题,帖文,批次\n恢复供水,{WATER},7\n青禾回应,{MILK},7\n地铁开通,,7\n".encode()
    for path in ("/preview", ""):
        guessed, unused, undated, bodiless = upload(client, path, table).json()["warnings"]
        assert "'帖文' is the content" in guessed
        assert unused.endswith("'批次'.")
        assert "3 of 3" in undated
        assert "1 of 3" in bodiless
