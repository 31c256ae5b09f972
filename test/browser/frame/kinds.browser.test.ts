import { beforeAll, describe, expect, test } from "vitest";
import { profileNames } from "../../../src/check/index.ts";
import { builtInKinds } from "../../../src/widgets/kinds/index.ts";
import { collectFindings, getFrameText, openWidget, saveScreenshot } from "../../support/frame.ts";
import { startServer } from "../../support/server.ts";

let client;
beforeAll(async () => {
  client = await (await startServer()).client();
});

describe.each([...builtInKinds])("%s", (widget, { descriptor }) => {
  const input = { widget, data: descriptor.dataExample };

  test("has no findings in light, in dark or at 320 pixels", async () => {
    const live = await openWidget(client, input);
    expect(await getFrameText(live, ".wg-stage")).not.toBe("");
    expect(await collectFindings(live)).toEqual([]);
    await saveScreenshot(live, `${widget}-light`);

    await live.changeContext({ theme: "dark" });
    expect(await collectFindings(live)).toEqual([]);
    await saveScreenshot(live, `${widget}-dark`);

    await live.page.setViewportSize({ width: 320, height: 700 });
    await live.changeContext({ theme: "light", containerDimensions: { width: 320 } });
    expect(await collectFindings(live)).toEqual([]);
    expect(await live.frame.evaluate("document.documentElement.scrollWidth")).toBe(320);
    await saveScreenshot(live, `${widget}-narrow`);
  });

  test("passes every profile of the checker", async () => {
    const { result } = await openWidget(client, input, { profiles: [...profileNames] });
    expect(result.findings).toEqual([]);
    expect(result.profiles?.map(({ status }) => status)).toEqual(profileNames.map(() => "rendered"));
  });
});
