# Prometheus's alert rules for Quayside. They expect one scrape job, named "quayside", with every node as a target.
# The thresholds are a start: change them to suit your queues. See docs/reference/monitoring.md.
groups:
  - name: quayside-server
    rules:
      - alert: QuaysideDown
        expr: up{job="quayside"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: 'Prometheus cannot scrape {{ $labels.instance }}'
          description: >-
            Check the process and its log. If it runs, Prometheus's page of targets says why the scrape fails, such as
            a wrong login.

      - alert: QuaysideNotScraped
        expr: absent(up{job="quayside"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: 'Prometheus has no target in the job "quayside"'
          description: >-
            Name the scrape job "quayside", or change the name in these rules. If it has that name, service discovery
            finds no server.

      - alert: QuaysideAlarm
        expr: quayside_alarm == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: 'A {{ $labels.resource }} alarm blocks publishers on {{ $labels.instance }}'
          description: >-
            Consumers still work, so drain or purge the longest queues. For memory, 'quayside memory' shows what holds
            it. For disk, free space or grow the volume.

      - alert: QuaysideDiskLow
        expr: |
          rabbitmq_disk_space_available_bytes{job="quayside"}
            < 2 * rabbitmq_disk_space_available_limit_bytes
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} has only {{ $value | humanize1024 }}B of disk left'
          description: >-
            Free space or grow the volume, before publishers are blocked. 'quayside queues' shows where the messages
            are.

      - alert: QuaysideDiskFillingUp
        expr: |
          predict_linear(rabbitmq_disk_space_available_bytes{job="quayside"}[1h], 4 * 3600)
            < rabbitmq_disk_space_available_limit_bytes
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: 'At this rate, the disk of {{ $labels.instance }} blocks publishers within four hours'
          description: >-
            Find the queue that grows and restore its consumers, or grow the volume.

      - alert: QuaysideDamage
        expr: quayside_damaged > 0
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.instance }} has found damage in stored data'
          description: >-
            'quayside status' names what is out of service. On a cluster, run 'quayside cluster repair'. On one
            server, follow "Damage" in docs/reference/storage.md.

      - alert: QuaysideCertificateExpiring
        expr: quayside_tls_certificate_expiry_seconds - time() < 14 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'The TLS certificate of {{ $labels.instance }} has less than 14 days left'
          description: >-
            Renew it, and replace the files of --tls-certificate and --tls-key.

      - alert: QuaysideCertificateAboutToExpire
        expr: quayside_tls_certificate_expiry_seconds - time() < 2 * 86400
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: 'The TLS certificate of {{ $labels.instance }} has less than two days left, or has expired'
          description: >-
            Renew it now, and replace the files of --tls-certificate and --tls-key. Clients refuse an expired
            certificate.

  - name: quayside-queues
    rules:
      - alert: QuaysideQueueNotDraining
        expr: |
          sum by (job, vhost, queue) (quayside_queue_ready{queue!~".*\\.parked"} + quayside_queue_leased) > 0
            unless sum by (job, vhost, queue) (rate(quayside_queue_out_total[5m]) + rate(quayside_queue_dead_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'Queue {{ $labels.queue }} in vhost {{ $labels.vhost }} has {{ $value }} messages, and none leaves it'
          description: >-
            Open the queue in the console. Look for missing consumers, consumers that do not acknowledge, a held FIFO
            group, a selector that matches nothing, or a pause.

      - alert: QuaysideOldMessages
        expr: max by (job, vhost, queue) (quayside_queue_oldest_seconds{queue!~".*\\.parked"}) > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'Queue {{ $labels.queue }} in vhost {{ $labels.vhost }} has a message that has waited {{ $value | humanizeDuration }}'
          description: >-
            Add consumers if they fall behind. If newer messages pass it, look at it with 'quayside peek': its
            priority, its FIFO group or a selector holds it back.

      - alert: QuaysideDeadLettersWaiting
        expr: sum by (job, vhost, queue) (quayside_queue_dead_waiting) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'Queue {{ $labels.queue }} in vhost {{ $labels.vhost }} has {{ $value }} dead letters that their target does not take'
          description: >-
            Make room in the dead-letter queue, or declare and bind it if it is missing. The letters then move by
            themselves.

      - alert: QuaysideMessagesParked
        expr: sum by (job, vhost, queue) (quayside_queue_ready{queue=~".*\\.parked"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'Queue {{ $labels.queue }} in vhost {{ $labels.vhost }} has {{ $value }} parked messages'
          description: >-
            Read the reason in their headers with 'quayside peek', mend it, and send them on with 'quayside redrive'.
            The queue quayside.parked drops a message after 14 days.

      - alert: QuaysideTransactionInDoubt
        expr: quayside_xa_in_doubt_age_seconds > 300
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: 'An XA branch on {{ $labels.instance }} has been in doubt for {{ $value | humanizeDuration }}'
          description: >-
            Restart the application with its transaction log. If that log is gone, look at the database, and decide
            the branch with 'quayside transactions'.

  - name: quayside-bridges
    rules:
      - alert: QuaysideBridgeFailing
        expr: |
          max by (job, vhost, bridge) (quayside_bridge_running) == 0
            unless on (job, vhost, bridge) quayside_bridge_state{state="paused"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: 'Bridge {{ $labels.bridge }} in vhost {{ $labels.vhost }} moves no messages'
          description: >-
            'quayside bridges' shows its last error. A bridge retries an outage by itself. Resume a halted bridge once
            the cause is mended.

      - alert: QuaysideBridgeParking
        expr: sum by (job, vhost, bridge) (increase(quayside_bridge_parked_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: 'Bridge {{ $labels.bridge }} in vhost {{ $labels.vhost }} parks messages that its target cannot take'
          description: >-
            Read the header x-parked-reason of the messages in the bridge's parking queue.

  - name: quayside-cluster
    rules:
      - alert: QuaysideNodeLost
        expr: min by (job, node) (quayside_cluster_node_reachable) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: 'Node {{ $labels.node }} does not answer another node of its cluster'
          description: >-
            Start the node, or mend the network between the nodes. If it is gone for good, add a new node and run
            'quayside cluster remove'.

      - alert: QuaysideVhostWithoutLeader
        expr: max by (job, vhost) (quayside_cluster_vhost_has_leader) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: 'Vhost {{ $labels.vhost }} has no leader, and serves no client'
          description: >-
            'quayside cluster status' shows which nodes have its copies. Bring a majority of them back.

      - alert: QuaysideVhostDegraded
        expr: |
          max by (job, vhost) (quayside_cluster_vhost_current_copies)
            < max by (job, vhost) (quayside_cluster_vhost_planned_copies)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'A copy of vhost {{ $labels.vhost }} is missing, behind or damaged'
          description: >-
            Restart no other node, because the vhost may not survive it. 'quayside cluster status' names the copy.
            Start its node, free disk space there, or repair the copy.

  - name: quayside-tenants
    rules:
      - alert: QuaysideVhostNearLimit
        expr: |
          sum by (job, vhost, limit) (quayside_vhost_usage{limit!="max-publish-rate"})
            / (max by (job, vhost, limit) (quayside_vhost_limit) > 0) >= 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'Vhost {{ $labels.vhost }} uses {{ $value | humanizePercentage }} of its {{ $labels.limit }}'
          description: >-
            Look for a leak or a backlog, or raise the limit with 'quayside limits'.

      - alert: QuaysideVhostAtLimit
        expr: sum by (job, vhost, limit) (increase(quayside_vhost_limit_reached_total[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: 'The {{ $labels.limit }} of vhost {{ $labels.vhost }} refuses or slows clients'
          description: >-
            Tell the tenant, or raise the limit with 'quayside limits'.

      - alert: QuaysideUserNearLimit
        expr: |
          sum by (job, user, limit) (quayside_user_usage{limit!="max-publish-rate"})
            / (max by (job, user, limit) (quayside_user_limit) > 0) >= 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'User {{ $labels.user }} uses {{ $value | humanizePercentage }} of its {{ $labels.limit }}'
          description: >-
            Look for a leak or a backlog, or raise the limit with 'quayside limits'.

      - alert: QuaysideUserAtLimit
        expr: sum by (job, user, limit) (increase(quayside_user_limit_reached_total[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: 'The {{ $labels.limit }} of user {{ $labels.user }} refuses or slows clients'
          description: >-
            Tell the tenant, or raise the limit with 'quayside limits'.
