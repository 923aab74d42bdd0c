// The fields of the management API's answers that the console reads.
declare namespace Api {
  type Table = Record<string, unknown>;
  type Paged<Item> = { items: Item[]; page: number; page_count: number; filtered_count: number };

  // Figures

  type Sample = { sample: number; timestamp: number };
  type Details = { rate: number; samples?: Sample[] };
  type Stats = { [name: `${string}_details`]: Details };

  interface Depth {
    messages: number;
    messages_ready: number;
    messages_unacknowledged: number;
    messages_delayed: number;
    messages_ready_details: Details;
    messages_unacknowledged_details: Details;
    messages_delayed_details: Details;
  }

  // The server

  interface Overview {
    cluster_name: string;
    node: string;
    quayside_version: string;
    aws_region: string;
    encryption_key_id: string | null;
    listeners: { protocol: string; ip_address: string; port: number }[];
    alarms: string[];
    damage: string[];
    protocols: { name: string; connections: number; message_stats: Stats }[];
    object_totals: { queues: number; consumers: number; connections: number };
    queue_totals: Depth;
  }

  interface Node {
    name: string;
    running: boolean;
    uptime: number;
    mem_used: number;
    mem_limit: number;
    mem_alarm: boolean;
    disk_free?: number;
    disk_free_alarm: boolean;
    sockets_used: number;
    sockets_total: number;
    fd_used: number;
    fd_total: number;
  }

  interface Memory {
    heap_bytes: number;
    common_bytes: number;
    common_free_bytes: number;
    budgets: { name: string; used_bytes: number; reserved_bytes: number; limit_bytes: number }[];
    vhosts: { name: string; used_bytes: number }[];
  }

  type Cluster = { node: string; nodes: ClusterNode[]; vhosts: Group[]; register: Group; damage: string[] };
  type ClusterNode = { name: string; address: string; state: string; leads: number; holds: number };
  type Group = { name?: string; state: string; leader: string; pinned: boolean; planned: string[]; voters: string[]; current: string[]; damaged: string[] };
  type AuditEvent = { time: string; event: string; user: string; host: string; protocol: string; error: string; details: Table };

  // Clients

  interface Connection {
    name: string;
    vhost: string;
    user: string;
    node: string;
    state: string;
    protocol: string;
    peer_host: string;
    peer_port: number;
    ssl_protocol: string | null;
    connected_at: number;
    consumers: number;
    user_provided_name?: string;
    client_properties: Table;
    recv_oct?: number;
    send_oct?: number;
  }

  interface Channel {
    name: string;
    user: string;
    connection_details: { name: string };
    number: number;
    confirm: boolean;
    transactional: boolean;
    prefetch_count: number;
    messages_unacknowledged: number;
    messages_unconfirmed: number;
    message_stats: Stats;
  }

  interface Consumer {
    consumer_tag: string;
    protocol: string;
    active: boolean;
    selector: string;
    prefetch_count: number;
    messages_unacknowledged: number;
    queue: { name: string };
    channel_details: { name: string; connection_name: string; user: string };
  }

  // Topology

  interface Resource {
    vhost: string;
    name: string;
    type: string;
    durable: boolean;
    auto_delete: boolean;
    arguments: Table;
    policy?: string | null;
    producer_protocols: string[];
    message_stats: Stats;
  }

  interface Exchange extends Resource {
    internal: boolean;
    archive?: Stream & { is_open: boolean };
  }

  interface Stream {
    messages: number;
    bytes: number;
    first_offset: number;
    next_offset: number;
    first_at: number | null;
    last_at: number | null;
    max_age: number | null;
    max_bytes: number | null;
  }

  interface Position {
    stream: string;
    next_offset: number;
    lag: number;
  }

  interface Replay {
    id: string;
    exchange?: string;
    stream?: string;
    destination: string;
    scope: string;
    selector: string | null;
    reached_at: number | null;
    replayed: number;
    missed: number;
    left: number;
    status: string;
    reason: string | null;
  }

  interface Queue extends Resource, Depth {
    state: string;
    exclusive: boolean;
    aws_name?: string;
    stream?: Stream;
    position?: Position;
    effective_arguments?: Table;
    operator_policy?: string | null;
    effective_policy_definition: Table;
    messages_dlx: number;
    message_bytes: number;
    oldest_message_age?: number;
    consumers: number;
    waiting_receives: number;
    consumer_protocols: string[];
    consumer_details: Consumer[];
  }

  interface Binding {
    vhost: string;
    source: string;
    destination: string;
    destination_type: string;
    routing_key: string;
    arguments: Table;
    properties_key: string;
  }

  type Subscription = { topic: string; queue: string; raw: boolean; filter_policy: string };
  type Policy = { vhost: string; name: string; pattern: string; 'apply-to': string; priority: number; definition: Table };
  type Matches = { applies: number; excluded: number; items: { name: string; type: string; objection: string }[] };
  type Obstacle = { text: string; connection: string };
  type RoutingNode = Resource & Partial<Pick<Queue, 'messages_ready' | 'consumer_protocols'>>;
  type RoutingEdge = { source: string; source_type: string; destination: string; destination_type: string; way: string; label: string };
  type RoutingMap = { queues: RoutingNode[]; exchanges: RoutingNode[]; edges: RoutingEdge[]; left_out: number };

  // Messages

  interface Message {
    id: string;
    handle: string;
    offset?: number;
    arrived_at: number;
    protocol: string;
    exchange: string;
    routing_key: string;
    failures: number;
    properties: Table & { headers?: Table; content_type?: string };
    payload: string;
    payload_bytes: number;
    payload_encoding: string;
    hold?: Hold;
    death?: { reason: string; origin: string };
    jms: { type: string; fields: Table; body: string | null; is_cut?: boolean };
    sqs: Table & { Body: string; MessageAttributes: Record<string, { DataType: string; StringValue?: string; BinaryValue?: string }> };
    sqs_body_is_cut: boolean;
  }

  type Hold = { by: string; until?: number; connection?: string; user?: string; since?: number };
  type MessagePage = { items: Message[]; next: string | null };
  type DeathGroup = { reason: string; origin: string; count: number; last_at: number };
  type PublishReport = { taken: string[]; full: string[]; duplicate: string[]; delayed_by_exchange: boolean };
  type Redrive = { id: string; status: string; moved: number; to_move: number; reason?: string };
  type Route = { queues: string[]; steps: { source: string; destination: string; destination_type: string; taken: boolean; why: string }[] };
  type Branch = { vhost: string; name: string; state: string; age_seconds: number; user: string; sends: number; receives: number; queues: string[] };

  // Access

  type Identity = { name: string; tags: string[]; clustered: boolean };
  type Rights = { configure: boolean; write: boolean; read: boolean };
  type VhostRights = Rights & { name: string; aws_account: string };
  type User = { name: string; password_hash: string; tags: string[]; access_keys: { id: string; vhost: string }[] };
  type Permission = { user: string; vhost: string; exchange?: string; configure?: string; write: string; read: string };
  type IdentityProvider = { kind: string; url: string; state: string; problem?: string };
  type Limit = { scope: string; name: string; limit: string; used: number; value?: unknown; times_reached: number };

  /** A vhost that is stopped has only its name, account and state. */
  interface Vhost extends Partial<Depth> {
    name: string;
    aws_account: string;
    cluster_state: Record<string, string>;
    description?: string;
    tags?: string[];
    default_queue_type?: string;
    tracing?: boolean;
    protected_from_deletion?: boolean;
  }

  interface Role {
    name: string;
    arn: string;
    vhost: string;
    user: string;
    trusted_users: string[];
    trusted_web_identities: { issuer: string; subject: string; audience: string }[];
    max_session_seconds: number;
  }

  // Bridges

  interface Bridge {
    vhost: string;
    name: string;
    kind: string;
    state: string;
    from: string;
    to: string;
    backlog: number | null;
    moved: number;
    parked: number;
    park: string;
    last_error?: string;
    last_error_at: number;
    phase?: string;
    not_followed?: string[];
    queues?: MigratingQueue[];
  }

  type BridgeDefinition = Table & { name?: string; from: Table; to: Table };

  interface MigratingQueue {
    name: string;
    home: string;
    consumers_there: number | null;
    consumers_here: number;
    ready_there: number | null;
    ready_here: number;
    moved_in: number;
    moved_out: number;
    parked: number;
  }

  /** By the names of the options of `quayside migrate`. An answer has no secret. */
  interface MigrationSettings {
    from?: string;
    user?: string;
    vhost?: string[];
    'from-amqp'?: string;
    'from-ca-file'?: string;
    'aws-access-key'?: string;
    'aws-endpoint'?: string;
    prefix?: string[];
    'queues-only'?: boolean;
    force?: boolean;
    wait?: string;
  }

  interface MigrationRun {
    id: string;
    step: string;
    user: string;
    started_at: string;
    settings: MigrationSettings;
    state: string;
    moved: number;
    total: number;
    error?: string;
    report?: MigrationReport;
  }

  /** Which fields it has depends on the step, and on the kind of broker. */
  interface MigrationReport {
    rabbitmq_version?: string;
    amqp?: string;
    account?: string;
    vhost?: string;
    carries_over?: string;
    copied?: string | string[];
    obstacles?: string[];
    differs?: string[];
    cannot?: string[];
    not_carried_over?: string[];
    notes?: string[];
    proposals?: string[];
    shared_queues?: Record<string, number>;
    parked?: Record<string, number>;
    queues?: ReportedQueue[];
  }

  /** A count is null if RabbitMQ does not report it. */
  type ReportedQueue = { vhost?: string; name: string; last_error?: string } & {
    [count in 'messages' | 'consumers' | 'found' | 'moved' | 'repeated' | 'parked' | 'left' | 'on_aws' | 'on_quayside']?: number | null;
  };
}
