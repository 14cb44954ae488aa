"""Find the bibliographic records that describe the same paper."""

from citeproof.rules.dedup.grouping import find_duplicates
from citeproof.rules.dedup.records import Cluster, Duplicates, PossibleDuplicate, Record

__all__ = ["Cluster", "Duplicates", "PossibleDuplicate", "Record", "find_duplicates"]
