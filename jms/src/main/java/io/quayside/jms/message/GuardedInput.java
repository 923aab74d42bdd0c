package io.quayside.jms.message;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import org.jspecify.annotations.Nullable;

/** Deserialises only trusted classes, and within bounds: even plain collections can be nested to take years to hash. */
final class GuardedInput extends ObjectInputStream {
    private static final int MAX_DEPTH = 24;

    /** A hash table is allocated for more than its entries take in the stream. */
    private static final int ARRAY_ITEMS_FOR_A_BYTE = 2;

    private final @Nullable TrustedClasses trusted;

    /** @param trusted null for bytes that this process made */
    GuardedInput(byte[] bytes, @Nullable TrustedClasses trusted) throws IOException {
        super(new ByteArrayInputStream(bytes));
        this.trusted = trusted == null || trusted.includesAll() ? null : trusted;
        if (this.trusted != null) {
            limit("maxdepth=" + MAX_DEPTH + ";maxarray=" + (1024 + (long) ARRAY_ITEMS_FOR_A_BYTE * bytes.length));
        }
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass description) throws IOException, ClassNotFoundException {
        String name = description.getName();
        if (trusted != null && !trusted.includes(name)) {
            throw new InvalidClassException(name, "it is not in the URL's trustedClasses");
        }
        try {
            // In a container, the application's classes are out of this library's sight.
            return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
        } catch (ClassNotFoundException e) {
            return super.resolveClass(description);
        }
    }

    @Override
    protected Class<?> resolveProxyClass(String[] interfaces) throws IOException, ClassNotFoundException {
        if (trusted != null) {
            throw new InvalidClassException("a proxy", "only trustedClasses=* allows one");
        }
        return super.resolveProxyClass(interfaces);
    }

    /** Java 8 has the same filters under other names. One that the JVM was given holds in place of this. */
    private void limit(String limits) throws IOException {
        boolean isJava8 = System.getProperty("java.specification.version").equals("1.8");
        String name = (isJava8 ? "sun.misc" : "java.io") + ".ObjectInputFilter";
        try {
            Class<?> config = Class.forName(name + "$Config");
            if (config.getMethod("getSerialFilter").invoke(null) != null) {
                return;
            }
            Object filter = config.getMethod("createFilter", String.class).invoke(null, limits);
            if (isJava8) {
                config.getMethod("setObjectInputFilter", ObjectInputStream.class, Class.forName(name))
                        .invoke(null, this, filter);
            } else {
                ObjectInputStream.class
                        .getMethod("setObjectInputFilter", Class.forName(name))
                        .invoke(this, filter);
            }
        } catch (ReflectiveOperationException e) {
            throw new IOException("deserialisation cannot be bounded before Java 8u121", e);
        }
    }
}
