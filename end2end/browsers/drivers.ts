// Starts Firefox or WebKitGTK through its WebDriver server. Playwright can drive only its own builds of them.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { expect } from "@playwright/test";
import { Builder, type WebDriver } from "selenium-webdriver";
import { findFreePort } from "../support/ports.ts";

export const ENGINES = ["firefox", "webkit"] as const;
export type Engine = (typeof ENGINES)[number];

const DRIVERS = {
  firefox: {
    program: "geckodriver",
    capabilities: {
      browserName: "firefox",
      webSocketUrl: true,
      "moz:firefoxOptions": { binary: process.env.FIREFOX },
    },
  },
  webkit: {
    program: "WebKitWebDriver",
    capabilities: { browserName: "MiniBrowser" },
  },
};

/** Runs `use` with a browser that keeps all its files in `home`. */
export async function withBrowser(
  engine: Engine,
  home: string,
  use: (browser: WebDriver) => Promise<void>,
): Promise<void> {
  const { program, capabilities } = DRIVERS[engine];
  const { PATH, DISPLAY, XAUTHORITY } = process.env;
  // WebKit's driver does not say which port it has taken, so it must be given one.
  const port = await findFreePort();
  const driver = spawn(program, ["--host=127.0.0.1", `--port=${port}`], {
    env: { PATH, DISPLAY, XAUTHORITY, HOME: home, TMPDIR: home },
    stdio: "ignore",
  });
  await once(driver, "spawn");
  try {
    const url = `http://127.0.0.1:${port}`;
    await expect(() => fetch(`${url}/status`)).toPass({ timeout: 15_000 });
    const browser = await new Builder().usingServer(url).withCapabilities(capabilities).build();
    try {
      await use(browser);
    } finally {
      await browser.quit();
    }
  } finally {
    await stop(driver);
  }
}

export async function setWidth(engine: Engine, browser: WebDriver, width: number): Promise<void> {
  await browser.manage().window().setRect({ width, height: 860 });
  if (engine === "firefox") {
    // Its window is at least 500 pixels wide, but the page in it can be narrower.
    const params = { context: await browser.getWindowHandle(), viewport: { width, height: 770 } };
    await (await browser.getBidi()).send({ method: "browsingContext.setViewport", params });
  }
}

async function stop(driver: ChildProcess): Promise<void> {
  if (driver.kill()) await once(driver, "exit");
}
