"use strict";
const panel = document.getElementById("panel");
const spots = [...document.querySelectorAll("a.spot")];
let currentSpot = null;

function clear() {
  for (const element of document.querySelectorAll(".current")) element.classList.remove("current");
}

// Show a remark or a card in the panel, with the exhibit that holds it.
function show(target) {
  clear();
  currentSpot = document.getElementById(`at-${target.id}`) ?? currentSpot;
  const exhibit = target.closest(".exhibit");
  const marks = exhibit.getElementsByClassName(target.id);
  const words = document.querySelectorAll(`[data-of~="${target.id}"]`);
  for (const element of [exhibit, target, currentSpot, ...marks, ...words]) element?.classList.add("current");
  document.body.classList.add("open");
  panel.scrollTop = 0;
  currentSpot?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function close() {
  clear();
  document.body.classList.remove("open");
  currentSpot?.focus();
}

// Go on from the mark that has the focus, or else from the one that was shown last.
function goToProblem(isForward) {
  const ordered = isForward ? spots : [...spots].reverse();
  const from = ordered.indexOf(spots.includes(document.activeElement) ? document.activeElement : currentSpot);
  const spot = [...ordered.slice(from + 1), ...ordered].find((each) => each.classList.contains("problem"));
  if (!spot) return;
  const remark = document.getElementById(spot.hash.slice(1));
  show(remark);
  if (!document.activeElement.closest("#controls")) spot.focus({ preventScroll: true });
  document.getElementById("announcement").textContent = remark.innerText;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  const target = link && document.getElementById(link.getAttribute("href").slice(1));
  if (!target || !panel.contains(target)) return;
  event.preventDefault();
  show(target);
  panel.focus({ preventScroll: true });
});
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (key === "n" || key === "p") goToProblem(key === "n");
  if (key === "escape") close();
});
document.getElementById("next").addEventListener("click", () => goToProblem(true));
document.getElementById("previous").addEventListener("click", () => goToProblem(false));
document.getElementById("close").addEventListener("click", close);
addEventListener("beforeprint", () => document.querySelectorAll("#problems details").forEach((each) => (each.open = true)));

document.body.classList.add("live");
document.getElementById("controls").hidden = false;
document.getElementById("hint").hidden = false;
const linked = document.getElementById(location.hash.slice(1));
if (linked?.closest(".exhibit")) show(linked);
