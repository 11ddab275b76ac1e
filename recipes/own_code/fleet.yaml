# For sprinkler.py and served.js. agent.js needs no fleet of vehicles.
team: greenhouse
vehicles:
  Sprinkler: { namespace: sprinkler, arms: false }
actions:
  Measure: [{ function: measure }]
  Water: [{ function: water, deadline: 2min }]
monitors:
  DoorShut: { topic: door_shut, type: std_msgs/msg/Bool, field: data, equals: true }
