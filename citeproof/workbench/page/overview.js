// The screen Overview: the phase, the counts, what waits, and the files that co-authors send back.

const LONGEST_NAME = 40;
const PACKET_TASKS = [
  ["screening", "Screening"],
  ["checking", "Checking"],
];

async function showOverview(view) {
  await store.send();
  const overview = await store.read("overview");
  const tiles = Object.entries(overview.counts).map(([name, count]) =>
    el("li", {}, el("b", {}, count.toLocaleString("en")), name),
  );
  fill(
    view.body,
    !overview.is_history_intact &&
      el("p", { class: "concern bad" }, "This review was edited outside CiteProof. ", el("code", {}, "citeproof verify"), " says where."),
    el(
      "section",
      { class: "panel" },
      el("h2", { dir: "auto" }, overview.question),
      phasesView(overview),
      el("ul", { class: "totals" }, tiles),
      el("p", { class: "quiet" }, whoseCounts(overview.counted_reviewer)),
    ),
    el("div", { class: "halves" }, waitingList(overview), coAuthorPanel(view)),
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

function waitingList(overview) {
  const tasks = [
    ["#duplicates", overview.pairs, "Possible duplicates", !overview.is_deduplicated && "not looked for yet"],
    ["#screening/title_abstract", overview.to_screen.title_abstract, "Titles and abstracts"],
    ["#screening/full_text", overview.to_screen.full_text, "Full texts"],
    ["#conflicts", overview.conflicts, "Disagreements to settle"],
    ["#conflicts", overview.agreed, "Agreed votes to accept"],
    ["#check", overview.flagged_rows, "Flagged rows"],
    ["#check", overview.unsigned_rows, "Rows that nobody has signed off"],
  ];
  const items = tasks.map(([href, count, text, remark]) =>
    el(
      "li",
      { class: count === 0 && "done" },
      el(
        "a",
        { href },
        el("span", {}, text),
        remark && el("span", { class: "quiet" }, remark),
        el("b", {}, count?.toLocaleString("en") ?? "Look"),
      ),
    ),
  );
  return el("section", { class: "panel" }, el("h2", {}, "Waiting for you"), el("ul", { class: "tasks" }, items));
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
