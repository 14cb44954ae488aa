// The screen Conflicts: the votes on each paper that reviewers differ on, and the consensus.

const CONSENSUS_NAME = "primary";

async function showConflicts(view, namedStage) {
  await store.send();
  let stage = namedStage === "full_text" ? "full_text" : "title_abstract";
  let conflicts = await store.read("conflicts", { stage });
  if (!namedStage && !conflicts.remaining) {
    const later = await store.read("conflicts", { stage: "full_text" });
    if (later.remaining) {
      stage = "full_text";
      conflicts = later;
    }
  }
  fill(view.tools, stageLinks("conflicts", stage), button("Accept all agreed votes", acceptAgreed));
  if (!conflicts.remaining) {
    const advice = "Where all votes agree, accept them as the consensus, which is what PRISMA counts.";
    fill(view.body, emptyState("No conflict is open at this stage", el("p", {}, advice)));
    return;
  }
  const stepper = new Stepper({
    name: "Papers",
    items: conflicts.records,
    describe: (record) => ({
      title: titleOf(record),
      state: record.outcome && DECISION_NAMES[record.outcome.decision],
      tone: "good",
      isDone: Boolean(record.outcome),
    }),
    render: (record) => renderConflict(record, { stage, conflicts, stepper, view }),
  });
  await stepper.show(0);
  const unlisted = conflicts.remaining - conflicts.records.length;
  const more = unlisted > 0 && el("p", {}, `${unlisted} more wait after these. `, button("List the next", view.reload));
  fill(view.body, more, stepper.element);
}

async function acceptAgreed() {
  try {
    const done = await store.write("screening_accept_agreed");
    const sentences = [
      `The consensus is recorded for ${counted(done.accepted_count, "agreed decision")}.`,
      `Left: ${done.conflict_count} in conflict, and ${done.single_vote_count} with a single vote.`,
      ...done.reasons_differ.map((row) => `\n${row.paper} has the reason “${row.reason}”, and not “${row.other_reasons.join("” or “")}”.`),
    ];
    clearNotice("warnings");
    notify("write", "good", sentences.join(" "));
  } catch (error) {
    showFailedWrite(error);
  }
}

function renderConflict(record, { stage, conflicts, stepper, view }) {
  async function write(wanted) {
    try {
      const { votes } = await store.write("settle", { paper_ref: record.paper_ref, stage, wanted, seen: record.votes });
      Object.assign(record, { votes, outcome: wanted });
    } catch (error) {
      if (error.code === "changed_meanwhile") {
        view.reload();
      }
      throw error;
    }
  }

  const settle = (decision, reason = null) => stepper.saveOrTell(() => write({ decision, reason }));
  const givenReasons = record.votes.filter((vote) => vote.decision === "exclude").map((vote) => vote.reason);
  const exclude = () => askForReason([...givenReasons, ...conflicts.reasons], (reason) => settle("exclude", reason));
  const buttons = [
    stepper.button("Include", () => settle("include"), { key: "I", class: "main" }),
    stepper.button("Exclude", exclude, { key: "E", class: "negative" }),
    stage === "full_text" && stepper.button("Not retrieved", () => settle("not_retrieved"), { key: "N" }),
  ];
  const came = new Map(Object.entries(conflicts.came[record.paper_ref]));
  const sides = record.votes.map((vote) => voteView(vote, record, came.get(vote.reviewer)));
  const votes = el("ul", { class: "votes", "aria-label": "Votes" }, sides);
  const pager = stage === "full_text" && new Pager(record.paper_ref).element;
  const content = [el("div", { class: "panel" }, votes, recordView(record, conflicts.terms), pager), criteriaView(conflicts)];
  return { buttons, content };
}

/** `came` says how the vote came, unless a person entered it. Anyone can give any name. */
function voteView(vote, record, came) {
  const isConsensus = record.outcome && vote.reviewer === CONSENSUS_NAME;
  return el(
    "li",
    { class: vote.decision === "include" ? "good" : "bad" },
    el("span", { class: "quiet" }, isConsensus ? "The consensus" : [el("bdi", {}, vote.reviewer), came && `, ${came}`]),
    el("b", { class: "state" }, DECISION_NAMES[vote.decision]),
    el("bdi", {}, vote.reason),
  );
}
