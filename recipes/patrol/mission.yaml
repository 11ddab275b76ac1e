goal: GuardSite
with: { route: Perimeter }
recipes: [patrol.recipe]
fleet: fleet.yaml
patience: 30min
agents:
  Gatehouse: { can: [], observes: [StandDown] }
  Owl1: { can: [Lap] }
  Owl2: { can: [Lap] }
  Owl3: { can: [Lap] }
facts:
  StandDown: { initially: false }
