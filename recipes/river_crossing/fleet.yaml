# The same file serves the desk and Gazebo. The river runs north and south along x = 0, with the bridge at y = 0.
team: river_crossing
world: ../../sim/worlds/river_crossing.sdf
outdoors: true
blackout: 3s
fence: { x: [-13, 13], y: [-11, 11] }
ceiling: 8m

areas:
  Upstream: { x: [-1.8, 1.8], y: [2.2, 12] }
  Downstream: { x: [-1.8, 1.8], y: [-12, -2.2] }

places:
  Abutment: [-3, 1]
  Lookout: [10, 7]
  Ridge: [10, -2]

things:
  FogBank: { kind: fog, at: [2, 7, 0] }
  BrushFire: { kind: fire, at: [4, -5, 0] }

types:
  rover:
    kind: rover
    limits: { speed: 1m/s }
    keep_out: [Upstream, Downstream]
  drone:
    kind: drone
    limits: { speed: 2m/s }
    idle: 5s
    sensors:
      - { topic: fog_range, senses: fog, range: 6m }
      - { topic: fire_range, senses: fire, range: 8m, by: camera }
    monitors:
      FogAhead: { topic: fog_range, below: 4, for: 200ms, hysteresis: 0.5 }
      FireSeen: { topic: fire_range, below: 5, for: 200ms, hysteresis: 2 }

vehicles:
  Mason: { type: rover, home: [-7, 1] }
  Porter: { type: rover, home: [-7, -1] }
  Kestrel: { type: drone, home: [-9, 7] }
  Heron: { type: drone, home: [-9, -4] }
  Osprey: { type: drone, home: [-9, -7] }
  # Flies only in spare.mission.yaml. Its layer is the highest, so it passes over the fog.
  Swift: { type: drone, home: [-11, 5] }

actions:
  BuildingBridge: [{ go_to: Abutment }, { wait: 3s }]
  Leading: [{ go_to: [5, 1] }]
  Following: [{ go_to: [5, -1] }]
  Charging: [{ wait: 2s }]
  Scouting:
    do: [{ go_to: Lookout }]
    on:
      FogAhead: { do: [{ go_to: [-6, 7] }], result: failure }
  LoadingWater: [{ wait: 2s }]
  SweepingNorth: [{ follow: [[3, -4], Ridge] }]
  SweepingSouth: [{ follow: [[10, -10], [10, -5]] }, { hold: 20s }]
  DousingWest: [{ go_to: [2.5, -5] }, { hold: 2s }]
  DousingEast: [{ go_to: [5.5, -5] }, { hold: 5s }]
