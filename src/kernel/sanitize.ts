/** What a vehicle reports is written down and sent on, so nothing that teammates would refuse may get in. */
import type { Values } from "../model/value.js";
import { MAX_VALUES_BYTES, packer } from "../protocol/packet.js";
import { isValue } from "../protocol/records.js";
import type { Context } from "./context.js";
import type { Whereabouts } from "./io.js";

/** Leaves out, and says so, any field that is no value of the language or is too large. */
export function sanitizeValues(context: Context, values: Values | undefined, what: string): Values | undefined {
  let bytes = 0;
  const kept = Object.entries(values ?? {}).filter(([name, value]) => {
    const sound = isValue(value) && name !== "__proto__";
    if (sound && (bytes += packer.pack(value).length) <= MAX_VALUES_BYTES) return true;
    const fault = sound
      ? `takes it past the limit of ${MAX_VALUES_BYTES} bytes`
      : "is no finite number, text, flag, place, area or list";
    context.trace({ kind: "refused", because: `${name} in ${what} ${fault}` });
    return false;
  });
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export function sanitizeWhereabouts({ at, speedMps = 0, enduranceS }: Whereabouts): Whereabouts {
  return {
    at: at && Number.isFinite(at.x + at.y) ? { x: at.x, y: at.y } : undefined,
    speedMps: Number.isFinite(speedMps) && speedMps > 0 ? speedMps : undefined,
    enduranceS: Number.isFinite(enduranceS) ? enduranceS : undefined,
  };
}
