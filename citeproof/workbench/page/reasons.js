// Decisions on a record, and the reasons to exclude one.

const DECISION_NAMES = { include: "Include", exclude: "Exclude", not_retrieved: "Not retrieved" };
const REASONS_WITH_A_KEY = 9;
const LONGEST_REASON = 300;

function choiceInWords({ decision, reason }) {
  return reason ? `${DECISION_NAMES[decision]}: ${reason}` : DECISION_NAMES[decision];
}

function isSameChoice(one, other) {
  return one?.decision === other?.decision && one?.reason === other?.reason;
}

/** Returns the protocol's reasons, and then those that the person has typed. */
function withOwnReasons(reasons) {
  return [...new Set([...reasons, ...(shelf.get("reasons") ?? [])])];
}

/** Makes a button for each reason. A digit presses each of the first nine. */
function reasonButtons(reasons, exclude) {
  return withOwnReasons(reasons).map((reason, index) => {
    const key = index < REASONS_WITH_A_KEY ? String(index + 1) : null;
    return decisionButton(el("bdi", {}, reason), () => exclude(reason), { key, title: reason });
  });
}

/** Asks why a record is excluded. */
function askForReason(reasons, exclude) {
  const typed = el("input", { type: "text", required: true, pattern: ".*\\S.*", maxlength: LONGEST_REASON });
  const choose = (reason) => {
    dialog.close();
    exclude(reason);
  };
  const dialog = openDialog({
    title: "Why is it excluded?",
    content: [el("div", { class: "reasons" }, reasonButtons(reasons, choose)), labelled("Another reason", typed)],
    submitLabel: "Exclude",
    submit() {
      const reason = typed.value.trim();
      shelf.set("reasons", [...new Set([...(shelf.get("reasons") ?? []), reason])]);
      choose(reason);
    },
  });
}
