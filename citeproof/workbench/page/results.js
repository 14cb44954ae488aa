// The screen Results: the report's figures and Summary of Findings, and the files to download.

const DOWNLOADS = [
  ["Audit report", { subject: "report" }],
  ["Audit record (Markdown)", { format: "markdown" }],
  ["Audit record (JSON)", { format: "json" }],
  ["Figures (SVG)", { format: "svg" }],
  ["Figures (PNG)", { format: "png" }],
  ["Figures (PDF)", { format: "pdf" }],
  ["Included papers (RIS)", { subject: "included", format: "ris" }],
  ["All papers (CSV)", { subject: "all", format: "csv" }],
  ["Excluded studies (CSV)", { subject: "excluded_studies", format: "csv" }],
  ["Study table (CSV)", { subject: "studies", format: "csv" }],
  ["For metafor", { format: "metafor" }],
  ["For robvis", { format: "robvis" }],
];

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
  const buttons = DOWNLOADS.map(([label, choice]) =>
    button(label, ({ currentTarget }) => download(currentTarget, { ...choice, counted: countedReviewer })),
  );
  fill(
    view.body,
    el("section", { class: "panel" }, el("h2", {}, "Download"), el("div", { class: "buttons downloads" }, buttons)),
    el("div", { class: "results", onclick: followReportLink }, reportMarkup(html)),
  );
}

async function download(pressed, choice) {
  if (pressed.ariaDisabled === "true") {
    return;
  }
  pressed.ariaDisabled = "true";
  notify("download", "plain", `Making the file: ${pressed.textContent}…`);
  try {
    const { name, base64, warnings } = await store.read("download", choice);
    saveFile(name, Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)));
    notify("download", warnings.length ? "doubt" : "good", [`Your browser is saving ${name}.`, ...warnings].join("\n"));
  } catch (error) {
    notify("download", "bad", error.message);
  }
  pressed.ariaDisabled = "false";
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
