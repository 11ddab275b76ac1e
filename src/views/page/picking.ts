/** Lets clicks on the map fill the places and areas of a form. What a click gives is text, as if it had been typed. */
import { useLayoutEffect, useState } from "preact/hooks";
import { contains, groundDistanceM } from "../../geometry/shapes.js";
import { NAME_PATTERN } from "../../model/names.js";
import type { Type } from "../../model/types.js";
import { NUMBER_PATTERN } from "../../model/units.js";
import type { Places } from "../../trace/places.js";
import type { Site, Spot } from "../../trace/run-model.js";
import { movers } from "../camera.js";
import type { Draft, FormField } from "./form.js";
import type { Picking, Viewing } from "./viewing.js";

/** A click this near to a named place means that place. */
const SNAP_PX = 12;
const COORDINATE = String.raw`\s*([+-]?${NUMBER_PATTERN})\s*`;
const WRITTEN = new RegExp(String.raw`\[${COORDINATE},${COORDINATE}(?:,${COORDINATE})?\]|${NAME_PATTERN}`, "gu");

export interface TypedField extends FormField {
  readonly type?: Type;
}

const isSpatial = ({ type }: TypedField): boolean =>
  type?.kind === "place" || type?.kind === "area" || (type?.kind === "list" && type.of.kind === "place");

/** A click goes to the field that last had the cursor, and at first to the first that is empty. */
export function usePicking(viewing: Viewing, fields: readonly TypedField[], draft: Draft): FormField[] {
  const { site } = viewing;
  const [focused, setFocused] = useState<string>();
  const spatial = movers(site).length > 0 ? fields.filter(isSpatial) : [];
  const textOf = ({ name }: FormField) => (Object.hasOwn(draft.texts, name) ? draft.texts[name]!.trim() : "");
  const isEmpty = (field: FormField) => textOf(field) === "";
  const target = spatial.find(({ name }) => name === focused) ?? spatial.find(isEmpty) ?? spatial.at(-1);

  useLayoutEffect(() => {
    if (!target) return;
    const all = spatial.map((field) => placesWritten(site, field, textOf(field)));
    const picking: Picking = {
      label: target.label,
      marks: { spots: all.flatMap(({ spots }) => spots), areas: all.flatMap(({ areas }) => areas) },
      pick(spot, pxPerM) {
        draft.enter(target.name, withClick(site, target, textOf(target), spot, pxPerM));
        const next = target.type!.kind === "place" && spatial.find((field) => field !== target && isEmpty(field));
        setFocused((next || target).name);
      },
    };
    viewing.ask(picking);
    // Another form may have taken the map meanwhile.
    return () => void (viewing.picking === picking && viewing.ask(undefined));
  }, [viewing, target?.name, JSON.stringify(spatial.map((field) => [field.name, textOf(field)]))]);

  return fields.map((field) =>
    spatial.includes(field) ? { ...field, isPicked: field === target, onFocus: () => setFocused(field.name) } : field,
  );
}

/** A place is replaced. A list or an area gains a point, unless the first click is inside a named area. */
function withClick(site: Site, { type }: TypedField, text: string, spot: Spot, pxPerM: number): string {
  const [nearest] = site.places.toSorted((a, b) => groundDistanceM(a, spot) - groundDistanceM(b, spot));
  const digits = Math.max(0, Math.min(Math.ceil(Math.log10(pxPerM)), 3));
  const isNamed = nearest && groundDistanceM(nearest, spot) * pxPerM <= SNAP_PX;
  const place = isNamed ? nearest.name : [spot.x, spot.y].map((metres) => Number(metres.toFixed(digits)));
  if (type!.kind === "place") return [place].flat().join(", ");
  const area = type!.kind === "area" && text === "" ? site.areas.find((each) => contains(each, spot)) : undefined;
  const places = [...placesIn(site, text), place];
  const areNames = type!.kind === "list" && places.every((each) => typeof each === "string");
  return area?.name ?? (areNames ? places.join(", ") : JSON.stringify(places).replaceAll(",", ", "));
}

/** Names and coordinates. The server reads the text properly, and says what is wrong with it. */
function placesIn(site: Site, text: string): (string | number[])[] {
  return [...text.matchAll(WRITTEN)].flatMap(([word, ...parts]): (string | number[])[] => {
    if (parts[0] !== undefined) return [parts.filter(Boolean).map(Number)];
    return site.places.some(({ name }) => name === word) ? [word] : [];
  });
}

function placesWritten(site: Site, { type }: TypedField, text: string): Places {
  const spots = placesIn(site, type!.kind === "place" ? `[${text}]` : text).map((place) =>
    typeof place === "string" ? site.places.find(({ name }) => name === place)! : { x: place[0]!, y: place[1]! },
  );
  if (type!.kind !== "area") return { spots, areas: [] };
  return { spots, areas: spots.length > 2 ? [{ corners: spots }] : site.areas.filter(({ name }) => name === text) };
}
