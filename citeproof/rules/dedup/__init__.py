"""Find the bibliographic records that describe the same paper."""

from citeproof.rules.dedup.grouping import find_duplicates
from citeproof.rules.dedup.records import Cluster, Doubt, Duplicates, Record

__all__ = ["Cluster", "Doubt", "Duplicates", "Record", "find_duplicates"]
