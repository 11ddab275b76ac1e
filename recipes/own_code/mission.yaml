# Your own code as basic actions and monitors. docs/library.md goes through it.
goal: CheckGreenhouse
recipes: [greenhouse.recipe]
agents:
  Sprinkler: { can: [Measure, Water] }
