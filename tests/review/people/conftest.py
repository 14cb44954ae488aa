import pytest

import citeproof
from citeproof.api.base import Workspace
from citeproof.library import Library as ReviewLibrary
from citeproof.store.history import Author
from citeproof.store.home import Home
from harness import Library, sync

PAGE = (
    "## Results\nWool socks lengthened sleep by 1.5 hours (95% CI 0.4 to 2.6) in the elves. The trial ran in 12"
    " villages. Cold feet were rarer with socks (risk difference -12.5%, 95% CI -20.1 to -4.9)."
    " Lots were drawn from a hat."
)


@pytest.fixture(scope="session")
def socks(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("people") / "library")
    library.add_paper("SOCK2345", "Socks among elves", PAGE, DOI="10.5555/socks")
    sync(library)
    return library


@pytest.fixture
def script(socks, reviews_folder):
    """A new review as a program has it. The shared server keeps its reviews in the same folder."""
    return citeproof.Reviews(reviews_folder, socks.config).create("Socks", "Do they help?")


@pytest.fixture
def bench(script, socks, reviews_folder):
    """The same review as the workbench has it."""
    home = Home(reviews_folder, lambda: Author("open", "test", "workbench"))
    return citeproof.Reviews.of_workspace(Workspace(home, ReviewLibrary(socks.config))).open(script.review_id)


@pytest.fixture
def assistant(script, review_server):
    """Calls a tool on the same review, through the server."""
    return lambda tool, **arguments: review_server.call(tool, review_id=script.review_id, **arguments)


@pytest.fixture
def file(script, reviews_folder):
    return reviews_folder / "reviews" / f"{script.review_id}.db"
