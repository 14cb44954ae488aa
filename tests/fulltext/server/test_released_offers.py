"""A program written for 0.1.0 can still put a server together from the old modules."""

import anyio
import pytest

from harness import sync
from zotero_fulltext import UserError
from zotero_fulltext.cli.display import summary
from zotero_fulltext.optional_tools import OptIns
from zotero_fulltext.server import bibtex_tools, guide, image_tools, item_tools, status_tools, timeout_tools
from zotero_fulltext.server.tools import FulltextServer, build_server


def test_the_offer_functions_add_working_tools(library):
    assert summary(sync(library)).startswith("3 of 3 PDFs indexed: 3 converted")
    server = FulltextServer("own", "")
    image_tools.offer(server, library.output, library.config)
    item_tools.offer(server, library.output)
    status_tools.offer_status(server, status_tools.Auditor(library.output, library.config))
    status_tools.offer_orphans(server, library.output)
    timeout_tools.offer_list(server, library.output)
    bibtex_tools.offer(server, None)
    guide.offer(server)

    whole = build_server(library.output, library.config, OptIns(bibtex=True))
    assert anyio.run(server.list_tools) == anyio.run(whole.list_tools)[6:]

    def call(tool, **arguments):
        return anyio.run(server.call_tool, tool, arguments)

    assert call("lookup_citation_key", citation_key="gnome2021").structured_content["found"]
    assert call("library_status").structured_content["library"]["counts"]["current"] == 3
    assert call("list_orphan_candidates").structured_content["candidates"] == []
    assert call("list_timeout_candidates").structured_content["candidates"] == []
    assert call("get_page_image", attachment_key="DEMA2345", page=1).content[0].mime_type == "image/png"


def test_a_bad_endpoint_is_refused_at_once():
    with pytest.raises(UserError, match="invalid_bibtex_endpoint"):
        bibtex_tools.offer(FulltextServer("own", ""), "not an address")
