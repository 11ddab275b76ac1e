# Nav2's parameters for nav2.launch.py, on Humble.
/**/lifecycle_manager:
  # A busy machine misses heartbeats, and Muster's guard watches the servers anyway.
  ros__parameters: { autostart: true, bond_timeout: 0.0 }
/**/bt_navigator:
  ros__parameters:
    default_server_timeout: 500
    wait_for_service_timeout: 10000
    bt_loop_duration: 50
    plugin_lib_names:
      - nav2_compute_path_to_pose_action_bt_node
      - nav2_compute_path_through_poses_action_bt_node
      - nav2_follow_path_action_bt_node
      - nav2_back_up_action_bt_node
      - nav2_spin_action_bt_node
      - nav2_wait_action_bt_node
      - nav2_clear_costmap_service_bt_node
      - nav2_goal_updated_condition_bt_node
      - nav2_pipeline_sequence_bt_node
      - nav2_rate_controller_bt_node
      - nav2_recovery_node_bt_node
      - nav2_remove_passed_goals_action_bt_node
      - nav2_round_robin_node_bt_node
/**/controller_server:
  ros__parameters:
    controller_frequency: 10.0
    failure_tolerance: 1.0
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.8
      rotate_to_heading_angular_vel: 1.0
      transform_tolerance: 0.5
/**/local_costmap:
  ros__parameters:
    use_sim_time: true
    global_frame: odom
    rolling_window: true
    width: 4
    height: 4
    resolution: 0.05
    robot_radius: 0.35
    plugins: [obstacles, inflation]
    obstacles:
      plugin: nav2_costmap_2d::ObstacleLayer
      observation_sources: scan
      scan: { topic: /scan, data_type: LaserScan, max_obstacle_height: 2.0, clearing: true, inf_is_valid: true }
    inflation: { plugin: "nav2_costmap_2d::InflationLayer" }
/**/global_costmap:
  ros__parameters:
    use_sim_time: true
    update_frequency: 1.0
    # A window that rolls keeps its own resolution, which is finer than the map's.
    rolling_window: true
    width: 48
    height: 28
    resolution: 0.1
    robot_radius: 0.35
    plugins: [floor, obstacles, inflation]
    floor: { plugin: "nav2_costmap_2d::StaticLayer", map_topic: /map, map_subscribe_transient_local: true }
    obstacles:
      plugin: nav2_costmap_2d::ObstacleLayer
      observation_sources: scan
      scan:
        topic: /scan
        data_type: LaserScan
        max_obstacle_height: 2.0
        obstacle_max_range: 5.0
        raytrace_max_range: 6.0
        clearing: true
        inf_is_valid: true
    inflation: { plugin: "nav2_costmap_2d::InflationLayer", inflation_radius: 0.9, cost_scaling_factor: 3.0 }
