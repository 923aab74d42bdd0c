# For promtool. Each test shows that an alert is silent at one minute, and fires for one subject at the next.
rule_files: [../../../../dist/monitoring/alerts.yml]
tests:
  # A restart that misses one scrape is no outage.
  - interval: 1m
    input_series:
      - {series: 'up{job="quayside", instance="a"}', values: 1 0 1 1 0x10}
    promql_expr_test:
      - {eval_time: 4m, expr: &Down 'count(ALERTS{alertname="QuaysideDown", alertstate="firing"})'}
      - {eval_time: 5m, expr: *Down, exp_samples: [{value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'up{job="another", instance="a"}', values: 1x10}
    promql_expr_test:
      - {eval_time: 4m, expr: &NotScraped 'count(ALERTS{alertname="QuaysideNotScraped", alertstate="firing"})'}
      - {eval_time: 5m, expr: *NotScraped, exp_samples: [{value: 1}]}

  # A queue that has consumers at work, an empty one and a parking queue are not stuck.
  - interval: 1m
    input_series:
      - {series: 'quayside_queue_ready{job="quayside", vhost="/", queue="stuck"}', values: 5x60}
      - {series: 'quayside_queue_leased{job="quayside", vhost="/", queue="stuck"}', values: 0x60}
      - {series: 'quayside_queue_out_total{job="quayside", vhost="/", queue="stuck"}', values: 0x60}
      - {series: 'quayside_queue_dead_total{job="quayside", vhost="/", queue="stuck"}', values: 0x60}
      - {series: 'quayside_queue_ready{job="quayside", vhost="/", queue="busy"}', values: 5x60}
      - {series: 'quayside_queue_leased{job="quayside", vhost="/", queue="busy"}', values: 0x60}
      - {series: 'quayside_queue_out_total{job="quayside", vhost="/", queue="busy"}', values: 0+1x60}
      - {series: 'quayside_queue_dead_total{job="quayside", vhost="/", queue="busy"}', values: 0x60}
      - {series: 'quayside_queue_ready{job="quayside", vhost="/", queue="empty"}', values: 0x60}
      - {series: 'quayside_queue_leased{job="quayside", vhost="/", queue="empty"}', values: 0x60}
      - {series: 'quayside_queue_out_total{job="quayside", vhost="/", queue="empty"}', values: 0x60}
      - {series: 'quayside_queue_dead_total{job="quayside", vhost="/", queue="empty"}', values: 0x60}
      - {series: 'quayside_queue_ready{job="quayside", vhost="/", queue="b.parked"}', values: 5x60}
      - {series: 'quayside_queue_leased{job="quayside", vhost="/", queue="b.parked"}', values: 0x60}
      - {series: 'quayside_queue_out_total{job="quayside", vhost="/", queue="b.parked"}', values: 0x60}
      - {series: 'quayside_queue_dead_total{job="quayside", vhost="/", queue="b.parked"}', values: 0x60}
    promql_expr_test:
      - {eval_time: 14m, expr: &QueueNotDraining 'count(ALERTS{alertname="QuaysideQueueNotDraining", alertstate="firing"})'}
      - {eval_time: 15m, expr: *QueueNotDraining, exp_samples: [{value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'quayside_queue_oldest_seconds{job="quayside", vhost="/", queue="slow"}', values: 3000+60x60}
      - {series: 'quayside_queue_oldest_seconds{job="quayside", vhost="/", queue="quayside.parked"}', values: 9000x60}
    promql_expr_test:
      - {eval_time: 15m, expr: &OldMessages 'count(ALERTS{alertname="QuaysideOldMessages", alertstate="firing"})'}
      - {eval_time: 16m, expr: *OldMessages, exp_samples: [{value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'quayside_queue_dead_waiting{job="quayside", vhost="/", queue="q"}', values: 0 3x60}
    promql_expr_test:
      - {eval_time: 10m, expr: &DeadLettersWaiting 'count(ALERTS{alertname="QuaysideDeadLettersWaiting", alertstate="firing"})'}
      - {eval_time: 11m, expr: *DeadLettersWaiting, exp_samples: [{value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'quayside_queue_ready{job="quayside", vhost="/", queue="quayside.parked"}', values: 0 1x60}
      - {series: 'quayside_queue_ready{job="quayside", vhost="/", queue="q"}', values: 1x60}
    promql_expr_test:
      - {eval_time: 5m, expr: &MessagesParked 'count(ALERTS{alertname="QuaysideMessagesParked", alertstate="firing"})'}
      - {eval_time: 6m, expr: *MessagesParked, exp_samples: [{value: 1}]}

  # A paused bridge does not fail.
  - interval: 1m
    input_series:
      - {series: 'quayside_bridge_running{job="quayside", vhost="/", bridge="b"}', values: 1 0x60}
      - {series: 'quayside_bridge_running{job="quayside", vhost="/", bridge="p"}', values: 0x60}
      - {series: 'quayside_bridge_state{job="quayside", vhost="/", bridge="p", state="paused"}', values: 1x60}
    promql_expr_test:
      - {eval_time: 5m, expr: &BridgeFailing 'count(ALERTS{alertname="QuaysideBridgeFailing", alertstate="firing"})'}
      - {eval_time: 6m, expr: *BridgeFailing, exp_samples: [{value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'quayside_bridge_parked_total{job="quayside", vhost="/", bridge="b"}', values: 7 7 7 8x60}
    promql_expr_test:
      - {eval_time: 2m, expr: &BridgeParking 'count(ALERTS{alertname="QuaysideBridgeParking", alertstate="firing"})'}
      - {eval_time: 3m, expr: *BridgeParking, exp_samples: [{value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'quayside_alarm{job="quayside", instance="a", resource="memory"}', values: 0 1 0 1x60}
    promql_expr_test:
      - {eval_time: 3m, expr: &Alarm 'count(ALERTS{alertname="QuaysideAlarm", alertstate="firing"})'}
      - {eval_time: 4m, expr: *Alarm, exp_samples: [{value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'quayside_damaged{job="quayside", instance="a"}', values: 0 0 1x60}
    promql_expr_test:
      - {eval_time: 1m, expr: &Damage 'count(ALERTS{alertname="QuaysideDamage", alertstate="firing"})'}
      - {eval_time: 2m, expr: *Damage, exp_samples: [{value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'rabbitmq_disk_space_available_bytes{job="quayside", instance="a"}', values: 300 150x60}
      - {series: 'rabbitmq_disk_space_available_limit_bytes{job="quayside", instance="a"}', values: 100x60}
    promql_expr_test:
      - {eval_time: 5m, expr: &DiskLow 'count(ALERTS{alertname="QuaysideDiskLow", alertstate="firing"})'}
      - {eval_time: 6m, expr: *DiskLow, exp_samples: [{value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'rabbitmq_disk_space_available_bytes{job="quayside", instance="a"}', values: 10000-50x60}
      - {series: 'rabbitmq_disk_space_available_limit_bytes{job="quayside", instance="a"}', values: 100x60}
    promql_expr_test:
      - {eval_time: 30m, expr: &DiskFillingUp 'count(ALERTS{alertname="QuaysideDiskFillingUp", alertstate="firing"})'}
      - {eval_time: 31m, expr: *DiskFillingUp, exp_samples: [{value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'quayside_xa_in_doubt_age_seconds{job="quayside", instance="a"}', values: 0+60x60}
    promql_expr_test:
      - {eval_time: 6m, expr: &TransactionInDoubt 'count(ALERTS{alertname="QuaysideTransactionInDoubt", alertstate="firing"})'}
      - {eval_time: 7m, expr: *TransactionInDoubt, exp_samples: [{value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'quayside_tls_certificate_expiry_seconds{job="quayside", instance="a"}', values: 172830x60}
    promql_expr_test:
      - {eval_time: 10m, expr: &CertificateAboutToExpire 'count(ALERTS{alertname="QuaysideCertificateAboutToExpire", alertstate="firing"})'}
      - {eval_time: 11m, expr: *CertificateAboutToExpire, exp_samples: [{value: 1}]}

  # One node that is cut off sees no leader, but the vhost has one.
  - interval: 1m
    input_series:
      - {series: 'quayside_cluster_vhost_has_leader{job="quayside", instance="a", vhost="/"}', values: 0x60}
      - {series: 'quayside_cluster_vhost_has_leader{job="quayside", instance="b", vhost="/"}', values: 1x4 0x60}
    promql_expr_test:
      - {eval_time: 5m, expr: &VhostWithoutLeader 'count(ALERTS{alertname="QuaysideVhostWithoutLeader", alertstate="firing"})'}
      - {eval_time: 6m, expr: *VhostWithoutLeader, exp_samples: [{value: 1}]}

  # A user's usage is the sum over the nodes.
  - interval: 1m
    input_series:
      - {series: 'quayside_user_usage{job="quayside", instance="a", user="u", limit="max-channels"}', values: 5x60}
      - {series: 'quayside_user_usage{job="quayside", instance="b", user="u", limit="max-channels"}', values: 3 4x60}
      - {series: 'quayside_user_limit{job="quayside", instance="a", user="u", limit="max-channels"}', values: 10x60}
    promql_expr_test:
      - {eval_time: 10m, expr: &UserNearLimit 'count(ALERTS{alertname="QuaysideUserNearLimit", alertstate="firing"})'}
      - {eval_time: 11m, expr: *UserNearLimit, exp_samples: [{value: 1}]}

  - interval: 1m
    input_series:
      - {series: 'quayside_user_limit_reached_total{job="quayside", instance="a", user="u", limit="max-channels"}', values: 0 0 4x60}
    promql_expr_test:
      - {eval_time: 1m, expr: &UserAtLimit 'count(ALERTS{alertname="QuaysideUserAtLimit", alertstate="firing"})'}
      - {eval_time: 2m, expr: *UserAtLimit, exp_samples: [{value: 1}]}
