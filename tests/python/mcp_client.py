"""Drives delegate with the official Python MCP client, on both generations of the protocol.

Usage: mcp_client.py BINARY URL TOKEN, in an allowed folder that holds notes.md.
"""

import asyncio
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

TOOLS = {"delegate", "plan", "read_result", "status", "usage", "recall", "memory"}


async def call(client: Client, tool: str, **arguments: object) -> str:
    result = await client.call_tool(tool, {"workspace": os.getcwd(), **arguments})
    [block] = result.content
    assert result.is_error == block.text.startswith("refused"), result
    return block.text


async def exercise(client: Client) -> None:
    assert {tool.name for tool in (await client.list_tools()).tools} == TOOLS
    task = {"instruction": "When is the launch?", "kind": "extract", "files": ["notes.md"]}
    assert "notes.md:1" in await call(client, "delegate", risk="low", **task)
    assert "risk_too_high" in await call(client, "delegate", risk="high", **task)
    assert "14 March" in await call(client, "recall", query="launch")

    note = (await call(client, "memory", action="remember", text="发票按租户编号")).split()[2]
    assert note in await call(client, "recall", query="发票")
    await call(client, "memory", action="forget", id=note)
    assert note not in await call(client, "recall", query="发票")


async def over_http(url: str, mode: str, headers: dict[str, str]) -> set[int]:
    """Returns the statuses with which the server turned the client away."""
    refusals = set()

    async def note_refusal(response: httpx2.Response) -> None:
        if response.is_error:
            refusals.add(response.status_code)

    hooks = {"response": [note_refusal]}
    async with httpx2.AsyncClient(headers=headers, event_hooks=hooks, timeout=60) as http:
        try:
            async with Client(streamable_http_client(url, http_client=http), mode=mode) as client:
                await exercise(client)
                return set()
        except Exception:
            if not refusals:
                raise
    return refusals


async def main(binary: str, url: str, token: str) -> None:
    bearer = {"Authorization": f"Bearer {token}"}
    for mode in ("legacy", "auto"):
        async with Client(StdioServerParameters(command=binary, args=["mcp"]), mode=mode) as client:
            await exercise(client)
            version = client.protocol_version
        assert await over_http(url, mode, bearer) == set()
        assert await over_http(url, mode, {}) == {401}
        assert await over_http(url, mode, {**bearer, "Origin": "https://other.example"}) == {403}
        print(version)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
