import pytest

from corpus.names import completed, full_forms


def longest(kind, *names):
    full = full_forms((name, kind) for name in names)
    return [full[name][0] for name in names]


@pytest.mark.parametrize(
    ("kind", "short", "long"),
    [
        ("person", "霍恩", "艾玛·霍恩"),
        ("organisation", "云溪中院", "云溪市中级人民法院"),
        ("organisation", "雲溪市中院", "云溪市中级人民法院"),
        ("organisation", "星澜", "星澜科技股份有限公司"),
        ("organisation", "云溪日报", "《云溪日报》"),
        ("organisation", "商务部", "中国商务部"),
        ("organisation", "云溪中院", "江南省云溪市中级人民法院"),
        ("place", "云溪", "云溪市"),
    ],
)
def test_a_short_form_joins_its_long_one(kind, short, long):
    assert longest(kind, short, long) == [long, long]


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("person", ["周明", "周明远"]),
        ("person", ["霍恩", "艾玛·霍恩", "彼得·霍恩"]),
        ("organisation", ["云溪银行", "云溪农业银行"]),
        ("organisation", ["商务部", "美国商务部"]),
        ("organisation", ["中国商务部", "美国商务部"]),
        ("organisation", ["星澜", "星澜科技", "星澜汽车"]),
        ("organisation", ["云溪市人民法院", "云溪市中级人民法院"]),
        ("place", ["吉林", "吉林省", "吉林市"]),
    ],
)
def test_names_that_may_differ_stay_apart(kind, names):
    assert longest(kind, *names) == names


def test_a_common_surname_is_not_given_to_a_rare_relative():
    assert longest("person", *["霍恩"] * 20, "艾玛·霍恩")[0] == "霍恩"


def test_a_stray_rival_or_kind_does_not_split_a_name():
    uses = [("星澜", "place"), *[("星澜", "organisation")] * 2, ("星澜汽车", "organisation")]
    full = full_forms([*uses, *[("星澜科技", "organisation")] * 20])
    assert (full["星澜"], full["星澜汽车"][0]) == (("星澜科技", "organisation"), "星澜汽车")


def test_a_name_that_was_cut_short_is_completed():
    assert completed([("周明", "远"), ("周明远", "说")]) == ["周明远", "周明远"]


@pytest.mark.parametrize(
    "uses",
    [
        [("周明", "远"), ("周明", "在"), ("周明远", "说")],
        [("周明", "说"), ("周明说", "，")],
        [("周明", "赴")],
    ],
)
def test_a_name_that_may_be_whole_is_kept(uses):
    assert completed(uses) == [name for name, _ in uses]


def test_a_surname_is_a_person_whatever_the_vote():
    full = full_forms([*[("霍恩", "organisation")] * 3, ("艾玛·霍恩", "person")])
    assert full["霍恩"] == ("艾玛·霍恩", "person")


def test_a_chain_of_forms_ends_in_one_name():
    names = ["星澜", "星澜科技", "星澜科技有限公司"]
    assert set(longest("organisation", *names)) == {"星澜科技有限公司"}
