package io.quayside.sqs.api;

/** The AWS errors that the server returns, each with its HTTP status, its Query protocol code and its JSON type. */
public enum AwsError {
    MISSING_AUTHENTICATION(403, "MissingAuthenticationToken", "MissingAuthenticationTokenException"),
    INCOMPLETE_SIGNATURE(400, "IncompleteSignature", "IncompleteSignatureException"),
    UNKNOWN_KEY(403, "InvalidClientTokenId", "UnrecognizedClientException"),
    WRONG_SIGNATURE(403, "SignatureDoesNotMatch", "InvalidSignatureException"),
    MALFORMED_REQUEST(400, "MalformedInput", "SerializationException"),
    MALFORMED_QUERY(400, "MalformedQueryString"),
    REQUEST_TOO_LARGE(413, "RequestEntityTooLarge", "RequestEntityTooLargeException"),
    REQUEST_TIMEOUT(408, "RequestTimeout"),
    THROTTLED(429, "RequestThrottled"),
    NO_ACTION(404, "UnknownOperationException"),
    INVALID_ACTION(400, "InvalidAction"),
    UNAVAILABLE(503, "ServiceUnavailable"),
    EXPIRED_TOKEN(403, "ExpiredToken", "ExpiredTokenException"),

    // STS
    INVALID_IDENTITY_TOKEN(400, "InvalidIdentityToken"),
    EXPIRED_IDENTITY_TOKEN(400, "ExpiredTokenException"),
    ISSUER_UNREACHABLE(400, "IDPCommunicationError"),

    // SQS
    ACCESS_DENIED(403, "AccessDenied", "AccessDeniedException"),
    UNSUPPORTED(400, "AWS.SimpleQueueService.UnsupportedOperation", "UnsupportedOperation"),
    MISSING_PARAMETER(400, "MissingParameter", "MissingRequiredParameterException"),
    INVALID_VALUE(400, "InvalidParameterValue", "InvalidParameterValueException"),
    INVALID_ATTRIBUTE_NAME(400, "InvalidAttributeName"),
    INVALID_ATTRIBUTE_VALUE(400, "InvalidAttributeValue"),
    INVALID_CONTENTS(400, "InvalidMessageContents"),
    NO_SUCH_QUEUE(400, "AWS.SimpleQueueService.NonExistentQueue", "QueueDoesNotExist"),
    NO_SUCH_RESOURCE(404, "ResourceNotFoundException"),
    NO_SUCH_MESSAGE(404, "MessageNotFound"),
    QUEUE_EXISTS(400, "QueueAlreadyExists", "QueueNameExists"),
    INVALID_RECEIPT(404, "ReceiptHandleIsInvalid"),
    OVER_LIMIT(403, "OverLimit"),
    EMPTY_BATCH(400, "AWS.SimpleQueueService.EmptyBatchRequest", "EmptyBatchRequest"),
    TOO_MANY_ENTRIES(400, "AWS.SimpleQueueService.TooManyEntriesInBatchRequest", "TooManyEntriesInBatchRequest"),
    BATCH_TOO_LONG(400, "AWS.SimpleQueueService.BatchRequestTooLong", "BatchRequestTooLong"),
    INVALID_ENTRY_ID(400, "AWS.SimpleQueueService.InvalidBatchEntryId", "InvalidBatchEntryId"),
    ENTRY_IDS_NOT_DISTINCT(400, "AWS.SimpleQueueService.BatchEntryIdsNotDistinct", "BatchEntryIdsNotDistinct"),

    // SNS
    NOT_AUTHORIZED(403, "AuthorizationError"),
    INVALID_PARAMETER(400, "InvalidParameter"),
    INVALID_STATE(400, "InvalidState"),
    INVALID_MESSAGE_ATTRIBUTE(400, "ParameterValueInvalid"),
    VALIDATION(400, "ValidationError"),
    NOT_FOUND(404, "NotFound"),
    NO_SUCH_TAGGED(404, "ResourceNotFound"),
    TOO_MANY_TAGS(400, "TagLimitExceeded"),
    TOO_MANY_REPLAYS(403, "ReplayLimitExceeded"),
    TOO_MANY_FILTERS(403, "FilterPolicyLimitExceeded");

    public final int status;
    public final String jsonType;
    private final String queryCode;

    AwsError(int status, String code) {
        this(status, code, code);
    }

    AwsError(int status, String queryCode, String jsonType) {
        this.status = status;
        this.queryCode = queryCode;
        this.jsonType = jsonType;
    }

    /** SNS uses SQS's batch errors without their prefix. */
    public String code(AwsService service) {
        return service == AwsService.SNS ? queryCode.replace("AWS.SimpleQueueService.", "") : queryCode;
    }

    public boolean isSendersFault() {
        return status < 500;
    }

    public String faultType() {
        return isSendersFault() ? "Sender" : "Receiver";
    }
}
