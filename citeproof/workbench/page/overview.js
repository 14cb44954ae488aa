// The screen Overview: the phase, the counts, what waits, and the files that co-authors send back.

const LONGEST_NAME = 40;
const CHANGED_VOTES_SHOWN = 10;
const PACKET_TASKS = [
  ["screening", "Screening"],
  ["checking", "Checking"],
];
/** What may wait, each with its screen, its name and its count in the overview. */
const TASKS = [
  ["#duplicates", "Possible duplicates", (overview) => overview.pairs],
  ["#screening/title_abstract", "Titles and abstracts", (overview) => overview.to_screen.title_abstract],
  ["#screening/full_text", "Full texts", (overview) => overview.to_screen.full_text],
  ["#conflicts", "Disagreements to settle", (overview) => overview.conflicts],
  ["#conflicts", "Agreed votes to accept", (overview) => overview.agreed],
  ["#check", "Flagged rows", (overview) => overview.flagged_rows],
  ["#check", "Rows that nobody has signed off", (overview) => overview.unsigned_rows],
];

/** A large review takes seconds to count and to check, so the links and the co-authors' panel do not wait for that. */
async function showOverview(view) {
  const standing = el("div", { class: "standing-of-review" }, waitingState("Counting, and checking the history…"));
  const links = TASKS.map(([href, name]) => el("a", { href }, el("span", {}, name), el("b", {}, "…")));
  const list = el("ul", { class: "tasks" }, links.map((link) => el("li", {}, link)));
  const waiting = el("section", { class: "panel" }, el("h2", {}, "Waiting for you"), list);
  fill(view.body, standing, el("div", { class: "halves" }, waiting, coAuthorPanel(view)));
  await store.send();
  const overview = await store.read("overview");
  fill(standing, standingView(overview));
  TASKS.forEach(([href, name, countOf], index) => {
    const count = countOf(overview);
    const remark = href === "#duplicates" && !overview.is_deduplicated && el("span", { class: "quiet" }, "not looked for yet");
    links[index].parentElement.classList.toggle("done", count === 0);
    fill(links[index], el("span", {}, name), remark, el("b", {}, count?.toLocaleString("en") ?? "Look"));
  });
}

function standingView(overview) {
  const tiles = Object.entries(overview.counts).map(([name, count]) =>
    el("li", {}, el("b", {}, count.toLocaleString("en")), name),
  );
  return [
    !overview.is_history_intact &&
      el("p", { class: "concern bad" }, "This review was edited outside CiteProof. ", el("code", {}, "citeproof verify"), " says where."),
    underYourName(overview),
    el(
      "section",
      { class: "panel" },
      el("h2", { dir: "auto" }, overview.question),
      phasesView(overview),
      el("ul", { class: "totals" }, tiles),
      el("p", { class: "quiet" }, whoseCounts(overview.counted_reviewer)),
    ),
  ];
}

/** Tells of what stands under the reviewer's name, and is not their own doing. */
function underYourName({ not_by_hand, overridden }) {
  const came = Object.entries(not_by_hand).map(([way, count]) => `${counted(count, "decision")} under your name came ${way}.`);
  if (!came.length && !overridden.length) {
    return null;
  }
  const changes = overridden.slice(0, CHANGED_VOTES_SHOWN).map(({ title, stage, by_hand, now }) => {
    const fate = now ? `changed to “${DECISION_NAMES[now]}”` : "withdrawn";
    const link = el("a", { href: `#screening/${stage}` }, el("bdi", {}, title));
    return el("li", {}, `Your “${DECISION_NAMES[by_hand]}” was ${fate}, but not by hand: `, link);
  });
  const unlisted = overridden.length - changes.length;
  return el(
    "section",
    { class: "concern doubt", "aria-label": "Under your name" },
    came.length > 0 && el("p", {}, came.join(" "), " See “Your decisions” in Screening."),
    changes.length > 0 && el("ul", {}, changes, unlisted > 0 && el("li", {}, `And ${unlisted} more.`)),
  );
}

function whoseCounts(reviewer) {
  if (!reviewer) {
    return "The counts for PRISMA come with the consensus, which is recorded under Conflicts.";
  }
  const whose = reviewer === CONSENSUS_NAME ? "the consensus" : ["the decisions of ", el("bdi", {}, reviewer)];
  return ["The counts follow ", whose, "."];
}

function phasesView({ phase, phases }) {
  const present = phases.indexOf(phase);
  const steps = phases.map((name, index) =>
    el("li", { class: index < present && "passed", "aria-current": index === present && "step" }, el("span", {}, name)),
  );
  return el("ol", { class: "phases", "aria-label": "Phases" }, steps);
}

function coAuthorPanel(view) {
  async function onchange({ target }) {
    const [file] = target.files;
    if (file) {
      await takeAnswers(file, view);
      target.value = "";
    }
  }

  return el(
    "section",
    { class: "panel" },
    el("h2", {}, "Co-authors"),
    el("p", {}, "They install nothing. Send them one file, which works offline and holds nobody's votes."),
    packetForm(),
    labelled("Import the answer file that comes back", el("input", { type: "file", accept: ".json", onchange })),
  );
}

function packetForm() {
  const name = el("input", { type: "text", required: true, pattern: ".*\\S.*", maxlength: LONGEST_NAME, autocomplete: "off" });
  const task = menu(PACKET_TASKS, "screening", () => {});
  const submit = el("button", { type: "submit" }, "Make the file");

  function onsubmit(event) {
    event.preventDefault();
    download(submit, "packet", { co_author: name.value, task: task.value });
  }

  return el("form", { class: "share", onsubmit }, labelled("Co-author's name", name), labelled("Task", task), submit);
}

async function takeAnswers(file, view) {
  let taken;
  try {
    taken = await post("answers", file);
  } catch (error) {
    notify("answers", "bad", `${file.name} was not imported. ${error.message}`);
    return;
  }
  const recorded = `${counted(taken.votes_recorded, "vote")} and ${counted(taken.sign_offs_recorded, "sign-off")}`;
  const sentences = [`Imported ${recorded} of ${taken.reviewer}.`];
  if (taken.already_imported) {
    sentences.push(`${counted(taken.already_imported, "answer")} had been imported before.`);
  }
  for (const row of taken.changed_since) {
    sentences.push(`Left out, for ${row.paper}: ${row.why}`);
  }
  notify("answers", taken.changed_since.length ? "doubt" : "good", [...sentences, ...taken.warnings].join("\n"));
  view.reload();
}
