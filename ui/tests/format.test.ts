import { expect, test } from "vitest";

import { stopwatch } from "../src/shared/countdown";

test.each([
  [0, "0:00"],
  [59, "0:59"],
  [3599, "59:59"],
  [3600, "1:00:00"],
  [100 * 3600 + 65, "100:01:05"],
])("%i seconds left read %s", (seconds, words) => {
  expect(stopwatch(seconds)).toBe(words);
});
