"""The review file's tables. A migration that has been released is never edited; a change is a new one."""

from sqlite_utils import Database, Migrations

FORMAT_VERSION = 1
"""Kept in `pragma user_version`. Raise it with each migration."""
APPLICATION_ID = 0x43505246

migrations = Migrations("citeproof")

_PAPER = "paper_id integer not null references papers, paper_ref text not null"
_PROOF = """
    quote text, source_locator text, source_is_supplement integer, quote_verified integer, quote_note text,
    source_kind text, source_length integer, source_sha256 text, attachment_key text, page integer, page_label text,
    section text, zotero_url text, pdf_sha256 text, identity text, quote_spans text, quote_warnings text
"""

_FIRST_TABLES = """
create table review (
    id integer primary key check (id = 1),
    review_id text not null, title text not null, question text not null,
    year_min integer, year_max integer, created_at text not null
);
create table protocol (
    id integer primary key check (id = 1),
    population text, intervention text, comparator text, outcomes text, study_designs text,
    inclusion_criteria text, exclusion_criteria text, databases text, search_strategy text, languages text,
    registration text, synthesis_method text, rob_tool text, year_min integer, year_max integer,
    amendment_reason text, updated_at text not null
);
create table papers (id integer primary key, paper_ref text not null);
create table paper_aliases (
    id integer primary key, alias text not null, paper_id integer not null references papers, unique (alias, paper_id)
);
create table sources (
    id integer primary key, paper_id integer not null references papers, attachment_key text not null,
    sha256 text not null, length integer not null, first_seen_at text not null,
    unique (paper_id, attachment_key, sha256)
);
create table history (
    id integer primary key, at text not null, tool text not null, client text not null,
    table_name text not null, row_id integer not null, before text, after text not null, hash text not null
);
create index history_of_row on history (table_name, row_id)
"""

# Each table's columns, and the key that is unique among its rows that are not retracted.
_FIRST_RETRACTABLE_TABLES = {
    "searches": (
        """
        source text not null, query text not null, date_run text not null, hits integer not null,
        source_kind text not null, source_key text not null
        """,
        "source_key, query, date_run",
    ),
    "dedup": (
        """
        duplicates_removed integer not null, method text not null, records_checked integer,
        removed_by_automation integer not null, removed_for_other_reasons integer not null
        """,
        "(retracted_at is null)",
    ),
    "screening": (
        f"""
        {_PAPER}, stage text not null, reviewer text not null, decision text not null, reason text, title text,
        source_kind text, consensus integer not null, first_decision text,
        position integer not null, decision_position integer not null
        """,
        "paper_id, stage, reviewer",
    ),
    "doi_checks": (
        """
        doi text not null, status text not null, registry text, title text, year integer, journal text, authors text,
        retracted integer, is_retraction_notice integer, expression_of_concern integer, corrected integer,
        updates text, note text
        """,
        "doi",
    ),
    "study_links": (f"{_PAPER}, study text not null", "paper_id"),
    "evidence": (
        f"""
        {_PAPER}, outcome text not null, result_label text, study_design text not null,
        sample_size integer, population text, intervention text, comparator text, timepoint text,
        effect_measure text, effect_estimate real, ci_lower real, ci_upper real, ci_level real, notes text, {_PROOF},
        numbers_not_in_quote text not null, signs_inferred text not null, result_key text not null
        """,
        "paper_id, result_key",
    ),
    "claims": (
        f"""
        {_PAPER}, claim_text text not null, label text not null, reason text not null, {_PROOF},
        claim_key text not null
        """,
        "paper_id, claim_key",
    ),
    "risk_of_bias": (
        f"""
        {_PAPER}, tool text not null, tool_version text not null, outcome text, domain text not null,
        judgement text not null, rationale text, {_PROOF}, outcome_key text not null
        """,
        "paper_id, outcome_key, domain",
    ),
}

RECORDED_TABLES = (
    *("review", "protocol", "papers", "paper_aliases", "sources"),
    *_FIRST_RETRACTABLE_TABLES,
)
"""Those whose every row is in the history."""


@migrations()
def create_first_tables(db: Database) -> None:
    # One statement at a time, because a script would commit the transaction that it runs in.
    for statement in _FIRST_TABLES.split(";"):
        db.execute(statement)
    for table, (columns, key) in _FIRST_RETRACTABLE_TABLES.items():
        ending = "updated_at text not null, retracted_at text, retraction_reason text"
        db.execute(f"create table {table} (id integer primary key, {columns}, {ending})")
        db.execute(f"create unique index {table}_key on {table} ({key}) where retracted_at is null")
        db.execute(f"create view current_{table} as select * from {table} where retracted_at is null")
    db.execute("create index screening_votes on screening (reviewer, stage, decision, retracted_at)")
