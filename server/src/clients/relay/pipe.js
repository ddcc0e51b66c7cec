// The pipe between an agent's plugin and `ask-user hook`. `ask-user init` puts it in place of the plugin's import.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const COMMAND = ["ask-user", "hook"];

/** @typedef {(method: string, params: never) => Promise<unknown>} Perform */

/**
 * Sending an event starts ask-user, unless that is running.
 * @param {string} cwd
 * @param {Perform} perform Makes a call that ask-user asks for.
 * @returns {{ send(event: object): void, close(): void }}
 */
export function pipe(cwd, perform) {
  /** @type {import("node:stream").Writable | undefined} */
  let input;
  /** @param {import("node:stream").Writable} to @param {object} message */
  const write = (to, message) => to.write(`${JSON.stringify(message)}\n`);
  const start = () => {
    const [program = "", ...args] = COMMAND;
    const child = spawn(program, args, { cwd, stdio: ["pipe", "pipe", "ignore"] });
    const forget = () => {
      if (input === child.stdin) input = undefined;
    };
    child.on("error", forget).on("exit", forget).stdin.on("error", forget);
    createInterface(child.stdout).on("line", async (line) => {
      const { id, method, params } = JSON.parse(line);
      const reply = await perform(method, /** @type {never} */ (params)).then(
        (result) => ({ id, result }),
        (error) => ({ id, error: String(error) }),
      );
      write(child.stdin, reply);
    });
    return child.stdin;
  };
  return {
    send(event) {
      input ??= start();
      write(input, event);
    },
    close() {
      input?.end();
      input = undefined;
    },
  };
}
