package io.quayside.core.simulation;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A disk in memory that keeps only what was synced for sure. It can lose power, fail a sync, or be full. */
final class SimulatedDisk {
    private static final int SECTOR = 512;

    final Path root = new SimulatedFiles(this).getPath("/");

    /** Bytes that may still be written. */
    long capacity = Long.MAX_VALUE;

    boolean failsNextSync;

    /** How often a write has waited for room. */
    int waits;

    private final Random random;
    private final Folder top = new Folder();
    private long changesUntilStop = Long.MAX_VALUE;

    sealed interface Node {
        void sync();

        void losePower();
    }

    SimulatedDisk(Random random) {
        this.random = random;
    }

    /** The process dies at that change, and every later one fails too. */
    void stopAfter(int changes) {
        changesUntilStop = changes;
    }

    /** For a new process, which still sees all that the last one wrote. */
    void resume() {
        changesUntilStop = Long.MAX_VALUE;
        failsNextSync = false;
    }

    void losePower() {
        top.losePower();
    }

    long freeBytes() {
        return Math.max(0, capacity - usedBytes());
    }

    /** Somebody frees a little, or gives up and kills the process. */
    void awaitRoom() throws IOException {
        if (random.nextInt(20) == 0) {
            stopAfter(0);
        }
        change();
        capacity += random.nextInt(5000);
        waits++;
    }

    long usedBytes() {
        return top.bytes();
    }

    void change() throws IOException {
        if (changesUntilStop-- <= 0) {
            throw new IOException("simulated: the process is dead");
        }
    }

    Node find(Path path) throws NoSuchFileException {
        Node node = top;
        for (Path name : path) {
            node = node instanceof Folder folder ? folder.names.get(name.toString()) : null;
        }
        if (node == null) {
            throw new NoSuchFileException(path.toString());
        }
        return node;
    }

    Folder parentOf(Path path) throws NoSuchFileException {
        return (Folder) find(path.getParent());
    }

    final class Folder implements Node {
        final Map<String, Node> names = new TreeMap<>();

        private final Map<String, Node> synced = new TreeMap<>();
        private final List<Consumer<Map<String, Node>>> unsynced = new ArrayList<>();

        /** In one step. {@code from} is null for a new name, and {@code to} for a deletion. */
        void rename(String from, String to, Node node) throws IOException {
            change();
            Consumer<Map<String, Node>> step = entries -> {
                Optional.ofNullable(from).ifPresent(entries::remove);
                Optional.ofNullable(to).ifPresent(name -> entries.put(name, node));
            };
            step.accept(names);
            unsynced.add(step);
        }

        @Override
        public void sync() {
            unsynced.forEach(step -> step.accept(synced));
            unsynced.clear();
        }

        /** Any of the unsynced changes may have happened without the others. */
        @Override
        public void losePower() {
            unsynced.removeIf(step -> random.nextBoolean());
            sync();
            names.clear();
            names.putAll(synced);
            names.values().forEach(Node::losePower);
        }

        long bytes() {
            return names.values().stream()
                    .mapToLong(node -> node instanceof Folder folder ? folder.bytes() : ((Content) node).size)
                    .sum();
        }
    }

    final class Content implements Node {
        int size;

        private byte[] cached = {};
        private byte[] stored = {};
        private int storedSize;
        private final BitSet dirty = new BitSet();

        int read(ByteBuffer into, int at) {
            int count = Math.min(into.remaining(), size - at);
            if (count <= 0) {
                return -1;
            }
            into.put(cached, at, count);
            return count;
        }

        int write(ByteBuffer from, int at) throws IOException {
            change();
            int count = (int) Math.min(from.remaining(), size - at + Math.min(freeBytes(), Integer.MAX_VALUE));
            if (count <= 0 && from.hasRemaining()) {
                throw new IOException("simulated: no space left on device");
            }
            makeRoom(at + count);
            from.get(cached, at, count);
            size = Math.max(size, at + count);
            dirty.set(at / SECTOR, (at + count + SECTOR - 1) / SECTOR);
            return count;
        }

        void truncate(int length) throws IOException {
            if (length < size) {
                change();
                Arrays.fill(cached, length, size, (byte) 0);
                size = length;
            }
        }

        private void makeRoom(int length) {
            if (length > cached.length) {
                cached = Arrays.copyOf(cached, (2 * length / SECTOR + 1) * SECTOR);
                stored = Arrays.copyOf(stored, cached.length);
            }
        }

        /** As on Linux, what a failed sync did not write is never tried again, and can still be read until the power goes. */
        void failSync() {
            dirty.stream().filter(sector -> random.nextBoolean()).forEach(this::store);
            dirty.clear();
        }

        @Override
        public void sync() {
            dirty.stream().forEach(this::store);
            dirty.clear();
            storedSize = size;
            Arrays.fill(stored, size, stored.length, (byte) 0);
        }

        /** Any of the unsynced sectors may have been written without the others, and so may the size. */
        @Override
        public void losePower() {
            failSync();
            size = List.of(size, storedSize, random.nextInt(Math.min(size, storedSize), Math.max(size, storedSize) + 1))
                    .get(random.nextInt(3));
            sync();
            cached = stored.clone();
        }

        private void store(int sector) {
            System.arraycopy(cached, sector * SECTOR, stored, sector * SECTOR, SECTOR);
        }
    }
}
