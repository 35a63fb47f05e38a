"""Invented feeds."""

from xml.sax.saxutils import escape


def item(title="城东恢复供水", **elements):
    inside = ({"title": title} | elements).items()
    return "".join(["<item>", *(f"<{n}>{escape(text)}</{n}>" for n, text in inside), "</item>"])


def rss(*items, site="https://yunxi.example/", encoding="utf-8"):
    return (
        f'<?xml version="1.0" encoding="{encoding}"?>\n<!-- made by <a bridge> -->\n'
        f'<rss version="2.0"><channel><title>云溪日报</title><link>{site}</link>'
        f"{''.join(items)}</channel></rss>"
    )
