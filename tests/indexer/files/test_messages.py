import re
from pathlib import Path
from string import Formatter

import indexer
from indexer.files.messages import WORDINGS, say, worded


def names_in(wording):
    return {name for _, name, *_ in Formatter().parse(wording) if name}


def test_every_message_suits_both_pages():
    for kind, wordings in WORDINGS.items():
        for page in (wordings["zh"], wordings.get("en", wordings["terminal"])):
            assert names_in(page) <= names_in(wordings["terminal"]), kind
            assert "--" not in page, kind


def test_every_message_that_is_said_has_its_wordings():
    sources = (file.read_text("utf-8") for file in Path(indexer.__file__).parent.rglob("*.py"))
    said = {kind for source in sources for kind in re.findall(r'\bsay\(\s*"(\w+)"', source)}
    assert len(said) > 50
    assert said <= WORDINGS.keys()


def test_a_message_inside_another_is_worded_too_and_users_text_stays_text():
    message = say("guessed", column="{x}", field=say("content"))
    assert "'{x}' is the content" in message
    assert "“{x}”是正文" in worded(message, "zh")
