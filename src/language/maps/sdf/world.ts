/** The shapes in an SDF world that cannot move, by way of its models, their includes and their frames. */
import { reachable } from "../../../model/graph.js";
import { LIMITS } from "../../../model/limits.js";
import { listOf, quote } from "../../../model/names.js";
import { didYouMean, type Problems } from "../../diagnostics.js";
import type { Files } from "../../files.js";
import type { Spot, WorldShape } from "../../fleet/site.js";
import type { Word } from "../../source.js";
import { Element, isTrue, Unplaced } from "./element.js";
import { prismsOf, type Unread } from "./geometry.js";
import { shapeName } from "./names.js";
import { AS_IT_IS, inverse, type Placement, Scope } from "./poses.js";
import { localPath, Resources } from "./resources.js";

interface WorldFile {
  readonly mention: Word;
  /** Where the fleet file has it. */
  readonly entry: Spot;
  /** Where its models are looked for. */
  readonly folders: readonly string[];
  /** Models, links and collisions that are not to be obstacles. */
  readonly leaveOut: readonly string[];
  /** A model that has one of these names is that vehicle. */
  readonly vehicles: ReadonlySet<string>;
  readonly files: Files;
  readonly problems: Problems;
}

/** The world, or a model in it. */
interface Holder {
  readonly scope: Scope;
  /** Its name, after those of the models that hold it. */
  readonly path: readonly string[];
  readonly isStatic: boolean;
  /** The files that it is included by. */
  readonly sources: readonly string[];
  readonly inWorld: () => Placement;
}

/** Gazebo Classic's own, which many worlds still include. Neither is an obstacle. */
const HARMLESS = /^(ground[_ ]plane|sun)$/i;
const INSTEAD = 'Cover it with a "keep_out" zone, and list it under the world\'s "leave_out".';
const FOLDER =
  'Put its folder in "models" beside the world, or list the folder that holds it under the world\'s "models".';

export function readWorld(file: WorldFile): WorldShape[] {
  const { mention, entry, files, problems } = file;
  // A robot in the lab may well have the fleet file alone.
  const source = files.ifReadable(files.resolve(mention), false, (cause) =>
    entry.warning("unread-world", `Cannot read ${quote(mention.text)}, so its shapes are not obstacles: ${cause}.`),
  );
  const root = source && Element.parse(source, problems);
  if (!root) return [];
  const world = root.child("world");
  if (!world) return root.spot.error("bad-world", "This is not a Gazebo world: it has no <world>.") ?? [];
  return new WorldReader(file, new Resources(file.folders, files, problems)).read(world);
}

class WorldReader {
  private readonly shapes: WorldShape[] = [];
  /** Left until every frame is known. */
  private readonly collisions: (() => void)[] = [];
  /** By cause, since a forest is one tree many times. */
  private readonly unread = new Map<string, Unread & { spot: Spot; names: Set<string> }>();
  private readonly names = new Set<string>();
  private models = 0;

  constructor(
    private readonly file: WorldFile,
    private readonly resources: Resources,
  ) {}

  read(world: Element): WorldShape[] {
    const top = { scope: new Scope(), path: [], isStatic: false, sources: [], inWorld: () => AS_IT_IS };
    unlessUnplaced(() => this.fill(world, top));
    this.collisions.forEach(unlessUnplaced);
    for (const { because, advice = INSTEAD, spot, names } of this.unread.values()) {
      const which = `${listOf([...names].map(quote), "and", 3)} ${names.size > 1 ? "are not obstacles" : "is not an obstacle"}`;
      spot.warning("unread-shape", `${which}: ${because}.`, advice);
    }
    const { leaveOut, entry, problems } = this.file;
    for (const [index, name] of leaveOut.entries()) {
      if (this.names.has(name) || problems.errorCount > 0) continue;
      const advice = didYouMean(name, this.names, `It has ${listOf([...this.names].map(quote))}.`);
      entry.in("leave_out", index).warning("unknown-model", `The world has no ${quote(name)}.`, advice);
    }
    return this.shapes;
  }

  private fill(element: Element, holder: Holder): void {
    const { scope } = holder;
    const fixed = fixedLinks(element);
    for (const child of element.all()) {
      const name = child.attribute("name") ?? "";
      const frame = (parent?: string) =>
        scope.define(name, child, () => scope.place(child, child.child("pose"), parent));
      if (child.tag === "model") this.addModel(child, holder, undefined, fixed);
      else if (child.tag === "include") this.include(child, holder, fixed);
      else if (child.tag === "frame") frame(child.attribute("attached_to"));
      else if (child.tag === "joint") frame(child.textOf("child"));
      else if (child.tag === "population" && !this.isLeftOut([name]))
        this.miss(name, child, { because: "it is a <population>, whose models have no poses of their own" });
      else if (child.tag === "link") {
        frame();
        if (!holder.isStatic && !fixed.has(name)) continue;
        for (const collision of child.all("collision"))
          this.collisions.push(() => this.addCollision(collision, name, holder));
      }
    }
  }

  private include(include: Element, holder: Holder, fixed: ReadonlySet<string>): void {
    const uri = include.child("uri");
    if (!uri) return include.refuse("This <include> has no <uri>.");
    const root = this.resources.model(uri);
    const model = root?.child("model");
    if (model && holder.sources.includes(model.source.file)) return uri.refuse(`${quote(uri.text)} includes itself.`);
    if (model) return this.addModel(model, holder, include, fixed);
    holder.scope.incomplete = true;
    const modelName = localPath(uri.text).replace(/\/$/, "").split("/").at(-1)!;
    const path = [...holder.path, include.textOf("name") ?? modelName];
    const moves = include.flagOf("static") === false && !holder.isStatic;
    // A light or an actor has no model.
    if (this.isLeftOut(path) || root?.tag === "sdf" || moves || HARMLESS.test(modelName)) return;
    const unread = root
      ? { because: `${quote(uri.text)} is not SDF` }
      : { because: `the model ${quote(modelName)} is not to be found`, advice: FOLDER };
    this.miss(path.join("::"), uri, unread);
  }

  /** What an `include` says takes the place of what the model does. */
  private addModel(model: Element, outer: Holder, include: Element | undefined, fixed: ReadonlySet<string>): void {
    if (++this.models > LIMITS.mapOutlines) return model.refuse(`A world has at most ${LIMITS.mapOutlines} models.`);
    const name = include?.textOf("name") ?? model.attribute("name") ?? "";
    const [scope, merged] = [new Scope(), isTrue(include?.attribute("merge"))];
    const place = (): Placement => {
      const posed = outer.scope.place(model, include?.child("pose") ?? model.child("pose"));
      const by = include?.textOf("placement_frame") ?? model.attribute("placement_frame");
      const back = by === undefined ? AS_IT_IS : inverse(scope.locate(by, include ?? model));
      return (point) => posed(back(point));
    };
    const placed = outer.scope.define(name, include ?? model, place, scope, merged);
    this.fill(model, {
      scope,
      path: merged ? outer.path : [...outer.path, name],
      isStatic: outer.isStatic || fixed.has(name) || (include?.flagOf("static") ?? model.flagOf("static") ?? false),
      sources: include ? [...outer.sources, model.source.file] : outer.sources,
      inWorld: () => {
        const [around, own] = [outer.inWorld(), placed()];
        return (point) => around(own(point));
      },
    });
  }

  private addCollision(collision: Element, link: string, { scope, path, inWorld }: Holder): void {
    const full = [...path, link, collision.attribute("name") ?? ""];
    const [geometry, name] = [collision.child("geometry"), shapeName(full)];
    if (this.isLeftOut(full) || !geometry) return;
    const [around, own] = [inWorld(), scope.place(collision, collision.child("pose"), link)];
    const prisms = prismsOf(geometry, (point) => around(own(point)), this.resources);
    if ("because" in prisms) return this.miss(name, geometry, prisms);
    for (const { footM, loose, facets, ...prism } of prisms)
      this.shapes.push({ solid: { name, ...prism }, footM, loose, facets, spot: geometry.spot });
  }

  /** By the name of any model that holds it, by its full name, or by the one that messages give it. */
  private isLeftOut(path: readonly string[]): boolean {
    const names = path.flatMap((_, i) => [path.slice(0, i + 1).join("::"), shapeName(path.slice(0, i + 1))]);
    for (const name of names) this.names.add(name);
    return this.file.vehicles.has(path[0]!) || names.some((name) => this.file.leaveOut.includes(name));
  }

  private miss(name: string, { spot }: Element, unread: Unread): void {
    const known = this.unread.get(unread.because) ?? { ...unread, spot, names: new Set() };
    this.unread.set(unread.because, known);
    known.names.add(name);
  }
}

function unlessUnplaced(step: () => void): void {
  try {
    step();
  } catch (error) {
    if (!(error instanceof Unplaced)) throw error;
  }
}

/** The links and models that fixed joints hold to the world. */
function fixedLinks(holder: Element): Set<string> {
  const joints = holder.all("joint").filter((joint) => joint.attribute("type") === "fixed");
  const held = (parent: string) =>
    joints.flatMap((joint) => (joint.textOf("parent") === parent && joint.textOf("child")?.split("::")[0]) || []);
  return reachable(["world"], held);
}
