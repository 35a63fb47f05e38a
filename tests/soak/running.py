"""The work and the faults, side by side."""

import random
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import partial
from threading import Event

from tests.feeds import rss
from tests.soak import work
from tests.soak.faults import inflict
from tests.soak.ledger import TOWNS


def soak(installation, site, ledger, faults, seed):
    """Returns when every fault is over, and all that was sent is acknowledged."""
    over = Event()

    def repeat(number, pace, one_round):
        chance = random.Random(f"{seed} {number}")
        while not over.wait(chance.uniform(0, 2 * pace)):
            one_round(ledger, chance)

    def inflict_in_turn(some):
        for fault in some:
            if over.is_set():
                return
            # Nothing is mended while the node is away.
            delays_mending = fault.victim == "node" and ledger.is_mending()
            inflict(fault, installation)
            if fault.kind == "stall" or delays_mending:
                ledger.begin_mending()

    rounds = _rounds(installation, site)
    # The importer's faults overlap with the others.
    lanes = [[f for f in faults if (f.victim == "importer") == side] for side in (True, False)]
    with ThreadPoolExecutor(len(rounds) + len(lanes)) as pool:
        working = [pool.submit(repeat, number, *each) for number, each in enumerate(rounds)]
        hurting = [pool.submit(inflict_in_turn, lane) for lane in lanes]
        for each in working:
            each.add_done_callback(lambda _: over.set())  # Only a failure ends one early.
        try:
            wait(hurting, return_when=FIRST_EXCEPTION)
        finally:
            over.set()
    for each in (*working, *hurting):
        each.result()


def _rounds(installation, site):
    """Each with the mean seconds between two of them."""
    east, west = installation.services
    site.pages |= {"/feed": rss(), "/alerts": "{}"}
    feed = east.ask("POST", "/api/subscriptions", json={"url": f"{site.url}/feed"}).json()["id"]
    monitors = [
        west.ask("POST", "/api/monitors", json={"name": town, "q": town}).json()["id"]
        for town in TOWNS
    ]
    channel = {"kind": "json", "url": f"{site.url}/alerts"}  # The others use the webhook.
    west.ask("POST", f"/api/monitors/{monitors[0]}/channels", json=channel)
    rounds = [
        (2, partial(work.import_a_file, installation.importer, west)),
        (4, partial(work.publish_an_item, east, site, [], feed)),
    ]
    for service in installation.services:
        rounds += [
            (2.5, partial(work.post_an_article, service)),
            (5, partial(work.correct_a_story, service)),
            (8, partial(work.keep_a_record, service, monitors[0])),
            (1.5, partial(work.search, service)),
        ]
    return rounds
