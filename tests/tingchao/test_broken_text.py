"""Bytes that are not text in the terminal's encoding reach a command as lone surrogates."""

import os
import subprocess
import sys

import pytest
from typer.main import get_command

from indexer.writing.writer import write_articles
from tests.searching import story
from tingchao.cli import app
from tingchao.failures import explain

BROKEN = "云\udcff"
SERVERS = ("serve", "demo")


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    write_articles(store, story("a"))
    return store


def calls(command, words=()):
    """Each command that needs no file, once for each of its texts."""
    for word, below in getattr(command, "commands", {}).items():
        if word not in SERVERS:
            yield from calls(below, (*words, word))
    texts = [each for each in command.params if "str" in str(each.type_descriptor.annotation)]
    if any(each.required and each not in texts for each in command.params):
        return
    arguments = [each for each in texts if each.param_type_name == "argument"]
    for broken in texts:
        option = [] if broken in arguments else [broken.opts[0], BROKEN]
        yield (*words, *(BROKEN if each is broken else "云溪" for each in arguments), *option)


@pytest.mark.parametrize(
    "call",
    [
        *calls(get_command(app)),
        ("export", "-o", "a.csv", BROKEN),
        *(
            (command, "a.csv", option, f"{BROKEN}=id")
            for command in ("index", "events")
            for option in ("--map", "--encoding", "--time-zone")
        ),
    ],
    ids=ascii,
)
@pytest.mark.slow
def test_no_command_ends_in_a_traceback(tingchao, call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("title,user_id,item_id\n供水,u,a\n", encoding="utf-8")
    failure = tingchao(*call).exception
    if failure and not isinstance(failure, SystemExit):
        assert explain(failure), repr(failure)
        assert "Cannot reach" not in explain(failure)


@pytest.mark.parametrize("command", ["search", "monitor add 供水", "recommend forget"])
def test_the_message_says_what_is_wrong(tingchao, command):
    assert "not valid Unicode" in explain(tingchao(*command.split(), BROKEN).exception)


def test_a_file_may_have_such_a_name(store, engine_url, tmp_path):
    settings = {"TINGCHAO_ES_URL": engine_url, "TINGCHAO_INDEX": store.prefix}
    environment = os.environ | settings | {"PYTHONIOENCODING": "utf-8:strict"}
    command = [sys.executable, "-m", "tingchao", "backup", tmp_path / BROKEN]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    assert (tmp_path / BROKEN).exists()
