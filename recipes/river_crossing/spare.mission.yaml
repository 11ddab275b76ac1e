# The river crossing with a second scout, who takes over if the first is lost. Try it with scout-lost.scenario.yaml.
goal: RiverCrossing
leader: Mason
recipes: [river_crossing.recipe]
fleet: fleet.yaml
agents:
  Mason: { can: [BuildingBridge, Leading] }
  Porter: { can: [Following] }
  Kestrel: { can: [Charging, Scouting] }
  Swift: { can: [Charging, Scouting], costs: { Charging: 5, Scouting: 5 } }
  Heron: { can: [LoadingWater, SweepingNorth, DousingWest] }
  Osprey: { can: [SweepingSouth, DousingEast] }
reactions:
  - { when: FireSeen, during: BackupScouting, do: DousingFire }
