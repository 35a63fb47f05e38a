import json

TABLE = "标题,发布时间,备注\n城东停水,2025-03-01 08:00,甲\n城西停电,某天,乙\n"


def upload(client, path, content, name="新闻.csv", **options):
    return client.post(f"/api/imports{path}", files={"file": (name, content)}, data=options)


def test_a_preview_names_the_columns_and_writes_nothing(client, store):
    preview = upload(client, "/preview", TABLE.encode("utf-16")).json()
    assert preview["columns"] == {"标题": "title", "发布时间": "published_at", "备注": None}
    assert [each["published_at"] for each in preview["articles"]] == ["2025-03-01T08:00:00+08:00"]
    assert [each["line"] for each in preview["rejections"]] == [3]
    assert store.engine.count(store.index("articles")) == 0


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
