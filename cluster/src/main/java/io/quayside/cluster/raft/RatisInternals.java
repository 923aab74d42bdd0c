package io.quayside.cluster.raft;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.server.DivisionProperties;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.RaftServerAsynchronousProtocol;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLog;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogCache;
import org.apache.ratis.util.AutoCloseableLock;
import org.apache.ratis.util.AwaitForSignal;
import org.jspecify.annotations.Nullable;

/**
 * The only use of Ratis's private members. Ratis is built for a few groups in a process, and has no setting that frees
 * an idle group's log cache, stops its polling, or paces elections. Every member is looked up when this class loads, so
 * a version of Ratis that lacks one fails every test that starts a group.
 */
final class RatisInternals {
    private static final Field CACHE = field(SegmentedRaftLog.class, "cache");
    private static final Field WORKER = field(SegmentedRaftLog.class, "fileLogWorker");
    private static final Method CLOSE_FILE = method(WORKER.getType(), "closeLogSegment", LogSegment.class);
    private static final Method OPEN_SEGMENT = method(SegmentedRaftLogCache.class, "getOpenSegment");
    private static final Method SEGMENT_AT = method(SegmentedRaftLogCache.class, "getSegment", long.class);
    private static final Method ROLL = method(SegmentedRaftLogCache.class, "rollOpenSegment", boolean.class);
    private static final Method START_INDEX = method(LogSegment.class, "getStartIndex");
    private static final Method END_INDEX = method(LogSegment.class, "getEndIndex");
    private static final Method IS_OPEN = method(LogSegment.class, "isOpen");
    private static final Method FILE = method(LogSegment.class, "getFile");
    private static final Method FILE_BYTES = method(LogSegment.class, "getTotalFileSize");
    private static final Method CACHED_BYTES = method(LogSegment.class, "getTotalCacheSize");
    private static final Method EVICT = method(LogSegment.class, "evictCache");
    private static final Class<?> DIVISION = type("org.apache.ratis.server.impl.RaftServerImpl");
    private static final Field TIMEOUTS = field(DIVISION, "divisionProperties");
    private static final Method END_FIRST_ELECTION = method(DIVISION, "setFirstElection", Object.class);
    private static final Method STAND = method(DIVISION, "changeToCandidate", boolean.class);
    private static final Method STATE = method(DIVISION, "getState");
    private static final Method UPDATER = method(STATE.getReturnType(), "getStateMachineUpdater");
    private static final Field COMMIT_SIGNAL = field(UPDATER.getReturnType(), "awaitForSignal");

    private RatisInternals() {}

    /** One file of a log, as it was when it was listed. */
    record Segment(
            LogSegment source, long startIndex, long endIndex, boolean isOpen, long fileBytes, long cachedBytes) {
        long entries() {
            return endIndex - startIndex + 1;
        }
    }

    /** The segments that have entries, oldest first. */
    static List<Segment> segments(SegmentedRaftLog log) {
        List<Segment> segments = new ArrayList<>();
        try (AutoCloseableLock ignored = log.readLock()) {
            Object cache = read(CACHE, log);
            long index = log.getStartIndex();
            while (index >= 0
                    && call(SEGMENT_AT, cache, index) instanceof LogSegment found
                    && number(END_INDEX, found) >= index) {
                segments.add(new Segment(
                        found,
                        number(START_INDEX, found),
                        number(END_INDEX, found),
                        Boolean.TRUE.equals(call(IS_OPEN, found)),
                        number(FILE_BYTES, found),
                        number(CACHED_BYTES, found)));
                index = number(END_INDEX, found) + 1;
            }
        }
        return segments;
    }

    /** Takes the steps that Ratis takes when it has installed a snapshot. The next entry begins a new segment. */
    static void closeOpenSegment(SegmentedRaftLog log) {
        try (AutoCloseableLock ignored = log.writeLock()) {
            Object cache = read(CACHE, log);
            if (log.isOpened()
                    && call(OPEN_SEGMENT, cache) instanceof LogSegment open
                    && number(END_INDEX, open) >= number(START_INDEX, open)) {
                call(CLOSE_FILE, read(WORKER, log), open);
                call(ROLL, cache, false);
            }
        }
    }

    /**
     * Drops a closed segment's entries from memory, unless its file is not yet complete. Ratis reads them again on
     * demand.
     */
    static boolean evict(SegmentedRaftLog log, Segment segment) {
        try (AutoCloseableLock ignored = log.writeLock()) {
            boolean isOnDisk = Boolean.FALSE.equals(call(IS_OPEN, segment.source()))
                    && call(FILE, segment.source()) instanceof File file
                    && file.exists();
            if (isOnDisk) {
                call(EVICT, segment.source());
            }
            return isOnDisk;
        }
    }

    /** Replaces the signal that the applying thread waits on. That thread notices within 100 ms. */
    static void setCommitSignal(RaftServer.Division division, AwaitForSignal signal) {
        write(COMMIT_SIGNAL, requireNonNull(call(UPDATER, requireNonNull(call(STATE, division)))), signal);
    }

    /** Call this before the group starts. */
    static void setTimeouts(RaftServer.Division division, DivisionProperties timeouts) {
        write(TIMEOUTS, division, timeouts);
    }

    /** Ratis otherwise has shorter timeouts until the group's first election is over. */
    static void skipFirstElectionTimeouts(RaftServer.Division division) {
        call(END_FIRST_ELECTION, division, "its timeouts are set");
    }

    /** Takes the step that Ratis takes when a follower's timer ends, under the lock that guards the group's role. */
    static void standForElectionIf(RaftServer.Division division, Predicate<RaftServer.Division> isDue) {
        synchronized (division) {
            if (isDue.test(division)) {
                boolean skipsPreVote = false;
                call(STAND, division, skipsPreVote);
            }
        }
    }

    /** Runs on the caller's thread. The server's method of this name hands the request to a pool, and waits. */
    static CompletableFuture<RaftClientReply> submit(RaftServer.Division division, RaftClientRequest request)
            throws IOException {
        return ((RaftClientAsynchronousProtocol) division).submitClientRequestAsync(request);
    }

    /** Returns once the entries have their place in the log. The reply waits for their sync. */
    static CompletableFuture<AppendEntriesReplyProto> appendEntries(
            RaftServer.Division division, AppendEntriesRequestProto request) throws IOException {
        return ((RaftServerAsynchronousProtocol) division).appendEntriesAsync(request);
    }

    private static void write(Field field, Object target, Object value) {
        try {
            field.set(target, value);
        } catch (IllegalAccessException e) {
            throw unsupported(e);
        }
    }

    private static long number(Method method, Object target) {
        return (Long) requireNonNull(call(method, target));
    }

    private static @Nullable Object call(Method method, Object target, Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw new IllegalStateException("Ratis failed in " + method.getName(), e.getCause());
        } catch (IllegalAccessException e) {
            throw unsupported(e);
        }
    }

    private static Object read(Field field, Object target) {
        try {
            return field.get(target);
        } catch (IllegalAccessException e) {
            throw unsupported(e);
        }
    }

    private static Class<?> type(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException e) {
            throw unsupported(e);
        }
    }

    private static Field field(Class<?> owner, String name) {
        try {
            return accessible(owner.getDeclaredField(name));
        } catch (NoSuchFieldException e) {
            throw unsupported(e);
        }
    }

    private static Method method(Class<?> owner, String name, Class<?>... parameters) {
        try {
            return accessible(owner.getDeclaredMethod(name, parameters));
        } catch (NoSuchMethodException e) {
            throw unsupported(e);
        }
    }

    private static <T extends AccessibleObject> T accessible(T member) {
        member.setAccessible(true);
        return member;
    }

    private static LinkageError unsupported(ReflectiveOperationException cause) {
        return new LinkageError("this version of Ratis is not supported", cause);
    }
}
