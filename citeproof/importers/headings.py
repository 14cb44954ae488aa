"""Which heading of a table stands for which field."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from citeproof.importers.tagged import WOS_FIELDS
from citeproof_shared.folding import title_key

# Each field's headings without spaces or punctuation, in order of preference.
# The two-letter tags of Ovid and RIS follow them, and then those of Web of Science.
_ENGLISH = {
    "title": "title articletitle documenttitle itemtitle primarytitle titleprimary papertitle studytitle publictitle "
    "scientifictitle brieftitle officialtitle titles originaltitle displayname t1",
    "authors": "authors authornames author authorfullnames authorname authorlist authorsprimary "
    "authorshipsauthordisplayname authorshipsrawauthorname contributors creators creator firstauthor af au a1",
    "year": "year publicationyear publishedyear pubyear yearpublished yearofpublication publicationdate pubdate "
    "datepublished dateofpublication date coverdate pubtime pubdatefreefrom firstposted dateregistration3 "
    "dateregistration yr y1",
    "journal": "journal sourcetitle publicationtitle journalbook journaltitle journalname secondarytitle pubtitle "
    "periodicalfull primarylocationsourcedisplayname primarylocationdisplayname hostvenuedisplayname publication "
    "periodical periodicalabbrev venue sourceregister source jn jf t2",
    "volume": "volume journalvolume bibliovolume vol vo",
    "issue": "issue journalissue issuenumber biblioissue ip",
    "pages": "pages pagination pagestart startpage firstpage bibliofirstpage pg",
    "last_page": "pageend endpage lastpage bibliolastpage otherpages",
    "article_number": "artno articlenumber",
    "doi": "doi itemdoi digitalobjectidentifier doilink doiurl idsdoi do",
    "pmid": "pmid pubmedid medlinepmid pubmed idspmid",
    "abstract": "abstract abstractnote abstracts briefsummary summary n2",
    "keywords": "keywords authorkeywords manualtags keyword keywordsdisplayname",
    "url": "url link documenturl studyurl fulltextlink plink webaddress primarylocationlandingpageurl externalurl",
    "type": "itemtype documenttype referencetype publicationtype type",
    "accession": "accessionnumber eid pui centralid utuniquewosid nctnumber trialid lensid workid idsopenalex key",
    "citation": "citation",
    "note": "extra notes",
    "database": "shortdbname source",
    "database_id": "externalid an",
    "springer": "bookseriestitle",
    "trial": "trialid",
    "condition": "condition",
    "intervention": "intervention",
    "outcome": "primaryoutcome",
}
# Spanish, Portuguese, French, German, Italian, Russian, Chinese and Japanese.
_TRANSLATED = {
    "title": "título titre titel titolo заголовок название 题名 篇名 标题 題名 標題 タイトル",
    "authors": "autores autor auteurs auteur autoren autori autore авторы автор 作者 著者",
    "year": "año añodepublicación anodepublicação année annéedepublication jahr erscheinungsjahr "
    "veröffentlichungsjahr publikationsjahr anno annodipubblicazione год годпубликации годиздания 年 年份 出版年 "
    "出版年份 発行年 fechadepublicación datadepublicação datedepublication veröffentlichungsdatum датапубликации "
    "发表时间 出版日期",
    "journal": "revista periódico títulodelafuente títulodefuente títulodafonte revue titredelasource zeitschrift "
    "quellentitel quelltitel titelderquelle rivista titolodellafonte журнал названиеисточника 文献来源 刊名 期刊 "
    "来源标题 fuente fonte quelle",
    "volume": "volumen band том 卷",
    "issue": "número númerodeedición númerodaedição numéro heft ausgabe выпуск 期",
    "pages": "páginas páginainicial páginadeinicio pagededébut seiten startseite pagine страницы 页码",
    "last_page": "páginafinal pagedefin endseite",
    "abstract": "resumen resumo résumé zusammenfassung riassunto аннотация 摘要 抄録",
    "keywords": "palabrasclave palavraschave motsclés schlagwörter schlüsselwörter parolechiave ключевыеслова 关键词",
    "url": "网址 链接",
    "type": "tipodepublicación tipodepublicação typedepublication publikationstyp",
}
_MAX_HEADING_CHARACTERS = 59
_BILINGUAL = re.compile(r"([A-Za-z]+)-([\u4e00-\u9fff]+|DOI)")
"""CNKI's headings, such as `Title-题名`."""


def _headings_for(field: str) -> list[str]:
    names = [_ENGLISH[field], _TRANSLATED.get(field, ""), WOS_FIELDS.get(field, "")]
    return [title_key(name) for name in " ".join(names).split()]


_HEADINGS_BY_FIELD = {field: _headings_for(field) for field in _ENGLISH}
_TRIAL_FIELDS = ("condition", "intervention", "outcome")
"""Their headings are everyday words, which do not show that a row is a header."""
_KNOWN = set(chain.from_iterable(keys for field, keys in _HEADINGS_BY_FIELD.items() if field not in _TRIAL_FIELDS))
_TITLE_HEADINGS = frozenset(_HEADINGS_BY_FIELD["title"])
_CITATION_HEADINGS = frozenset(chain.from_iterable(_HEADINGS_BY_FIELD[field] for field in ("authors", "year", "doi")))


class Layout(NamedTuple):
    """What a header says about its table."""

    headings: tuple[str, ...]
    """As they are written. A column without one is called by its number."""
    columns: dict[str, list[int]]
    """For each of our fields, the positions of the columns that may hold it, likeliest first."""
    width: int
    """The number of columns up to the last heading."""


@lru_cache(maxsize=4096)
def _key(heading: str) -> str:
    if bilingual := _BILINGUAL.fullmatch(heading.strip()):
        # The Chinese half decides: `PageCount` is a range of pages beside 页码, and their number beside 页数.
        english, chinese = map(title_key, bilingual.groups())
        return chinese if chinese in _KNOWN else english
    return title_key(heading)


def _key_of_cell(cell: str) -> str:
    return _key(cell) if len(cell) <= _MAX_HEADING_CHARACTERS else ""


def is_known(cell: str) -> bool:
    """Return whether the cell is a heading of one of our fields."""
    return _key_of_cell(cell) in _KNOWN


def known_headings(cells: Sequence[str]) -> set[str]:
    """Return the known headings among the cells, or none unless a title's is one of them."""
    known = set(map(_key_of_cell, cells)) & _KNOWN
    titles = known & _TITLE_HEADINGS
    if titles == {"displayname"} and known.isdisjoint(["doi", "publicationyear", "publicationdate"]):
        return set()  # Only OpenAlex calls a title so.
    return known if titles else set()


def names_title_and_more(cells: Sequence[str]) -> bool:
    """Return whether the cells have a title's heading, and that of another field."""
    return bool(known_headings(cells) - _TITLE_HEADINGS)


def names_citation(cells: Sequence[str]) -> bool:
    """Return whether the cells have a title's heading, and that of authors, a year or a DOI. No record has these."""
    return not known_headings(cells).isdisjoint(_CITATION_HEADINGS)


@lru_cache(maxsize=16)
def layout_of(header: tuple[str, ...]) -> Layout:
    """Return which columns under this header hold which field."""
    positions = defaultdict(list)
    for position, cell in enumerate(header):
        positions[_key_of_cell(cell)].append(position)
    columns = {
        field: [position for key in keys for position in positions.get(key, ())]
        for field, keys in _HEADINGS_BY_FIELD.items()
    }
    width = max((number for number, cell in enumerate(header, 1) if cell.strip()), default=0)
    headings = tuple(cell.strip() or f"column {number}" for number, cell in enumerate(header[:width], 1))
    return Layout(headings, columns, width)
