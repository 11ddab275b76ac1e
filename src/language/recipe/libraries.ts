/** The recipes of a mission: each file read once with its imports, and each name standing for one recipe everywhere. */
import { listOf, quote } from "../../model/names.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import type { Files, Mention } from "../files.js";
import { place, Source, type Word } from "../source.js";
import { compileRecipe, type WrittenRecipe } from "./compile.js";
import type { Vocabulary } from "./context.js";
import { parseRecipes } from "./parser.js";
import { STANDARD_LIBRARY } from "./standard-library.js";
import { kindOf, type Statement } from "./syntax.js";

interface RecipeFile {
  readonly statements: readonly Statement[];
  /** The statements of each recipe. */
  readonly recipes: readonly (readonly Statement[])[];
  readonly imports: readonly Mention[];
}

export class Libraries {
  /** False when an error may have hidden a recipe, a step or a declaration. */
  complete = true;
  private readonly parsed = new Map<string, RecipeFile>();
  private readonly libraries = new Map<string, ReadonlySet<string>>();

  constructor(
    private readonly files: Files,
    private readonly problems: Problems,
  ) {}

  /** Of every file read so far. */
  get statements(): Statement[] {
    return [...this.parsed.values()].flatMap(({ statements }) => statements);
  }

  /** The names of the recipes in these files and their imports. The same files give the same object. */
  of(mentions: readonly Mention[]): ReadonlySet<string> {
    const key = mentions.map(({ word, standard }) => (standard ? word.text : this.files.resolve(word))).join("\n");
    if (!this.libraries.has(key)) {
      const files = new Set(mentions.map((mention) => this.load(mention)));
      for (const file of files) for (const mention of file.imports) files.add(this.load(mention));
      this.libraries.set(key, new Set([...files].flatMap(({ recipes }) => recipes.map(([first]) => first!.head.text))));
    }
    return this.libraries.get(key)!;
  }

  /** In the order written, with imported recipes last. */
  compile(vocabulary: Vocabulary): WrittenRecipe[] {
    const recipes = new Map<string, WrittenRecipe>();
    const errorsBefore = this.problems.errorCount;
    for (const statements of [...this.parsed.values()].flatMap((file) => file.recipes)) {
      const written = compileRecipe(statements, vocabulary, this.problems);
      const { name } = written.recipe;
      const earlier = recipes.get(name);
      if (!earlier) recipes.set(name, written);
      else if (JSON.stringify(earlier.recipe) !== JSON.stringify(written.recipe)) {
        const message = `A different recipe is also named ${quote(name)}, at ${place(earlier.span)}.`;
        this.problems.error(written.span, "recipe-conflict", message, "Agents know recipes by name, so rename one.");
      }
    }
    if (this.problems.hasSince(errorsBefore, ["limit", "missing-line", "recipe-conflict"])) this.complete = false;
    return [...recipes.values()];
  }

  private load({ word, standard }: Mention): RecipeFile {
    const { problems } = this;
    const path = standard ? `standard:${word.text}` : this.files.resolve(word);
    if (!this.parsed.has(path)) {
      const errorsBefore = problems.errorCount;
      const source = standard ? this.openStandard(path, word) : this.files.open(path, word);
      const statements = source ? parseRecipes(source, problems) : [];
      if (source && statements.length === 0)
        problems.warning(word.span, "no-effect", `${quote(word.text)} holds no recipe.`);
      const imports = statements.flatMap((statement) =>
        statement.kind === "import" ? statement.names.map(mentionOf) : [],
      );
      this.parsed.set(path, { statements, imports, recipes: groupRecipes(statements, problems) });
      if (problems.errorCount > errorsBefore) this.complete = false;
    }
    return this.parsed.get(path)!;
  }

  private openStandard(path: string, { text, span }: Word): Source | undefined {
    const recipes = STANDARD_LIBRARY.get(text);
    if (recipes !== undefined) return new Source(path, recipes);
    const names = [...STANDARD_LIBRARY.keys()];
    const advice = didYouMean(text, names, `It has ${listOf(names)}. A file of your own goes in quotes.`);
    this.problems.error(span, "unreadable", `The standard library has no ${quote(text)}.`, advice);
    return undefined;
  }
}

function mentionOf(word: Word): Mention {
  return word.text.startsWith('"') ? { word: { ...word, text: word.text.slice(1, -1) } } : { word, standard: true };
}

function groupRecipes(statements: readonly Statement[], problems: Problems): Statement[][] {
  const groups: Statement[][] = [];
  for (const statement of statements) {
    const kind = kindOf(statement);
    const group = groups.at(-1);
    if (kind === "import" || kind === "action" || kind === "event" || kind === "decision") continue;
    // A line that is beyond reading may have been the head of the recipe whose steps follow.
    if (kind === "subactions" && group && group.length > 1 && !kindOf(group.at(-1)!))
      groups.push([group.pop()!, statement]);
    else if (group && kind !== "recipe") group.push(statement);
    else groups.push([statement]);
  }
  return groups.filter(([first]) => {
    if (kindOf(first!) !== "recipe" && first!.kind !== "broken") {
      const advice = 'Start the recipe with a line such as "MyRecipe => MyAction".';
      problems.error(first!.head.span, "syntax", "This line belongs to no recipe.", advice);
    }
    return kindOf(first!) === "recipe";
  });
}
