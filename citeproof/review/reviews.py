"""Create and list reviews."""

from citeproof.store.history import Author, Row
from citeproof.store.home import Home
from citeproof.store.review_file import reading
from citeproof_shared.errors import UserError
from citeproof_shared.stamps import now

MAX_LISTED = 200


def create_review(
    home: Home, author: Author, title: str, question: str, year_min: int | None = None, year_max: int | None = None
) -> Row:
    if year_min and year_max and year_min > year_max:
        raise UserError("invalid_year_min", "year_min must not be later than year_max.")
    with home.creating(author) as (review_id, writer):
        values = {"title": title, "question": question, "year_min": year_min, "year_max": year_max}
        writer.save("review", {"review_id": review_id, **values, "created_at": now()})
    return {"review_id": review_id, "next_step": "Record each result with its quote through evidence_record."}


def list_reviews(home: Home, limit: int = 50) -> Row:
    """Newest first. A file that cannot be opened is named, not passed over."""
    dated, unreadable = [], []
    for review_id in home.review_ids():
        try:
            path = home.path(review_id)
            with reading(path) as reader:
                rows = reader.rows("select title, question, created_at, year_min, year_max from review")
        except UserError as error:
            unreadable.append({"review_id": review_id, "error": error.message})
            continue
        dated += [((row["created_at"], path.stat().st_mtime_ns), {"review_id": review_id, **row}) for row in rows]
    reviews = [review for _, review in sorted(dated, key=lambda pair: pair[0], reverse=True)][: min(limit, MAX_LISTED)]
    return {"reviews": reviews, "count": len(reviews), "truncated": len(dated) > len(reviews), "unreadable": unreadable}
