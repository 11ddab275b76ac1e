# python3 -m http.server 8087 --bind 127.0.0.1 --directory weather &
# muster console --members
team: solar
fence: { x: [-8, 8], y: [-3, 8] }
vehicles:
  Kestrel: { kind: drone, home: [-3, 0], limits: { speed: 3m/s } }
  Merlin: { kind: drone, home: [3, 0], limits: { speed: 3m/s } }
actions:
  Fly: [{ follow: $route }, go_home]
members:
  planner:
    arms: false
    actions:
      PlanRoutes: { command: [python3, route_planner.py, --vehicles=$drones, --seconds=2, $stops] }
  spare_planner:
    arms: false
    actions:
      PlanRoutes: { command: [python3, route_planner.py, --vehicles=$drones, --seconds=0.2, $stops] }
  weather:
    arms: false
    actions:
      ReadWind: { get: "http://127.0.0.1:8087/now.json", outputs: { wind: wind.mean } }
    monitors:
      Gusty: { get: "http://127.0.0.1:8087/now.json", every: 5s, field: wind.gust, above: 9, fact: true }
  pilot: { person: { accept: 1min } }
  student: person
