"""What an import of people's decisions did, for a terminal."""

from citeproof.model.people import AnswersResult, ImportedDecisions, WhyLeftOut
from citeproof_shared.commands import printable

_MOST_LISTED = 20
_WHY: dict[WhyLeftOut, str] = {
    "unmatched": "fit no record of the review",
    "ambiguous": "fit several records",
    "contradictory": "are one paper, with different decisions",
    "decided_here": "differ from a consensus or a vote by hand, which was kept",
    "other_stage": "are for another stage",
    "other_reviewer": "are not under that name",
    "maybe": "say maybe",
    "blank": "have no decision",
}


def describe_answers(result: AnswersResult) -> str:
    """Say what was taken from an answer file, and name each answer that was not."""
    lines = [
        f"From {result['reviewer']}: {result['votes_recorded']} vote(s) and {result['sign_offs_recorded']} sign-off(s) "
        f"recorded, {result['already_imported']} imported before."
    ]
    if result["changed_since"]:
        lines.append(f"{len(result['changed_since'])} answer(s) do not count, because the review has changed since:")
    for row in result["changed_since"]:
        name = f"{row['kind']} {row['id']}" if row["id"] else "vote"
        lines.append(f"  - {name} ({row['paper_ref']}): {row['why']}")
    lines += [f"Warning: {warning}" for warning in result["warnings"]]
    return "\n".join(map(printable, lines))


def describe_decisions(result: ImportedDecisions) -> str:
    """Say how many of another program's decisions were recorded, and name the first rows of each kind left out."""
    lines = [
        f"{result['rows']} row(s) for {result['reviewer']} at {result['stage']}: {result['recorded']} recorded, "
        f"{result['changed']} changed, {result['already_recorded']} recorded already."
    ]
    if result["name_in_file"]:
        lines.append(f'They stood under "{result["name_in_file"]}".')
    if result["without_reason"]:
        lines.append(f"{result['without_reason']} exclusion(s) have no reason in the file.")
    for why, words in _WHY.items():
        rows = [row for row in result["left_out"] if row["why"] == why]
        if rows:
            lines.append(f"Left out: {len(rows)} row(s) {words} ({why}).")
        lines += [f"  - line {row['line']}: {row['record']}" for row in rows[:_MOST_LISTED]]
        if len(rows) > _MOST_LISTED:
            lines.append(f"  - and {len(rows) - _MOST_LISTED} more, which --json lists")
    return "\n".join(map(printable, lines))
