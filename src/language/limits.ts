/** Input beyond these is refused at once. Each is well above real use. */
export const LIMITS = {
  fileBytes: 4 * 2 ** 20,
  nameLength: 200,
  /** Of parentheses in a condition, and of lists and mappings in YAML. */
  nesting: 64,
  stepsInRecipe: 20_000,
  agents: 5_000,
  /** Values in a YAML file, once its aliases are expanded. */
  yamlValues: 500_000,
  durationMs: 366 * 24 * 3_600_000,
  /** Errors listed, and as many warnings. The rest are counted. */
  listedProblems: 200,
} as const;
