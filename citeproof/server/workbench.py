"""The tool that opens the workbench in the person's browser. It never tells the address."""

import re
from typing import TYPE_CHECKING

from mcp_types import CallToolResult

from citeproof.api.arguments import Reviewer
from citeproof.api.base import Workspace
from citeproof.server.base import ReviewServer, success
from citeproof_shared.shell import command_line

if TYPE_CHECKING:
    from citeproof.workbench.serving import Workbench

_PLAIN_NAME = re.compile(r"[\w .-]+")
"""Any other name is left out of a command for a person to paste, since no quoting suits every shell."""


def offer_workbench(server: ReviewServer, workspace: Workspace) -> None:
    """Add `workbench_open` to a server. Each workbench is served for as long as that server runs."""
    running: dict[tuple[str, str], Workbench] = {}

    @server.offer(read_only=False, is_slow=True)
    def workbench_open(review_id: str, reviewer: Reviewer) -> CallToolResult:
        """Open a page where the user screens and signs off by hand."""
        from citeproof.workbench.browser import open_browser
        from citeproof.workbench.serving import Workbench  # The server's start does not wait for these.

        workspace.home.review(review_id)
        if (review_id, reviewer) not in running:
            running[review_id, reviewer] = Workbench(workspace, reviewer, review_id)
            running[review_id, reviewer].start()
        is_opened = open_browser(running[review_id, reviewer].address)
        name = reviewer if _PLAIN_NAME.fullmatch(reviewer) else "NAME"
        command = command_line("citeproof", "open", review_id, "--reviewer", name)
        if is_opened:
            advice = "The workbench is open in the user's browser. Call review_status when they have finished."
        else:
            advice = "No browser could be opened from here."
        return success(
            {
                "opened": is_opened,
                "reviewer": reviewer,
                "command": command,
                "next_step": f"{advice} If they see no page, ask them to type `{command}` in a terminal, with this "
                "server's CITEPROOF_MCP_HOME and --config if it has any. Do not run it yourself.",
            }
        )
