"""Half of an emoji, as a text cut between two UTF-16 units ends in, is refused on every route."""

import json
import re

import pytest

from indexer.writing.writer import write_articles
from search.service import Service
from tests.interface import openapi_with_pages
from tests.searching import story
from workbench.app import create_app

pytestmark = pytest.mark.slow

HALF = "\ud83d"
HALF_BYTES = HALF.encode(errors="surrogatepass")
HALF_QUOTED = "%ED%A0%BD"
JSON, FORM, MULTIPART = (
    "application/json",
    "application/x-www-form-urlencoded",
    "multipart/form-data",
)
OPERATIONS = [
    (method.upper(), path, operation)
    for path, operations in openapi_with_pages(create_app(Service(store=None)))["paths"].items()
    for method, operation in operations.items()
]


@pytest.fixture(scope="module")
def api(new_store, client_of):
    store = new_store()
    write_articles(store, story("a", 2))
    return client_of(store)


def filled(path, value="a-0"):
    return re.sub(r"\{.*?\}", value, path)


def routes_taking(media_type):
    return [
        (method, filled(path))
        for method, path, operation in OPERATIONS
        if media_type in operation.get("requestBody", {}).get("content", {})
    ]


def addresses():
    for method, path, operation in OPERATIONS:
        for each in operation.get("parameters", ()):
            if each["in"] == "query":
                yield method, f"{filled(path)}?{each['name']}={HALF_QUOTED}"
            elif each["in"] == "path":
                yield method, filled(path.replace(f"{{{each['name']}}}", HALF_QUOTED))


def multipart(name, value):
    head = b'--edge\r\nContent-Disposition: form-data; name="%b"\r\n\r\n' % name
    return head + value + b"\r\n--edge--\r\n"


def is_refused(answer):
    is_page = answer.headers.get("content-type", "").startswith("text/html")
    said = "残缺的字符" if is_page else "not valid Unicode"
    return answer.status_code == 422 and said in answer.text


def test_in_any_parameter_of_any_address(api):
    asked = list(addresses())
    assert len(asked) > 100
    assert [each for each in asked if not is_refused(api.request(*each))] == []


@pytest.mark.parametrize(
    ("media_type", "body"),
    [
        (JSON, json.dumps({"name": "n", "q": HALF})),
        (JSON, json.dumps([{"title": "供水", HALF: 1}])),
        (JSON, json.dumps([{"title": "供水", "more": [{"deep": "\ude00\ud83d"}]}])),
        (JSON, b'{"text": "%b"}' % HALF_BYTES),
        (JSON, f'{{"text": "{HALF}"}}'.encode("utf-16", "surrogatepass")),
        (FORM, f"name=n&q={HALF_QUOTED}"),
        (FORM, f"{HALF_QUOTED}=1"),
        (FORM, b"q=" + HALF_BYTES),
        (MULTIPART, multipart(b"map", HALF_BYTES)),
        (MULTIPART, multipart(HALF_BYTES, b"1")),
    ],
    ids=lambda each: ascii(each)[:40],
)
def test_in_any_body(api, media_type, body):
    routes = routes_taking(media_type)
    assert len(routes) > 3
    headers = {"content-type": f"{media_type}; boundary=edge"}
    answers = {route: api.request(*route, content=body, headers=headers) for route in routes}
    assert [route for route, answer in answers.items() if not is_refused(answer)] == []


def test_the_answer_says_where(api):
    body = json.dumps([{"title": "供水"}, {"title": "停水", "tags": ["甲", f"乙{HALF}"]}])
    answer = api.post("/api/articles", content=body, headers={"content-type": JSON})
    assert answer.json()["detail"].startswith("body.1.tags.1: ")
    assert api.get("/api/search?q=供水").json()["hits"] == []


@pytest.mark.parametrize("whole", ["😀", "\ufffd", r"\ud83d"])
def test_whole_characters_pass(api, whole):
    body = json.dumps([{"id": whole, "title": f"地铁{whole}"}])
    assert api.post("/api/articles", content=body, headers={"content-type": JSON}).is_success
    assert api.get("/article", params={"id": whole}).is_success
    assert api.post("/story/split", data={"article_id": whole}).is_success


broken_files = pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.jsonl", json.dumps({"title": f"开通{HALF}", HALF: HALF, "id": HALF}).encode(), ""),
        ("a.json", json.dumps([{HALF: HALF}]).encode(), ""),
        ("a.csv", b"title,%b\nnews%b,1\n" % (HALF_BYTES, HALF_BYTES), "utf-8"),
        ("a.csv", f"title,{HALF}\n开通{HALF},1\n".encode("utf-16", "surrogatepass"), ""),
        ("a.csv", b"title,+2D0-\nnews+2D0-,1\n", "utf-7"),
        ("a.csv", b"title,published_at\nnews,+2D0-\n", "utf-7"),
    ],
    ids=["values", "keys", "utf-8", "utf-16", "utf-7", "time"],
)
IMPORTS = [each for each in routes_taking(MULTIPART) if re.match("(/api)?/import", each[1])]


@broken_files
@pytest.mark.parametrize(("method", "path"), IMPORTS)
def test_in_an_uploaded_file_it_stops_no_import(api, method, path, name, content, encoding):
    answer = api.request(method, path, files={"file": (name, content)}, data={"encoding": encoding})
    assert answer.status_code == 200
    assert '"failed"' not in answer.text


@broken_files
def test_a_list_of_synonyms_or_feeds_is_read_or_refused(api, name, content, encoding):
    routes = [each for each in routes_taking(MULTIPART) if each not in IMPORTS]
    statuses = {api.request(*each, files={"file": (name, content)}).status_code for each in routes}
    assert statuses in ({400}, {200, 400})
