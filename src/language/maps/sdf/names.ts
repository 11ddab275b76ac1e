/** What the editors and the tutorials call every link and collision. */
const GENERIC = /^(base_|box_)?(link|body|base)[_\d]*$|^col$|collision/i;

/** For a collision in a link in models, the outermost first. `check` and a contact in Gazebo call it alike. */
export function shapeName([model = "", ...within]: readonly string[]): string {
  // A model called "shelf_3" often holds just a "shelf".
  const telling = within.filter((part) => !GENERIC.test(part) && !model.startsWith(part));
  return [...new Set([model, ...telling])].join("::");
}
