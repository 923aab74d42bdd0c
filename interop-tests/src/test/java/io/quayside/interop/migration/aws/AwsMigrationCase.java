package io.quayside.interop.migration.aws;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.bridge.management.ManagementClient;
import io.quayside.bridge.management.ManagementLogin;
import io.quayside.bridge.management.ReadMeter;
import io.quayside.bridge.migration.aws.AwsMigration;
import io.quayside.bridge.migration.aws.AwsMigrationReport;
import io.quayside.bridge.migration.aws.AwsSelection;
import io.quayside.bridge.migration.steps.DrainListener;
import io.quayside.bridge.spec.AwsAccess;
import io.quayside.examples.Endpoints;
import io.quayside.gateway.Quayside;
import io.quayside.gateway.QuaysideBuilder;
import io.quayside.gateway.ScratchServers;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.ManagementApiClient;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import software.amazon.awssdk.services.sqs.model.Message;

/** Gives each test a Quayside in this JVM to migrate to, and runs the steps against it. */
@Timeout(120)
abstract class AwsMigrationCase {
    static final String ACCOUNT = "123456789012";
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final DrainListener UNWATCHED = (moved, total) -> {};

    @AutoClose
    Quayside target;

    @AutoClose
    AwsClients here;

    ManagementApiClient api;

    interface Step {
        AwsMigrationReport on(AwsMigration migration) throws Exception;
    }

    /** What stands in for AWS. */
    abstract AwsSelection selection();

    static Endpoints endpointsOf(Quayside server) {
        return new Endpoints(0, server.httpUrl().getPort(), server.adminUrl().getPort());
    }

    static AwsAccess accessTo(URI endpoint) {
        return new AwsAccess("us-east-1", endpoint, "guest", "guest");
    }

    void startTarget(QuaysideBuilder builder) throws IOException {
        target = builder.start();
        here = new AwsClients(endpointsOf(target), "guest");
        api = new ManagementApiClient(endpointsOf(target), "guest", "guest");
    }

    AwsMigrationReport run(Step step) throws Exception {
        return run(selection(), null, step);
    }

    AwsMigrationReport run(AwsSelection selection, @Nullable String vhost, Step step) throws Exception {
        ManagementLogin login = new ManagementLogin(target.adminUrl().toString(), "guest", "guest", Optional.empty());
        try (AwsMigration migration = AwsMigration.read(
                selection,
                ManagementClient.forCommand(login, null),
                vhost,
                ScratchServers::start,
                ReadMeter.UNLIMITED)) {
            return step.on(migration);
        }
    }

    AwsMigrationReport finish() throws Exception {
        return run(migration -> migration.finish(false, PATIENCE, UNWATCHED));
    }

    /** Sends the numbers from {@code first} to before {@code end}. Each number's group is its remainder by three. */
    static void sendInGroups(AwsClients to, String url, int first, int end) {
        IntStream.range(first, end)
                .forEach(n -> to.sqs.sendMessage(request -> request.queueUrl(url)
                        .messageBody(Integer.toString(n))
                        .messageGroupId(Integer.toString(n % 3))
                        .messageDeduplicationId(Integer.toString(n))));
    }

    /** Receives and deletes until it has this many messages. */
    static List<Message> take(AwsClients from, String url, int count) {
        List<Message> taken = new ArrayList<>();
        while (taken.size() < count) {
            for (Message message : from.receive(url, 1)) {
                taken.add(message);
                from.delete(url, message);
            }
        }
        return taken;
    }

    /** Takes the numbers below {@code end}, which must be all that the queue has, and be in order within their groups. */
    static void assertGroupsInOrder(AwsClients from, String url, int end) {
        List<Integer> numbers = take(from, url, end).stream()
                .map(message -> Integer.valueOf(message.body()))
                .toList();
        assertThat(numbers.stream().collect(Collectors.groupingBy(n -> n % 3)))
                .isEqualTo(IntStream.range(0, end).boxed().collect(Collectors.groupingBy(n -> n % 3)));
        assertThat(from.bodies(url)).isEmpty();
    }
}
