// Written by `ask-user init`. This mod passes Claude Code's events to ask-user, and submits what the person
// has written in its inbox.

const COMMAND = ["ask-user", "hook"];

/**
 * @typedef {object} Engine The part of Claude Code's `$` that is used here.
 * @property {{ set(name: string, value: string): Promise<unknown> }} env
 * @property {{ status(text: string | undefined): void }} ui
 * @property {{ id(): Promise<string>, root(): Promise<string> }} session
 * @property {{ submit(prompt: { text: string, asUser: true }): Promise<{ drop?: string }> }} prompt
 * @property {{ spawn(child: { argv: string[], input: string }): AsyncIterable<{ stream: string, text: string }> }} process
 * @typedef {{ tool_use_id?: string, agent_id?: string, agentId?: string }} Event
 * @typedef {($: Engine, event: Event, next: (event: Event) => Promise<{ decision?: string }>) => Promise<unknown>} Handler
 */

/** The wake that is being submitted. Until it is confirmed, another listener would find it again. */
let delivery = Promise.resolve();

/**
 * The calls that Claude Code has asked about, until they run or their turn ends.
 * @type {Map<string | undefined, Event>}
 */
const asked = new Map();

/** How many prompts of subagents wait in the inbox. Claude Code shows nothing of them meanwhile. */
let hiddenPrompts = 0;

/**
 * Runs ask-user with one event, and returns what it prints.
 * @param {Engine} $
 * @param {string} name
 * @param {object} event
 * @param {number} at
 * @returns {Promise<string>}
 */
async function send($, name, event, at = Date.now()) {
  const session = { session_id: await $.session.id(), cwd: await $.session.root() };
  const input = JSON.stringify({ ...session, ...event, hook_event_name: name, at });
  let output = "";
  for await (const { stream, text } of $.process.spawn({ argv: COMMAND, input })) {
    if (stream === "stdout") output += text;
  }
  return output;
}

/**
 * @param {Engine} $
 * @param {string} name
 * @param {Event} event
 * @returns {Promise<void>}
 */
async function listen($, name, event) {
  const at = Date.now();
  await delivery;
  const output = await send($, name, event, at);
  if (output) delivery = deliver($, JSON.parse(output)).catch(ignore);
}

/**
 * @param {Engine} $
 * @param {{ text: string, confirmation: object }} wake
 * @returns {Promise<void>}
 */
async function deliver($, wake) {
  const result = await $.prompt.submit({ text: wake.text, asUser: true }).catch(() => ({ drop: "refused" }));
  await send($, result.drop === undefined ? "mod.woken" : "mod.refused", wake.confirmation);
}

/** A failure of ask-user must not disturb Claude Code. */
function ignore() {}

/** @param {(event: string, handler: Handler) => void} on */
export function register(on) {
  on("classic.SessionStart", async ($, event, next) => {
    // This tells the command hooks that they need not do the mod's work.
    await $.env.set("ASK_USER_CLAUDE_MOD", "1");
    listen($, "mod.session.start", event).catch(ignore);
    return next(event);
  });
  on("turn.complete", async ($, event, next) => {
    for (const [id, call] of asked) if (call.agentId === event.agentId) asked.delete(id);
    listen($, "mod.turn.complete", event).catch(ignore);
    return next(event);
  });
  on("classic.PermissionRequest", async ($, event, next) => {
    if (!event.agent_id) return next(event);
    hiddenPrompts += 1;
    $.ui.status("A subagent waits for you in the inbox. `ask-user open` shows it.");
    try {
      return await next(event);
    } finally {
      hiddenPrompts -= 1;
      if (hiddenPrompts === 0) $.ui.status(undefined);
    }
  });
  on("tool.check", async (_, event, next) => {
    const result = await next(event);
    if (result.decision === "ask") asked.set(event.tool_use_id, event);
    return result;
  });
  on("tool.run", async ($, event, next) => {
    const call = asked.get(event.tool_use_id);
    asked.delete(event.tool_use_id);
    if (call) await send($, "mod.tool.run", call).catch(ignore);
    return next(event);
  });
}
