// Starts the page, and shows the screen that the address names, such as `#screening/full_text`.

const SCREENS = {
  overview: { name: "Overview", show: showOverview },
  duplicates: { name: "Duplicates", show: showDuplicates },
  screening: { name: "Screening", show: showScreening },
  conflicts: { name: "Conflicts", show: showConflicts },
  check: { name: "Check", show: showCheck },
  results: { name: "Results", show: showResults },
};

/** The way of saving: a `ServerStore` or a `PacketStore`. */
let store;

function chosenScreen() {
  if (given.packet) {
    return { id: given.packet.cards ? "check" : "screening" };
  }
  const [id, part] = location.hash.slice(1).split("/");
  return { id: Object.hasOwn(SCREENS, id) ? id : "overview", part: part ? decodeURIComponent(part) : undefined };
}

/** Each showing gets new elements, so a reply that comes after the person has left changes nothing on the screen. */
async function showScreen() {
  const { id, part } = chosenScreen();
  const { name, show } = SCREENS[id];
  const view = {
    tools: el("div", { class: "tools" }),
    body: el("div", {}, waitingState("Reading the review…")),
    reload: () => view.body.isConnected && showScreen(),
  };
  window.onfocus = null;
  document.title = `${name} · ${given.title} · CiteProof`;
  document.querySelector("dialog[open]")?.close();
  for (const link of document.querySelectorAll("#screens a")) {
    link.ariaCurrent = link.hash === `#${id}` ? "page" : null;
  }
  keepingFocus(() => showInMain(name, view.tools, view.body));
  try {
    await show(view, part);
  } catch (error) {
    fill(view.body, emptyState("This screen cannot be shown", el("p", {}, error.message), button("Try again", view.reload)));
  }
}

function showInMain(heading, tools, body) {
  fill(document.getElementById("main"), el("div", { class: "screen-head" }, el("h1", { tabindex: -1 }, heading), tools), body);
}

function showReviews({ reviews, unreadable }) {
  const items = reviews.map(({ review_id, title, created_at }) =>
    el(
      "li",
      {},
      el("a", { href: `?review=${review_id}` }, el("bdi", {}, title), el("span", { class: "quiet" }, `${review_id} · ${created_at.slice(0, 10)}`)),
    ),
  );
  const list = el("div", { class: "panel" }, el("ul", { class: "tasks reviews" }, items));
  const none = emptyState("There is no review yet", el("p", {}, "Ask your assistant to start one."));
  const problems = unreadable.map(({ review_id, error }) => el("p", { class: "concern bad" }, `${review_id}: ${error}`));
  showInMain("Reviews", null, [items.length ? list : none, problems]);
}

function start() {
  fill(document.getElementById("reviewer"), "Reviewer: ", el("b", {}, el("bdi", {}, given.reviewer)));
  if (given.listed) {
    showReviews(given.listed);
    return;
  }
  if (location.search && !given.packet) {
    Object.assign(document.querySelector(".brand"), { href: location.pathname, title: "All reviews" });
  }
  if (given.error) {
    showInMain("This review cannot be opened", null, el("p", { class: "panel" }, given.error));
    return;
  }
  store = given.packet ? new PacketStore() : new ServerStore();
  fill(document.getElementById("review-title"), given.title);
  const links = Object.entries(SCREENS).map(([id, { name }]) => el("a", { href: `#${id}` }, name));
  const packetHint = el("span", { class: "quiet" }, "This file works offline. When you have finished, save your answers and send them back.");
  fill(document.getElementById("screens"), given.packet ? packetHint : links);
  addEventListener("keydown", pressByKey);
  addEventListener("hashchange", () => {
    clearGoodNotices();
    showScreen();
    focusHeading();
  });
  showScreen();
}

start();
