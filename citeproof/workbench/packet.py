"""The page as one offline file, for a co-author who installs nothing."""

from contextlib import closing
from typing import Literal, NamedTuple, get_args

from citeproof.api.base import Workspace
from citeproof.library import Painter
from citeproof.model.states import Stage
from citeproof.review.findings.context import RowContexts
from citeproof.store.review_file import Reader
from citeproof.workbench.assembly import assemble
from citeproof.workbench.checking import CheckingDesk
from citeproof.workbench.screening import ScreeningDesk
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normal_title

Task = Literal["screening", "checking"]

_ALL = 10**9


class Packet(NamedTuple):
    """A packet, and how many records or rows it holds."""

    html: str
    task: Task
    stage: Stage | None
    size: int
    reviewer: str

    @property
    def name(self) -> str:
        """The name for its file, such as `screening-ana.html`."""
        return "-".join([self.task, *normal_title(self.reviewer).split()]) + ".html"


class _PacketDesk(ScreeningDesk, CheckingDesk):
    """The two screens that a packet can hold."""

    def _contexts(self, reader: Reader) -> RowContexts:
        """Leave out what others have signed off, so that the co-author's check is their own."""
        return RowContexts(reader, self._library, signed_by=self.reviewer)


def make_packet(
    workspace: Workspace, review_id: str, reviewer: str, task: Task | None, stage: Stage | None, *, with_images: bool
) -> Packet:
    """Make a packet of one task. Without one, it is the first that waits for the reviewer.

    A packet never holds two: the full texts and the findings would show what others have included.
    """
    if stage and task == "checking":
        raise UserError("invalid_input", "--stage goes only with --for screening. Leave out either.")
    with closing(Painter()) as painter:
        desk = _PacketDesk(workspace, review_id, reviewer, painter)
        heading = {"reviewer": reviewer, **desk.heading()}
        if task != "checking":
            for each in [stage] if stage else get_args(Stage):
                queue = desk.queue(each, limit=_ALL)
                if queue["records"]:
                    page = assemble({**heading, "packet": {"stage": each, "queue": queue}}, is_served=False)
                    return Packet(page.html, "screening", each, len(queue["records"]), reviewer)
        if task == "screening" or stage:
            raise UserError("nothing_to_share", f"No record waits for {reviewer} there. See `citeproof status`.")
        cards = desk.cards(with_pictures=with_images)
    if not cards:
        raise UserError("nothing_to_share", "There is nothing to share yet. Import records, or record findings.")
    page = assemble({**heading, "packet": {"cards": cards}}, is_served=False)
    return Packet(page.html, "checking", None, len(cards), reviewer)
