team: patrol
outdoors: true
fence: { x: [-20, 320], y: [-30, 220] }
ceiling: 30m

paths:
  Perimeter: [[0, 0], [300, 0], [300, 200], [0, 200], [0, 0]]

types:
  drone:
    kind: drone
    limits: { speed: 4m/s }
    battery: { lasts: 20min, recharge: 30min }

vehicles:
  Gatehouse: { kind: station, home: [30, -15] }
  Owl1: { type: drone, home: [0, -15] }
  Owl2: { type: drone, home: [8, -15] }
  Owl3: { type: drone, home: [16, -15] }

actions:
  Lap: [{ follow: $route }]
