package io.quayside.core.vhost;

import java.util.Collection;

/**
 * Ends a vhost's service without dropping a request that a connection has read. The writer goes on taking turns while:
 *
 * <ol>
 *   <li>it decides all that was waiting, and connections that publish are no longer read;
 *   <li>it delivers no more, and the last results wait for the disk;
 *   <li>the clients are told, and each connection hands over what it read meanwhile and leaves.
 * </ol>
 */
final class CleanStop {
    private final Agenda agenda;
    private final Ledger ledger;
    private final Courier courier;
    private final Dispatcher dispatcher;
    private final Collection<Mailbox> clients;

    private boolean clientsAreTold;

    CleanStop(Agenda agenda, Ledger ledger, Courier courier, Dispatcher dispatcher, Collection<Mailbox> clients) {
        this.agenda = agenda;
        this.ledger = ledger;
        this.courier = courier;
        this.dispatcher = dispatcher;
        this.clients = clients;
    }

    void begin(String reason) {
        agenda.afterAllWaiting(() -> {
            dispatcher.stop();
            courier.whenCommitted(ledger.awaitAll(), () -> tellClients(reason));
        });
    }

    private void tellClients(String reason) {
        courier.handOver();
        clientsAreTold = true;
        clients.forEach(mailbox -> mailbox.client.stop(reason));
    }

    /** From then on, a connection that leaves does so because of the stop. */
    boolean hasToldClients() {
        return clientsAreTold;
    }

    /** The server's own clients are not waited for, since they hear nothing between two of their requests. */
    boolean isComplete() {
        return clientsAreTold && agenda.isEmpty() && clients.stream().allMatch(mailbox -> mailbox.visitor == null);
    }
}
