"""A team's letterhead and Word file, in both kinds of document."""

import io
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.shared import Mm, Pt

from indexer.writing.writer import write_articles
from monitoring.briefings.files import message_of
from monitoring.briefings.kept import kept_briefings
from monitoring.briefings.rounds import run_schedules
from monitoring.briefings.schedules import Timing, set_schedule
from monitoring.documents.letterhead import Imprint, letterhead_of, set_imprint, take_issue
from monitoring.documents.word_template import MAX_TEMPLATE_BYTES
from search.service import Service
from tests.happenings import happenings
from tests.searching import NOON

MAIN = b"application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"


@pytest.fixture(scope="module")
def store(new_store):
    write_articles(store := new_store(), happenings())
    return store


@pytest.fixture(scope="module")
def monitor(client_of, store):
    return client_of(store).post("/api/monitors", json={"name": "云溪", "q": "云溪"}).json()["id"]


def teams_file(width=182):
    """As Chinese Word saves it: with few styles, whose ids are not their names."""
    document = docx.Document()
    for style in [*document.styles]:
        if style.name not in ("Normal", "Heading 1", "Header", "Footer"):
            style.delete()
    heading = document.styles["Heading 1"]
    heading.style_id, heading.font.size = "1", Pt(19)
    document.styles["Normal"].font.size = Pt(16)
    page = document.sections[0]
    page.page_width = Mm(width)
    page.header.paragraphs[0].text, page.footer.paragraphs[0].text = "云溪网信", "内部资料"
    document.add_paragraph("上一期的正文")
    document.core_properties.subject = "上一期的主题"
    document.save(file := io.BytesIO())
    return file.getvalue()


def repacked(change=lambda data: data, **more):
    with ZipFile(io.BytesIO(teams_file())) as parts:
        members = {name: change(parts.read(name)) for name in parts.namelist()} | more
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as packed:
        for name, data in members.items():
            packed.writestr(name, data)
    return file.getvalue()


def upload(client, content, name="红头.docx"):
    return client.put("/api/letterhead/template", files={"file": (name, content)})


def documents(client, monitor):
    day = {"since": "2025-03-01", "until": "2025-03-01", "format": "docx"}
    paths = ("/api/search/report", f"/api/monitors/{monitor}/briefing")
    return [client.get(path, params=day).content for path in paths]


def lines_of(content):
    return [each.text for each in docx.Document(io.BytesIO(content)).paragraphs]


def test_drafts_and_scheduled_briefings_are_numbered_and_addressed(client, store, monitor):
    imprint = {"issuer": "云溪市网信办", "recipients": "市委办", "copied_to": "市公安局"}
    client.patch("/api/letterhead", json=imprint | {"report_masthead": "云溪网情"})
    client.patch("/api/letterhead", json={"next_report": 7, "next_briefing": 30})
    drafts = [client.post("/api/reports", json={}).json() for _ in range(2)]
    assert [each["report"]["issue"] for each in drafts] == ["7", "8"]
    report = lines_of(client.get(f"/api/reports/{drafts[1]['id']}?format=docx").content)
    assert report[:2] == ["云溪网情", "云溪市网信办　第 8 期"]

    set_schedule(Service(store), monitor, "daily", Timing(), NOON)
    run_schedules(Service(store), NOON + timedelta(days=2))
    (file,) = message_of(kept_briefings(store, monitor)[0], "", letterhead_of(store)).attachments
    briefing = lines_of(file.content)
    assert briefing[:2] == ["舆情简报", "云溪市网信办　第 31 期"]
    assert report[-2:] == briefing[-2:] == ["报送：市委办", "抄送：市公安局"]


def test_no_two_drafts_get_one_number(store):
    set_imprint(store, Imprint(next_report=1))
    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(take_issue, [store] * 6, ["report"] * 6)) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("main", [MAIN, MAIN.replace(b"document.main", b"template.main")])
def test_both_documents_take_the_templates_look_and_none_of_its_text(client, monitor, main):
    content = repacked(lambda data: data.replace(MAIN, main))
    assert upload(client, content).json()["template"] == "红头.docx"
    for file in documents(client, monitor):
        document, parts = docx.Document(io.BytesIO(file)), ZipFile(io.BytesIO(file))
        page = document.sections[0]
        ends = (page.header.paragraphs[0].text, page.footer.paragraphs[0].text)
        assert (ends, round(page.page_width.mm)) == (("云溪网信", "内部资料"), 182)
        sizes = {each.style.name: each.style.font.size for each in document.paragraphs}
        assert (sizes["Heading 1"], sizes["Body Text"]) == (Pt(19), Pt(16))
        room = page.page_width - page.left_margin - page.right_margin
        assert [each.width for each in document.inline_shapes] == [room]
        assert not any("上一期的".encode() in parts.read(name) for name in parts.namelist())
    client.delete("/api/letterhead/template")
    plain = docx.Document(io.BytesIO(documents(client, monitor)[0]))
    assert round(plain.sections[0].page_width.mm) == 210


BAD_FILES = {
    "text": (lambda: b"hello", 400, "no Word file"),
    "empty": (lambda: b"", 400, "no Word file"),
    "cut short": (lambda: teams_file()[:9_000], 400, "damaged"),
    "broken XML": (
        lambda: repacked(lambda data: data.replace(b"</w:styles>", b"")),
        400,
        "damaged",
    ),
    "old": (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), 400, "Save it as .docx"),
    "macros": (lambda: repacked(lambda data: data.replace(MAIN, b"macroEnabled")), 400, "macros"),
    "narrow": (lambda: teams_file(width=100), 400, "8 cm"),
    "large": (lambda: bytes(MAX_TEMPLATE_BYTES + 1), 413, "5 MB"),
    "large unpacked": (lambda: repacked(filler=bytes(21 * 2**20)), 413, "unpacked"),
}


@pytest.mark.parametrize(("make", "status", "told"), BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file_is_refused_and_the_last_one_stays(client, make, status, told):
    if not client.get("/api/letterhead").json()["template"]:
        upload(client, teams_file())
    refused = upload(client, make(), "bad.docx")
    assert (refused.status_code, told in refused.json()["detail"]) == (status, True)
    assert client.get("/api/letterhead").json()["template"] == "红头.docx"


def test_the_command_changes_only_what_it_is_given(tingchao, tmp_path):
    (path := tmp_path / "a.docx").write_bytes(teams_file())
    tingchao("letterhead", "--issuer", "甲", "--template", str(path))
    printed = tingchao("letterhead", "--recipients", "乙").stdout.splitlines()
    assert {"issuer\t甲", "recipients\t乙", "template\ta.docx"} <= set(printed)
