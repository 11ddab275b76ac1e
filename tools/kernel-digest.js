// A bag names the code that made its decisions, which changes more often than the version does.
import { build } from "esbuild";
import { createHash } from "node:crypto";
import { join } from "node:path";

/** A digest of the kernel with all that it imports, libraries too. Comments and layout do not count. */
export async function kernelDigest(root = join(import.meta.dirname, "..")) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: ["src/kernel/kernel.ts"],
    bundle: true,
    format: "esm",
    minify: true,
    legalComments: "none",
    write: false,
  });
  return createHash("sha256").update(outputFiles[0].contents).digest("hex").slice(0, 8);
}
