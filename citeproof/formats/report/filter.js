"use strict";
const form = document.getElementById("filter");
const cards = [...document.querySelectorAll(".card")];
const STEADY_FRAMES = 3;
const MOST_FRAMES = 30;
let texts;

function fold(text) {
  return text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/[‐-―−]/g, "-")
    .replace(/[‘’]/g, "'")
    .replace(/(\d)·(?=\d)/g, "$1.")
    .toLowerCase();
}

// A card names a study by its first author and year, so "(Gnome et al., 2021)" must come down to these two.
function searchWords(typed) {
  return fold(typed)
    .replace(/\bet\.? al\b\.?/g, " ")
    .replace(/(?:&|\band\b) *\p{L}[\p{L}'-]*(?=[ ,([]+(?:19|20)\d\d\b)/gu, " ")
    .replace(/[ ,([]((?:19|20)\d\d)[a-z]?(?=[)\].,;]*(?:\s|$))/g, " $1 ")
    .split(/[\s;"“”|]+|,(?!\d{3}\b)/)
    .map(withoutPunctuation)
    .filter(Boolean);
}

// The brackets of a number stay, because "31 (26)" is meant as it is printed.
function withoutPunctuation(word) {
  return word.replace(/\d/.test(word) ? /[.:]+$/ : /^[([]+|[)\].:]+$/g, "");
}

function statesOf(card) {
  return [
    card.dataset.needsChecking === "true" ? "flagged" : "clear",
    card.querySelector(".signed-off") ? "signed" : "unsigned",
    ...card.dataset.flags.split(" "),
  ];
}

function filter() {
  const choices = Object.fromEntries(new FormData(form));
  const { words, kind, flag } = choices;
  const wanted = searchWords(words);
  if (wanted.length) texts ??= cards.map((card) => fold(card.textContent));
  cards.forEach((card, i) => {
    const isOfKind = !kind || card.dataset.kind === kind;
    const isInState = !flag || statesOf(card).includes(flag);
    card.hidden = !(isOfKind && isInState && wanted.every((word) => texts[i].includes(word)));
  });
  const shown = cards.filter((card) => !card.hidden).length;
  for (const section of document.querySelectorAll("#rows section")) {
    section.hidden = shown < cards.length && !section.querySelector(".card:not([hidden])");
  }
  form.querySelector("output").textContent = `${shown} of ${cards.length} rows`;
  form.classList.toggle("narrowed", shown < cards.length);
  history.replaceState(choices, "");
}

// The cards of a long report get their true heights only as they come into view, which moves all that follows them.
async function settleOn(target) {
  let steady = 0;
  for (let frame = 0; frame < MOST_FRAMES && steady < STEADY_FRAMES; frame++) {
    const top = target.getBoundingClientRect().top;
    target.scrollIntoView();
    steady = Math.abs(target.getBoundingClientRect().top - top) < 1 ? steady + 1 : 0;
    await new Promise(requestAnimationFrame);
  }
}

// Each entry of the browser's history remembers its filter. A new entry has none yet, and is shown at its target.
function arrive() {
  const target = history.state ? null : document.getElementById(location.hash.slice(1));
  for (const [name, value] of Object.entries(history.state ?? {})) form.elements[name].value = value;
  if (target) show(target);
  else filter();
}

function show(target) {
  const wasHidden = target.closest("[hidden]");
  if (wasHidden) form.reset();
  filter();
  if (wasHidden) {
    target.tabIndex = -1; // Tab then goes on from there, as it does after any other link.
    target.focus({ preventScroll: true });
  }
  settleOn(target);
}

form.hidden = !cards.length;
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  filter();
  const rows = document.getElementById("rows");
  if (rows.getBoundingClientRect().top < 0) rows.scrollIntoView();
});
new ResizeObserver(() => document.body.style.setProperty("--filter-height", `${form.offsetHeight}px`)).observe(form);
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  const target = link && document.getElementById(link.getAttribute("href").slice(1));
  // A link to where one has just been makes no new entry.
  if (target && location.hash === `#${target.id}`) show(target);
});
addEventListener("popstate", arrive);
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((details) => (details.open = true)));
arrive();
