"""What people put on a story lasts while any of its articles does, and stays with its own half."""

from datetime import timedelta
from itertools import count

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from accounts.callers import LOCAL
from engine.gateway import put_action
from engine.records import Records
from indexer.history.recording import Recording
from indexer.history.undoing import undo_import
from indexer.stories import handing_over
from indexer.stories.decisions import merge_stories, split_article, split_articles, undo_decision
from indexer.stories.flags import StoredAct
from indexer.tones.correcting import correct_tone
from indexer.upkeep.rebuild import rebuild
from indexer.writing.index_writer import IndexWriter
from indexer.writing.writer import delete_article, write_articles
from monitoring.changes import changing
from monitoring.monitors import create_monitor
from monitoring.plans import Plan
from monitoring.triage import Flagging, flag_stories
from search.query.criteria import Search
from search.service import Service
from search.stories.deleting import count_to_delete, delete_counted
from tests.searching import NOON, hits_of, prose, story
from tests.stored import documents_in, stories_in
from tingchao.jobs import retain

pytestmark = pytest.mark.slow

FLAGS = ("important", "handled", "none", "irrelevant")
UNTOUCHED = ("none", "", [])


class Desk:
    def __init__(self, store):
        self.store, self.service = store, Service(store)
        self.monitor = create_monitor(self.service, Plan(name="供水", q="云溪")).id

    def put(self, article_id, **changes):
        flag_stories(self.service, self.monitor, LOCAL, Flagging(ids=[article_id], **changes))

    def seen(self):
        """Each article's flag, assignee and notes."""
        hits = hits_of(self.service, flags_of=self.monitor, flag=FLAGS, dedup="off")
        return {
            hit.id: (hit.triage.flag, hit.triage.assignee, [act.note for act in hit.triage.notes])
            for hit in hits
        }

    def corrected(self):
        documents = documents_in(self.store, "articles").items()
        return {id_: each["tone"] for id_, each in documents if each["tone_by"] == "person"}


@pytest.fixture
def desk(store):
    return Desk(store)


def rewritten(article, seed="other"):
    return article.model_copy(update={"content": f"云溪，{prose(seed)}"})


def delete_by_query(desk, **criteria):
    search = Search(**criteria)
    counted = count_to_delete(desk.service, search)
    with changing(desk.store, "delete") as change:
        delete_counted(desk.service, search, counted.confirmation, change)


WAYS_TO_GO = {
    "delete": lambda desk, first, _: delete_article(desk.store, first.id),
    "query": lambda desk, first, _: delete_by_query(desk, source=[first.source]),
    "undo": lambda desk, _, import_id: undo_import(desk.store, import_id, "岚"),
    "retention": lambda desk, *_: retain(desk.store, 30, lambda *_: None),
    "edit": lambda desk, first, _: write_articles(desk.store, [rewritten(first)]),
    "split": lambda desk, first, _: split_article(desk.store, first.id),
}


def worked_on(desk):
    """A post, all that people can put on it, and then its copies, which are undated and so new."""
    (first,) = story("a", source="北岭晚报")
    recording = Recording(desk.store, "api")
    write_articles(desk.store, story("b", published_at=None))
    write_articles(desk.store, [first], recording)
    desk.put(first.id, flag="irrelevant", note="广告", assignee="穆")
    correct_tone(desk.store, first.id, "negative", "story")
    merge_stories(desk.store, first.id, "b-0")
    write_articles(desk.store, story("a", 4, published_at=None)[1:])
    return first, recording.id


def assert_all_is_kept(desk):
    rest = ["a-1", "a-2", "a-3", "b-0"]
    seen = desk.seen()
    assert seen.pop("a-0", UNTOUCHED) == UNTOUCHED
    assert seen == dict.fromkeys(rest, ("irrelevant", "穆", ["广告"]))
    assert rest in stories_in(desk.store)
    assert dict.fromkeys(rest, "negative").items() <= desk.corrected().items()


@pytest.mark.parametrize("way", WAYS_TO_GO)
def test_all_that_was_put_on_a_story_outlasts_its_first_article(desk, way):
    WAYS_TO_GO[way](desk, *worked_on(desk))
    assert ["a-0", "a-1", "a-2", "a-3", "b-0"] not in stories_in(desk.store)
    assert_all_is_kept(desk)
    assert ("a-0" in desk.corrected()) == (way == "split")


@pytest.mark.parametrize(("way", "step"), [("delete", "regroup"), ("edit", "commit")])
def test_a_write_that_is_killed_as_it_hands_over_loses_nothing(desk, monkeypatch, way, step):
    arguments, real = worked_on(desk), getattr(IndexWriter, step)
    before = desk.seen(), desk.corrected(), stories_in(desk.store)

    def killed(writer, *given, **options):
        if step == "regroup" or given[0].edited:
            raise KeyboardInterrupt
        real(writer, *given, **options)

    with monkeypatch.context() as patch:
        patch.setattr(IndexWriter, step, killed)
        with pytest.raises(KeyboardInterrupt):
            WAYS_TO_GO[way](desk, *arguments)
    write_articles(desk.store, story("b", published_at=None, author="小岚"))
    assert (desk.seen(), desk.corrected(), stories_in(desk.store)) == before
    WAYS_TO_GO[way](desk, *arguments)
    rebuild(desk.store)
    assert_all_is_kept(desk)


def test_a_copy_beyond_the_witnesses_inherits_when_they_all_go_at_once(desk):
    early = story("a", handing_over.MAX_WITNESSES + 1, source="北岭晚报")
    write_articles(desk.store, early)
    desk.put("a-0", flag="important")
    correct_tone(desk.store, "a-0", "negative", "story")
    write_articles(desk.store, story("a", 41)[-1:])
    delete_by_query(desk, source=["北岭晚报"])
    assert (desk.seen(), desk.corrected()) == (
        {"a-40": ("important", "", [])},
        {"a-40": "negative"},
    )


def test_of_copies_that_are_edited_together_the_one_that_keeps_the_text_inherits(desk):
    first, second = story("a", 2)
    write_articles(desk.store, [first, second])
    desk.put("a-0", note="待核实")
    write_articles(desk.store, [rewritten(first), second.model_copy(update={"author": "小岚"})])
    assert desk.seen() == {"a-0": UNTOUCHED, "a-1": ("none", "", ["待核实"])}
    write_articles(desk.store, [rewritten(second, "third")])
    assert desk.seen()["a-1"] == ("none", "", ["待核实"])


def test_a_flag_never_jumps_to_a_copy_that_was_split_off_and_returns_with_its_article(desk):
    write_articles(desk.store, copies := story("a", 2))
    desk.put("a-0", flag="irrelevant")
    split_article(desk.store, "a-1")
    delete_article(desk.store, "a-0")
    assert desk.seen() == {"a-1": UNTOUCHED}
    write_articles(desk.store, copies)
    assert desk.seen() == {"a-0": ("irrelevant", "", []), "a-1": UNTOUCHED}


def test_a_split_that_reverses_a_merge_takes_back_what_its_half_had(desk):
    write_articles(desk.store, [*story("a", 2), *story("b")])
    desk.put("a-0", flag="irrelevant")
    correct_tone(desk.store, "a-0", "negative", "story")
    merge_stories(desk.store, "a-0", "b-0")
    desk.put("a-1", note="合并后写的")
    split_articles(desk.store, ["a-0", "a-1"])
    assert desk.seen()["a-0"] == ("irrelevant", "", ["合并后写的"])
    assert desk.seen()["b-0"] == ("none", "", ["合并后写的"])
    assert desk.corrected().keys() == {"a-0", "a-1"}


def test_a_split_outlasts_the_articles_on_both_of_its_sides(store):
    def copy(name, ending, minutes):
        (plain,) = story("a", minutes=minutes)
        return plain.model_copy(update={"id": name, "content": plain.content + prose(ending, 8)})

    write_articles(store, [copy("east-0", "east", 0), copy("west-0", "west", 1)])
    split_article(store, "west-0")
    write_articles(store, [copy("east-1", "east", 2), copy("west-1", "west", 3)])
    for gone in ("west-0", "east-0"):
        delete_article(store, gone)
    write_articles(store, [copy("east-2", "east", 4), copy("west-2", "west", 5)])
    assert stories_in(store) == [["east-1", "east-2"], ["west-1", "west-2"]]


@pytest.mark.parametrize("first", ["important", "irrelevant"])
def test_a_merge_hides_no_important_story_and_its_undoing_gives_each_half_its_own(desk, first):
    write_articles(desk.store, [*story("a", 2), *story("b", 2)])
    on = {"important": "a-0", "irrelevant": "b-0"}
    for flag in sorted(on, key=lambda each: each != first):
        desk.put(on[flag], flag=flag)
    merge = merge_stories(desk.store, "a-0", "b-0")
    assert desk.seen()["b-1"][0] == "important"
    desk.put("a-1", flag="handled", note="已答复")
    assert desk.seen()["b-1"] == ("handled", "", ["已答复"])
    undo_decision(desk.store, merge.id)
    seen = desk.seen()
    assert (seen["a-0"], seen["b-0"]) == (("handled", "", ["已答复"]), ("irrelevant", "", []))


def test_acts_of_format_2_are_read_in_order_and_handed_over(desk):
    store = desk.store
    write_articles(store, [*story("a", 4), *story("b")])
    stored = [
        (["a-gone", "a-0"], {"flag": "important", "note": "待核实"}),
        (["a-gone", "a-0"], {"flag": "handled", "assignee": "穆"}),
        (["b-0"], {"flag": "important"}),
        (["b-0"], {"flag": "irrelevant"}),
    ]
    store.engine.bulk(
        put_action(
            store.index("flags"),
            f"act{n}",
            {"id": f"act{n}", "monitor_id": desk.monitor, "article_ids": ids}
            | {"act": {"at": (NOON + timedelta(minutes=n)).isoformat(), "by": "岚"} | act},
        )
        for n, (ids, act) in enumerate(stored)
    )
    Records(store, StoredAct).refresh()
    delete_article(store, "a-0")
    split_article(store, "a-1")
    kept = dict.fromkeys(["a-2", "a-3"], ("handled", "穆", ["待核实"]))
    assert desk.seen() == kept | {"a-1": UNTOUCHED, "b-0": ("irrelevant", "", [])}
    merge_stories(store, "a-2", "b-0")
    assert desk.seen()["b-0"][0] == "handled"


class Model:
    """Keeps what was put on each text's copies, and never names an article to do so."""

    def __init__(self, desk):
        self.desk, self.store, self.numbers = desk, desk.store, count()
        self.text_of, self.articles, self.merges = {}, {}, {}
        self.acts = []

    def story(self, text):
        return next((set(pair) for pair in self.merges.values() if text in pair), {text})

    def acts_on(self, text):
        return [act for act in self.acts if act["texts"] & self.story(text)]

    def shown(self, text):
        acts = self.acts_on(text)
        replaced = {number for act in acts for number in act["saw"]}
        flags = [act["flag"] for act in acts if act["flag"] and act["number"] not in replaced]
        return min(flags, key=FLAGS.index, default="none"), "", [act["note"] for act in acts]

    def expected(self):
        return {id_: self.shown(text) for id_, text in self.text_of.items()}

    def add(self, text):
        number = next(self.numbers)
        (article,) = story(text, minutes=number)
        self.articles[f"n{number}"] = article = article.model_copy(update={"id": f"n{number}"})
        self.text_of[article.id] = text
        return article

    def copy(self, one, _):
        if (text := self.text_of[one]) in "abc":
            write_articles(self.store, [self.add(text), self.add(text)])

    def flag(self, one, other):
        text, number = self.text_of[one], next(self.numbers)
        flag = FLAGS[(int(other[1:]) + number) % 4]
        self.desk.put(one, flag=flag, note=str(number))
        flag = None if flag == self.shown(text)[0] else flag
        saw = [act["number"] for act in self.acts_on(text) if flag]
        act = {"number": number, "flag": flag, "note": str(number), "saw": saw}
        self.acts.append(act | {"texts": {text}, "on": one})

    def merge(self, one, other):
        pair = self.text_of[one], self.text_of[other]
        if len(set(pair)) == 2 and all(len(self.story(text)) == 1 for text in pair):
            self.merges[merge_stories(self.store, one, other).id] = pair

    def undo(self, *_):
        if self.merges:
            undo_decision(self.store, self.merges.popitem()[0])

    def has_copies(self, one):
        return [*self.text_of.values()].count(self.text_of[one]) > 1

    def delete(self, one, _):
        if len(self.text_of) == 1:
            return
        delete_article(self.store, one)
        is_last, text = not self.has_copies(one), self.text_of.pop(one)
        for act in self.acts:
            if is_last and text in act["texts"]:
                act["texts"] = act["texts"] - {text} | self.story(text) - {text}
        self.merges = {k: pair for k, pair in self.merges.items() if not (is_last and text in pair)}

    def edit(self, one, _):
        if self.has_copies(one):
            self.text_of[one] = f"edited {one}"
            write_articles(self.store, [rewritten(self.articles[one], self.text_of[one])])

    def split(self, one, _):
        if self.has_copies(one):
            split_article(self.store, one)
            self.text_of[one] = f"split {one}"
            for act in self.acts:
                if act["on"] == one and act["flag"] != "irrelevant":
                    act["texts"] = act["texts"] | {self.text_of[one]}


STEPS = ["flag"] * 3 + ["merge", "delete"] * 2 + ["copy", "undo", "edit", "split"]


@settings(max_examples=3, phases=[Phase.generate])
@given(st.randoms(use_true_random=True))
def test_any_history_leaves_each_story_what_was_put_on_it(new_store, chance):
    model = Model(Desk(new_store()))
    write_articles(model.store, [model.add(text) for text in "abcabc"])
    for step in chance.choices(STEPS, k=20):
        present = sorted(model.text_of)
        named = [act["on"] for act in model.acts if act["on"] in model.text_of]
        one = chance.choice(named if named and step in ("delete", "edit", "split") else present)
        getattr(model, step)(one, chance.choice(present))
        assert model.desk.seen() == model.expected(), step
