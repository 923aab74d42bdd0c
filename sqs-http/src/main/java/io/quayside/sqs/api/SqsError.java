package io.quayside.sqs.api;

/** The errors that this door answers with: AWS's status, its type in JSON, and its code in the Query protocol. */
public enum SqsError {
    MISSING_AUTHENTICATION(403, "MissingAuthenticationTokenException", "MissingAuthenticationToken"),
    INCOMPLETE_SIGNATURE(400, "IncompleteSignatureException", "IncompleteSignature"),
    UNKNOWN_KEY(403, "UnrecognizedClientException", "InvalidClientTokenId"),
    WRONG_SIGNATURE(403, "InvalidSignatureException", "SignatureDoesNotMatch"),
    ACCESS_DENIED(403, "AccessDeniedException", "AccessDenied"),
    MALFORMED_REQUEST(400, "SerializationException", "MalformedInput"),
    REQUEST_TOO_LARGE(413, "RequestEntityTooLargeException", "RequestEntityTooLarge"),
    INVALID_ACTION(400, "InvalidAction", "InvalidAction"),
    UNSUPPORTED(400, "UnsupportedOperation", "AWS.SimpleQueueService.UnsupportedOperation"),
    MISSING_PARAMETER(400, "MissingRequiredParameterException", "MissingParameter"),
    INVALID_PARAMETER(400, "InvalidParameterValueException", "InvalidParameterValue"),
    INVALID_ATTRIBUTE_NAME(400, "InvalidAttributeName", "InvalidAttributeName"),
    INVALID_ATTRIBUTE_VALUE(400, "InvalidAttributeValue", "InvalidAttributeValue"),
    INVALID_CONTENTS(400, "InvalidMessageContents", "InvalidMessageContents"),
    NO_SUCH_QUEUE(400, "QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue"),
    QUEUE_EXISTS(400, "QueueNameExists", "QueueAlreadyExists"),
    INVALID_RECEIPT(404, "ReceiptHandleIsInvalid", "ReceiptHandleIsInvalid"),
    EMPTY_BATCH(400, "EmptyBatchRequest", "AWS.SimpleQueueService.EmptyBatchRequest"),
    TOO_MANY_ENTRIES(400, "TooManyEntriesInBatchRequest", "AWS.SimpleQueueService.TooManyEntriesInBatchRequest"),
    BATCH_TOO_LONG(400, "BatchRequestTooLong", "AWS.SimpleQueueService.BatchRequestTooLong"),
    INVALID_ENTRY_ID(400, "InvalidBatchEntryId", "AWS.SimpleQueueService.InvalidBatchEntryId"),
    ENTRY_IDS_NOT_DISTINCT(400, "BatchEntryIdsNotDistinct", "AWS.SimpleQueueService.BatchEntryIdsNotDistinct"),
    UNAVAILABLE(503, "ServiceUnavailable", "ServiceUnavailable");

    public final int status;
    public final String type;
    public final String queryCode;

    SqsError(int status, String type, String queryCode) {
        this.status = status;
        this.type = type;
        this.queryCode = queryCode;
    }

    public boolean isSendersFault() {
        return status < 500;
    }
}
