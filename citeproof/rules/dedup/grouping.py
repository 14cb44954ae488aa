"""From records to clusters."""

from collections.abc import Sequence

from citeproof.rules.dedup.records import Cluster, Duplicates, Record
from citeproof.rules.names import surnames
from citeproof_shared.folding import bare_doi, normal_title


def find_duplicates(records: Sequence[Record]) -> Duplicates:
    groups = [[index] for index in range(len(records))]
    dois = [(bare_doi(record.doi) or "").lower() for record in records]
    seen: dict[tuple[str, str], int] = {}
    rules: list[set[str]] = [set() for _ in records]
    for index, record in enumerate(records):
        title, names = normal_title(record.title), surnames(record.first_author or record.authors)
        titled = f"{title}|{record.year}|{names[0]}" if len(title) >= 20 and record.year and names else ""
        for key in (("doi", dois[index]), ("pmid", record.pmid.strip()), ("title_year_author", titled)):
            if key[1] and (other := seen.setdefault(key, index)) != index:
                rules[index].add(key[0])
                joined = sorted({*groups[index], *groups[other]})
                for member in joined:
                    groups[member] = joined
    clusters = [
        Cluster(
            max(group, key=lambda i: sum(map(bool, vars(records[i]).values()))),
            group,
            sorted(set().union(*(rules[i] for i in group))),
            len({dois[i] for i in group} - {""}) > 1,
        )
        for index, group in enumerate(groups)
        if len(group) > 1 and group[0] == index
    ]
    return Duplicates(clusters, [])
