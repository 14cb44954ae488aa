"""The tool that saves an export, for an assistant that cannot write a file or take in a whole export."""

from typing import Annotated

from citeproof.api.arguments import Choice, CountedReviewer, Name
from citeproof.api.base import tool
from citeproof.api.export_files import ExportChoice, Format, Subject, make_export
from citeproof.api.exports import Exports
from citeproof.model.exports import SavedExport


class SavingTools(Exports):
    """A review's exports, as files in the folder of reviews."""

    @tool
    def export_create(
        self,
        subject: Annotated[Subject | None, Choice] = None,
        format: Annotated[Format | None, Choice] = None,
        outcome: Name = None,
        reviewer: CountedReviewer = None,
    ) -> SavedExport:
        """Save a new file: by default the whole audit record. report shows each quote on its page."""
        made = make_export(self, ExportChoice(subject, format, outcome, reviewer))
        home = self._workspace.home
        names = [home.save_export(f"{self.review_id}-{name}", content) for name, content in made.files.items()]
        return {
            "files": names,
            "folder": f"{home.exports.name}, beside the inbox in CITEPROOF_MCP_HOME (by default ~/.citeproof-mcp)",
            "bytes": sum(map(len, made.files.values())),
            "format": made.form,
            "facts": made.facts,
        }
