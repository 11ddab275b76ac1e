/** Writes a bag as tables, figures and tracks. */
import { csvHeader, csvLine, tables } from "../../analysis/export/csv.js";
import { foxgloveLayout } from "../../analysis/export/foxglove.js";
import { tracksGeoJson } from "../../analysis/export/geojson.js";
import { type Bag, openBag } from "../../record/bag.js";
import { runModelOf } from "../../trace/from-bag.js";
import { timelineSvg, tracksSvg } from "../../views/svg.js";
import { InputError } from "../errors.js";
import { printNotes } from "../output.js";
import { type WriteOptions, type Drafts, writeFiles } from "../write.js";

export const EXPORT_FORMATS = ["csv", "svg", "geojson", "foxglove"] as const;

interface Options extends WriteOptions {
  readonly format?: (typeof EXPORT_FORMATS)[number];
}

export function exportBag(path: string, options: Options): void {
  const bag = openBag(path);
  const { format } = options;
  const origin = bag.fleet?.origin;
  if (format === "geojson" && !origin) {
    throw new InputError(`The fleet in ${path} has no \`origin\`, so its tracks have no place on the Earth.`);
  }
  writeFiles(options, (files) => {
    if (!format || format === "csv") writeTables(bag, files);
    if (!format || format === "svg") {
      const runModel = runModelOf(path);
      files.open("timeline.svg")(timelineSvg(runModel));
      if (bag.fleet) files.open("tracks.svg")(tracksSvg(runModel));
    }
    if ((!format || format === "geojson") && origin) {
      const write = files.open("tracks.geojson");
      for (const piece of tracksGeoJson(bag.read(["pose"]), origin)) write(piece);
    }
    if (!format || format === "foxglove") files.open("foxglove.json")(foxgloveLayout(bag));
    printNotes(bag);
  });
}

function writeTables(bag: Bag, files: Drafts): void {
  const wanted = tables(bag.mission, bag.fleet?.origin).filter(
    ({ name }) => bag.fleet || !["poses", "batteries"].includes(name),
  );
  const sheets = wanted.map((table) => ({ table, write: files.open(`${table.name}.csv`) }));
  for (const { table, write } of sheets) write(csvHeader(table.columns));
  for (const entry of bag.read(["event", "pose", "battery"])) {
    for (const { table, write } of sheets) for (const row of table.rows(entry)) write(csvLine(row));
  }
  for (const { table, write } of sheets) for (const row of table.rest?.() ?? []) write(csvLine(row));
}
