// The screen Check: each finding beside its page, to confirm, correct or reject.

const VERDICT_OF_ACTION = { confirm: "confirmed", correct: "corrected", reject: "rejected" };
const VERDICT_NAMES = { confirmed: "Confirmed", corrected: "Corrected", rejected: "Rejected" };
const LONGEST_NOTE = 4000;

/** `anchor` names a row as the report's links do, such as `evidence-3`. */
async function showCheck(view, anchor) {
  fill(view.body, waitingState("Looking for each quote again…"));
  const rows = await store.read("rows");
  if (!rows.length) {
    const text = "Results, characteristics and bias judgements appear here once they are recorded.";
    fill(view.body, emptyState("There is nothing to check yet", el("p", {}, text)));
    return;
  }
  const { stepper } = new CheckScreen(rows);
  const named = rows.findIndex((row) => `${row.kind}-${row.id}` === anchor);
  const firstOpen = rows.findIndex((row) => !describeRow(row).isDone);
  await stepper.show(named >= 0 ? named : Math.max(firstOpen, 0));
  fill(view.body, stepper.element);
}

function describeRow(row) {
  const names = { title: row.heading, detail: row.paper };
  // In a packet, a flag stays as it was written.
  const isFlagOpen = row.is_flagged && row.verdict !== "rejected" && !row.answer;
  if (isFlagOpen) {
    const state = row.verdict ? `${VERDICT_NAMES[row.verdict]}, flagged` : "Flagged";
    return { ...names, state, tone: "bad", isDone: false };
  }
  const tone = row.verdict === "rejected" ? "plain" : "good";
  return { ...names, state: VERDICT_NAMES[row.verdict], tone, isDone: Boolean(row.verdict) };
}

class CheckScreen {
  /** The card that was asked for in advance, with its row. */
  upcoming = null;

  constructor(rows) {
    this.stepper = new Stepper({ name: "Rows", items: rows, describe: describeRow, render: (row) => this.render(row) });
  }

  readCard({ kind, id }) {
    return store.read("card", { kind, id });
  }

  /** Returns a row's card, and asks for the next. If that is out of date by its turn, its version refuses a sign-off. */
  async cardOf(row) {
    const card = (this.upcoming?.row === row && (await this.upcoming.card)) || (await this.readCard(row));
    const next = this.stepper.items[this.stepper.nextOpen()];
    this.upcoming = next === row ? null : { row: next, card: this.readCard(next).catch(() => null) };
    this.note(row, card);
    return card;
  }

  note(row, { heading, is_flagged, verdict, answer }) {
    Object.assign(row, { heading, is_flagged, verdict, answer });
  }

  async render(row) {
    if (row.verdict === "rejected" && !given.packet) {
      return { content: emptyState("You have rejected this row", el("p", {}, "It no longer counts, and stays in the history.")) };
    }
    const card = await this.cardOf(row);
    const heading = el("h2", { class: "unseen", tabindex: -1 }, `${card.paper}: ${card.heading}`);
    const markup = reportMarkup(card.html);
    const page = !given.packet && wholePage(card, { isOpen: !markup.querySelector(".crop") });
    const content = [heading, card.answer && answerView(card), markup, page];
    return { buttons: this.buttons(row, card), content };
  }

  buttons(row, card) {
    const { stepper } = this;
    const write = async (name, parameters) => {
      const seen = given.packet ? card.answer : undefined;
      await store.write(name, { kind: card.kind, id: card.id, seen, ...parameters });
      row.verdict = VERDICT_OF_ACTION[parameters.action];
      // Only the flags that are left are read here. The sign-off is saved, whatever becomes of this call.
      await this.readCard(row).then((now) => this.note(row, now), () => {});
    };
    const sign = (action, more) => write("sign", { version: card.version, action, ...more });
    const confirm = () => stepper.saveOrTell(() => sign("confirm"));
    const correct = (changes, note) => stepper.save(() => sign("correct", { changes, note }), { stay: true });
    const reject = (note) => stepper.save(() => sign("reject", { note }));
    const undo = () => stepper.saveOrTell(() => write("unsign", {}), { stay: true });
    return [
      // A packet keeps one answer for a row, so a confirmation would take the place of a correction.
      !card.answer && stepper.button("Confirm", confirm, { key: "C", class: "main" }),
      card.form.length > 0 && stepper.button("Correct", () => askForCorrection(card, correct), { key: "E" }),
      stepper.button("Reject", () => askWhyRejected(reject), { key: "R", class: "negative" }),
      (given.packet ? card.answer : card.verdict) && stepper.button("Undo sign-off", undo, { key: "U" }),
    ];
  }
}

function askWhyRejected(reject) {
  const reason = el("input", { type: "text", required: true, pattern: ".*\\S.*", maxlength: LONGEST_NOTE });
  openDialog({
    title: "Reject this row",
    content: [el("p", {}, "It will count nowhere. To count again, it has to be recorded anew."), labelled("Reason", reason)],
    submitLabel: "Reject",
    submit: () => reject(reason.value.trim()),
  });
}

/** Shows a packet's answer, which the card below knows nothing of. */
function answerView({ answer, verdict, form }) {
  const labelOf = (name) => form.find((field) => field.name === name)?.label ?? name.replace("_", " ");
  const inWords = (value) => (Array.isArray(value) ? "changed" : String(value ?? "emptied"));
  const changes = Object.entries(answer.changes ?? {}).map(([name, value]) => `${labelOf(name)}: ${inWords(value)}.`);
  return el("p", { class: "concern good" }, [`You have ${verdict} this row.`, ...changes, answer.note].join(" "));
}

/** Lets the person page through the paper. A row whose card has no picture can be checked in no other way. */
function wholePage(card, { isOpen }) {
  const details = el("details", { class: "panel", open: isOpen }, el("summary", {}, "The whole page"));
  const draw = () => details.append(new Pager(card.paper_ref, card.page ?? 1, card.attachment_key).element);
  details.addEventListener("toggle", draw, { once: true });
  return details;
}
