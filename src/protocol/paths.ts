/** Plans and steps are instances, named by their path from the goal. No name holds `/`, `!` or `#`. */

export const stepPath = (plan: string, step: string): string => `${plan}/${step}`;

export const reactionPath = (during: string, event: string, action: string): string => `${during}/${event}!${action}`;

/** The plan that a step belongs to, or what a reaction was fired during. The goal has none. */
export function parentPath(path: string): string | undefined {
  const cut = path.lastIndexOf("/");
  return cut < 0 ? undefined : path.slice(0, cut);
}

/** A step's name in its recipe, with its label or instance number if it has one. */
export const nameOf = (path: string): string => path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("!")) + 1);

/** Of a path or of a step's name. */
export function actionOf(path: string): string {
  const name = nameOf(path);
  const cut = name.indexOf("#");
  return cut < 0 ? name : name.slice(0, cut);
}

export const isReaction = (path: string): boolean => path.lastIndexOf("!") > path.lastIndexOf("/");

/** How many reactions the path lies within. */
export const reactionDepth = (path: string): number => path.split("!").length - 1;

/** The path itself and then everything that it lies within, up to the goal. */
export function lineage(path: string): string[] {
  const paths: string[] = [];
  for (let next: string | undefined = path; next !== undefined; next = parentPath(next)) paths.push(next);
  return paths;
}
