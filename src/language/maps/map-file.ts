/** What the reader of each kind of map is given. It says whether it could read the file. */
import type { Problems } from "../diagnostics.js";
import type { Files } from "../files.js";
import { type Site, Spot } from "../fleet/site.js";
import type { FleetUse } from "../fleet/use.js";
import type { Source } from "../source.js";

export interface MapFile {
  readonly name: string;
  readonly level?: string;
  /** The items of a flight plan that are not to be flown. */
  readonly leaveOut?: readonly (string | number)[];
  /** Whether GeoJSON is in the site's frame. */
  readonly metres?: boolean;
  /** Where the fleet file names it. */
  readonly entry: Spot;
  readonly source: Source;
  readonly site: Site;
  readonly use: FleetUse;
  readonly files: Files;
  readonly problems: Problems;
}

/** In a map that is not YAML. */
export function spotAt({ source, problems }: Pick<MapFile, "source" | "problems">, start: number, end = start): Spot {
  const at = () => source.span(start, end);
  return new Spot({ at, keyAt: at }, problems);
}

export const lineSpot = (map: MapFile, line: number): Spot =>
  spotAt(map, map.source.lineStart(line), map.source.lineStart(line + 1));
