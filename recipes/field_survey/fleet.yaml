team: field_survey
outdoors: true
blackout: 3s

areas:
  Farm: { x: [-60, 60], y: [15, 100] }

types:
  drone:
    kind: drone
    limits: { speed: 4m/s }
    battery: { lasts: 25min, capacity: 75 }

vehicles:
  Kite: { type: drone, home: [-45, 0] }
  Merlin: { type: drone, home: [45, 0] }
  Osprey: { type: drone, home: [-15, 0] }
  Harrier: { type: drone, home: [15, 0] }

actions:
  Photograph: [{ go_to: $site }, { hold: 5s }]
