"use strict";
const form = document.getElementById("filter");
const cards = [...document.querySelectorAll(".card")];
const fold = (text) =>
  text.normalize("NFD").replace(/\p{M}/gu, "").replace(/[‐-―−]/g, "-").replace(/(\d)·(?=\d)/g, "$1.").toLowerCase();
let texts;

function filter() {
  const { words, kind, flag } = Object.fromEntries(new FormData(form));
  const wanted = fold(words).split(/\s+/).filter(Boolean);
  if (wanted.length) texts ??= cards.map((card) => fold(card.textContent));
  cards.forEach((card, i) => {
    const flags = [card.dataset.needsChecking === "true" ? "flagged" : "clear", ...card.dataset.flags.split(" ")];
    const isOfKind = !kind || card.dataset.kind === kind;
    card.hidden = !(isOfKind && (!flag || flags.includes(flag)) && wanted.every((word) => texts[i].includes(word)));
  });
  const shown = cards.filter((card) => !card.hidden).length;
  for (const section of document.querySelectorAll("#rows section")) {
    section.hidden = shown < cards.length && !section.querySelector(".card:not([hidden])");
  }
  form.querySelector("output").textContent = `${shown} of ${cards.length} rows`;
}

form.hidden = !cards.length;
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  filter();
  const rows = document.getElementById("rows");
  if (rows.getBoundingClientRect().top < 0) rows.scrollIntoView();
});
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (link && document.getElementById(link.getAttribute("href").slice(1))?.closest("[hidden]")) {
    form.reset();
    filter();
  }
});
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((details) => (details.open = true)));
filter();
