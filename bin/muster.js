#!/usr/bin/env node
import { existsSync } from "node:fs";

const bundle = new URL("../dist/cli.js", import.meta.url);
if (existsSync(bundle)) {
  await import(bundle);
} else {
  console.error('Muster has not been built. Run "npm ci" in its folder.');
  process.exitCode = 70;
}
