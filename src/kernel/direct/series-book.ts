/** The mission's leader opens each series, and adds its instances as vacant roles for a repair to fill. */
import { LIMITS } from "../../model/limits.js";
import type { Series } from "../../model/mission.js";
import type { Values } from "../../model/value.js";
import type { MessageOf } from "../../protocol/messages.js";
import { actionOf, instanceName, nameOf, parentPath } from "../../protocol/paths.js";
import type { Claim, PlanRecord, Sighting } from "../../protocol/records.js";
import type { PlanBook } from "../establish/plan-book.js";
import type { LeaderState } from "../membership.js";
import { unitsOf } from "../shape.js";

export class SeriesBook {
  constructor(
    private readonly leaderState: LeaderState,
    private readonly book: PlanBook,
    private readonly claim: (claim: Claim) => void,
  ) {
    const { leaderTerm } = leaderState;
    leaderTerm.on(
      "open",
      (request, { from }) => book.holds(from, request.plan, request.tenure) && this.open(request, from),
    );
    leaderTerm.on("extend", ({ plan: id, tenure, made, seal }, { from }) => {
      const record = book.open(id);
      const { series } = record ?? {};
      if (!record || !series || record.ending || !book.holds(from, id, tenure)) return;
      if (seal) return void (series.sealed || book.put({ ...record, series: { ...series, sealed: true } }));
      if (series.made === made) this.advance(record);
    });
  }

  /** A new thing has been seen. */
  sight(sighting: Sighting): void {
    for (const id of [...this.leaderState.ledger.plans.keys()]) {
      const { record, series } = (this.book.get(id)?.series?.sealed === false && this.book.plan(id)) || {};
      const instances = series && !record?.ending ? instancesFor(series, [sighting]) : [];
      if (record && instances.length > 0) this.add(record, instances);
    }
  }

  /** A crew gets its members only once it has any units that it needs. Does nothing for any other step. */
  formCrew(id: string): void {
    const { record, series } = this.book.plan(id) ?? {};
    if (series?.kind !== "crew" || record?.series?.sealed !== false || record.ending) return;
    this.add(
      { ...record, series: { ...record.series, sealed: true } },
      Array.from({ length: series.size }, (_, index) => ({ member: index + 1 })),
    );
  }

  private open({ plan: id, args, list }: MessageOf<"open">, leader: string): void {
    const { book } = this;
    const known = book.get(id);
    if (known) return void (known.args || known.end || known.ending || book.put({ ...known, args }));
    const parent = book.plan(parentPath(id));
    const series = parent?.shape.steps.get(nameOf(id))?.series;
    if (!parent || !series) return;
    const outer = parent.record.series?.origin;
    const origin = outer
      ? { ...outer, depth: outer.depth + 1 }
      : { recipe: parent.shape.recipe.name, step: nameOf(id), depth: 0 };
    const sealed = list !== undefined;
    const record = { ...book.blank(id, leader), args, series: { origin, made: 0, retired: 0, sealed } };
    if (series.kind === "crew") {
      const [resources, { priority }] = [unitsOf(series), book.put(record).standing];
      if (resources.length === 0) return this.formCrew(id);
      return this.claim({ step: id, agent: leader, nonce: 0, resources, joint: true, priority, granted: false });
    }
    if (series.kind !== "each") return this.add(record, [{}]);
    this.add(
      record,
      list?.map(({ bound }) => bound) ?? instancesFor(series, this.leaderState.ledger.replica.board.things),
    );
  }

  /** The next round or attempt takes the place of the last, so that a series can go on for ever in the same room. */
  private advance(record: PlanRecord): void {
    const { book } = this;
    for (const { id } of book.childrenOf(record.id)) {
      const child = book.open(id);
      if (child && !id.slice(record.id.length).includes("!"))
        book.close(child, { outcome: "cancelled", because: "its series has moved on" });
    }
    const series = record.series && { ...record.series, retired: record.series.made };
    this.add(
      { ...record, series, roles: [], results: [], launches: [], doomed: [] },
      [{}],
      record.roles.at(-1)?.holder,
    );
  }

  private add(record: PlanRecord, instances: readonly Values[], favourite?: string): void {
    const { book } = this;
    const { series, roles, id } = record;
    if (!series) return;
    if (roles.length + instances.length > LIMITS.instances) {
      return book.close(book.put(record), {
        outcome: "failure",
        because: `it has more than the limit of ${LIMITS.instances} instances`,
      });
    }
    const { nowMs: atMs } = this.leaderState.leaderTerm.context;
    const added = instances.map((bound, index) => ({
      ...book.role(instanceName(actionOf(id), series.made + index + 1), {
        team: favourite === undefined ? [] : [favourite],
        joint: [],
        why: "",
      }),
      instance: { atMs, turn: 0, bound },
    }));
    book.put({ ...record, series: { ...series, made: series.made + added.length }, roles: [...roles, ...added] });
  }
}

function instancesFor(series: Series, sightings: readonly Sighting[]): Values[] {
  if (series.kind !== "each" || !("event" in series.over)) return [];
  const { variable, over } = series;
  return sightings
    .filter(({ event }) => event === over.event)
    .map(({ payload = {} }) =>
      Object.fromEntries(Object.entries(payload).map(([field, value]) => [`${variable}.${field}`, value])),
    );
}
