package io.quayside.cluster.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.cluster.link.Switchboard;
import io.quayside.core.Errands;
import io.quayside.core.Hosting;
import io.quayside.core.access.Principal;
import io.quayside.core.journal.Snapshot;
import io.quayside.core.journal.StoredFile;
import io.quayside.core.request.Request;
import io.quayside.core.request.Unavailable;
import io.quayside.core.vhost.Session;
import io.quayside.core.vhost.Vhost;
import io.quayside.core.vhost.Visit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Serves what other nodes ask of the vhosts that this one leads. See {@link DistantVhost}. */
public final class Guests {
    private final Hosting hosting;

    record Administer<R>(String vhost, Request<R> request) implements Errands.Errand<R> {}

    /** Begins the visit that a link is for. */
    record Enter(String vhost, Who who, Session.AfterRefusal afterRefusal) implements Errands.Errand<Boolean> {}

    record Ask<R>(List<? extends Request<R>> requests) implements Errands.Errand<Visit.Results<R>> {}

    /** Takes the snapshot that a link is for, and answers with the sizes of its files. */
    record TakeSnapshot(String vhost) implements Errands.Errand<Map<String, Long>> {}

    record Read(String file, long position, int length) implements Errands.Errand<byte[]> {}

    /** @param user empty for the server itself */
    record Who(Optional<String> user, boolean isBridge) {
        static Who of(Principal principal) {
            return new Who(
                    principal.isServer() ? Optional.empty() : Optional.of(principal.user()),
                    principal == Principal.BRIDGE);
        }
    }

    @SuppressWarnings("unchecked") // A class literal has no type argument.
    public Guests(Hosting hosting) {
        this.hosting = hosting;
        hosting.errands()
                .serve(
                        (Class<Administer<Object>>) (Class<?>) Administer.class,
                        asked -> led(asked.vhost()).administer(asked.request()));
    }

    /** Adds the errands that last as long as one link. */
    public void welcome(Switchboard.Caller caller, Errands errands) {
        errands.serve(Enter.class, asked -> enter(asked, caller, errands));
        errands.serve(TakeSnapshot.class, asked -> takeSnapshot(asked, caller, errands));
    }

    @SuppressWarnings("unchecked") // A class literal has no type argument.
    private boolean enter(Enter asked, Switchboard.Caller caller, Errands errands) throws IOException {
        Principal principal = asked.who()
                .user()
                .map(user -> hosting.gatekeeper().principal(user, asked.vhost()))
                .orElse(asked.who().isBridge() ? Principal.BRIDGE : Principal.SERVER);
        Visit visit = led(asked.vhost()).visit(principal, asked.afterRefusal());
        Object turn = new Object();
        errands.serve((Class<Ask<Object>>) (Class<?>) Ask.class, ask -> {
            synchronized (turn) {
                return visit.askEach(ask.requests());
            }
        });
        caller.whenGone(() -> {
            synchronized (turn) {
                visit.close();
            }
        });
        return true;
    }

    private Map<String, Long> takeSnapshot(TakeSnapshot asked, Switchboard.Caller caller, Errands errands)
            throws IOException {
        Snapshot snapshot = led(asked.vhost()).snapshot();
        Map<String, StoredFile> files = new HashMap<>();
        Map<String, Long> sizes = new LinkedHashMap<>();
        for (StoredFile file : snapshot.files()) {
            files.put(file.name(), file);
            sizes.put(file.name(), file.bytes());
        }
        errands.serve(
                Read.class,
                read -> requireNonNull(files.get(read.file())).reader().read(read.position(), read.length()));
        caller.whenGone(() -> {
            try {
                snapshot.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        return sizes;
    }

    private Vhost led(String vhost) throws Unavailable {
        return hosting.vhost(vhost).orElseThrow(() -> new Unavailable("it does not lead vhost '" + vhost + "' now"));
    }
}
