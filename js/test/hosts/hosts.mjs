// Starts each real CLI in a throwaway home, with telemetry and update checks off.
import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { startModel } from "./model.mjs";

export const GATEPOST = resolve(
  process.env.GATEPOST_BIN ?? join(import.meta.dirname, "../../../target/debug/gatepost"),
);

const CODEX_CONFIG = `model = "gpt-5.5"
check_for_update_on_startup = false
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = false
apps = false
`;

const GEMINI_SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
  tools: { useRipgrep: false },
};

export const HOSTS = {
  claude: {
    files: {},
    shell: (command) => ({ name: "Bash", input: { command } }),
    write: (file_path, content) => ({ name: "Write", input: { file_path, content } }),
    args: () => ["-p", "go", "--permission-mode", "default", "--allowedTools", "Bash,Write,Read,Grep"],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "unused",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    }),
  },
  codex: {
    files: { ".codex/config.toml": CODEX_CONFIG },
    shell: (cmd, workdir) => ({ name: "exec_command", input: { cmd, workdir, login: false } }),
    write: (file, content) => ({
      name: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${file}\n+${content}\n*** End Patch\n`,
    }),
    args: (url) => [
      ...["exec", "--skip-git-repo-check", "-s", "danger-full-access", "-c", "model_provider=script"],
      ...["-c", `model_providers.script={name="script",base_url="${url}/v1",wire_api="responses"}`, "go"],
    ],
    env: () => ({}),
  },
  gemini: {
    files: { ".gemini/settings.json": JSON.stringify(GEMINI_SETTINGS, null, 2) },
    shell: (command, dir_path) => ({ name: "run_shell_command", input: { command, dir_path } }),
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
    args: () => ["-m", "gemini-2.5-flash", "--yolo", "-p", "go"],
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "unused", GEMINI_CLI_NO_RELAUNCH: "true" }),
  },
};

export function sandbox(t, host) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "gatepost-hosts-")));
  t.after(() => rmSync(base, { recursive: true, force: true, maxRetries: 5 }));
  const [home, project, temp] = ["home", "home/project", "temp"].map((name) => join(base, name));
  for (const folder of [project, temp]) mkdirSync(folder, { recursive: true });
  const PATH = [
    join(import.meta.dirname, "node_modules/.bin"),
    dirname(process.execPath),
    "/usr/bin",
    "/bin",
  ];
  const env = { HOME: home, TMPDIR: temp, SHELL: "/bin/bash", PATH: PATH.join(delimiter) };
  const write = (file, text) => {
    mkdirSync(dirname(resolve(home, file)), { recursive: true });
    writeFileSync(resolve(home, file), text);
  };
  for (const [file, text] of Object.entries(HOSTS[host].files)) write(file, text);
  return {
    home,
    project,
    env,
    write,
    gatepost: (args, program = GATEPOST) => spawnSync(program, args, { cwd: project, env, encoding: "utf8" }),
    log: () =>
      readFileSync(join(home, ".pi/agent/gatepost/decisions.jsonl"), "utf8")
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line)),
    /** One start of the CLI. Gives what the model saw. */
    async run(calls, extraArgs = []) {
      const model = await startModel(host, calls);
      const options = { cwd: project, env: { ...env, ...HOSTS[host].env(model.url) }, timeout: 300_000 };
      try {
        const running = promisify(execFile)(host, [...HOSTS[host].args(model.url), ...extraArgs], options);
        running.child.stdin.end();
        return { ...(await running), ...model.seen };
      } finally {
        model.close();
      }
    },
  };
}
