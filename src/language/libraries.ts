/** The recipes of a mission: each file read once, and each name standing for one recipe everywhere. */
import type { Problems } from "./diagnostics.js";
import type { Files } from "./files.js";
import { quote } from "./names.js";
import { compileRecipes, type WrittenRecipe } from "./recipe/compile.js";
import { place, type Word } from "./source.js";

export class Libraries {
  /** In the order written. */
  readonly recipes = new Map<string, WrittenRecipe>();
  /** False when an error may have hidden a recipe or a step. */
  complete = true;
  private readonly namesInFile = new Map<string, string[]>();
  private readonly libraries = new Map<string, ReadonlySet<string>>();

  constructor(
    private readonly files: Files,
    private readonly problems: Problems,
  ) {}

  /** The names of the recipes in these files. The same files give the same object. */
  of(mentions: readonly Word[]): ReadonlySet<string> {
    const key = mentions.map(({ text }) => text).join("\n");
    if (!this.libraries.has(key)) this.libraries.set(key, new Set(mentions.flatMap((mention) => this.load(mention))));
    return this.libraries.get(key)!;
  }

  private load(mention: Word): string[] {
    const path = this.files.resolve(mention);
    if (!this.namesInFile.has(path)) {
      const errorsBefore = this.problems.errorCount;
      const source = this.files.open(path, mention);
      const recipes = source ? compileRecipes(source, this.problems) : [];
      if (source && recipes.length === 0 && this.problems.errorCount === errorsBefore) {
        this.problems.warning(mention.span, "no-effect", `${quote(mention.text)} holds no recipe.`);
      }
      const lostSome = !source || this.problems.hasSince(errorsBefore, ["syntax", "limit", "missing-line"]);
      if (lostSome) this.complete = false;
      this.namesInFile.set(
        path,
        recipes.map((written) => this.add(written)),
      );
    }
    return this.namesInFile.get(path)!;
  }

  private add(written: WrittenRecipe): string {
    const { name } = written.recipe;
    const earlier = this.recipes.get(name);
    if (!earlier) this.recipes.set(name, written);
    else if (JSON.stringify(earlier.recipe) !== JSON.stringify(written.recipe)) {
      const message = `A different recipe is also named ${quote(name)}, at ${place(earlier.span)}.`;
      this.problems.error(written.span, "recipe-conflict", message, "Agents know recipes by name, so rename one.");
      this.complete = false;
    }
    return name;
  }
}
