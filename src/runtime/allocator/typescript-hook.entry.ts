/** Lets a user's allocator be TypeScript, which Node.js 20 cannot load. Lines keep their numbers. */
import { readFileSync } from "node:fs";
import type { LoadHook } from "node:module";
import { transform } from "sucrase";

export const load: LoadHook = (url, context, next) => {
  if (!/^file:.*\.m?ts$/.test(url)) return next(url, context);
  const { code } = transform(readFileSync(new URL(url), "utf8"), {
    transforms: ["typescript"],
    disableESTransforms: true,
    filePath: url,
  });
  return { format: "module", source: code, shortCircuit: true };
};
