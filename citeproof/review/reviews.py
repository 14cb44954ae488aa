"""Create and list reviews."""

from citeproof.model.protocol import ReviewCreated, ReviewDescription, ReviewList, UnreadableReview
from citeproof.review.results import MAX_LISTED
from citeproof.store.home import Home
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError
from citeproof_shared.stamps import now

_STRAY_NOTE = (
    "No review_id leads to this file in the reviews folder, and it may hold decisions that the review lacks. "
    "`citeproof restore FILE` makes it a review of its own."
)


def create_review(
    home: Home, title: str, question: str, year_min: int | None = None, year_max: int | None = None
) -> ReviewCreated:
    """Start a review in a file of its own."""
    check_years(year_min, year_max)
    with home.creating() as (review_id, writer):
        review: ReviewDescription = {
            "review_id": review_id,
            "title": title,
            "question": question,
            "year_min": year_min,
            "year_max": year_max,
            "created_at": now(),
        }
        writer.save("review", review)
    return {"review_id": review_id, "next_step": "Set down the protocol with protocol_record, before any screening."}


def check_years(year_min: int | None, year_max: int | None) -> None:
    """Refuse a range of years that ends before it begins."""
    if year_min and year_max and year_min > year_max:
        raise UserError(
            "invalid_year_min", f"year_min ({year_min}) must not be later than year_max ({year_max}). Change either."
        )


def describe_review(reader: Reader) -> ReviewDescription:
    """Return what the review was created with. Its id is the file's name, which is right for a copied file too."""
    query = "select review_id, title, question, year_min, year_max, created_at from review"
    review = reader.select_one(ReviewDescription, query)
    if review is None:
        raise UserError("review_unavailable", "The review file has lost its title row. Restore it from a backup.")
    review["review_id"] = reader.review_id
    return review


def list_reviews(home: Home, limit: int | None = None) -> ReviewList:
    """List the reviews, newest first, and all of them without a limit.

    A file that cannot be opened, or a stray copy, is named and not passed over.
    """
    reviews: list[ReviewDescription] = []
    unreadable: list[UnreadableReview] = []
    modified_at: dict[str, int] = {}
    for review_id in home.review_ids():
        try:
            file = home.review(review_id)
            with file.reading() as reader:
                review = describe_review(reader)
        except UserError as error:
            unreadable.append({"review_id": review_id, "error": error.message})
            continue
        reviews.append(review)
        modified_at[review_id] = file.path.stat().st_mtime_ns
    # `created_at` counts whole seconds, so the file's time breaks a tie.
    reviews.sort(key=lambda review: (review["created_at"], modified_at[review["review_id"]]), reverse=True)
    shown = reviews if limit is None else reviews[: min(limit, MAX_LISTED)]
    return {
        "reviews": shown,
        "count": len(shown),
        "truncated": len(shown) < len(reviews),
        "unreadable": unreadable,
        "stray_copies": [{"file": name, "note": _STRAY_NOTE} for name in home.stray_copies()],
    }
