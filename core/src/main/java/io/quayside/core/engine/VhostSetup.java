package io.quayside.core.engine;

import io.quayside.core.audit.AuditTrail;
import io.quayside.core.journal.Journal;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.message.MessageReader;
import io.quayside.core.tenant.VhostQuota;
import io.quayside.core.topology.AliasRules;
import java.time.InstantSource;
import java.util.random.RandomGenerator;

/** Everything that a vhost takes from outside. With the same setup and the same requests, it behaves the same. */
public record VhostSetup(
        String name,
        Journal journal,
        InstantSource clock,
        RandomGenerator random,
        MessageReader reader,
        AliasRules aliases,
        MemoryTree memory,
        AuditTrail audit,
        VhostQuota quota) {}
