"""The review file's tables. A migration that has been released is never edited; a change is a new one."""

from sqlite_utils import Database, Migrations

FORMAT_VERSION = 1
"""Kept in `pragma user_version`. Raise it with each migration."""
APPLICATION_ID = 0x43505246

migrations = Migrations("citeproof")

_FIRST_TABLES = """
create table review (
    id integer primary key check (id = 1),
    review_id text not null, title text not null, question text not null,
    year_min integer, year_max integer, created_at text not null
);
create table papers (id integer primary key, paper_ref text not null);
create table paper_aliases (
    id integer primary key, alias text not null, paper_id integer not null references papers, unique (alias, paper_id)
);
create table screening (
    id integer primary key, paper_id integer not null references papers, paper_ref text not null,
    stage text not null, reviewer text not null, decision text not null, reason text, title text,
    updated_at text not null, unique (paper_id, stage, reviewer)
);
create table evidence (
    id integer primary key, paper_id integer not null references papers, paper_ref text not null,
    outcome text not null, result_label text, study_design text not null, quote text not null,
    sample_size integer, population text, intervention text, comparator text, timepoint text,
    effect_measure text, effect_estimate real, ci_lower real, ci_upper real, ci_level real, notes text,
    source_locator text, source_is_supplement integer not null,
    quote_verified integer not null, quote_note text not null,
    numbers_not_in_quote text not null, signs_inferred text not null,
    source_kind text not null, source_length integer not null, source_sha256 text not null,
    attachment_key text, page integer, page_label text, section text, zotero_url text, pdf_sha256 text,
    identity text, quote_spans text,
    result_key text not null, updated_at text not null, unique (paper_id, result_key)
);
create table sources (
    id integer primary key, paper_id integer not null references papers, attachment_key text not null,
    sha256 text not null, length integer not null, first_seen_at text not null,
    unique (paper_id, attachment_key, sha256)
);
create table history (
    id integer primary key, at text not null, tool text not null, client text not null,
    table_name text not null, row_id integer not null, before text, after text not null, hash text not null
)
"""


@migrations()
def create_first_tables(db: Database) -> None:
    # One statement at a time, because a script would commit the transaction that it runs in.
    for statement in _FIRST_TABLES.split(";"):
        db.execute(statement)
