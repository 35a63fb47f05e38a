"""Who may call which tool, over HTTP and over standard input and output."""

import json
import os
import subprocess
import sys

import pytest

from accounts.callers import ROLES
from accounts.tokens import Access
from accounts.user_tokens import add_token, revoke_token
from workbench.bodies import MAX_MCP_BYTES

pytestmark = pytest.mark.slow

READING = {"watchlist", "search", "read_article", "trace", "read_report"}
READING |= {"overview", "topics", "review", "share_of_voice"}
WRITING = {"flag_story", "write_section"}
COMMAND = [sys.executable, "-m", "tingchao", "mcp"]
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPTING = {"accept": "application/json, text/event-stream"}


@pytest.fixture(scope="module")
def environment(store, engine_url):
    settings = {"ES_URL": engine_url, "INDEX": store.prefix, "PUBLIC_URL": "https://desk.example"}
    return os.environ | {f"TINGCHAO_{name}": value for name, value in settings.items()}


@pytest.fixture(scope="module")
def over_stdio(connect, environment):
    from mcp import StdioServerParameters, stdio_client

    def over_stdio(token, mode="auto"):
        settings = environment | {"TINGCHAO_MCP_TOKEN": token}
        command = StdioServerParameters(command=COMMAND[0], args=COMMAND[1:], env=settings)
        return connect(stdio_client(command, sys.__stderr__), mode)

    return over_stdio


@pytest.mark.parametrize(
    ("transport", "mode", "role"),
    [
        *(("over_http", mode, role) for mode in ("auto", "legacy") for role in ROLES),
        ("over_stdio", "auto", "viewer"),
        ("over_stdio", "legacy", "analyst"),
        ("over_stdio", "auto", "administrator"),
    ],
)
def test_each_role_has_its_tools_while_its_token_lasts(request, store, api, transport, mode, role):
    from mcp import MCPError

    token, secret = add_token(store, role, label := f"{transport} {mode} {role}")
    assistant = request.getfixturevalue(transport)(secret, mode)
    tools = assistant.tools()
    assert tools.keys() == (READING if role == "viewer" else READING | WRITING)
    assert {name for name, each in tools.items() if each.annotations.read_only_hint} == READING
    assert ".example/article?" in assistant("search", q="停水")["hits"][0]["link"]

    flagging = {"monitor": "云溪供水", "id": "water-1", "flag": "handled", "note": label}
    log = api.get("/api/audit").json()["entries"]
    if role == "viewer":
        assert "analyst" in assistant.error("flag_story", **flagging)
        assert "analyst" in assistant.error("write_section", report="0", section="risks", text="甲")
    else:
        assert assistant("flag_story", **flagging)["flag"] == "handled"
    added = [each for each in api.get("/api/audit").json()["entries"] if each not in log]
    assert [each["by"] for each in added] == ([] if role == "viewer" else [role])

    revoke_token(store, role, token.id)
    with pytest.raises(MCPError, match="token"):
        assistant.tools()
    if transport == "over_stdio":
        assert "TINGCHAO_MCP_TOKEN" in assistant.error("search")


def test_the_command_prints_only_protocol_and_needs_no_token_where_the_service_needs_none(
    new_store, environment
):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "watchlist"}},
    ]
    settings = environment | {"TINGCHAO_INDEX": new_store().prefix}
    with subprocess.Popen(
        COMMAND, env=settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        answers = []
        for each in messages:
            print(json.dumps({"jsonrpc": "2.0"} | each), file=process.stdin, flush=True)
            if "id" in each:
                answers.append(json.loads(process.stdout.readline()))
        process.stdin.close()
        assert process.stdout.read() == ""
    assert process.returncode == 0
    assert answers[1]["result"]["structuredContent"]["monitors"] == []


@pytest.mark.parametrize(
    ("token", "told"), [("", "is not set"), ("tc_old", "not a token in force")]
)
def test_the_command_does_not_start_without_a_users_token(tingchao, tokens, token, told):
    ended = tingchao("mcp", mcp_token=token)
    assert told in str(ended.exception)
    assert ended.stdout == ""


def test_the_route_is_guarded_as_the_api_is(client_of, store, tokens):
    access = Access(api_token="writer-secret", read_token="reader-secret", allowed_hosts=("desk",))
    client = client_of(store, access=access)
    client.headers.update(ACCEPTING)
    reader = {"authorization": "Bearer reader-secret"}

    def refusal(answer):
        return answer.status_code, answer.json()["error"]["message"]

    listed = client.post("/mcp", json=LIST, headers=reader)
    assert {each["name"] for each in listed.json()["result"]["tools"]} == READING
    assert "mcp-session-id" not in listed.headers
    assert client.post("/mcp", json=LIST).status_code == 401
    assert client.post("/mcp", json=LIST, headers=reader | {"host": "other"}).status_code == 400
    assert client.get("/mcp", headers=reader).status_code == 405
    assert client.post("/mcp", json=[], headers=reader).status_code == 400
    large = b" " * (MAX_MCP_BYTES + 1)
    for content in (large, iter([large])):
        status, message = refusal(client.post("/mcp", content=content, headers=reader))
        assert status == 413
        assert "4 MB" in message

    client.post("/signin", data={"name": "analyst", "password": "tide and moon"})
    assert client.get("/api/account").json()["name"] == "analyst"
    for other_site in ({"origin": "https://other.example"}, {"sec-fetch-site": "same-site"}):
        assert refusal(client.post("/mcp", json=LIST, headers=other_site))[0] == 403
