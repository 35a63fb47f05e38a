import pickle
import subprocess
import sys

import pytest
from pydantic import ValidationError

from corpus.article import Article
from corpus.errors import InputError
from engine.jobs import Job, JobFailed, LastRun, job_statuses, run_if_due
from indexer.files.column_names import listed
from phrases import edited, joined, placed, say, worded
from phrases.fields import raised_in

REFUSED = say("channel_error.status", status=500)
IN_CHINESE = "Webhook 返回了 HTTP 500，请核对地址。"


def test_a_phrase_inside_another_is_worded_too_and_users_text_stays_text():
    said = say("file.guessed", column="{x}", field=say("file.content"))
    assert "'{x}' is the content. If it is not, pass --map" in said
    assert "'{x}' is the body. Change that" in worded(said, "en")
    assert "“{x}”是正文" in worded(said, "zh")


def test_text_that_only_reads_like_a_phrase_stays_as_it_is():
    assert worded("The webhook answered HTTP 500.", "zh") == REFUSED


def test_columns_are_listed_in_each_language():
    names = listed(["帖文", "column 3"])
    assert (names, worded(names, "zh")) == ("'帖文', 'column 3'", "“帖文”、“第 3 列”")


def test_an_edit_applies_to_every_language():
    said = edited(REFUSED, lambda text: text.replace("500", "…"))
    assert not any("500" in worded(said, each) for each in (None, "zh", "en"))


def test_an_error_keeps_its_code_between_processes():
    said = str(pickle.loads(pickle.dumps(InputError(REFUSED))))
    assert (said.code, said.values) == ("channel_error.status", {"status": 500})
    assert worded(said, "zh") == IN_CHINESE


def test_an_error_keeps_its_code_inside_a_model():
    with pytest.raises(ValidationError) as raised:
        Article(id="a")
    assert raised_in(raised.value.errors()[0]).code == "article_error.no_text"


def test_a_record_keeps_every_wording_and_an_answer_gives_the_english(store):
    def fail(_):
        raise JobFailed(joined("joint.failures", [placed(name, REFUSED) for name in "甲乙"]))

    run_if_due(store, Job("failing", 60, fail))
    (status,) = job_statuses(store)
    assert worded(status.error, "zh") == f"甲：{IN_CHINESE} 乙：{IN_CHINESE}"
    assert status.model_dump(mode="json")["error"] == f"甲: {REFUSED}; 乙: {REFUSED}"


@pytest.mark.parametrize("stored", ["The webhook answered HTTP 500.", '{"terminal": cut'])
def test_what_an_earlier_release_stored_still_shows(stored):
    run = LastRun(id="a", interval=1, started_at="2025-03-01T00:00:00Z", error=stored)
    assert worded(run.error, "zh") == stored


def test_the_package_imports_no_library():
    check = "import sys, phrases; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
