"""The kinds of finding: rows about one paper that rest on a quote.

Verification, the report, flags, retraction, the history and merges all go through this registry. A new kind is a module
beside these, named here, with a migration for its table and a method of the API that records it.
"""

from typing import Any, Literal

from citeproof.kinds.base import FindingKind
from citeproof.kinds.bias import BIAS
from citeproof.kinds.characteristics import CHARACTERISTICS
from citeproof.kinds.claims import CLAIMS
from citeproof.kinds.evidence import EVIDENCE

KindName = Literal["evidence", "claim", "rob", "characteristic"]
AnyKind = FindingKind[Any, Any]

KINDS: dict[str, AnyKind] = {kind.name: kind for kind in (EVIDENCE, CLAIMS, BIAS, CHARACTERISTICS)}
