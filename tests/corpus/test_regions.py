"""The names by which a person chooses a region."""

import pytest

from corpus.regions import provinces, region_named, wordings_of

EVERY_REGION = [region for province in provinces() for region in province.whole()]


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        ("廣西", ["广西壮族自治区"]),
        ("吉林", ["吉林省"]),
        ("吉林市", ["吉林市", "吉林省"]),
        ("恩施", ["恩施土家族苗族自治州", "湖北省"]),
        ("北京 朝阳", ["朝阳区", "北京市"]),
        ("浙江省杭州市西湖区", ["西湖区", "杭州市", "浙江省"]),
    ],
)
def test_a_region_is_named_as_people_write_it(typed, path):
    region = region_named(typed)
    assert [each.name for each in (region, *region.above)] == path


def test_every_region_can_be_chosen_and_found():
    assert len(provinces()) == 34
    assert [each for each in EVERY_REGION if region_named(each.label) is not each] == []
    assert all(map(wordings_of, EVERY_REGION))
