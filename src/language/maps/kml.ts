/** The placemarks of KML, as Google Earth and QGIS save it, and of KMZ, which is KML in a zip archive. */
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { XmlElement } from "@rgrove/parse-xml";
import { unzipSync } from "fflate";
import { LIMITS } from "../../model/limits.js";
import { quote } from "../../model/names.js";
import type { WrittenPlace } from "../fleet/file.js";
import type { Spot } from "../fleet/site.js";
import { Source } from "../source.js";
import { defineFeatures, type Figure } from "./features.js";
import { bytesOf } from "./image.js";
import type { MapFile } from "./map-file.js";
import { childOf, readXml, tagOf, within } from "./xml.js";

export function readKmz(map: MapFile): boolean {
  const { source, entry } = map;
  const refuse = (because: string) => entry.error("bad-value", `Cannot use this KMZ file: ${because}.`) ?? false;
  // The first KML file is the main one, whatever its name.
  let main: { name: string; originalSize: number } | undefined;
  let bytes: Uint8Array | undefined;
  try {
    [bytes] = Object.values(
      unzipSync(bytesOf(source.text), {
        filter: (file) => !main && /\.kml$/i.test(file.name) && (main = file).originalSize <= LIMITS.fileBytes,
      }),
    );
  } catch {
    return refuse("it is not a zip archive, or is damaged");
  }
  if (!main) return refuse("it holds no KML file");
  if (!bytes) return refuse(`its ${main.name} is larger than ${LIMITS.fileBytes / 2 ** 20} MiB`);
  return readKml({ ...map, source: new Source(`${source.file}/${main.name}`, legacyHookDecode(bytes)) });
}

export const readKml = (map: MapFile): boolean =>
  readXml(map, (root, spotOf) => placemarks(map, root, spotOf)) ?? false;

function placemarks(map: MapFile, root: XmlElement, spotOf: (element: XmlElement) => Spot): boolean {
  const { problems } = map;
  const errors = problems.errorCount;

  const placesOf = (holder: XmlElement, mode = childOf(holder, "altitudeMode")?.text.trim()): WrittenPlace[] => {
    const [element = holder] = within(holder, "coordinates");
    const tuples = tagOf(holder) === "Track" ? within(holder, "coord").map(({ text }) => text) : tuplesIn(element);
    const numbers = tuples.map((tuple) => tuple.trim().split(/[\s,]/).map(numberIn));
    const wrong = numbers.findIndex((parts) => parts.length < 2 || parts.length > 3 || !parts.every(Number.isFinite));
    if (wrong >= 0 || tuples.length === 0) {
      const message = `Expected longitude,latitude or longitude,latitude,altitude, not ${quote(tuples[wrong] ?? "")}.`;
      return spotOf(element).error("bad-value", message) ?? [];
    }
    return numbers.map(([lon, lat, altitudeM]) =>
      mode === "absolute"
        ? { lat, lon, amsl: altitudeM }
        : { lat, lon, z: (mode === "relativeToGround" && altitudeM) || undefined },
    );
  };
  const figureOf = (shape: XmlElement): Figure => {
    const tag = tagOf(shape);
    if (tag === "Point") return { is: "point", point: placesOf(shape)[0]! };
    if (tag === "LineString" || tag === "Track") return { is: "line", points: placesOf(shape) };
    const rings = ["outerBoundaryIs", "innerBoundaryIs"].flatMap((side) =>
      within(shape, side).flatMap((boundary) => within(boundary, "LinearRing")),
    );
    return { is: "polygon", rings: (rings.length > 0 ? rings : [shape]).map((ring) => placesOf(ring, "")) };
  };

  const features = within(root, "Placemark").map((placemark) => ({
    name: childOf(placemark, "name")?.text,
    spot: spotOf(placemark),
    figures: within(placemark, "Point", "LineString", "Track", "LinearRing", "Polygon").map(figureOf),
  }));
  if (!features.some(({ figures }) => figures.length > 0)) {
    const [link] = within(root, "NetworkLink");
    const advice = link && "Muster follows no NetworkLink. Save the data themselves.";
    spotOf(link ?? root).error("bad-value", "This KML has no point, line or polygon.", advice);
  }
  if (problems.errorCount === errors) defineFeatures(map, features);
  return problems.errorCount === errors;
}

/** Google Earth allows spaces beside the commas. */
const tuplesIn = ({ text }: XmlElement) =>
  text
    .split(",")
    .map((part) => part.trim())
    .join(",")
    .split(/\s+/)
    .filter(Boolean);
const numberIn = (text: string) => (text === "" ? NaN : Number(text));
