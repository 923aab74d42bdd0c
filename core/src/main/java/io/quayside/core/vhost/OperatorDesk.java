package io.quayside.core.vhost;

import io.quayside.core.request.Request;
import io.quayside.core.topology.QueueDefinition;

/** Takes each request that only the server makes, for its operator, to those who answer it. */
record OperatorDesk(
        Ledger ledger,
        Reporting reporting,
        QueueSurvey survey,
        Explaining explaining,
        Directory<QueueDefinition> queues) {
    void decide(Call<?> call) {
        Request<?> request = call.request();
        if (request instanceof Request.ReportVhost report) {
            call.as(report).answerAfterAll(reporting.summary(), ledger);
        } else if (request instanceof Request.ShowAwsName show) {
            call.as(show)
                    .answerAfterAll(queues.own(show.queue()).map(listing -> queues.shownName(listing.name())), ledger);
        } else if (request instanceof Request.ReportQueues report) {
            survey.start(report, found -> call.as(report).answerAfterAll(found, ledger));
        } else if (request instanceof Request.ReportExchanges report) {
            call.as(report).answerAfterAll(reporting.exchanges(report.only()), ledger);
        } else if (request instanceof Request.ReportConnections report) {
            call.as(report).answer(reporting.connections(), 0);
        } else if (request instanceof Request.Export export) {
            call.as(export).answerAfterAll(reporting.topology(export.everything()), ledger);
        } else if (request instanceof Request.Explain explain) {
            call.as(explain).answerAfterAll(explaining.explain(explain.message()), ledger);
        } else if (request instanceof Request.Dismiss dismiss) {
            call.as(dismiss).answer(reporting.dismiss(dismiss), 0);
        } else if (request instanceof Request.Trace trace) {
            reporting.monitor().firehose.isOn = trace.on();
            call.as(trace).answer(Request.Done.DONE, 0);
        } else {
            throw new IllegalArgumentException("no rule for " + request);
        }
    }
}
