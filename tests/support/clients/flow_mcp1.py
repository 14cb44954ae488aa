"""Search, read and record with a client of mcp 1.x. The arguments are the two servers' commands, as JSON."""

import asyncio
import json
import os
import re
import sys
from contextlib import AsyncExitStack
from importlib.metadata import version

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def connect(stack, given):
    command, *args = json.loads(given)
    server = StdioServerParameters(command=command, args=args, env=dict(os.environ))
    session = await stack.enter_async_context(ClientSession(*await stack.enter_async_context(stdio_client(server))))
    await session.initialize()

    async def call(name, **arguments):
        return (await session.call_tool(name, arguments)).structuredContent

    return call


async def main():
    assert version("mcp").startswith("1.")
    async with AsyncExitStack() as stack:
        fulltext, review = [await connect(stack, given) for given in sys.argv[1:]]
        locator = (await fulltext("search_fulltext", query="thimble"))["results"][0]["source_locator"]
        wanted = {name: locator[name] for name in ("attachment_key", "chunk_index", "chunk_sha256")}
        chunk = await fulltext("get_fulltext_chunk", **wanted)
        review_id = (await review("review_create", title="Tea", question="Does it work?"))["review_id"]
        row = {"paper_ref": chunk["doi"], "outcome": "Sleep", "study_design": "Trial", "review_id": review_id}
        quote = re.search("We randomly[^.]+", chunk["text"])[0]
        print(json.dumps(await review("evidence_record", **row, quote=quote, source_locator=chunk["source_locator"])))


asyncio.run(main())
