# The same file serves the desk and Gazebo.
team: search_and_rescue
outdoors: true
blackout: 3s
fence: { x: [-15, 15], y: [-8, 12] }
ceiling: 8m

areas:
  Meadow: { x: [-12, 12], y: [0, 8] }

# No agent knows of these. The walker is on the line between the strips, in sight of both drones.
things:
  Walker: { kind: person, at: [0, 4, 0] }
  Climber: { kind: person, at: [9, 5, 0] }

types:
  rover:
    kind: rover
    limits: { speed: 1m/s }
    sensors: [{ topic: obstacle_range, senses: obstacle, range: 4m, by: lidar }]
    monitors:
      Blocked: { topic: obstacle_range, below: 1.5 }
  drone:
    kind: drone
    limits: { speed: 2m/s }
    idle: 3s
    sensors: [{ topic: people, senses: person, range: 5m, reports: positions, by: camera }]
    monitors:
      PersonSeen: { topic: people }

vehicles:
  Badger: { type: rover, home: [-3, -5] }
  Otter: { type: rover, home: [5, -5] }
  Kite: { type: drone, home: [-9, -3] }
  Merlin: { type: drone, home: [9, -3] }

actions:
  Search: [{ sweep: $strip, spacing: 4m }]
  Help:
    do: [{ go_to: $where }, { wait: 3s }]
    on:
      Blocked: { result: unable }
