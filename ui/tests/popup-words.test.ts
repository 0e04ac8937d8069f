import { fireEvent, screen } from "@testing-library/svelte";
import { expect, test, vi } from "vitest";

import type { Fact, FactStyle, Prompt } from "../src/generated";
import Popup from "../src/popup/Popup.svelte";
import { click, element, open, pass, sendToPopup, shows, text } from "./app";
import { description, MARKUP, popup } from "./samples";

async function show(prompt: Partial<Prompt> = {}): Promise<void> {
  await open(Popup, { popup_view: () => popup("a", {}, prompt) });
}

test("what is claimed never sits among what is known, folded or not", async () => {
  await show();
  expect(text("sentence")).toBe("agent-vm wants to run gh pr view 123");
  expect(text("known")).toBe("What Lend knows Origin agent-vm, verified");
  expect(text("claimed")).toBe("What the requester says Not checked Reason Read the review");
  expect(element("trust").dataset.trust).toBe("verified");
  expect(shows("known-details")).toBe(false);

  await click("details-toggle");
  expect(text("known-details")).toBe("What Lend knows Rule commands[2]");
  expect(text("claimed-details")).toBe("What the requester says Not checked Process pid 812");
});

test("markup stays text in every place", async () => {
  const styles: FactStyle[] = ["plain", "code", "arguments", "detail"];
  const facts = styles.map((style): Fact => ({ label: "Label", values: [MARKUP], style }));
  const sentence = [true, false].map((strong) => ({ text: MARKUP, strong }));
  await show({
    description: { sentence, warnings: [MARKUP], known: facts, claimed: facts },
    lease: `Allow exactly \`${MARKUP}\` for 1 minute, once`,
  });
  await click("details-toggle");
  expect(document.querySelector("img, b")).toBeNull();
  expect(text("popup").split(MARKUP).length - 1).toBe(sentence.length + 2 * facts.length + 2);
});

test("256 arguments and 32 KiB of details are there whole", async () => {
  const args = Array.from({ length: 256 }, (_, index) => (index % 2 ? "'a  b'" : `-${index}`));
  const lines = Array.from({ length: 512 }, (_, index) => String(index).padEnd(63, "x"));
  await show({
    description: description({
      known: [{ label: "Arguments", values: args, style: "arguments" }],
      claimed: [{ label: "Details", values: lines, style: "code" }],
    }),
  });
  expect(screen.getAllByTestId("argument").map((argument) => argument.textContent)).toEqual(args);
  expect(element("claimed").textContent).toContain(lines.join("\n"));
});

test("right-to-left arguments are isolated from each other", async () => {
  await show({ description: description({ sentence: [{ text: "cp אב גד", strong: true }] }) });
  const isolated = [...element("sentence").querySelectorAll("bdi[dir=ltr]")].map((word) => word.textContent);
  expect(isolated).toEqual(["cp", " ", "אב", " ", "גד"]);
});

test("the lease's marked parts are drawn as code, and a backtick marks nothing", async () => {
  const parts = ["Allow exactly ", "echo '` for 1 second `'", " for 8 hours, once"];
  await show({ lease_spans: parts.map((text, index) => ({ text, strong: index === 1 })) });
  expect(element("allow-lease").querySelector("code")?.textContent).toBe(parts[1]);
  expect(text("allow-lease")).toBe(parts.join(""));
});

test("a lease with no marked parts is shown as it is written", async () => {
  await show();
  expect(element("allow-lease").querySelector("code")).toBeNull();
  expect(text("allow-lease")).toBe("Allow any `gh pr view` for 10 minutes, 20 times");
});

test("there is no lease button unless a lease is offered", async () => {
  await show({ lease: undefined });
  expect(["allow-once", "allow-lease"].filter(shows)).toEqual(["allow-once"]);
});

test("it counts down, and says how many wait", async () => {
  await show();
  expect([text("time-left"), shows("waiting")]).toEqual(["1:00 left", false]);
  await pass(53_000);
  await sendToPopup(popup("a", { waiting: 2 }));
  expect([text("time-left"), text("waiting")]).toEqual(["0:07 left", "2 more waiting"]);
});

test("a long request says that it scrolls, until its end is in sight", async () => {
  vi.spyOn(Element.prototype, "scrollHeight", "get").mockReturnValue(1000);
  vi.spyOn(Element.prototype, "clientHeight", "get").mockReturnValue(400);
  await show();
  const scroller = screen.getByLabelText("The whole request");
  expect(shows("scroll-hint")).toBe(true);
  await fireEvent.scroll(scroller, { target: { scrollTop: 580 } });
  expect(shows("scroll-hint")).toBe(true);
  await fireEvent.scroll(scroller, { target: { scrollTop: 600 } });
  expect(shows("scroll-hint")).toBe(false);
});
