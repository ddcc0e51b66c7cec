// Finds things in the pane through WebDriver, by the text that a person sees.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { By, type WebDriver, type WebElement } from "selenium-webdriver";

const SCREENSHOTS = join(import.meta.dirname, "../screenshots");
const RETRY = { timeout: 20_000 };

export const button = (name: string): By => By.xpath(`//button[normalize-space(text()) = "${name}"]`);
export const link = (text: string): By => By.xpath(`//a[contains(., "${text}")]`);
export const heading = (text: string): By =>
  By.xpath(`//*[self::h1 or self::h2 or self::h3][starts-with(normalize-space(), "${text}")]`);
export const option = (text: string): By => By.xpath(`//option[normalize-space() = "${text}"]`);

export function control(label: string): By {
  const labels = `//label[starts-with(normalize-space(), "${label}")]`;
  return By.xpath(`//*[@id = ${labels}/@for] | ${labels}//*[self::input or self::textarea]`);
}

export class Pane {
  /** `name` begins the names of its screenshots. */
  constructor(
    readonly browser: WebDriver,
    private readonly name: string,
  ) {}

  async visit(url: string): Promise<void> {
    await this.browser.get(url);
    await this.find(By.css("body[data-hydrated]"));
  }

  /** Waits until the element is shown. */
  async find(locator: By): Promise<WebElement> {
    await expect(() => this.findShown(locator)).toPass(RETRY);
    return this.findShown(locator);
  }

  private async findShown(locator: By): Promise<WebElement> {
    for (const element of await this.browser.findElements(locator)) {
      if (await element.isDisplayed()) return element;
    }
    throw new Error(`nothing is shown for ${locator}`);
  }

  /** Tries again while something covers the element, as the pane does to a view that has just changed. */
  async click(locator: By): Promise<void> {
    await expect(async () => {
      const element = await this.findShown(locator);
      // A driver would scroll it only to the edge, where the bar of buttons covers it.
      await this.browser.executeScript("arguments[0].scrollIntoView({ block: 'center' })", element);
      await element.click();
    }).toPass(RETRY);
  }

  async type(label: string, text: string): Promise<void> {
    await (await this.find(control(label))).sendKeys(text);
  }

  async value(label: string): Promise<string> {
    return (await this.find(control(label))).getProperty("value");
  }

  /** Checks that the page is no wider than the window, and saves a picture for a person to look at. */
  async checkLayout(state: string): Promise<void> {
    const overflow = await this.browser.executeScript(
      "return document.documentElement.scrollWidth - innerWidth",
    );
    expect(overflow).toBeLessThanOrEqual(0);
    mkdirSync(SCREENSHOTS, { recursive: true });
    writeFileSync(
      join(SCREENSHOTS, `${this.name}-${state}.png`),
      await this.browser.takeScreenshot(),
      "base64",
    );
  }
}
