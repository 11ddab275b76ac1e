# Your own code as basic actions and monitors. docs/library.md goes through it.
# It names no fleet, since agent.js runs with none.
# To rehearse it: muster run --fleet fleet.yaml --scenario desk.scenario.yaml
goal: CheckGreenhouse
recipes: [greenhouse.recipe]
agents:
  Sprinkler: { can: [Measure, Water] }
