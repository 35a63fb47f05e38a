"""What people and programs do meanwhile. Each function is one round, repeated to the end."""

import json
import re
import signal
import time
from collections import Counter

from tests.feeds import item, rss
from tests.soak.ledger import text_of, word_of

_ROWS = 150
_IMPORT_ID = re.compile(r"imports undo (\w+)")


def import_a_file(importer, service, ledger, chance):
    """As the manual says: after a failure, run the same import again."""
    rows = [ledger.new_copy(ledger.some_text(chance), chance) for _ in range(_ROWS)]
    path = importer.log.with_name("articles.jsonl")
    path.write_text("\n".join(map(json.dumps, rows)))
    while status := importer.run("index", path):
        assert status in (1, -signal.SIGKILL), importer.log.read_text()
        service.ask("GET", "/healthz")  # Waits for the node.
    ledger.acknowledge(*rows)
    if finished := _IMPORT_ID.search(importer.log.read_text().splitlines()[-1]):
        ledger.records.append((f"/api/imports/{finished[1]}", '"state":"finished"'))


def publish_an_item(service, site, items, subscription, ledger, chance):
    copy = ledger.new_copy(ledger.some_text(chance), chance)
    fields = {
        "link": "url",
        "description": "content",
        "author": "author",
        "pubDate": "published_at",
    }
    items.append(item("", **{element: copy[name] for element, name in fields.items()}))
    site.pages["/feed"] = rss(*items)
    service.ask("POST", f"/api/subscriptions/{subscription}/fetch")


def post_an_article(service, ledger, chance):
    article = _posted(service, ledger, ledger.new_copy(ledger.some_text(chance), chance))
    if chance.random() < 0.2:
        ledger.sent[article["url"]] = _posted(service, ledger, article | {"author": "改稿"})


def correct_a_story(service, ledger, chance):
    ledger.corrected.add(text := ledger.new_text())
    copies = [ledger.new_copy(text, chance) for _ in range(3)]
    url, name = (_posted(service, ledger, *copies)[field] for field in ("url", "id"))
    match chance.choice(["split", "undo", "merge", "tone", "delete"]):
        case "split" | "undo" as action:
            decision = service.ask("POST", f"/api/articles/{name}/split").json()["decision"]
            if action == "undo" and decision:  # There is none if an earlier attempt made it.
                service.ask("POST", f"/api/decisions/{decision['id']}/undo")
            else:
                ledger.split.add(url)
        case "merge":
            ledger.corrected.add(other := ledger.new_text())
            other_id = _posted(service, ledger, ledger.new_copy(other, chance))["id"]
            service.ask(
                "POST", "/api/stories/merge", json={"article_id": name, "other_id": other_id}
            )
            ledger.merged[other] = text
        case "tone":
            tone, scope = (
                chance.choice(["negative", "positive"]),
                chance.choice(["article", "story"]),
            )
            service.ask("PUT", f"/api/tones/{name}", json={"tone": tone, "scope": scope})
            ledger.tones[url if scope == "article" else text] = tone
        case "delete":
            service.ask("DELETE", f"/api/articles/{name}", accepting=[404])
            ledger.deleted.add(url)


def keep_a_record(service, monitor, ledger, chance):
    name = _posted(service, ledger, ledger.new_copy(text := ledger.new_text(), chance))["id"]
    match chance.choice(["synonyms", "note", "bookmark", "block"]):
        case "synonyms":
            words = {"words": [f"甲{text}", f"乙{text}"]}
            service.ask("POST", "/api/synonyms", json=words)
            record = "/api/synonyms", f'"乙{text}"'
        case "note":
            note = {"ids": [name], "note": f"已核实{text}"}
            service.ask("POST", f"/api/monitors/{monitor}/flags", json=note)
            record = f"/api/search?q={word_of(text)}&flags_of={monitor}", f'"已核实{text}"'
        case "bookmark":
            event = {"user_id": "岚", "item_id": name, "action": "bookmark"}
            service.ask("POST", "/api/events", json=[event])
            record = "/api/bookmarks?user_id=岚", f'"{name}"'
        case "block":
            service.ask("POST", "/api/blocklist", json={"field": "source", "name": f"广告{text}"})
            record = "/api/blocklist", f'"广告{text}"'
    ledger.records.append(record)


def search(service, ledger, chance):
    """Each story once, with all that was acknowledged before and nothing that was never sent."""
    word = word_of(ledger.recent_text(chance))

    def copies_among(urls):
        return Counter(text for text in map(text_of, [*urls]) if word_of(text) == word)

    least, hits = copies_among(ledger.acknowledged), []
    asked = {"q": word, "size": 3, "sort": chance.choice(["relevance", "newest", "copies"])}
    while True:
        answer = service.ask("GET", "/api/search", params=asked, accepting=[410])
        if answer.status_code == 410:  # The node was killed between two pages.
            return
        hits += answer.json()["hits"]
        if not (cursor := answer.json()["next_cursor"]):
            break
        asked["cursor"] = cursor
    most = copies_among(ledger.sent)
    for text in {*least, *(text_of(hit["url"]) for hit in hits)} - ledger.corrected:
        shown = [hit["copies"] for hit in hits if text_of(hit["url"]) == text]
        # A stalled writer's copies land in a story of their own, and are mended moments later.
        parts = 1 + (most[text] - least[text] if ledger.is_mending() else 0)
        ledger.seen_in_parts += len(shown) > 1
        if len(shown) > parts or not least[text] <= sum(shown) <= most[text]:
            ledger.wrong_answers.append((time.strftime("%X"), text, shown, least[text], most[text]))
    ledger.searches += 1


def _posted(service, ledger, *articles):
    service.ask("POST", "/api/articles", json=articles)
    ledger.acknowledge(*articles)
    return articles[0]
