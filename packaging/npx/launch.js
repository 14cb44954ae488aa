// Runs one of CiteProof's programs from the wheel beside this file, through uv. Stdout belongs to that program.
"use strict";
const { spawn, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const PYTHONS = require("./package.json").config.python;
const IS_WINDOWS = process.platform === "win32";
const OWN = path.join(os.homedir(), ".cache", "citeproof", "uv");
const TO_STDERR = { stdio: ["ignore", 2, 2], windowsHide: true };

function fail(message) {
  console.error(`citeproof: ${message}`);
  process.exit(1);
}

function findUv() {
  // Desktop clients start servers with a short PATH.
  const folders = [".local/bin", ".cargo/bin"].map((folder) => path.join(os.homedir(), folder));
  const places = [...folders, "/opt/homebrew/bin", OWN, path.join(OWN, "bin"), path.join(OWN, "Scripts")];
  return ["uv", ...places.map((folder) => path.join(folder, "uv"))].find((uv) => spawnSync(uv, ["--version"]).status === 0);
}

function installUv() {
  if (process.env.CITEPROOF_NO_AUTO_INSTALL === "1") {
    fail("uv is not installed, and CITEPROOF_NO_AUTO_INSTALL is 1. Install it: https://docs.astral.sh/uv/");
  }
  console.error(`citeproof: installing uv in ${OWN}`);
  // With pip where there is a Python, since that follows the user's proxy and index. Else by uv's own installer.
  const withPip = ["python3", "python", "py"].map((python) => [python, "-m", "pip", "install", "--upgrade", "--target", OWN, "uv"]);
  const installer = IS_WINDOWS
    ? ["powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-Command", "irm https://astral.sh/uv/install.ps1 | iex"]
    : ["sh", "-c", "curl -LsSf https://astral.sh/uv/install.sh | sh"];
  for (const [command, ...words] of [...withPip, installer]) {
    const done = spawnSync(command, words, { ...TO_STDERR, env: { ...process.env, UV_UNMANAGED_INSTALL: OWN } });
    const uv = done.status === 0 && findUv();
    if (uv) return uv;
  }
  return fail("uv could not be installed. Check your connection, or install it yourself: https://docs.astral.sh/uv/");
}

module.exports = function launch(program) {
  if (parseInt(process.versions.node, 10) < 18) fail("Node 18 or newer is needed.");
  const wheel = path.join(__dirname, fs.readdirSync(__dirname).find((name) => name.endsWith(".whl")));
  const words = ["tool", "run", "--python", PYTHONS, "--from", wheel, program, ...process.argv.slice(2)];
  const given = process.env.npm_config_package; // For install-mcp.
  if (given && fs.existsSync(given)) process.env.CITEPROOF_NPX_PACKAGE = path.resolve(given);
  process.env.CITEPROOF_MAX_REPLY_CHARS = process.env.CITEPROOF_MAX_REPLY_CHARS ?? "40000";
  const child = spawn(findUv() ?? installUv(), words, { stdio: "inherit", windowsHide: true });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("error", (error) => fail(`uv could not be started: ${error.message}`));
  child.on("exit", (status, signal) => process.exit(status ?? 128 + os.constants.signals[signal]));
};
