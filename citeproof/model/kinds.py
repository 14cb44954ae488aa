"""The tables that hold findings."""

from typing import NamedTuple


class FindingTable(NamedTuple):
    """Where one kind of finding is stored, and the columns that tell one paper's rows apart."""

    kind: str
    table: str
    key_columns: tuple[str, ...]


FINDING_TABLES = (
    FindingTable("evidence", "evidence", ("result_key",)),
    FindingTable("claim", "claims", ("claim_key",)),
    FindingTable("rob", "risk_of_bias", ("outcome_key", "domain")),
)
