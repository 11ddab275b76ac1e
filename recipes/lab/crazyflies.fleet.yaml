# Crazyflies under motion capture, run from one PC through Crazyswarm2. Measure your own room and homes before flying.
team: lab
fence: { x: [-2.5, 2.5], y: [-2, 2] }
ceiling: 2m

vehicles:
  Alpha: { driver: crazyswarm2, namespace: cf1, home: [-1, 0] }
  Bravo: { driver: crazyswarm2, namespace: cf2, home: [1, 0] }

actions:
  InspectingEast: [{ follow: [[1.8, -1.2], [1.8, 1.2]] }]
  InspectingWest: [{ follow: [[-1.8, 1.2], [-1.8, -1.2]] }]
  ReturningEast: [go_home]
  ReturningWest: [go_home]
