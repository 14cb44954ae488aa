// The screen Results: the report's figures and Summary of Findings, and the files to download.

const DOWNLOADS = {
  "To write up": [
    ["Word document", { format: "docx" }],
    ["Figures (PDF)", { format: "pdf" }],
    ["Figures (PNG)", { format: "png" }],
    ["Figures (SVG)", { format: "svg" }],
  ],
  "For referees": [
    ["Audit report", { subject: "report" }],
    ["Audit record (Markdown)", { format: "markdown" }],
    ["Audit record (JSON)", { format: "json" }],
  ],
  "To analyse": [
    ["R script with its data", { format: "r" }],
    ["Data for metafor", { format: "metafor" }],
    ["Data for robvis", { format: "robvis" }],
  ],
  Lists: [
    ["Included papers (RIS)", { subject: "included", format: "ris" }],
    ["All papers (CSV)", { subject: "all", format: "csv" }],
    ["Excluded studies (CSV)", { subject: "excluded_studies", format: "csv" }],
    ["Study table (CSV)", { subject: "studies", format: "csv" }],
  ],
};

/** `countedReviewer` names whose decisions count, if not those of the consensus. */
async function showResults(view, countedReviewer = null) {
  fill(view.body, waitingState("Drawing the figures…"));
  await store.send();
  const { html, reviewers } = await store.read("results", { counted: countedReviewer });
  const others = reviewers.filter((name) => name !== CONSENSUS_NAME);
  if (reviewers.length > 1) {
    const options = [["", "The consensus"], ...others.map((name) => [name, name])];
    const choose = (name) => location.assign(`#results/${encodeURIComponent(name)}`);
    fill(view.tools, labelled("Count the decisions of", menu(options, countedReviewer ?? "", choose), { class: "field inline" }));
  }
  const report = el("div", { class: "results", onclick: followReportLink }, reportMarkup(html));
  const toDownloads = () => downloads.querySelector("button").focus();
  const downloads = downloadsPanel(countedReviewer);
  view.tools.append(button("Downloads", toDownloads, { class: "narrow-only" }));
  fill(view.body, el("div", { class: "with-aside" }, report, el("aside", {}, downloads)));
}

function downloadsPanel(counted) {
  const offer = ([label, choice]) => button(label, ({ currentTarget }) => download(currentTarget, "download", { ...choice, counted }));
  const groups = Object.entries(DOWNLOADS).map(([heading, files]) => [el("h3", { class: "quiet" }, heading), files.map(offer)]);
  return el("section", { class: "panel downloads" }, el("h2", {}, "Download"), groups);
}

/** Follows a link within the report. One that leads to a card opens that row under Check. */
function followReportLink(event) {
  const address = event.target.closest("a")?.getAttribute("href");
  if (!address?.startsWith("#")) {
    return;
  }
  event.preventDefault();
  const target = document.getElementById(address.slice(1));
  if (target) {
    target.tabIndex = -1;
    target.focus();
  } else {
    location.assign(`#check/${address.slice(1)}`);
  }
}
