import pytest


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


def test_a_time_that_names_no_moment_is_reported(client):
    times = ["2025-03-01", "不详", "", None]
    records = [{"id": f"a{n}", "title": "停水", "发布时间": time} for n, time in enumerate(times)]
    (warning,) = client.post("/api/articles?refresh=true", json=records).json()["warnings"][:-1]
    assert warning == "The article at index 1 was left undated: its published_at is '不详'."


def test_an_unknown_parameter_is_reported_on_any_answer(client):
    for route in ("search", "search/count", "monitors"):
        answer = client.get(f"/api/{route}", params={"sorce": "云溪日报"})
        assert answer.json()["warnings"][0].startswith("The unknown parameter sorce was ignored.")
    assert client.get("/api/search?sorce=x").json()["warnings"][0].endswith("Did you mean source?")
    exported = client.get("/api/search/export", params={"format": "csv", "来源": "云溪日报"})
    assert exported.headers["tingchao-ignored-parameters"] == "%E6%9D%A5%E6%BA%90"


def test_known_parameters_give_no_warning(client):
    assert client.get("/api/search?q=a&size=5&source=b&source=c").json()["warnings"] == []
    assert "warnings" not in client.get("/api/articles/-?id=missing").json()


def test_a_syntax_error_has_a_code_and_a_sentence_in_each_language(client):
    problem = client.get("/api/search", params={"q": "云溪+|停水"}).json()
    assert (problem["code"], problem["values"]) == ("misplaced", {"sign": "|"})
    assert "标记处的 | 是多余的" in client.get("/search", params={"q": "云溪+|停水"}).text
