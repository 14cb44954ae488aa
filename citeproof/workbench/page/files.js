// Hands files to the browser to save.

const MILLISECONDS_TO_START_A_DOWNLOAD = 60_000;

function saveFile(name, content) {
  const address = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), MILLISECONDS_TO_START_A_DOWNLOAD);
}

/** Returns a vote as an answer file has it. */
function answeredVote({ paper_ref, stage, wanted, decided_at }) {
  return { paper_ref, stage, decision: wanted.decision, reason: wanted.reason, decided_at };
}

/** Saves the file that `citeproof import` takes, and returns its name. */
function saveAnswerFile(votes, signOffs) {
  const name = `${given.header.review_id}-answers-${given.reviewer.replace(/[^\p{L}\p{N}]+/gu, "-")}.json`;
  saveFile(name, JSON.stringify({ ...given.header, votes, sign_offs: signOffs }, null, 1));
  return name;
}

/** Has the server make a file, and saves it. The button that was pressed rests meanwhile. */
async function download(pressed, call, parameters) {
  if (pressed.ariaDisabled === "true") {
    return;
  }
  pressed.ariaDisabled = "true";
  notify("download", "plain", "Making the file…");
  try {
    const { name, base64, warnings } = await store.read(call, parameters);
    saveFile(name, Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)));
    notify("download", warnings.length ? "doubt" : "good", [`Your browser is saving ${name}.`, ...warnings].join("\n"));
  } catch (error) {
    notify("download", "bad", error.message);
  }
  pressed.ariaDisabled = "false";
}
