// The screen Duplicates: two records side by side, to merge or to split.

const PAIR_STATES = { merge: "Merged", split: "Kept apart" };

async function showDuplicates(view) {
  fill(view.body, waitingState("Comparing the records…"));
  const { has_records, is_deduplicated, pairs } = await store.read("pairs");
  if (!has_records) {
    fill(view.body, emptyState("No records are imported", el("p", {}, "Ask your assistant to import your searches, or use ", el("code", {}, "citeproof import"), ".")));
  } else if (!is_deduplicated) {
    fill(view.body, offerToDeduplicate(view));
  } else if (!pairs.length) {
    fill(view.body, emptyState("No possible duplicates wait", el("a", { href: "#screening" }, "Go on to the records")));
  } else {
    const stepper = new Stepper({ name: "Pairs", items: pairs, describe: describePair, render: (pair) => renderPair(pair, stepper) });
    await stepper.show(0);
    fill(view.body, stepper.element);
  }
}

function offerToDeduplicate(view) {
  async function deduplicate() {
    keepingFocus(() => fill(view.body, waitingState("Comparing the records…")));
    await store.write("deduplicate").catch(showFailedWrite);
    view.reload();
  }

  return emptyState(
    "The records are not deduplicated yet",
    el("p", {}, "Certain duplicates are merged. The doubtful pairs are left for you."),
    button("Find duplicates", deduplicate, { class: "main" }),
  );
}

function describePair(pair) {
  return { title: pair.title, state: PAIR_STATES[pair.decision], tone: "good", isDone: Boolean(pair.decision) };
}

async function renderPair(pair, stepper) {
  const [first, second] = pair.ids;
  const { fields, decision } = await store.read("comparison", { first, second });
  pair.decision = decision;
  const decide = (wanted) =>
    stepper.saveOrTell(async () => {
      await store.write("decide_pair", { first, second, wanted, seen: decision });
      pair.decision = wanted;
    });
  const buttons = [
    stepper.button("Merge", () => decide("merge"), { key: "M", class: "main" }),
    stepper.button("Split", () => decide("split"), { key: "S" }),
  ];
  const content = el(
    "article",
    { class: "panel" },
    el("h2", { tabindex: -1 }, "Are these one paper?"),
    el("p", {}, `They have ${pair.reason}. Merge them if they are one, and split them if they are two.`),
    decision && el("p", { class: "concern good" }, `${PAIR_STATES[decision]}. You can still change that.`),
    comparisonTable(pair.ids, fields),
  );
  return { buttons, content };
}

function comparisonTable(ids, fields) {
  const marked = ([differs, words]) => [differs ? el("mark", {}, words) : words, " "];
  const cell = (runs) => el("td", { dir: "auto" }, runs.length ? runs.map(marked) : el("i", { class: "quiet" }, "Not given"));
  const headings = ids.map((id) => el("th", { scope: "col" }, `Record ${id}`));
  const rows = fields.map(({ name, sides }) => el("tr", {}, el("th", { scope: "row" }, name), sides.map(cell)));
  return el("table", { class: "comparison" }, el("thead", {}, el("tr", {}, el("td"), headings)), el("tbody", {}, rows));
}
