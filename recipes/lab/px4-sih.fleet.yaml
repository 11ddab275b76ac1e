# Two real PX4s in their own simulator, SIH, which `ros2 launch muster mission.launch.py` starts and Gazebo shows.
team: lab
simulated: true
origin: { lat: 47.397742, lon: 8.545594, amsl: 488 }
fence: { x: [-30, 30], y: [-10, 30] }
ceiling: 40m
blackout: 5s

vehicles:
  Alpha:
    driver: { name: px4, system: 1 }
    home: [-8, 0]
    gazebo:
      own_physics: true
      nodes:
        - package: muster
          launch: px4_sih.launch.py
          args: { system: 1, namespace: $namespace, lat: $lat, lon: $lon, amsl: $amsl, folder: $logs }
  Bravo:
    driver: { name: px4, system: 2 }
    home: [8, 0]
    gazebo:
      own_physics: true
      nodes:
        - package: muster
          launch: px4_sih.launch.py
          args: { system: 2, namespace: $namespace, lat: $lat, lon: $lon, amsl: $amsl, folder: $logs }

actions:
  InspectingEast: [{ follow: [[15, 8], [15, 18]] }]
  InspectingWest: [{ follow: [[-15, 8], [-15, 18]] }]
  ReturningEast: [go_home]
  ReturningWest: [go_home]
