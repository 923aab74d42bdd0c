package io.quayside.core.simulation;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;

/** An open file or directory of a {@link SimulatedDisk}. */
final class SimulatedChannel extends FileChannel {
    private final SimulatedDisk disk;
    private final SimulatedDisk.Node node;

    private int position;

    SimulatedChannel(SimulatedDisk disk, SimulatedDisk.Node node) {
        this.disk = disk;
        this.node = node;
    }

    private SimulatedDisk.Content content() {
        return (SimulatedDisk.Content) node;
    }

    @Override
    public int read(ByteBuffer into, long at) {
        return content().read(into, (int) at);
    }

    @Override
    public int read(ByteBuffer into) {
        int count = read(into, position);
        position += Math.max(0, count);
        return count;
    }

    @Override
    public long read(ByteBuffer[] into, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public int write(ByteBuffer from, long at) throws IOException {
        return content().write(from, (int) at);
    }

    @Override
    public int write(ByteBuffer from) throws IOException {
        int count = write(from, position);
        position += count;
        return count;
    }

    @Override
    public long write(ByteBuffer[] from, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public FileChannel position(long next) {
        position = (int) next;
        return this;
    }

    @Override
    public long size() {
        return content().size;
    }

    @Override
    public FileChannel truncate(long size) throws IOException {
        content().truncate((int) size);
        position = Math.min(position, (int) size);
        return this;
    }

    @Override
    public void force(boolean withMetadata) throws IOException {
        disk.change();
        if (disk.failsNextSync && node instanceof SimulatedDisk.Content content) {
            disk.failsNextSync = false;
            content.failSync();
            throw new IOException("simulated: the sync failed");
        }
        node.sync();
    }

    @Override
    protected void implCloseChannel() {}

    @Override
    public long transferTo(long at, long count, WritableByteChannel target) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long transferFrom(ReadableByteChannel source, long at, long count) {
        throw new UnsupportedOperationException();
    }

    @Override
    public MappedByteBuffer map(MapMode mode, long at, long size) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileLock lock(long at, long size, boolean shared) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileLock tryLock(long at, long size, boolean shared) {
        throw new UnsupportedOperationException();
    }
}
