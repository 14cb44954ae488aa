// Calls the workbench's server. Every address is relative, and so carries the secret.

const NO_CONNECTION = "The workbench does not answer. If it was closed, start it again with “citeproof open”.";
const RESTARTED = "The workbench was started again. Go on at its new address.";
const TOO_LARGE = "That is too large for the workbench to take.";

/** A call that failed. `code` is the server's, or `no_connection` if it is unknown whether the call arrived. */
class CallFailed extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }

  /** Whether the same call may succeed later. */
  get isPassing() {
    return ["no_connection", "review_unavailable"].includes(this.code);
  }
}

async function post(name, body) {
  const address = new URL(`${given.header.review_id}/${name}`, location.href);
  let response;
  let reply;
  try {
    // Under the page's own policy, some browsers would send `Origin: null`. This one gives away no path either.
    response = await fetch(address, { method: "POST", body, referrerPolicy: "strict-origin" });
    reply = await response.json();
  } catch {
    if (response?.status === 413) {
      throw new CallFailed("too_large", TOO_LARGE);
    }
    throw new CallFailed("no_connection", response?.status === 403 ? RESTARTED : NO_CONNECTION);
  }
  if (!response.ok) {
    throw new CallFailed(reply.code, reply.error);
  }
  return reply.result;
}

function callServer(name, parameters = {}) {
  return post(name, JSON.stringify(parameters));
}
