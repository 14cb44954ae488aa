// Shows a record and the criteria, with the criteria's terms highlighted.

const STAGES = [
  ["title_abstract", "Title and abstract"],
  ["full_text", "Full text"],
];
const CRITERIA_NAMES = {
  population: "Population",
  intervention: "Intervention",
  comparator: "Comparator",
  outcomes: "Outcomes",
  study_designs: "Study designs",
  inclusion_criteria: "Include",
  exclusion_criteria: "Exclude",
  languages: "Languages",
  year_min: "From the year",
  year_max: "To the year",
};
const NARROW_SCREEN = "(max-width: 48rem)";
const SHORTEST_STEM_WITH_ANY_ENDING = 5;
const PLAIN_ENDINGS = ["", "s", "e", "es", "ed", "ing", "y", "ies"];

/** Returns the term that a word is a form of. A short stem takes only plain endings, so `tea` is not in `teacher`. */
function termOf(word, terms) {
  const isFormOf = ({ stem }) =>
    word.startsWith(stem) &&
    (stem.length >= SHORTEST_STEM_WITH_ANY_ENDING || PLAIN_ENDINGS.includes(word.slice(stem.length)));
  return terms.findLast(isFormOf);
}

function highlighted(text, terms) {
  return text.split(/([\p{L}\p{M}\p{N}]+)/u).map((piece) => {
    const term = termOf(piece.toLowerCase(), terms);
    return term ? el("mark", { class: term.is_against ? "against" : "for" }, piece) : piece;
  });
}

function titleOf(record) {
  return record.title || record.paper_ref;
}

function recordView(record, terms) {
  const issue = record.issue && `(${record.issue})`;
  const place = [record.volume, issue].filter(Boolean).join("");
  const source = [record.journal, record.year, place, record.pages].filter(Boolean).join(" · ");
  const view = el(
    "article",
    { class: "record" },
    el("h2", { dir: "auto", tabindex: -1 }, highlighted(titleOf(record), terms)),
    el("p", { class: "authors", dir: "auto" }, record.authors?.join("; ")),
    el("p", { class: "source" }, el("bdi", {}, source), recordLinks(record)),
    abstractView(record, terms),
    record.keywords?.length > 0 && el("p", { class: "quiet" }, "Keywords: ", highlighted(record.keywords.join("; "), terms)),
  );
  view.normalize();
  return view;
}

function abstractView(record, terms) {
  if (!record.abstract) {
    return el("p", { class: "quiet" }, "This record has no abstract.");
  }
  return [
    el("p", { class: "abstract", dir: "auto" }, highlighted(record.abstract, terms)),
    record.abstract_truncated && el("p", { class: "quiet" }, "The abstract goes on, but is too long to show."),
  ];
}

function recordLinks({ doi, pmid }) {
  const link = (text, href) => el("a", { href, target: "_blank", rel: "noreferrer" }, text);
  return [
    doi && link(doi, `https://doi.org/${doi.split("/").map(encodeURIComponent).join("/")}`),
    pmid && link(`PMID ${pmid}`, `https://pubmed.ncbi.nlm.nih.gov/${encodeURIComponent(pmid)}/`),
  ];
}

function criteriaView({ criteria, terms }) {
  const entries = Object.entries(criteria).map(([name, value]) => {
    const texts = [value].flat().map((text) => el("dd", { dir: "auto" }, highlighted(String(text), terms)));
    return el("div", {}, el("dt", {}, CRITERIA_NAMES[name] ?? name), texts);
  });
  const content = entries.length ? el("dl", {}, entries) : el("p", { class: "quiet" }, "The protocol has none yet.");
  // On a narrow screen they stand above the record, which they would otherwise push out of sight.
  const folded = el("details", { open: !matchMedia(NARROW_SCREEN).matches }, el("summary", {}, "Criteria"), content);
  return el("section", { class: "panel criteria", "aria-label": "Criteria" }, folded);
}
