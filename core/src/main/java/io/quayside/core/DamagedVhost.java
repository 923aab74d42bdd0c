package io.quayside.core;

import io.quayside.core.access.Principal;
import io.quayside.core.journal.Snapshot;
import io.quayside.core.report.Damage;
import io.quayside.core.request.Alarm;
import io.quayside.core.request.Refusal;
import io.quayside.core.vhost.Session;
import io.quayside.core.vhost.VhostHandle;
import io.quayside.core.vhost.Visit;
import org.jspecify.annotations.Nullable;

/** Stands for a vhost that is out of service, and refuses all that is asked of it with the reason. */
record DamagedVhost(Damage damage) implements VhostHandle {
    @Override
    public String name() {
        return damage.vhost();
    }

    @Override
    public @Nullable Alarm alarm() {
        return null;
    }

    @Override
    public Visit visit(Principal principal, Session.AfterRefusal afterRefusal) {
        throw refusal();
    }

    @Override
    public Snapshot snapshot() {
        throw refusal();
    }

    private Refusal refusal() {
        return new Refusal(Refusal.Reason.DAMAGED, damage.summary());
    }
}
