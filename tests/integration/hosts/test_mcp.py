"""`acc mcp`, through the SDK's own client."""

import asyncio

from mcp import Client, StdioServerParameters

from tests.support.machine import COMMANDS, fake_token


def test_the_four_tools_work_and_writes_are_synced(pair):
    a, b = pair
    server = StdioServerParameters(command=str(COMMANDS / "acc"), args=["mcp"], env=a.env, cwd=a.home)

    async def session():
        async with Client(server) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).structured_content

            tools = (await client.list_tools()).tools
            only_reads = {
                tool.name: bool(tool.annotations and tool.annotations.read_only_hint) for tool in tools
            }
            assert only_reads == {"search": True, "show": True, "remember": False, "forget": False}
            saved = await call(
                "remember", text="Staging listens on 6543.", name="ports", cues=["connection refused"]
            )
            assert saved["sync"]["status"] == "synced"
            assert "ports.md" in b.sync().pulled
            assert (await call("search", query="refused"))["hits"][0]["path"] == "ports.md"
            assert "6543" in (await call("show", note="ports"))["contents"]
            refused = await client.call_tool("remember", {"text": fake_token()})
            assert refused.is_error
            assert "GitHub token" in refused.content[0].text
            await call("forget", note="ports")

    asyncio.run(session())
    b.sync()
    assert not (b.store / "ports.md").exists()
