# The warehouse in Gazebo, with Cart1 under real Nav2. North of its home stands a pallet that no map lists.
team: warehouse
maps: { Floor: floor.yaml }
simulated: true
blackout: 3s

places:
  A1: [5, 4.25]
  A2: [10, 4.25]
  B1: [5, 6.75]
  B2: [10, 6.75]
  C1: [5, 9.25]
  C2: [10, 9.25]
  Dock1: [22.5, 4.75]
  Dock2: [22.5, 8.75]
  Plug1: [17, 12]
  Plug2: [19, 12]
paths:
  AllAisles: [A2, A1, B1, B2, C2, C1]
chargers: [Plug1, Plug2]

things:
  Pallet: { kind: pallet, at: [16.1, 3.2], solid: [0.8, 0.8, 0.6] }

types:
  cart: { kind: rover, limits: { speed: 1m/s }, battery: { lasts: 15min, recharge: 4min } }

vehicles:
  Cart1:
    type: cart
    home: [16.5, 1.5]
    driver: nav2
    gazebo:
      keep_driver: true
      lidar: { samples: 180 }
      nodes: [{ launch: nav2.launch.py, args: { namespace: $namespace } }]
  Cart2: { type: cart, home: [18, 1.5], battery: { charge: 70% } }
  Cart3: { type: cart, home: [19.5, 1.5], battery: { charge: 50% } }
  Cart4: { type: cart, home: [21, 1.5], battery: { charge: 35% } }
  Cart5: { type: cart, home: [22.5, 1.5], battery: { charge: 20% } }

actions:
  Deliver: [{ go_to: $from }, { wait: 5s }, { go_to: $to }, { wait: 5s }]
  CountStock: [{ follow: $aisles, speed: 0.5m/s }]
