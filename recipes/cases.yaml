# Cases for `muster brief`, over the missions in the folders beside this file.
format: 1

questions:
  Task:
    ask: What must the team do?
    answers:
      inspect: [inspect, take a sample]
      search: [search, rescue, missing]
      survey: [survey, photograph, take pictures]
  Wind:
    ask: How strong is the wind?
    unit: m/s
    min: 0
    about: [wind, gusts]
    agent: { member: weather, action: Forecast, gives: wind }
  Battery:
    ask: How full is the lowest battery?
    unit: "%"
    min: 0
    max: 100
    about: [battery, charge]
    agent: { team: battery }
  Strips:
    ask: Into how many strips is the field cut?
    unit: count
    min: 1
    max: 50
    about: [strips, lanes]
  Spare:
    ask: Can a spare drone come?
    answers: { yes: [spare, extra drone] }
  Pictures:
    ask: Shall the sites be photographed afterwards?
    answers: { yes: [photograph afterwards, pictures afterwards] }

cases:
  Inspection:
    title: drones survey a site, and a rover samples it
    when: { Task: inspect, Wind: { below: 8 } }
    from: starter/mission.yaml
    needs: [follow-up]
  Search:
    title: drones search a field, and rovers go to whoever is found
    when: { Task: search, Wind: { below: 10 }, Battery: { min: 40 } }
    from: search_and_rescue/mission.yaml
    mission:
      with: { parts: $Strips }
    needs: [searchers]
  Survey:
    title: drones photograph a list of sites
    when: { Task: survey, Wind: { below: 8 }, Battery: { min: 60 } }
    from: field_survey/mission.yaml

  UsualSearchers: { part: searchers, when: { Spare: no } }
  SpareSearcher:
    part: searchers
    when: { Spare: yes }
    mission:
      agents: { Osprey: { can: [Search] } }

  NoPictures: { part: follow-up, when: { Pictures: no } }
  Pictures:
    part: follow-up
    when: { Pictures: yes }
    after: [main]
    from: field_survey/mission.yaml
