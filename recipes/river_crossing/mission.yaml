# Two rovers must cross a river, and nobody crosses before a drone has looked over the far bank.
goal: RiverCrossing
leader: Mason
recipes: [river_crossing.recipe]
fleet: fleet.yaml
agents:
  Mason: { can: [BuildingBridge, Leading] }
  Porter: { can: [Following] }
  Kestrel: { can: [Charging, Scouting] }
  Heron: { can: [LoadingWater, SweepingNorth, DousingWest] }
  Osprey: { can: [SweepingSouth, DousingEast] }
reactions:
  - { when: FireSeen, during: BackupScouting, do: DousingFire }
