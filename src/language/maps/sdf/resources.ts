/** Finds the models and meshes that a world names. Only folders that the fleet's own files lead to are tried. */
import { dirname, isAbsolute, join } from "pathe";
import { obtain } from "../../../model/graph.js";
import { Problems } from "../../diagnostics.js";
import type { Files } from "../../files.js";
import { Element } from "./element.js";
import { type Face, facesOf } from "./mesh.js";

/** A model on Gazebo Fuel, and perhaps a file of it. */
const FUEL = /^https?:\/\/.*?\/models\/([^/]+)(?:\/(?:\d+|tip))?(?:\/files(\/.*))?\/?$/i;

/** Where an address leads from a folder of models. */
export function localPath(uri: string): string {
  const [, model, file = ""] = FUEL.exec(uri) ?? [];
  return model === undefined ? uri.replace(/^\w+:\/\//, "") : model.replaceAll("%20", " ") + file;
}

/** Where a world's models are looked for, with the folders that the fleet file `lists` first. */
export const modelFolders = (world: string, lists: readonly string[]): string[] => [
  ...lists,
  ...[".", "models", "../models"].map((folder) => join(dirname(world), folder)),
];

export class Resources {
  private readonly meshes = new Map<string, ReturnType<Resources["mesh"]>>();
  private readonly roots = new Map<string, Element | null>();

  constructor(
    private readonly folders: readonly string[],
    private readonly files: Files,
    private readonly problems: Problems,
  ) {}

  /** The root of an included file, or of the one that a model's folder holds. */
  model(uri: Element): Element | undefined {
    for (const path of this.pathsOf(uri)) {
      const root = obtain(this.roots, path, () => {
        if (/\.(sdf|urdf|world)$/i.test(path)) return this.parsed(path) ?? null;
        const version = (sdf: Element) => Number(sdf.attribute("version")?.split(".")[1] ?? 0);
        // Gazebo makes nothing of a fault in the rest of a model.config.
        const listed = this.parsed(join(path, "model.config"), false)?.all("sdf") ?? [];
        const [newest] = listed.sort((a, b) => version(b) - version(a));
        return this.parsed(join(path, newest?.text || "model.sdf")) ?? null;
      });
      if (root) return root;
    }
    return undefined;
  }

  mesh(uri: Element): readonly Face[] | "missing" | "damaged" {
    for (const path of this.pathsOf(uri)) {
      const faces = obtain(this.meshes, path, () => {
        const source = this.files.ifReadable(path, true);
        return source ? (facesOf(source) ?? "damaged") : "missing";
      });
      if (faces !== "missing") return faces;
    }
    return "missing";
  }

  private parsed(path: string, reported = true): Element | undefined {
    const source = this.files.ifReadable(path);
    return source && Element.parse(source, reported ? this.problems : new Problems());
  }

  private pathsOf({ text, source }: Element): string[] {
    const path = localPath(text);
    if (isAbsolute(path)) return [path];
    // A model's own meshes are often named by way of the model.
    const here = dirname(source.file);
    return [...new Set([here, ...this.folders, dirname(here)].map((folder) => join(folder, path)))];
  }
}
