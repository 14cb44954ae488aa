"""The review file's tables. A migration that has been released is never edited; a change is a new one."""

import sqlite3
from contextlib import closing
from functools import cache

from sqlite_utils import Database, Migrations

FORMAT_VERSION = 8
"""A review file keeps its version in `pragma user_version`. Raise this with each migration."""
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

_RECORD_TABLES = {
    "imports": (
        """
        search_id integer not null references searches, name text not null, format text not null, sha256 text not null,
        records integer not null, sets_hits integer not null, records_sha256 text not null
        """,
        "id",
    ),
    "duplicates": (
        "record_id integer not null references records, kept_id integer not null references records, matched_on text",
        "record_id",
    ),
    "dedup_decisions": (
        """
        record_a integer not null references records, record_b integer not null references records,
        decision text not null, reason text
        """,
        "record_a, record_b",
    ),
}
_RECORDS = """
create table records (
    id integer primary key, import_id integer not null references imports deferrable initially deferred,
    line integer not null, doi text not null, pmid text not null, year integer, title_alias text not null,
    title text not null, authors text not null, journal text not null, volume text not null, issue text not null,
    pages text not null, ris_type text not null, accession text not null, url text not null, keywords text not null,
    abstract text not null
);
create index records_of_import on records (import_id);
create index records_by_doi on records (doi);
create index records_by_pmid on records (pmid);
create index records_by_title on records (title_alias);
create index duplicates_of_record on duplicates (kept_id);
create view current_records as
    select r.*, coalesce(d.kept_id, r.id) as kept_id, s.source, s.source_kind
    from records r
    join imports i on i.id = r.import_id and i.retracted_at is null
    join searches s on s.id = i.search_id
    left join duplicates d on d.record_id = r.id and d.retracted_at is null;
alter table papers add column record_id integer references records;
alter table papers add column merged_into integer references papers;
create index papers_by_record on papers (record_id);
create index papers_by_head on papers (coalesce(merged_into, id));
create index papers_merged on papers (merged_into) where merged_into is not null
"""

_STUDY_TABLES = {
    "characteristics": (
        f"""
        {_PAPER}, field text not null, value text not null, not_reported integer not null, {_PROOF},
        model_read integer, quote_flags text, number_flags text, field_key text not null
        """,
        "paper_id, field_key",
    ),
}
_COLUMNS_OF_FORMAT_6 = {
    "evidence": """
        subgroup text, unit text, value_kind text, adjusted integer, p_value real, arms text, extra_quotes text,
        figure_page integer, figure_region text, entered_per integer, numbers text, number_flags text
    """,
    "claims": "number_flags text",
    "risk_of_bias": "not_reported integer",
}
_SYNTHESIS_TABLES = {
    "syntheses": (
        """
        outcome text not null, measure text not null, model text not null, hartung_knapp integer not null,
        conventions text not null, subgroup_by text, higher_is_better integer, title text, row_choices text not null,
        synthesis_key text not null
        """,
        "synthesis_key",
    ),
    "grades": (
        """
        synthesis_id integer not null references syntheses, outcome text not null, design text not null,
        judgements text not null, comparator_risk real, comment text, graded_result text not null
        """,
        "synthesis_id",
    ),
}
_PEOPLE_TABLES = {
    "sign_offs": (
        f"""
        {_PAPER}, kind text not null, row_id integer not null, reviewer text not null, verdict text not null,
        way_in text not null, row_sha256 text not null, flag_codes text not null, note text
        """,
        "kind, row_id, reviewer",
    ),
    "answer_files": (
        "reviewer text not null, votes integer not null, sign_offs integer not null, decision_times text not null",
        "id",
    ),
}

RECORDED_TABLES = (
    *("review", "protocol", "papers", "paper_aliases", "sources"),
    *_FIRST_RETRACTABLE_TABLES,
    *_RECORD_TABLES,
    *_STUDY_TABLES,
    *_SYNTHESIS_TABLES,
    *_PEOPLE_TABLES,
)
"""Every row of these is in the history. The rows of `records` are there as a hash in their import."""


@migrations()
def create_first_tables(db: Database) -> None:
    """Create the review, its papers, its history and what is recorded about them."""
    # One statement at a time, because a script would commit the transaction that it runs in.
    for statement in _FIRST_TABLES.split(";"):
        db.execute(statement)
    _create_retractable(db, _FIRST_RETRACTABLE_TABLES)
    db.execute("create index screening_votes on screening (reviewer, stage, decision, retracted_at)")


@migrations()
def hold_records(db: Database) -> None:
    """Add imported records, their duplicates, and the merging of papers."""
    _create_retractable(db, _RECORD_TABLES)
    for statement in _RECORDS.split(";"):
        db.execute(statement)
    _follow_merges(db, ("screening", "study_links", "evidence", "claims", "risk_of_bias"))


@migrations()
def mark_model_read_quotes(db: Database) -> None:
    """Add whether a quote is from text that a model has read."""
    tables = ("evidence", "claims", "risk_of_bias")
    for table in tables:
        db.execute(f"alter table {table} add column model_read integer")
    _follow_merges(db, tables)


@migrations()
def tally_votes(db: Database) -> None:
    """Keep each reviewer's counts, so that a vote can be answered without counting them all again."""
    db.execute("create table vote_tallies (reviewer, stage, decision, votes, primary key (reviewer, stage, decision))")
    db.execute(
        "insert into vote_tallies select reviewer, stage, decision, count(*) from screening "
        "where retracted_at is null group by 1, 2, 3"
    )
    added = _tally_step("new", 1)
    removed = _tally_step("old", -1)
    for event, steps in (("insert", added), ("update", removed + added), ("delete", removed)):
        db.execute(f"create trigger tally_{event} after {event} on screening begin {steps} end")
    db.execute("create index screening_at_stage on screening (stage, decision, retracted_at)")


def _tally_step(row: str, step: int) -> str:
    return (
        f"insert into vote_tallies select {row}.reviewer, {row}.stage, {row}.decision, {step} "
        f"where {row}.retracted_at is null "
        f"on conflict (reviewer, stage, decision) do update set votes = votes + {step};"
    )


@migrations()
def store_flag_codes(db: Database) -> None:
    """Add the codes of a quote's flags. Earlier rows keep an empty cell, and their warnings are read instead."""
    tables = ("evidence", "claims", "risk_of_bias")
    for table in tables:
        db.execute(f"alter table {table} add column quote_flags text")
    _follow_merges(db, tables)


@migrations()
def hold_arms_and_characteristics(db: Database) -> None:
    """Add a result's arms, extra quotes and checked numbers, and the characteristics of studies."""
    for table, columns in _COLUMNS_OF_FORMAT_6.items():
        for column in columns.split(","):
            db.execute(f"alter table {table} add column {column.strip()}")
    _create_retractable(db, _STUDY_TABLES)
    _follow_merges(db, (*_COLUMNS_OF_FORMAT_6, *_STUDY_TABLES))


@migrations()
def hold_syntheses(db: Database) -> None:
    """Add the choices of each pooled analysis, and its GRADE judgement."""
    _create_retractable(db, _SYNTHESIS_TABLES)


@migrations()
def hold_ways_in_and_sign_offs(db: Database) -> None:
    """Add each change's way in, people's sign-offs, and the receipts of co-authors' answer files."""
    db.execute("alter table history add column way_in text")
    _create_retractable(db, _PEOPLE_TABLES)


def _follow_merges(db: Database, tables: tuple[str, ...]) -> None:
    """Make each table's view show a merged paper's rows under the paper that it was merged into.

    The SQL of a view is compared as text, so tidying it would make every stored review read as edited.
    """
    merged = {
        "paper_id": "coalesce(own.merged_into, own.id) as paper_id",
        "paper_ref": "coalesce(head.paper_ref, t.paper_ref) as paper_ref",
    }
    for table in tables:
        columns = ", ".join(merged.get(column.name, f"t.{column.name}") for column in db.table(table).columns)
        db.execute(f"drop view current_{table}")
        db.execute(
            f"create view current_{table} as select {columns} from {table} t join papers own on own.id = t.paper_id "
            "left join papers head on head.id = own.merged_into where t.retracted_at is null"
        )


@cache
def definitions() -> dict[str, str | None]:
    """Return the tables and views of a whole file, with each view's SQL. A changed view could hide a row."""
    with closing(sqlite3.connect(":memory:")) as connection:
        migrations.apply(Database(connection, execute_plugins=False))
        query = "select name, iif(type = 'view', sql, null) from sqlite_master where type in ('table', 'view')"
        return dict(connection.execute(query))


def _create_retractable(db: Database, tables: dict[str, tuple[str, str]]) -> None:
    for table, (columns, key) in tables.items():
        ending = "updated_at text not null, retracted_at text, retraction_reason text"
        db.execute(f"create table {table} (id integer primary key, {columns}, {ending})")
        db.execute(f"create unique index {table}_key on {table} ({key}) where retracted_at is null")
        db.execute(f"create view current_{table} as select * from {table} where retracted_at is null")
