package io.quayside.interop.management;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Replays the calls of tools that read the management API, and checks what their decoders need. */
class MonitoringToolsTest {
    private static final String NAME = QuaysideJar.uniqueName();

    private static BusyVhost vhost;
    private static ManagementApiClient api;

    @BeforeAll
    static void prepare() throws Exception {
        vhost = new BusyVhost(QuaysideJar.shared(), NAME);
        api = vhost.api;
        api.must(
                "PUT",
                "parameters/shovel/" + NAME + "/s",
                "{'value': {'src-protocol': 'amqp091', 'dest-protocol': 'amqp091', 'ack-mode': 'on-confirm', 'src-uri': 'amqp:///%s', 'src-queue': 'from', 'dest-uri': 'amqp:///%<s', 'dest-queue': 'to'}}"
                        .formatted(NAME));
    }

    @AfterAll
    static void cleanUp() throws IOException {
        vhost.close();
    }

    private static void decode(String path, String... fields) throws Exception {
        StrictDecoder.decode(api.json(path.replace("$V", NAME)), fields);
    }

    private static String memoryPath() throws Exception {
        return "nodes/" + api.json("nodes").get(0).path("name").asText() + "/memory";
    }

    @Test
    void rabbitmqadmin2DecodesTheServer() throws Exception {
        decode(
                "overview",
                "text:cluster_name,node,erlang_version,erlang_full_version,rabbitmq_version,product_name,product_version",
                "map:cluster_tags,node_tags",
                "u32:churn_rates.connection_created,churn_rates.channel_closed,churn_rates.queue_declared,listeners.0.port",
                "u64:statistics_db_event_queue,queue_totals.messages,object_totals.queues",
                "real:queue_totals.messages_details.rate,message_stats.confirm_details.rate",
                "text:listeners.0.node,listeners.0.protocol,listeners.0.ip_address");
        decode(
                "nodes",
                "text:name,os_pid,rates_mode,applications.0.name,applications.0.description,applications.0.version",
                "u32:uptime,run_queue,processors,fd_total,proc_total",
                "u64:mem_limit,disk_free_limit",
                "flag:mem_alarm,disk_free_alarm,being_drained",
                "list:enabled_plugins");
        StrictDecoder.decode(
                api.json(memoryPath()).path("memory"),
                "u64:connection_readers,connection_writers,connection_channels,connection_other,queue_procs,quorum_queue_procs",
                "u64:stream_queue_procs,stream_queue_replica_reader_procs,stream_queue_coordinator_procs,plugins,metadata_store",
                "u64:other_proc,metrics,mgmt_db,mnesia,quorum_ets,metadata_store_ets,other_ets,binary,msg_index,code,atom",
                "u64:other_system,allocated_unused,reserved_unallocated,total.rss,total.allocated,total.erlang",
                "text:strategy");
        decode("feature-flags", "text:name,state,desc,doc_url,stability,provided_by");
        decode("users", "text:name,password_hash", "list:tags");
        decode("vhosts", "text:name", "text?:description,default_queue_type", "list?:tags,metadata.tags");
        decode("definitions", "list:users,vhosts,permissions,parameters,policies,queues,exchanges,bindings");
        StrictDecoder.decode(
                ManagementApiClient.parse(api.call("GET", "health/checks/protocol-listener/stomp", "")
                        .body()),
                "text:status,reason,missing.0,protocols.0");
    }

    @Test
    void rabbitmqadmin2DecodesAVhost() throws Exception {
        decode(
                "vhosts/$V/connections",
                "text:name,node,protocol,user,vhost,client_properties.product",
                "u64:connected_at",
                "u32:port,peer_port",
                "u16:channel_max,channels",
                "flag:client_properties.capabilities.publisher_confirms");
        decode(
                "vhosts/$V/channels",
                "text:name,vhost,state,connection_details.name,connection_details.peer_host",
                "flag:confirm",
                "u32:number,consumer_count,prefetch_count,messages_unacknowledged,messages_unconfirmed,connection_details.peer_port");
        decode(
                "consumers/$V",
                "text:consumer_tag,queue.name,queue.vhost",
                "flag:active,ack_required,exclusive",
                "map:arguments",
                "u64:consumer_timeout",
                "u32:prefetch_count,channel_details.number,channel_details.peer_port",
                "text:channel_details.name,channel_details.connection_name,channel_details.node,channel_details.peer_host,channel_details.user");
        decode(
                "queues/$V",
                "text:name,vhost,type,node,state",
                "flag:durable,auto_delete,exclusive",
                "map:arguments,effective_policy_definition",
                "text?:leader,policy,operator_policy,exclusive_consumer_tag",
                "list?:members,online",
                "u16:consumers",
                "real:consumer_utilisation",
                "u64:memory,messages,messages_unacknowledged,message_bytes,message_bytes_ready,message_bytes_unacknowledged");
        decode("exchanges/$V", "text:name,vhost,type", "flag:durable,auto_delete", "map:arguments");
        decode(
                "bindings/$V",
                "text:vhost,source,destination,destination_type,routing_key,properties_key",
                "map:arguments");
        decode("policies/$V", "text:name,vhost,pattern,apply-to", "u16:priority", "map:definition");
        decode("parameters/shovel/$V", "text:name,vhost,component", "map:value");
        decode(
                "shovels/$V",
                "text:node,name,vhost,type,state,src_uri,dest_uri,src_queue,dest_queue,src_protocol,dest_protocol");
        decode("definitions/$V", "list:parameters,policies,queues,exchanges,bindings", "map:metadata");
    }

    @Test
    void telegrafGathersEverything() throws Exception {
        decode(
                "overview",
                "u64:message_stats.publish,message_stats.deliver_get,message_stats.return_unroutable",
                "u64:queue_totals.messages_unacknowledged,object_totals.consumers",
                "real:message_stats.return_unroutable_details.rate",
                "text:listeners.0.protocol");
        decode(
                "nodes",
                "u64:disk_free,disk_free_limit,fd_total,fd_used,mem_limit,mem_used,proc_total,proc_used,run_queue",
                "u64:sockets_total,sockets_used,uptime,gc_num",
                "flag:running,mem_alarm,disk_free_alarm",
                "real:gc_num_details.rate");
        decode(memoryPath(), "u64:memory.total.rss,memory.queue_procs");
        decode(
                "queues",
                "text:name,vhost,node,type",
                "u64:messages,message_bytes,message_bytes_unacknowledged,memory,consumers",
                "real:consumer_utilisation,message_stats.ack_details.rate",
                "text?:idle_since",
                "u64?:head_message_timestamp");
        decode(
                "exchanges",
                "text:name,type,vhost",
                "flag:internal,durable",
                "u64:message_stats.publish_in,message_stats.publish_out");
        assertThat(api.must("GET", "federation-links", "")).isEqualTo("[]");
    }

    @Test
    void theRabbitmqExporterGetsJsonThoughItPrefersBert() throws Exception {
        Map<String, String> needs = Map.of(
                "overview",
                "text:node,cluster_name,erlang_version,rabbitmq_version",
                "nodes",
                "u64:uptime,mem_used,fd_used,fd_total,sockets_used,sockets_total,disk_free",
                "queues",
                "u64:messages_ready,message_bytes_ready,message_stats.publish,message_stats.get_no_ack",
                "exchanges",
                "u64:message_stats.publish_in",
                "vhosts/" + NAME + "/connections",
                "u64:channels,recv_oct,recv_cnt,send_oct,send_cnt,send_pend",
                "shovels",
                "text:vhost,name,type,node,state");
        for (Map.Entry<String, String> need : needs.entrySet()) {
            HttpResponse<String> answer =
                    api.call("GET", need.getKey() + "?sort=", "", "Accept", "application/bert, application/json;q=0.1");

            assertThat(answer.headers().firstValue("Content-Type")).contains("application/json");
            StrictDecoder.decode(ManagementApiClient.parse(answer.body()), need.getValue());
        }
    }

    @Test
    void kedaReadsAPageThoughItTurnsPagesOff() throws Exception {
        JsonNode page =
                api.json("queues/" + NAME + "?page=1&use_regex=true&pagination=false&name=%5Ecl.%2A&page_size=100");

        assertThat(page.path("page_count").asInt()).isOne();
        assertThat(page.path("items")).hasSize(1);
        StrictDecoder.decode(
                page.path("items"),
                "u64:messages,messages_ready,messages_unacknowledged",
                "real:message_stats.publish_details.rate,message_stats.deliver_get_details.rate");
    }
}
