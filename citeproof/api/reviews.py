"""A folder of reviews, and one review."""

from os import PathLike
from pathlib import Path

from citeproof.api.audit import AuditTools
from citeproof.api.base import Workspace, python_author, tool
from citeproof.api.findings import FindingTools
from citeproof.api.identification import IdentificationTools
from citeproof.api.people import PeopleTools
from citeproof.api.saving import SavingTools
from citeproof.api.screening import ScreeningTools
from citeproof.api.standalone import StandaloneTools
from citeproof.api.synthesis import SynthesisTools
from citeproof.doi_registry import Registry
from citeproof.library import Library
from citeproof.model.history import Restored
from citeproof.model.protocol import ReviewList
from citeproof.review.audit.backups import restore
from citeproof.review.reviews import list_reviews
from citeproof.store.home import Home
from citeproof.store.review_file import ReviewFile
from citeproof_shared.files import expanded
from citeproof_shared.validation import checked


class Review(
    IdentificationTools,
    ScreeningTools,
    FindingTools,
    SynthesisTools,
    PeopleTools,
    AuditTools,
    SavingTools,
    StandaloneTools,
):
    """One review, from `Reviews.create` or `Reviews.open`.

    It has a method for each tool, with the tool's name, its arguments less `review_id`, and its result. What a tool
    would refuse raises `UserError`. It holds no file open, so it needs no closing and threads may share it.
    """

    def _file_to_save_in(self) -> ReviewFile:
        return self._file()

    def __repr__(self) -> str:
        return f"<Review {self.review_id}>"


class Reviews(StandaloneTools):
    """The reviews in one folder."""

    def __init__(
        self,
        home: str | PathLike[str] | None = None,
        config: str | PathLike[str] | None = None,
        *,
        registry: Registry | None = None,
    ) -> None:
        """Use the folder `home`, and check quotes against the library that the file `config` describes.

        Each that is left out is found as the server finds it. `registry` asks Crossref and doi.org about DOIs.
        """
        folder = Home(expanded(Path(home)), python_author) if home else Home.from_environment(python_author)
        library = Library.checked(expanded(Path(config)) if config else None)
        self._workspace = Workspace(folder, library, registry or Registry())

    @classmethod
    def of_workspace(cls, workspace: Workspace) -> "Reviews":
        """Return the reviews for a server or a command, whose `Home` tells the history who is asking."""
        reviews = cls.__new__(cls)
        reviews._workspace = workspace
        return reviews

    @property
    def home(self) -> Path:
        """The folder that holds the reviews and the inbox."""
        return self._workspace.home.folder

    @checked
    def create(self, title: str, question: str, year_min: int | None = None, year_max: int | None = None) -> Review:
        """Start a review, as `review_create` does, and return it."""
        created = self.review_create(title, question, year_min, year_max)
        return self.open(created["review_id"])

    @checked
    def open(self, review_id: str) -> Review:
        """Return the review with this id. An unknown id is refused."""
        self._workspace.home.review(review_id)
        return Review(self._workspace, review_id)

    @tool
    def restore(self, file: Path) -> Restored:
        """Add a backup to the reviews. If its id is taken, it gets a new one."""
        return restore(self._workspace.home, expanded(file))

    @tool
    def list_all(self) -> ReviewList:
        """Do as `review_list` does, but list every review, as `citeproof list` does."""
        return list_reviews(self._workspace.home)
