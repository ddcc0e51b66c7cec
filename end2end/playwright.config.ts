import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const executablePath =
  process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();

export default defineConfig({
  fullyParallel: true,
  forbidOnly: true,
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: { launchOptions: { executablePath }, viewport: { width: 1280, height: 800 } },
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "optimised", testMatch: "optimised.ts" },
    { name: "agents", testDir: "agents", timeout: 240_000 },
    { name: "browsers", testDir: "browsers", timeout: 180_000, workers: 1 },
    { name: "screenshots", testMatch: "screenshots.ts" },
    { name: "benchmark", testMatch: ["benchmark.ts", "benchmark-phone.ts"] },
  ],
});
