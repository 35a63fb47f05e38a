import json
import os
import subprocess
import sys

import pytest

from tests.reading import METRO, MILK, WATER, json_lines


@pytest.fixture
def tingchao(tmp_path, dead_url):
    def run(*arguments, stdin="", url=dead_url, index="unused"):
        return subprocess.run(
            [sys.executable, "-m", "tingchao", "index", *arguments],
            input=stdin,
            env=os.environ | {"TINGCHAO_ES_URL": url, "TINGCHAO_INDEX": index},
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    return run


def test_a_dry_run_prints_articles_from_standard_input_without_an_engine(tingchao, tmp_path):
    table = f"帖文;日期\n{WATER};01/02/2024 00:30\n{MILK};昨天 01:00\n{METRO};哪天\n"
    options = "--map 帖文=content --date-order dmy --time-zone UTC --crawl-date 2024-03-01"
    result = tingchao("--dry-run", "-", *options.split(), stdin=table)
    articles = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(each["content"], each["published_at"]) for each in articles] == [
        (WATER, "2024-02-01T08:30:00+08:00"),
        (MILK, "2024-02-29T09:00:00+08:00"),
    ]
    assert "standard input, line 4: '哪天' is not a time" in result.stderr
    assert (result.returncode, list(tmp_path.iterdir())) == (3, [])


@pytest.mark.slow
def test_rejected_rows_can_be_mended_and_imported(tingchao, tmp_path, store, engine_url):
    engine = {"url": engine_url, "index": store.prefix}
    good = json_lines([{"id": "a", "content": WATER}, {"id": "b", "content": WATER}])
    (tmp_path / "news.jsonl").write_text(good + '{"content": "写到一半\n', encoding="utf-8")
    (tmp_path / "more.csv").write_text(
        f"id,正文,日期\n1,{MILK},\n2,{METRO},哪天\n", encoding="utf-8"
    )

    first = tingchao("news.jsonl", "more.csv", **engine)
    assert first.stdout == "3 new, 0 updated, 0 unchanged, 2 rejected. Stories in the index: 2.\n"
    assert first.returncode == 3
    rejects = tmp_path / "news.rejects.jsonl"
    kept = rejects.read_text(encoding="utf-8")
    assert "# news.jsonl, line 3: Not valid JSON" in kept
    assert "# more.csv, line 3: '哪天' is not a time" in kept

    mended = kept.replace("一半", '一半"}').replace('"哪天"', '"2021-01-15"')
    rejects.write_text(mended, encoding="utf-8")
    second = tingchao(rejects.name, **engine)
    assert second.stdout.startswith("2 new, 0 updated, 0 unchanged, 0 rejected.")
    assert second.returncode == 0

    again = tingchao("news.jsonl", "more.csv", **engine)
    assert again.stdout.startswith("0 new, 0 updated, 3 unchanged, 2 rejected.")
    assert rejects.read_text(encoding="utf-8") == mended


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.csv --dry-run", "--map COLUMN=content"),
        ("missing.csv", "no file or folder 'missing.csv'"),
        ("a.csv --encoding hex", "not an encoding"),
        ("a.csv --rejects a.csv", "is being imported"),
    ],
)
def test_failure_has_its_own_exit_status_and_no_traceback(tingchao, tmp_path, arguments, message):
    (tmp_path / "a.csv").write_text("甲,乙\n1,2\n", encoding="utf-8")
    result = tingchao(*arguments.split())
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("Error: ")
    assert message in result.stderr
