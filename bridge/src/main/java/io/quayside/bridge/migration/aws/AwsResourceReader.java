package io.quayside.bridge.migration.aws;

import static java.util.Objects.requireNonNullElse;

import io.quayside.bridge.aws.BridgeAwsClients;
import io.quayside.bridge.management.ManagementException;
import io.quayside.bridge.management.ReadMeter;
import io.quayside.bridge.pump.BridgeThreads;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sns.model.NotFoundException;
import software.amazon.awssdk.services.sns.model.Tag;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import software.amazon.awssdk.services.sqs.model.QueueDoesNotExistException;

/** Reads an account's queues and topics. It changes nothing, and every failure names the IAM action that failed. */
final class AwsResourceReader implements AutoCloseable {
    private static final int CALLERS = 8;
    private static final int MAX_ATTEMPTS = 30;

    /** Without a page size, ListQueues stops at this many queues and gives no token for the rest. */
    private static final int PAGE_SIZE = 1000;

    private final AwsSelection selection;
    private final SqsClient sqs;
    private final ExecutorService callers = BridgeThreads.pool("migration-aws", CALLERS);
    private final ReadMeter meter;
    private final AtomicLong bytesRead = new AtomicLong();

    AwsResourceReader(AwsSelection selection, ReadMeter meter) {
        this.meter = meter;
        this.selection = selection;
        this.sqs = BridgeAwsClients.build(SqsClient.builder(), selection.access());
    }

    AwsResources read() {
        Map<String, String> unreadUrls = new TreeMap<>();
        call(
                        "sqs:ListQueues",
                        () -> sqs.listQueuesPaginator(request -> request.maxResults(PAGE_SIZE)).queueUrls().stream()
                                .map(this::metered)
                                .toList())
                .forEach(url -> unreadUrls.put(AwsResources.nameIn(url), url));
        List<AwsResources.Topic> topics = selection.includesTopics() ? readTopics() : List.of();
        List<String> wanted = Stream.concat(
                        unreadUrls.keySet().stream().filter(selection::matches),
                        topics.stream()
                                .flatMap(topic -> topic.subscriptions().stream())
                                .flatMap(each -> Stream.concat(
                                        each.ownQueue().stream(),
                                        AwsResources.deadLetterQueue(each.attributes()).stream())))
                .toList();
        List<AwsResources.Queue> queues = new ArrayList<>();
        while (!wanted.isEmpty()) {
            List<AwsResources.Queue> found = readEach(
                    wanted.stream()
                            .flatMap(name -> Stream.ofNullable(unreadUrls.remove(name)))
                            .toList(),
                    this::readQueue);
            queues.addAll(found);
            wanted = found.stream()
                    .flatMap(queue -> AwsResources.deadLetterQueue(queue.attributes()).stream())
                    .toList();
        }
        queues.sort(Comparator.comparing(AwsResources.Queue::name));
        return new AwsResources(accountId(queues, topics), queues, topics);
    }

    private Map<String, String> metered(Map<String, String> attributes) {
        meter.onRead(bytesRead.addAndGet(attributes.toString().length()));
        return attributes;
    }

    private String metered(String name) {
        meter.onRead(bytesRead.addAndGet(name.length()));
        return name;
    }

    /** The messages that each of these queues has now, by its name. */
    Map<String, Long> count(List<AwsResources.Queue> queues) {
        return readEach(queues, queue -> new AwsResources.Queue(queue.url(), attributesOf(queue.url()), Map.of()))
                .stream()
                .collect(Collectors.toMap(AwsResources.Queue::name, AwsResources.Queue::messages));
    }

    private String accountId(List<AwsResources.Queue> queues, List<AwsResources.Topic> topics) {
        String arn = Stream.concat(
                        queues.stream().map(AwsResources.Queue::arn),
                        topics.stream().map(AwsResources.Topic::arn))
                .findFirst()
                .orElseThrow(() -> new ManagementException(
                        ManagementException.Reason.NOT_FOUND,
                        "the account has no queue or topic in " + selection.access()
                                + (selection.prefixes().isEmpty()
                                        ? ""
                                        : " whose name starts with " + String.join(" or ", selection.prefixes()))));
        if (!arn.matches("arn:([^:]*:){3}[0-9]{12}:.*")) {
            throw new ManagementException(
                    ManagementException.Reason.REFUSED, "'" + arn + "' has no account id of twelve digits");
        }
        return arn.split(":", -1)[4];
    }

    private AwsResources.Queue readQueue(String url) {
        return new AwsResources.Queue(
                url,
                metered(attributesOf(url)),
                metered(call(
                        "sqs:ListQueueTags on " + url,
                        () -> sqs.listQueueTags(request -> request.queueUrl(url))
                                .tags())));
    }

    private Map<String, String> attributesOf(String url) {
        return call(
                "sqs:GetQueueAttributes on " + url,
                () -> sqs.getQueueAttributes(request -> request.queueUrl(url).attributeNames(QueueAttributeName.ALL))
                        .attributesAsStrings());
    }

    private List<AwsResources.Topic> readTopics() {
        try (SnsClient sns = BridgeAwsClients.build(SnsClient.builder(), selection.access())) {
            List<String> arns = call(
                    "sns:ListTopics, which --queues-only leaves out,",
                    () -> sns.listTopicsPaginator().topics().stream()
                            .map(topic -> topic.topicArn())
                            .filter(arn -> selection.matches(AwsResources.nameIn(arn)))
                            .map(this::metered)
                            .sorted()
                            .toList());
            return readEach(arns, arn -> readTopic(sns, arn));
        }
    }

    private AwsResources.Topic readTopic(SnsClient sns, String arn) {
        List<AwsResources.Subscription> subscriptions = new ArrayList<>();
        for (var listed : call(
                "sns:ListSubscriptionsByTopic on " + arn,
                () -> sns.listSubscriptionsByTopicPaginator(request -> request.topicArn(arn)).subscriptions().stream()
                        .toList())) {
            String id = listed.subscriptionArn();
            unlessDeleted(() -> id.startsWith("arn:")
                            ? call(
                                    "sns:GetSubscriptionAttributes on " + id,
                                    () -> sns.getSubscriptionAttributes(request -> request.subscriptionArn(id))
                                            .attributes())
                            : Map.<String, String>of())
                    .ifPresent(attributes -> subscriptions.add(new AwsResources.Subscription(
                            id, arn, listed.protocol(), listed.endpoint(), metered(attributes))));
        }
        return new AwsResources.Topic(
                arn,
                metered(call(
                        "sns:GetTopicAttributes on " + arn,
                        () -> sns.getTopicAttributes(request -> request.topicArn(arn))
                                .attributes())),
                call(
                                "sns:ListTagsForResource on " + arn,
                                () -> sns.listTagsForResource(request -> request.resourceArn(arn))
                                        .tags())
                        .stream()
                        .collect(Collectors.toMap(Tag::key, tag -> requireNonNullElse(tag.value(), ""))),
                subscriptions);
    }

    /** Reads several items at a time, and leaves out those that have been deleted since they were listed. */
    private <T, R> List<R> readEach(List<T> items, Function<T, R> read) {
        List<CompletableFuture<Optional<R>>> results = items.stream()
                .map(item -> CompletableFuture.supplyAsync(() -> unlessDeleted(() -> read.apply(item)), callers))
                .toList();
        try {
            return results.stream().flatMap(result -> result.join().stream()).toList();
        } catch (CompletionException e) {
            throw e.getCause() instanceof ManagementException failure ? failure : e;
        }
    }

    private static <R> Optional<R> unlessDeleted(Supplier<R> read) {
        try {
            return Optional.of(read.get());
        } catch (ManagementException e) {
            if (e.reason() != ManagementException.Reason.NOT_FOUND) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** SNS allows some of these calls only ten times a second, which outlasts the SDK's own retries. */
    private static <R> R call(String action, Supplier<R> call) {

        for (int attempt = 1; ; attempt++) {
            try {
                return call.get();
            } catch (AwsServiceException e) {
                if (!e.isThrottlingException() || attempt == MAX_ATTEMPTS) {
                    throw failure(reasonOf(e), action, e);
                }
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            } catch (SdkException e) {
                throw failure(ManagementException.Reason.UNREACHABLE, action, e);
            }
        }
    }

    private static ManagementException.Reason reasonOf(AwsServiceException refusal) {
        if (refusal instanceof QueueDoesNotExistException || refusal instanceof NotFoundException) {
            return ManagementException.Reason.NOT_FOUND;
        }
        return refusal.statusCode() == 403 || BridgeAwsClients.describe(refusal).startsWith("AccessDenied")
                ? ManagementException.Reason.NOT_ALLOWED
                : ManagementException.Reason.REFUSED;
    }

    private static ManagementException failure(ManagementException.Reason reason, String action, SdkException cause) {
        return new ManagementException(reason, action + " failed: " + BridgeAwsClients.describe(cause));
    }

    @Override
    public void close() {
        callers.shutdownNow();
        sqs.close();
    }
}
