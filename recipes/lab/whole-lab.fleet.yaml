# Six Crazyflies in a cage, three TurtleBots in the corridor beside it, and two PX4s in the field outside.
# Each group keeps its own ROS domain, and so may run its own distribution. They meet over MQTT.
team: lab
origin: { lat: 47.397742, lon: 8.545594, amsl: 488 }
maps: { Field: field.geojson }
blackout: 5s
radio:
  mqtt: mqtts://base.local:8883
  tls: { ca: ca.pem }
  username: muster
  password: { env: MUSTER_MQTT_PASSWORD }
  team_key: { env: MUSTER_TEAM_KEY }

places:
  CageCentre: [0, -50]
  Door: { x: 10, y: -55, yaw: 0deg }
  Store: [-8, -55]

types:
  crazyflie:
    driver: crazyswarm2
    host: mocap
    domain: 1
    fence: { x: [-2.5, 2.5], y: [-52, -48] }
    ceiling: 2m
    frame: { origin: CageCentre } # motion capture counts from the middle of the cage
    actions:
      CrossingNorth: [{ go_to: [1.8, -48.8] }, go_home]
      CrossingMiddle: [{ go_to: [1.8, -50] }, go_home]
      CrossingSouth: [{ go_to: [1.8, -51.2] }, go_home]
  turtlebot:
    driver: nav2
    domain: 2
    fence: { x: [-10, 12], y: [-57, -53] }
    shape: { radius: 18cm, height: 35cm }
    limits: { speed: 0.26m/s }
    frame: { origin: { x: -10, y: -57, yaw: 0deg } } # where Nav2's map begins
    monitors:
      LidarSilent: { topic: scan, type: sensor_msgs/msg/LaserScan, silent: 3s }
    actions:
      Greeting:
        - go_to: Door
        - { action: spin, type: nav2_msgs/action/Spin, goal: { target_yaw: 6.28 }, deadline: 30s, takes: 7s }
      Fetching:
        do: [{ go_to: Store }, { wait: 5s }, go_home]
        on: { LidarSilent: { result: unable } }
  quadrotor:
    fence: Meadow
    keep_out: [Barn]
    ceiling: 40m
    actions:
      InspectingEast: [{ follow: EastHedge }, go_home]
      InspectingWest: [{ follow: WestHedge }, go_home]

vehicles:
  Base: { host: base }
  cf1: { type: crazyflie, home: [-1.2, -51] }
  cf2: { type: crazyflie, home: [-1.2, -50] }
  cf3: { type: crazyflie, home: [-1.2, -49] }
  cf4: { type: crazyflie, home: [-2, -51] }
  cf5: { type: crazyflie, home: [-2, -50] }
  cf6: { type: crazyflie, home: [-2, -49] }
  tb1: { type: turtlebot, host: tb1, home: [2, -56] }
  tb2: { type: turtlebot, host: tb2, home: [1, -56] }
  tb3: { type: turtlebot, host: tb3, home: [0, -56] }
  Alpha: { type: quadrotor, driver: { name: px4, system: 1 }, namespace: /, host: alpha, domain: 11, home: [-15, 0] }
  Bravo: { type: quadrotor, driver: { name: px4, system: 2 }, namespace: /, host: bravo, domain: 12, home: [15, 0] }
