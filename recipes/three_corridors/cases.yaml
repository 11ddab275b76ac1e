# The commander's briefing is briefing.txt, and the weather agent is in weather.fleet.yaml.
format: 1

questions:
  Scouting:
    ask: Is the terrain to be scouted?
    answers: { yes: [scout the terrain, scout the corridors, reconnoitre] }
  Corridors: { ask: How many corridors are there?, unit: count }
  Platoons: { ask: How many platoons go?, unit: count, min: 1 }
  Weather:
    ask: What will the weather be?
    answers: { dry: [dry, sunny, no rain], rain: [rain, rainy, showers] }
    agent: { member: weather, action: Forecast, gives: sky }

cases:
  ThreeCorridors:
    title: one platoon scouts each of Ohio, Texas and Utah
    when: { Scouting: yes, Corridors: 3 }
    from: mission.yaml
    needs: [ground, platoons]

  FirmGround: { part: ground, when: { Weather: dry } }
  SoftGround:
    part: ground
    when: { Weather: rain }
    mission:
      with: { avoidSoftSoil: true }

  NoReserve: { part: platoons, when: { Platoons: 3 } }
  Reserve:
    part: platoons
    when: { Platoons: 4 }
    mission:
      agents:
        Delta: { can: [Advance], has: { maneuverability: 6 }, loses: { TrackBroken: [Advance] } }
