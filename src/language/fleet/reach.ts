/** Just enough of a faulty fleet file to reach its team, so that no slip in it stands in the way of a stop. */
import * as z from "zod";
import { driverSettings } from "../../model/drivers.js";
import type { Fleet } from "../../model/fleet.js";
import { nameFault, similar } from "../../model/names.js";
import { Problems } from "../diagnostics.js";
import type { Files } from "../files.js";
import { Source } from "../source.js";
import { parseYaml } from "../yaml/document.js";
import { compileFleet } from "./compile.js";
import { fleetFile } from "./file.js";

const mapping = z.record(z.string(), z.unknown()).catch({});
const domain = z.int().min(0).max(232).optional().catch(undefined);
/** What a fleet of nothing but scripted agents never says. Such a team goes by another name on the radio. */
const WORK = /^[^#\n]*\b(driver|home|start|actions|monitors|members)"?\s*:/m;
const PLACEMENT = ["host", "domain", "namespace"];
const NO_STACK = ["simulated", "none"];
const DRIVER = /\bdriver"?\s*:[\s{]*(?:"?name"?\s*:\s*)?["']?(\w+)\b(?!"?\s*:)/g;
const MOVES = /\b(home|start)"?\s*:|:\s*["']?(drone|rover)\b/;
const CALLS = /\b(members|action|service|publish|function)"?\s*:/;

/**
 * A fleet with the file's team name, radio, and vehicles' names and domains, and with stand-ins for all else. It is fit
 * only to address orders. Nothing, if the name or the radio is itself in doubt.
 */
export function fleetToReach(source: Source, files: Files): Fleet | undefined {
  const read = (text: string) => parseYaml(new Source(source.file, text), new Problems())?.data;
  const data = read(source.text) ?? read(legible(source.text.split(/\r?\n/), read).join("\n"));
  const written = mapping.parse(data);
  const unknown = Object.keys(written).filter((key) => !Object.hasOwn(fleetFile().shape, key));
  const isMisspelt = (key: string) => written[key] === undefined && similar(key, unknown, 1) !== undefined;
  if (unknown.length === Object.keys(written).length || ["team", "radio"].some(isMisspelt)) return undefined;

  const works = WORK.test(source.text) || written.simulated === false;
  const listed = Object.entries(mapping.parse(written.vehicles)).filter(([name]) => !nameFault(name));
  const vehicles = listed.map(([name, settings], index) => {
    const own = mapping.parse(settings);
    const type = mapping.parse(mapping.parse(written.types)[String(own.type)]);
    const isBare = typeof settings !== "string" && Object.keys(own).every((key) => PLACEMENT.includes(key));
    const actions = works && (!isBare || written.monitors) ? { Work: [] } : {};
    return [name, { namespace: `v${index}`, domain: domain.parse(own.domain ?? type.domain), actions }] as const;
  });
  const { team, radio } = written;
  const text = JSON.stringify({ team, radio, simulated: !works, vehicles: Object.fromEntries(vehicles) }, null, 1);
  const problems = new Problems();
  const fleet = compileFleet(new Source(source.file, text), { rehearsal: true }, files, problems);
  if (!fleet || problems.errorCount > 0) return undefined;
  const hasKey = mapping.parse(radio).team_key !== undefined || seemsReal(written.simulated, source.text);
  return hasKey ? fleet : { ...fleet, radio: { ...fleet.radio, teamKey: undefined } };
}

/** As `compileFleet` would judge it, since only a real team has a key that its file does not name. */
function seemsReal(simulated: unknown, text: string): boolean {
  const bare = text.replace(/(?<!\S)#.*/g, "");
  const said = typeof simulated === "boolean" ? String(simulated) : /^"?simulated"?\s*:\s*(\w+)/m.exec(bare)?.[1];
  if (said !== undefined) return /^(f|n|off)/i.test(said);
  const stacks = driverSettings.options.map(({ shape }) => shape.name.value).filter((name) => !NO_STACK.includes(name));
  const words = new Set(Array.from(bare.matchAll(/:\s*["']?(\w+)/g), ([, word]) => word!));
  const drivers = Array.from(bare.matchAll(DRIVER), ([, name]) => name!);
  if (
    stacks.some((name) => words.has(name)) ||
    drivers.some((name) => !similar(name, NO_STACK) && !NO_STACK.includes(name))
  )
    return true;
  return !MOVES.test(bare) && CALLS.test(bare);
}

/** The lines with each entry that is not YAML cut down to its key, and a value that no key accepts. */
function legible(lines: readonly string[], read: (text: string) => unknown, outermost = true): string[] {
  const indent = lines.map((line) => /^(\s*)[^\s#-]/.exec(line)?.[1]).find((found) => found !== undefined) ?? "";
  const keyIn = (line: string) =>
    line.startsWith(indent) ? /^"?([\p{L}\d_-]+)/u.exec(line.slice(indent.length).replace(/^-.*/, ""))?.[1] : undefined;
  const starts = lines.flatMap((line, index) => (keyIn(line) ? index : []));
  // An alias may be of an anchor in another entry.
  const isSound = (entry: readonly string[]) => typeof read(entry.join("\n").replace(/\*(?=\w)/g, "")) === "object";
  return starts.flatMap((start, index) => {
    const entry = lines.slice(start, starts[index + 1]);
    if (isSound(entry)) return entry;
    const [head = "", ...rest] = entry;
    const mended = outermost && keyIn(head) !== "radio" ? [head, ...legible(rest, read, false)] : [];
    return mended.length > 1 && isSound(mended) ? mended : [`${indent}${keyIn(head)}: "?"`];
  });
}
