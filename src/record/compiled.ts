/** A mission as it was compiled for its run. A bag is read by this, since a later checker may refuse the files. */
import { Packr } from "msgpackr/pack";
import type { Fleet } from "../model/fleet.js";
import type { Mission } from "../model/mission.js";

/** The bags of every release hold these types, so a new field is optional, or else is filled in as a bag is read. */
export interface Compiled {
  readonly mission: Mission;
  readonly fleet?: Fleet;
}

/** How a fleet behaved before it had these. */
const BEFORE_THESE_FIELDS: Partial<Fleet> = { openServices: true };

/** It keeps maps and sets, and stores once what many agents share. */
const packer = new Packr({ structuredClone: true, useRecords: true });

export const packCompiled = (compiled: Compiled): Uint8Array => packer.pack(compiled);

export function unpackCompiled(bytes: Uint8Array): Compiled {
  const compiled = packer.unpack(bytes) as Partial<Compiled> | undefined;
  if (!(compiled?.mission?.agents instanceof Map)) throw new Error("it has no mission");
  const { mission, fleet } = compiled;
  return { mission, fleet: fleet && { ...BEFORE_THESE_FIELDS, ...fleet } };
}
