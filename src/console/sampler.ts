/** Samples the robots of the embedded world, without changing what they do. */
import type { AgentName } from "../model/mission.js";
import { EmbeddedField } from "../sim/field/field.js";
import type { VehicleModel } from "../sim/field/vehicle-model.js";
import type { World } from "../sim/simulate.js";
import type { Sample } from "../trace/run-model.js";

export class Sampler {
  private readonly field: EmbeddedField | undefined;
  private readonly movers: readonly VehicleModel[];
  /** The last that was told of each robot's state and route, so that only changes are. */
  private readonly told = new Map<string, string>();

  constructor(
    private readonly world: World,
    private readonly onSample: (sample: Sample) => void,
  ) {
    this.field = world.field instanceof EmbeddedField ? world.field : undefined;
    this.movers = [...(this.field?.models.values() ?? [])].filter(({ vehicle }) => vehicle.kind !== "station");
    for (const model of this.movers) {
      model.moved$.subscribe(() => {
        this.place(model);
        this.glance(model.vehicle.name);
      });
    }
  }

  glanceAtAll(): void {
    for (const agent of this.world.options.mission.agents.keys()) {
      // Asking a moving vehicle where it is, other than when it has just moved, would change the rounding of its motion.
      if (!this.field?.models.get(agent)?.working) this.glance(agent);
    }
  }

  placeAll(): void {
    for (const model of this.movers) this.place(model);
  }

  private place(model: VehicleModel): void {
    const { x, y, z, yawRad } = model.truth();
    this.tell({ agent: model.vehicle.name, x, y, z, yawRad });
  }

  private glance(agent: AgentName): void {
    const { battery, duty = "", airborne, unfit = "" } = this.field?.status(agent) ?? {};
    const roundTripMs = this.world.status(agent)?.roundTripMs;
    const state = {
      duty,
      airborne,
      unfit,
      battery: battery && Math.round(battery * 100) / 100,
      roundTripMs: roundTripMs && Number(roundTripMs.toPrecision(2)),
    };
    if (this.isNews(`state ${agent}`, state)) this.tell({ agent, ...state });
    const path = (this.field?.route(agent) ?? []).map(({ x, y }) => ({ x, y }));
    if (this.field && this.isNews(`route ${agent}`, path)) this.tell({ agent, path });
  }

  private tell(news: Omit<Sample, "t">): void {
    this.onSample({ t: this.world.schedule.nowMs / 1000, ...news });
  }

  private isNews(subject: string, value: unknown): boolean {
    const [before, text] = [this.told.get(subject), JSON.stringify(value)];
    this.told.set(subject, text);
    return text !== before;
  }
}
