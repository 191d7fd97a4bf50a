// Draws the installable app's icons from icon.svg: npx tsx scripts/build_icons.ts

import { readFileSync } from "node:fs";
import { launchChromium } from "../peers/harness.ts";

const ASSETS = "crates/server/assets";

const browser = await launchChromium();
for (const size of [192, 512]) {
  const page = await browser.newPage({ viewport: { width: size, height: size } });
  // Filled to the corners, since each phone rounds them in its own way.
  const style = "<style>body { margin: 0; background: #1f2632 } svg { display: block }</style>";
  await page.setContent(style + readFileSync(`${ASSETS}/icon.svg`, "utf8"));
  await page.screenshot({ path: `${ASSETS}/app/icon-${size}.png` });
}
await browser.close();
