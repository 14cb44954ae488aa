"""Create and list reviews."""

from citeproof.review.results import MAX_LISTED
from citeproof.store.history import Row
from citeproof.store.home import Home
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError
from citeproof_shared.stamps import now


def create_review(
    home: Home, title: str, question: str, year_min: int | None = None, year_max: int | None = None
) -> Row:
    check_years(year_min, year_max)
    with home.creating() as (review_id, writer):
        values = {"title": title, "question": question, "year_min": year_min, "year_max": year_max}
        writer.save("review", {"review_id": review_id, **values, "created_at": now()})
    return {"review_id": review_id, "next_step": "Set down the protocol with protocol_record, before any screening."}


def check_years(year_min: int | None, year_max: int | None) -> None:
    if year_min and year_max and year_min > year_max:
        raise UserError(
            "invalid_year_min", f"year_min ({year_min}) must not be later than year_max ({year_max}). Change either."
        )


def describe_review(reader: Reader) -> Row:
    review = reader.row("select review_id, title, question, year_min, year_max, created_at from review")
    if review is None:
        raise UserError("review_unavailable", "The review file has lost its title row. Restore it from a backup.")
    return review | {"review_id": reader.review_id}


def list_reviews(home: Home, limit: int | None = None) -> Row:
    """Newest first; all of them without a limit. A file that cannot be opened is named, not passed over."""
    dated, unreadable = [], []
    for review_id in home.review_ids():
        try:
            file = home.review(review_id)
            with file.reading() as reader:
                review = describe_review(reader)
        except UserError as error:
            unreadable.append({"review_id": review_id, "error": error.message})
            continue
        dated.append(((review["created_at"], file.path.stat().st_mtime_ns), review))
    reviews = [review for _, review in sorted(dated, key=lambda pair: pair[0], reverse=True)]
    reviews = reviews[: limit and min(limit, MAX_LISTED)]
    return {"reviews": reviews, "count": len(reviews), "truncated": len(dated) > len(reviews), "unreadable": unreadable}
