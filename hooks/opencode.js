// Written by `acc install --host opencode`, and replaced by the next one.
// It runs the hooks that ../acc-hooks.json lists, with payloads like Claude Code's. A hook that fails is ignored.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";

function readSettings() {
  try {
    return JSON.parse(readFileSync(new URL("../acc-hooks.json", import.meta.url), "utf8"));
  } catch {
    return {};
  }
}

function runHandler(handler, payload) {
  return new Promise((resolve) => {
    const child = spawn("/bin/sh", ["-c", handler.command], { cwd: "/", stdio: ["pipe", "pipe", "ignore"] });
    const chunks = [];
    const overdue = setTimeout(() => {
      child.kill();
      resolve({});
    }, handler.timeout * 1000);
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {});
    child.on("error", () => resolve({}));
    child.on("close", () => {
      clearTimeout(overdue);
      try {
        resolve(JSON.parse(Buffer.concat(chunks).toString()) ?? {});
      } catch {
        resolve({});
      }
    });
    child.stdin.end(JSON.stringify(payload));
  });
}

// Lets the agent open the notes that it is pointed to, unless the user's rules forbid that. The last rule that matches
// wins, so ours go after the user's "*" and before the others.
function allowFolders(config, folders) {
  const asRules = (value) => (typeof value === "string" ? { "*": value } : { ...value });
  const permission = asRules(config.permission);
  const users = asRules(permission.external_directory ?? permission["*"]);
  if (users["*"] === "deny") return;
  const rules = Object.keys(users)[0] === "*" ? { "*": users["*"] } : {};
  for (const folder of folders) rules[`${folder}/*`] = "allow";
  config.permission = { ...permission, external_directory: { ...rules, ...users } };
}

export const AccHooks = async ({ client, directory }) => {
  const settings = readSettings();
  const parents = new Map(); // of each session that was created in this run; undefined for a main one
  const started = new Set();
  const unawaited = new Set();

  function mainSession(id) {
    return parents.get(id) ? mainSession(parents.get(id)) : id;
  }

  async function fire(event, sessionID, fields = {}) {
    const payload = { hook_event_name: event, session_id: mainSession(sessionID), cwd: directory, ...fields };
    if (parents.get(sessionID)) payload.agent_id = sessionID;
    const applies = (group) => !group.matcher || group.matcher.split("|").includes(fields.tool_name);
    const handlers = (settings.hooks?.[event] ?? []).filter(applies).flatMap((group) => group.hooks);
    const replies = await Promise.all(handlers.map((handler) => runHandler(handler, payload)));
    for (const { systemMessage } of replies) {
      if (systemMessage) client.tui.showToast({ body: { message: systemMessage, variant: "info" } }).catch(() => {});
    }
    const specific = replies.map((reply) => reply.hookSpecificOutput ?? {});
    return {
      context: specific.map((each) => each.additionalContext).filter(Boolean).join("\n\n"),
      refusal: specific.find((each) => each.permissionDecision)?.permissionDecisionReason,
    };
  }

  async function foldersHere() {
    const [handler] = settings.hooks?.UserPromptSubmit?.[0]?.hooks ?? [];
    const reply = handler && (await runHandler(handler, { cwd: directory, acc_hooks_folders: true }));
    return reply?.acc_hooks_folders ?? [];
  }

  function start(sessionID, agent) {
    started.add(sessionID);
    if (parents.get(sessionID)) return fire("SubagentStart", sessionID, { agent_type: agent });
    return fire("SessionStart", sessionID, { source: parents.has(sessionID) ? "startup" : "resume" });
  }

  return {
    config: async (config) => allowFolders(config, await foldersHere()),

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") parents.set(properties.info.id, properties.info.parentID);
      const name = { "session.idle": "Stop", "session.compacted": "PreCompact" }[type];
      if (!name || parents.get(properties.sessionID)) return;
      const running = fire(name, properties.sessionID).finally(() => unawaited.delete(running));
      unawaited.add(running);
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      await Promise.all(unawaited);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const opening = started.has(sessionID) ? {} : await start(sessionID, message.agent);
      const routed = await fire("UserPromptSubmit", sessionID, { prompt });
      const text = [opening.context, routed.context].filter(Boolean).join("\n\n");
      if (!text || !parts.length) return;
      const id = `${parts.at(-1).id}acc`; // parts are sorted by their ids
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = mainSession(sessionID);
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const { refusal, context } = await fire("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (refusal) throw new Error(`${refusal}\n\n${context}`);
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (typeof result?.output !== "string") return;
      const status = result.metadata?.exit ? `Exit code ${result.metadata.exit}\n` : "";
      const call = { tool_name: tool, tool_input: args, tool_response: status + result.output };
      const { context } = await fire("PostToolUse", sessionID, call);
      if (context) result.output += `\n\n${context}`;
    },

    dispose: async () => {
      await Promise.all(unawaited);
      const mainSessions = [...started].filter((id) => !parents.get(id));
      await Promise.all(mainSessions.map((id) => fire("SessionEnd", id, { reason: "exit" })));
    },
  };
};
