"""Which outlet a source is."""

from collections import Counter

import pytest

from corpus.outlets.directory import Directory, Listing, shipped

LISTINGS = [
    Listing(name="云溪日报", aliases=["Yunxi"], domains=["www.yunxi.example"], platform="print"),
    Listing(name="云溪论坛", aliases=["云溪日报 读者版"], domains=["bbs.yunxi.example"]),
]
DIRECTORY = Directory({key: each for each in LISTINGS for key in each.claims()})


@pytest.mark.parametrize(
    ("source", "outlet", "platform"),
    [
        ("《雲溪日報》-要聞", "云溪日报", "print"),
        ("ＹＵＮＸＩ: Local", "云溪日报", "print"),
        ("云溪日报官方微博", "云溪日报", "weibo"),
        ("云溪日报 读者版 - 热帖", "云溪论坛", "other"),
        ("https://m.yunxi.example/a/1", "云溪日报", "print"),
        ("m.bbs.yunxi.example", "云溪论坛", "other"),
    ],
)
def test_a_source_belongs_to_the_closest_listing(source, outlet, platform):
    placing = DIRECTORY.placing(source)
    assert (placing.outlet, placing.platform) == (outlet, platform)


@pytest.mark.parametrize(
    "source",
    ["新云溪日报", "云溪日报读者会", "notyunxi.example", "yunxi.example.org", "Yunxi-Bay", ""],
)
def test_a_similar_name_is_an_outlet_of_its_own(source):
    assert DIRECTORY.placing(source) == (source, "other", "other", False)


def test_no_two_shipped_outlets_claim_one_name():
    claims = Counter(key for each in shipped() for key in each.claims())
    assert [key for key, count in claims.items() if count > 1] == []
