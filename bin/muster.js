#!/usr/bin/env node
import { existsSync } from "node:fs";
import { requireNodeVersion } from "./node-version.js";

requireNodeVersion();
const bundle = new URL("../dist/cli.js", import.meta.url);
if (existsSync(bundle)) {
  void import(bundle);
} else {
  console.error('Muster has not been built. Run "npm ci" in its folder.');
  process.exitCode = 70;
}
