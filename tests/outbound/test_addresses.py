"""The guard as a pure function. Nothing here opens a socket or looks a name up."""

from ipaddress import ip_address

import pytest

from outbound import AddressRefused, AllowList, Target, check_url
from outbound.addresses import permitted

PRIVATE = """
    127.0.0.1 127.1 0x7f.1 2130706433 0177.0.0.1 0.0.0.0 0 localhost LOCALHOST. a.localhost
    10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.77 224.0.0.1 255.255.255.255
    [::1] [::] [::ffff:10.1.2.3] [::10.1.2.3] [64:ff9b::a01:203] [2002:a01:203::] [fd00::1]
    [fe80::1] [fec0::1] [ff02::1] news.example@10.1.2.3
"""


@pytest.mark.parametrize("host", PRIVATE.split())
def test_a_private_address_is_refused_however_it_is_spelled(host):
    with pytest.raises(AddressRefused, match="TINGCHAO_PRIVATE_ADDRESSES"):
        check_url(f"http://{host}/feed", AllowList())


@pytest.mark.parametrize(
    "url", ["file:///feed.xml", "ftp://a.example/", "a.example", "http://", "http://a b/", ""]
)
def test_only_web_addresses_pass(url):
    with pytest.raises(AddressRefused):
        check_url(url, AllowList())


def test_a_public_address_passes_in_the_form_that_is_sent():
    target = check_url("HTTPS://me:p%40ss@云溪.Example/新闻?q=水#top", AllowList())
    path = "/%E6%96%B0%E9%97%BB?q=%E6%B0%B4"
    assert target == Target("https", "云溪.example".encode("idna").decode(), 443, path, "me:p@ss")
    assert check_url("http://[2a00::1]:81", AllowList()).authority == "[2a00::1]:81"


@pytest.mark.parametrize(
    ("entry", "opens"),
    [
        ("hub", True),
        ("HUB:1200", True),
        ("http://hub:1200/", True),
        ("other，10.8.0.0/16", True),
        ("10.8.0.5:1200", True),
        ("hub:80", False),
        ("10.8.0.5:9200", False),
        ("hub.example, 10.9.0.0/16, ::1", False),
    ],
)
def test_the_list_opens_only_what_it_names(entry, opens):
    asked = Target.of("http://hub:1200/"), [ip_address("10.8.0.5")], AllowList.parse(entry)
    if opens:
        assert permitted(*asked) == asked[1]
    else:
        with pytest.raises(AddressRefused):
            permitted(*asked)


def test_of_a_names_addresses_only_the_public_ones_are_used():
    private, public = ip_address("10.8.0.5"), ip_address("2a00::1")
    assert permitted(Target.of("http://a.example"), [private, public], AllowList()) == [public]


@pytest.mark.parametrize("entry", ["10.0.0.0/40", "hub:port", "*", "hub/feed"])
def test_a_mistyped_entry_is_named(entry):
    with pytest.raises(ValueError, match="is not a host"):
        AllowList.parse(entry)
