format: 1
cases:
  FineMap:
    when:
      Task: inspect
      Wind: { below: 8m/s }
      Map: yes
      Cell: 25m
    from: mission.yaml
