package io.quayside.sqs.api;

import io.quayside.core.message.Value;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The queue attributes that stand for a setting of the core, with AWS's units and limits. */
public enum QueueAttribute {
    DELAY("DelaySeconds", QueueSetting.DELAY, 1000, 0, QueueSetting.TEN_YEARS_MILLIS / 1000),
    MAX_SIZE("MaximumMessageSize", QueueSetting.MAX_SEND_BYTES, 1, 1024, 1 << 20),
    RETENTION("MessageRetentionPeriod", QueueSetting.MESSAGE_TTL, 1000, 60, 1_209_600),
    WAIT("ReceiveMessageWaitTimeSeconds", QueueSetting.RECEIVE_WAIT, 1000, 0, 20),
    VISIBILITY("VisibilityTimeout", QueueSetting.VISIBILITY_TIMEOUT, 1000, 0, 43_200);

    public final String awsName;
    public final QueueSetting setting;
    public final long least;
    public final long most;

    /** How many of the setting's units make one of the attribute's. */
    public final int scale;

    QueueAttribute(String awsName, QueueSetting setting, int scale, long least, long most) {
        this.awsName = awsName;
        this.setting = setting;
        this.scale = scale;
        this.least = least;
        this.most = most;
    }

    public static Optional<QueueAttribute> named(String name) {
        return Arrays.stream(values())
                .filter(attribute -> attribute.awsName.equals(name))
                .findFirst();
    }

    static String nameOf(@Nullable QueueSetting setting) {
        return Arrays.stream(values())
                .filter(attribute -> attribute.setting == setting)
                .map(attribute -> attribute.awsName)
                .findFirst()
                .orElse(String.valueOf(setting));
    }

    public Value parse(String text) {
        long number = text.matches("\\d{1,12}") ? Long.parseLong(text) : -1;
        if (number < least || number > most) {
            throw new SqsFault(
                    SqsError.INVALID_ATTRIBUTE_VALUE,
                    "Invalid value for the parameter " + awsName + ". Reason: Must be between " + least + " and " + most
                            + ".");
        }
        return Value.of(number * scale);
    }

    /** Nothing for a queue that keeps its messages for ever, which SQS has no way to say. */
    public Optional<String> show(QueueDefinition queue) {
        return Optional.ofNullable(queue.effective(setting)).map(any -> Long.toString(queue.number(setting) / scale));
    }
}
