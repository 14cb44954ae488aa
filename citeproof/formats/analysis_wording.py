"""An analysis with its studies and its warnings in a reader's words. No number is touched."""

from citeproof.formats.wording import Wording
from citeproof.model.synthesis import Analysis, FailedAnalysis, LeftOut, Without


def worded_analysis(analysis: Analysis, words: Wording) -> Analysis:
    """Return a copy for readers."""
    high_risk = analysis["without_high_risk"]
    flagged = analysis["without_flagged"]
    return {
        **analysis,
        "studies": [{**study, "study": words.study(study["study"])} for study in analysis["studies"]],
        "left_out": [_left_out(each, words) for each in analysis["left_out"]],
        "warnings": [words.message(warning) for warning in analysis["warnings"]],
        "without_high_risk": _without(high_risk, words) if high_risk else None,
        "without_flagged": _without(flagged, words) if flagged else None,
        "leave_one_out": [_without(result, words) for result in analysis["leave_one_out"]],
    }


def worded_failure(analysis: FailedAnalysis, words: Wording) -> FailedAnalysis:
    """Return a copy for readers of an analysis that has no result."""
    left_out = [_left_out(each, words) for each in analysis.get("left_out", [])]
    return {**analysis, "error": words.message(analysis["error"]), "left_out": left_out}


def _left_out(each: LeftOut, words: Wording) -> LeftOut:
    return {**each, "study": words.study(each["study"]), "reason": words.message(each["reason"])}


def _without(result: Without, words: Wording) -> Without:
    return {**result, "omitted": [words.study(study) for study in result["omitted"]]}
