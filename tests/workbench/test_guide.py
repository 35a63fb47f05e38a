"""The analysts' guide is served whole by the workbench itself."""

import re


def test_every_page_links_to_the_guide(client):
    assert 'href="/guide"' in client.get("/").text


def test_the_guide_comes_with_its_tables_and_pictures(client):
    page = client.get("/guide").text
    assert "<td><code>停水|断水</code></td>" in page
    pictures = re.findall(r'<img src="(.+?)"', page)
    assert pictures
    assert all(client.get(f"/{each}").content.startswith(b"\x89PNG") for each in pictures)
    assert client.get("/guide/missing.png").status_code == 404


def test_the_guide_links_to_no_page_of_the_manual_since_those_are_not_installed(client):
    assert not re.findall(r'href="[^"]*\.md', client.get("/guide").text)
