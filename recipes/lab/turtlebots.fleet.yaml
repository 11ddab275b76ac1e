# TurtleBots on Nav2, which share one map. Its frame is the site's.
team: lab
fence: { x: [-2.5, 2.5], y: [-2, 2] }

types:
  turtlebot:
    driver: nav2
    shape: { radius: 18cm, height: 35cm }
    limits: { speed: 0.26m/s }

vehicles:
  Alpha: { type: turtlebot, namespace: tb1, home: [-1, 0] }
  Bravo: { type: turtlebot, namespace: tb2, home: [1, 0] }

actions:
  InspectingEast: [{ follow: [[1.8, -1.2], [1.8, 1.2]] }]
  InspectingWest: [{ follow: [[-1.8, 1.2], [-1.8, -1.2]] }]
  ReturningEast: [go_home]
  ReturningWest: [go_home]
