// How to start each real agent against the scripted model.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const installed = (path: string): string => join(import.meta.dirname, "node_modules", path);

export interface Recipe {
  /** Its name in the pane. */
  name: string;
  /** What it has before `setup` or `init`, below its home folder: only where its model is. */
  files: (model: string, project: string) => Record<string, string | object>;
  env: (model: string) => Record<string, string>;
  /** Runs one turn with no terminal. */
  command: [string, ...string[]];
}

export const AGENTS = {
  "claude-code": {
    name: "Claude Code",
    files: (_, project) => ({
      ".claude.json": {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: ["none"] },
        projects: { [project]: { hasTrustDialogAccepted: true } },
      },
    }),
    env: (model) => ({
      ANTHROPIC_BASE_URL: model,
      ANTHROPIC_API_KEY: "none",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    command: [installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`), "--print", "Go"],
  },
  codex: {
    name: "Codex",
    files: (model, project) => ({
      ".codex/config.toml": `model = "scripted"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false
        [projects."${project}"]\ntrust_level = "trusted"
        [analytics]\nenabled = false
        [model_providers.scripted]\nname = "Scripted"\nbase_url = "${model}"\nwire_api = "responses"\n`,
    }),
    env: () => ({}),
    command: [installed(".bin/codex"), "exec", "--skip-git-repo-check", "Go"],
  },
  gemini: {
    name: "Gemini CLI",
    files: () => ({
      ".gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      },
    }),
    env: (model) => ({
      GEMINI_API_KEY: "none",
      GOOGLE_GEMINI_BASE_URL: model,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    }),
    command: [installed(".bin/gemini"), "--model", "gemini-2.5-flash", "--prompt", "Go"],
  },
  opencode: {
    name: "opencode",
    files: (model) => ({
      "storefront/opencode.json": {
        autoupdate: false,
        model: "scripted/scripted",
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: model },
            models: { scripted: { modalities: { input: ["text", "image"], output: ["text"] } } },
          },
        },
      },
    }),
    env: () => ({
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      // With any plugin, it waits for an npm install of its own before it starts.
      npm_config_offline: "true",
    }),
    command: [installed(`opencode-linux-${process.arch}/bin/opencode`), "run", "Go"],
  },
  pi: {
    name: "pi",
    files: (baseUrl) => ({
      ".pi/agent/models.json": {
        providers: {
          scripted: {
            baseUrl,
            api: "openai-completions",
            apiKey: "none",
            models: [{ id: "scripted", input: ["text", "image"] }],
          },
        },
      },
    }),
    env: () => ({ PI_OFFLINE: "1" }),
    command: [installed(".bin/pi"), "--model", "scripted/scripted", "--print", "Go"],
  },
} satisfies Record<string, Recipe>;

export function writeFiles(home: string, files: Record<string, string | object>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === "string" ? content : JSON.stringify(content));
  }
}
