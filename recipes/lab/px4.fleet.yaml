# Two PX4 quadrotors on GPS and poor Wi-Fi, each with its own computer. Replace the origin and the map with your field's.
team: lab
origin: { lat: 47.397742, lon: 8.545594, amsl: 488 }
maps: { Field: field.geojson }
fence: Meadow
keep_out: [Barn]
ceiling: 40m
blackout: 5s
radio:
  mqtt: mqtts://base.local:8883
  tls: { ca: ca.pem }
  team_key: { env: MUSTER_TEAM_KEY }

vehicles:
  Alpha: { driver: { name: px4, system: 1 }, namespace: /, host: alpha, domain: 11, home: [-15, 0] }
  Bravo: { driver: { name: px4, system: 2 }, namespace: /, host: bravo, domain: 12, home: [15, 0] }
  Base: { host: base }

actions:
  InspectingEast: [{ follow: EastHedge }]
  InspectingWest: [{ follow: WestHedge }]
  ReturningEast: [go_home]
  ReturningWest: [go_home]
