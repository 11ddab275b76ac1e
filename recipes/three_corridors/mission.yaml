goal: ScoutTerrain
recipes: [three_corridors.recipe]
allocator: negotiated
patience: 10min
groups:
  AlphaPlatoon: [AlphaLeader, Alpha, Sweepers]
  BravoPlatoon: [BravoLeader, Bravo]
agents:
  AlphaLeader: { can: [Consent], leads: [AlphaPlatoon] }
  BravoLeader: { can: [Consent], leads: [BravoPlatoon] }
  Alpha: { can: [Advance], has: { maneuverability: 5 }, loses: { TrackBroken: [Advance] } }
  Bravo: { can: [Advance], has: { maneuverability: 7 }, loses: { TrackBroken: [Advance] } }
  Charlie: { can: [Advance], has: { maneuverability: 4 }, loses: { TrackBroken: [Advance] } }
  Sweepers: { can: [ChangePlatoons, SweepMines] }
reactions:
  - { when: MinesInTexas, during: Advance, do: ClearTexas }
