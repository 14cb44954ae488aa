"""The audit record of a systematic review, in which every quote is checked against its paper."""

from citeproof._compat.moves import MODULES, NAMES
from citeproof_shared.moved import keep_importable, load_on_first_use

__all__ = ["Review", "Reviews", "UserError"]

TYPE_CHECKING = False  # Importing it from `typing` would take longer than all the rest.
if TYPE_CHECKING:
    from citeproof.api import Review, Reviews
    from citeproof_shared.errors import UserError
else:
    __getattr__ = load_on_first_use(
        __name__,
        {
            "Review": "citeproof.api.Review",
            "Reviews": "citeproof.api.Reviews",
            "UserError": "citeproof_shared.errors.UserError",
        },
    )

keep_importable(MODULES, NAMES)
